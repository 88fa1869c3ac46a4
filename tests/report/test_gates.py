"""`--fail-over-budget` and `--fail-on-regression` pass only what they have seen to be good."""
import gzip
import io
import json
import tarfile
import unittest

from reporting import CHURN, CHURNING, LOGS, ReportTest, document, row, sample, unified

GATE = ("--budget", "10s", "--fail-over-budget")
WHOLE = unified([2, 3, 4, 5])


def with_line(text, marker, change):
    """Changes the middle one of the lines that have the marker."""
    lines = text.splitlines(keepends=True)
    found = [i for i, line in enumerate(lines) if marker in line]
    middle = found[len(found) // 2]
    return "".join([*lines[:middle], change(lines[middle]), *lines[middle + 1:]])


def archive(**members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


class Budget(ReportTest):
    def assert_passes(self, content, *args):
        self.assertIsNone(self.summary(content, *GATE, *args)["incomplete"])

    def assert_cannot_pass(self, content, *args, saying=""):
        done = self.command("log", self.write(content), *GATE, *args, status=2)
        self.assertRegex(done.stderr, "cannot pass gc.log, as pauses may be missing: .*" + saying)
        self.assertRegex(done.stdout, "\nincomplete +.*" + saying)

    def test_a_line_that_is_cut_in_any_format(self):
        for name, cut_after in [("jdk25-g1-gc.log", ") Pause You"), ("jdk25-g1-gc.log", ") Pau"),
                                ("jdk25-zgc-all.log", "Pause Mark End 0."), ("jdk25-shenandoah-gc.log", "Pause Final M"),
                                ("jdk25-g1-gc.log", "Pause Remark"),
                                ("jdk8-parallel-details.log", "[PSYoungGen:"), ("jdk8-g1-plain.log", "[GC pause"),
                                ("go126-gctrace.log", "%: "), ("node26-trace-gc.log", "ms: Scav")]:
            with self.subTest(name):
                self.assert_passes(sample(name))
                self.assert_cannot_pass(with_line(sample(name), cut_after,
                                                  lambda line, end=cut_after: line.partition(end)[0] + end + "\n"))

    def test_other_output_inside_a_pause(self):
        self.assert_cannot_pass(WHOLE.replace(" 3.000ms", " hello 3.000ms"), saying=r"cut short \(gc.log:3\)")
        self.assert_cannot_pass(WHOLE + "[9.0s][gc] GC(3) hello Pause Cleanup 9M->9M(20M) 99999.0ms\n")
        self.assert_cannot_pass(WHOLE + "[9.0s][gc] Allocation Stall (main) hello 99999.0ms\n")

    def test_a_collection_that_is_missing(self):
        for name, marker in [("jdk25-serial-gc.log", "Pause Young"), ("go119-gctrace.log", "ms clock")]:
            self.assert_cannot_pass(with_line(sample(name), marker, lambda line: ""), saying="a collection is missing")
        self.assert_cannot_pass(WHOLE.replace("GC(3)", "GC(300)"), saying="a collection is missing")
        rotated = [LOGS / f"jdk25-g1-all-rotated.log{suffix}" for suffix in ("", ".0", ".1", ".2")]
        self.command("log", "--merge", *rotated, *GATE)
        self.command("log", "--merge", *rotated[:2], rotated[3], *GATE, status=2)

    def test_numbers_that_are_absent_for_a_good_reason(self):
        self.assert_passes("".join(WHOLE.splitlines(keepends=True)[3:]))
        self.assert_passes(WHOLE.replace("GC(3)", "GC(4)").replace("(2) Pause Young", "(2) Pause Young (Concurrent Start)"))
        self.assert_passes("[1.0s][gc] GC(7) Pause Remark 9M->9M(20M) 1.0ms\n[2.0s][gc] GC(11) Pause Young 9M->2M(20M) 1.0ms")

    def test_a_pause_that_never_ends(self):
        begun = "[5.000s][info][gc,start] GC(3) Pause Remark\n"
        self.assert_cannot_pass(WHOLE + begun, saying="begins and never ends")
        self.assert_cannot_pass(WHOLE + begun + WHOLE, saying="begins and never ends")

    def test_what_the_file_has_lost(self):
        self.assert_cannot_pass(gzip.compress(WHOLE.encode())[:-6], saying="stops early")
        self.assert_cannot_pass(") Pause Full 9M->2M(20M) 99999.0ms\n" + WHOLE)
        self.assert_cannot_pass(WHOLE + sample("go119-gctrace.log"), saying="another log format")
        self.assert_cannot_pass(sample("arriving/async-dropped.log"), saying="dropped")
        self.assert_cannot_pass((LOGS / "arriving/net9-killed-streaming.nettrace.gz").read_bytes(), saying="has no end")
        self.assert_cannot_pass(archive(a=WHOLE, b='<gc-start id="1">'), saying="not read")
        self.assert_passes(archive(a=WHOLE, b="Some words."))

    def test_a_log_of_our_own_needs_its_end(self):
        self.command("run", self.script(CHURN), *CHURNING, "--gc-log", "own.log")
        own = (self.folder / "own.log").read_text()
        self.assert_passes(own)
        self.assert_cannot_pass("".join(own.splitlines(keepends=True)[:-1]), saying="has no end")

    def test_only_the_stretch_has_to_be_whole(self):
        damaged = unified([1] * 9).replace("GC(4) Pause Young", "GC(4) Pause Young 7")
        for stretch in (("--from", "6.5s"), ("--until", "3.5s")):
            self.assert_passes(damaged, *stretch)
        for stretch in (("--from", "4.5s"), ("--until", "5.5s"), ("--skip", "2s")):
            self.assert_cannot_pass(damaged, *stretch)
        self.assert_cannot_pass(WHOLE, "--skip", "1h", saying="lies outside the log")

    def test_a_pause_over_the_budget_is_still_a_miss(self):
        self.command("log", self.write(unified([1, 20000]) + "[9.0s][gc] GC(2) Pause Full 9M"), *GATE, status=1)


# Its batch fills and empties, its list doubles now and then, and its result counts the operations.
SERVICE = """
    local Cell = vm.class("Cell")
    vm.fields(Cell, { next = Cell })
    local State = vm.class("State", { batch = Cell, kept = Cell, table = vm.array(vm.i64), list = vm.array(vm.i64), n = vm.i64 })
    vm.case("service", {
      params = { leak = false, offset = 0, table = 100 },
      setup = function(p) return State { table = vm.array(vm.i64)(p.table), list = vm.array(vm.i64)(1) } end,
      run = function(s, p)
        s.n = s.n + 1
        s.batch = Cell { next = s.batch }
        if s.n % 700 == 0 then s.batch = nil end
        if s.n > #s.list * 4 then s.list = vm.array(vm.i64)(#s.list * 2) end
        if p.leak and s.n % 8 == 0 then s.kept = Cell { next = s.kept } end
        return s.n + (s.n > 2000 and p.offset or 0)
      end,
    })
"""


class Regression(ReportTest):
    def gate(self, before, after, *args, status=1):
        sides = (self.write(document(*rows), name) for rows, name in ((before, "a.json"), (after, "b.json")))
        return self.command("compare", *sides, "--fail-on-regression", *args, status=status)

    def service(self, ops, *args):
        ran = self.command("run", self.script(SERVICE), "--tier", "interpret", "--warmup", "10", "--nursery", "64k",
                           "--ops", str(ops), "--rounds", "2", "--format", "json", *args)
        return json.loads(ran.stdout)["results"]

    def test_equal_runs_pass_whatever_their_lengths(self):
        runs = [self.service(ops) for ops in (1400, 2090, 4100, 9000)]
        for before in runs:
            for after in runs:
                self.gate(before, after, status=0)

    def test_a_leak_or_another_result_fails_whatever_the_lengths(self):
        for param, saying in [("leak=true", "live_bytes .*the live heap has grown"),
                              ("table=9000", "live_bytes .*the live heap has grown"),
                              ("offset=1", "result 2048 -> 2049 .the result of operation 2048 has changed")]:
            after = self.service(3000, "--param", param)
            for ops in (2000, 3000, 7000):
                done = self.gate(self.service(ops), after, "--ignore", param.split("=")[0])
                self.assertRegex(done.stderr, "regression in service.*: " + saying)

    def test_a_heap_that_was_walked_only_at_the_end(self):
        still = {"bytes_per_op": 0}
        self.gate([row(live_bytes=800, **still)], [row(live_bytes=808, ops=2000, **still)])
        self.gate([row(live_bytes=1e6)], [row(live_bytes=2e6, ops=2000)])
        self.gate([row(live_bytes=1e6)], [row(live_bytes=1.2e6, ops=2000)], status=0)

    def test_a_file_without_live_bytes_goes_by_its_full_collections(self):
        old = row(heap_after_full_bytes={"min": 1, "last": 1000})
        self.gate([old], [row(live_bytes=3000, heap_after_full_bytes={"min": 1, "last": 2000})])
        self.gate([old], [old | {"live_bytes": 3000}], status=0)
        self.gate([old | {"live_bytes": 3000}], [old], status=0)

    def test_results_are_compared_exactly(self):
        for before, after in [(2**60, 2**60 + 1), (1.5, 1.500001), (0, "nan"), (7, None), (7, 6)]:
            self.gate([row(result=before)], [row(result=after)])
        for before, after in [(7, 7.0), ("nan", "nan"), (0.1 + 0.2, 0.3)]:
            self.gate([row(result=before)], [row(result=after)], status=0)
        self.assertRegex(self.gate([row(result=7)], [row(result=14, ops=2000)], status=0).stdout, "result .*unknown")

    def test_a_case_that_vanishes_or_fails(self):
        self.assertIn("the case has vanished", self.gate([row(), row(case="b")], [row()]).stderr)
        self.gate([row()], [row(), row(case="b")], status=0)
        self.gate([row()], [row(), row(case="b", error="null reference")])
        slow, large = "expected no pause over 1 ms, got 2.5 ms", "expected at most 8 bytes an operation, got 32"
        self.assertIn(slow, self.gate([row(misses=[large])], [row(misses=[large, slow])]).stderr)
        self.gate([row(misses=[slow])], [row(misses=[slow.replace("2.5", "12")])], status=0)
        self.write(document(row(), row(case="b")), "new/1.json")
        self.write(document(row()), "new/2.json")
        self.assertIn("missing from some", self.command("compare", "new/1.json", "new", "--fail-on-regression", status=1).stderr)

    def test_a_figure_that_is_lost(self):
        paused = row(young=9, live_bytes=80, pause_ms={"count": 9, "p50": 1, "max": 2})
        unseen = {"young": None, "pause_ms": {"count": None, "p50": None, "max": None}}
        for lost in ({"ns_per_op": None}, {"bytes_per_op": None}, {"live_bytes": None}, unseen):
            self.assertIn("not measured after", self.gate([paused], [paused | lost]).stderr)
            self.gate([paused | lost], [paused], status=0)
        self.gate([paused], [paused | unseen | {"bytes_per_op": 1}], status=0)
        self.gate([paused], [paused | {"young": 0, "pause_ms": {"count": 0, "p50": None, "max": 0}}], status=0)

    def test_a_few_more_bytes_in_a_run_of_another_length(self):
        def steady(bytes_per_op, ops):
            return [row(ops=ops, bytes_per_op=bytes_per_op) | {"rounds": [{"ops": ops, "bytes": ops * bytes_per_op}] * 7}]
        self.gate(steady(100.5, 1000), steady(102.5, 3000))
        self.gate(steady(100.5, 1000), steady(100.51, 3000), status=0)

    def test_a_log_that_lacks_pauses(self):
        whole, damaged = self.write(WHOLE, "a"), self.write(WHOLE.replace(" 3.000ms", " hello 3000.000ms"), "b")
        self.assertIn("cannot pass b", self.command("compare", whole, damaged, "--fail-on-regression", status=2).stderr)
        self.command("compare", whole, whole, "--fail-on-regression")


if __name__ == "__main__":
    unittest.main()
