"""`compare`: pairing, verdicts, the gate and refusals. test_verdicts.c measures how often verdicts are wrong."""
import gzip
import json
import unittest

from reporting import CHURN, CHURNING, JITTER, ReportTest, document, row, unified


class CompareTest(ReportTest):
    def compare(self, *args, **options):
        rows = json.loads(self.command("compare", *args, "--format", "json", **options).stdout)["rows"]
        return {row["metric"]: row for row in rows}

    def results(self, before, after, *args, **options):
        return self.compare(self.write(document(before), "a.json"), self.write(document(after), "b.json"), *args,
                            **options)


class Results(CompareTest):
    def test_a_time_must_be_significant_and_past_the_threshold(self):
        for ns, args, verdict in [(130, (), "worse"), (70, (), "better"), (104, (), "same"),
                                  (104, ("--threshold", "2%"), "worse"), (101, ("--threshold", "0%"), "same")]:
            self.assertEqual(self.results(row(), row(ns), *args)["ns_per_op"]["verdict"], verdict, ns)

    def test_the_interval_is_welchs(self):
        time = self.results(row(), row(130))["ns_per_op"]
        self.assertEqual((time["before"], time["after"], time["change_percent"]), (100, 130, 30))
        # The logarithms of JITTER have a mean square of 0.001099 / 6, and t(12 degrees, 98%) is 2.681.
        for found, wanted in zip(time["interval_percent"], (27.50, 32.55), strict=True):
            self.assertAlmostEqual(found, wanted, delta=0.02)

    def test_a_wide_interval_is_not_the_same(self):
        noisy = row(101) | {"rounds": [{"ops": 1000, "ns": ns * 1000} for ns in (60, 101, 170)]}
        time = self.results(row(), noisy)["ns_per_op"]
        self.assertEqual((time["verdict"], time["change_percent"]), ("unknown", 1))
        self.assertIn("too noisy", time["note"])

    def test_noise_takes_one_line_and_has_no_absurd_interval(self):
        def wild(name, ns):
            return row(ns, case=name) | {"rounds": [{"ops": 1000, "ns": ns * spell} for spell in (50, 1000, 30000)]}
        self.write(document(wild("x", 100), wild("y", 100)), "a.json")
        self.write(document(wild("x", 110), wild("y", 90)), "b.json")
        for sides in (("a.json", "b.json"), ("a.json", "b.json", "b.json")):
            shown = self.command("compare", *sides).stdout
            self.assertRegex(shown, r"\nToo noisy to tell.*: ns_per_op \(\d rows\).\n")
            self.assertEqual(shown.count("ns_per_op"), 1)
        self.assertIsNone(self.compare("a.json", "b.json")["ns_per_op"]["interval_percent"])
        self.assertRegex(self.results(wild("x", 1), wild("x", 1e9))["ns_per_op"]["note"], "by at least")

    def test_settings_that_differ_are_named(self):
        def saved(name, version, cores, **settings):
            rows = [row(case="x", **settings), row(case="y", **settings | {"switches": []})]
            return self.write(json.dumps({"format": 1, "version": version, "machine": {"cores": cores}, "results": rows}), name)
        saved("a", "0.1.0", 2, heap=2**31, nursery=None, stack_limit=10**6, switches=[])
        saved("b", "0.2.0", 8, heap=2**28, nursery=4096, stack_limit=10**6 + 1, switches=["no_inline"])
        shared = ("version 0.1.0 -> 0.2.0, cores 2 -> 8, heap 2.00 GiB -> 256 MiB, nursery default -> 4.00 KiB, "
                  "stack_limit 1000000 -> 1000001")
        self.assertIn(f"differ: {shared}, switches none -> no_inline (x)\nSettings differ: {shared} (y)\n",
                      self.command("compare", "a", "b").stdout)
        self.assertIn(shared, self.command("compare", "a", "b", "--format", "csv").stdout)
        self.assertNotIn("Settings", self.command("compare", "a", "a").stdout)
        self.assertIsNone(self.results(row(), row(heap=64))["young"]["settings"])

    def test_three_sides_share_a_table(self):
        files = [self.write(document(row(ns)), name) for name, ns in (("a", 100), ("b", 130), ("c", 70))]
        shown = self.command("compare", *files, "--fail-on-regression", status=1).stdout
        self.assertRegex(shown, r"ns_per_op +100 ns +130 ns +\+30.0% +worse +70.0 ns +-30.0% +better")
        self.refused("compare", "a", "b", self.write(document(row(gc="boehm")), "d"), saying="pairs with one of d")

    def test_too_few_rounds_give_the_change_and_the_number_needed(self):
        time = self.results(row(rounds=2), row(200, rounds=2))["ns_per_op"]
        self.assertEqual((time["verdict"], time["change_percent"], time["samples_needed"]), ("unknown", 100, 3))

    def test_counts_are_exact_and_per_operation(self):
        self.assertEqual(self.results(row(), row(bytes_per_op=32.001))["bytes_per_op"]["verdict"], "worse")
        self.assertEqual(self.results(row(young=70), row(young=69))["young"]["verdict"], "better")
        self.assertEqual(self.results(row(young=70), row(young=141, ops=2000))["young"]["verdict"], "same")

    def test_what_was_not_measured_is_unknown(self):
        self.assertEqual(self.results(row(), row(bytes_per_op=None))["bytes_per_op"]["verdict"], "unknown")

    def test_the_gate_fails_on_what_is_worse(self):
        self.results(row(), row(130))
        self.results(row(), row(70), "--fail-on-regression")
        self.results(row(), row(130), "--fail-on-regression", status=1)
        trapped = self.results(row(), row(error="null reference"), "--fail-on-regression", status=1)
        self.assertEqual(trapped["error"]["verdict"], "worse")

    def test_rows_pair_on_their_settings(self):
        before = self.write(document(row(), row(params={"size": 8})), "a.json")
        self.assertEqual(self.compare(before, self.write(document(row()), "b.json"))["row"]["note"], "only before")
        self.assertNotIn("row", self.compare(before, self.write(document(row(), row(params={"size": 8.0})), "c.json")))
        self.refused("compare", before, "b.json", "--ignore", "size", saying="several rows")
        self.refused("compare", before, "b.json", "--ignore", "colour", saying='not "colour"')
        self.assertEqual(self.results(row(), row(70, gc="boehm"), "--ignore", "gc")["ns_per_op"]["verdict"], "better")
        self.refused("compare", "a.json", "b.json", saying="try --ignore gc")

    def test_folders_go_by_the_differences_between_runs(self):
        for folder, times in {"old": (100, 140, 80), "noisy": (130, 90, 150), "slow": (900, 910, 890)}.items():
            for ns in times:
                self.write(document(row(ns)), f"{folder}/{ns}.json")
        self.assertEqual(self.compare("old", "noisy")["ns_per_op"]["verdict"], "unknown")
        self.assertEqual(self.compare("old", "slow")["ns_per_op"]["verdict"], "worse")

    def test_real_runs_repeat_their_counts_however_the_file_is_saved(self):
        first, second = (self.command("run", self.script(CHURN), *CHURNING, "--format", "json").stdout for _ in "12")
        saved = gzip.compress(("\ufeff" + second.replace("\n", "\r\n")).encode())
        rows = self.compare(self.write(first, "a.json"), self.write(saved, "b.json.gz"))
        self.assertEqual({rows[key]["verdict"] for key in ("bytes_per_op", "young", "full", "promoted_bytes")}, {"same"})

    def test_refusals(self):
        good = self.write(document(row()), "good.json")
        for content, saying in [('{"format": 2}', "format 2, which is newer"), ('{"results": []}', "not a result file"),
                                (document(row())[:-9], "not valid JSON"), (unified([1]), "cannot compare GC logs"),
                                (document(row(ns_per_op="100")), '"ns_per_op" in row 1 must be')]:
            self.refused("compare", good, self.write(content, "bad"), saying=saying)
        (self.folder / "empty").mkdir()
        self.refused("compare", good, "empty", saying="holds no result files")


class Logs(CompareTest):
    def test_a_verdict_stands_out_on_the_page(self):
        self.command("compare", self.write(unified([1] * 40), "a.log"), self.write(unified([9] * 40), "b.log"), "--html", "p.html")
        self.assertIn('<td class="worse">worse', (self.folder / "p.html").read_text())

    def test_one_run_cannot_show_a_few_microseconds_or_a_busy_spell(self):
        spells = [4 * (1 + i % 10 // 5) for i in range(10) for _ in range(30)]
        for before, after, verdict in [([0.012] * 300, [0.015] * 300, "unknown"), ([12] * 300, [15] * 300, "worse"),
                                       (spells, [2.2 * ms for ms in spells], "unknown")]:
            rows = self.compare(self.write(unified(before), "a.log"), self.write(unified(after), "b.log"))
            self.assertEqual(rows["pause_ms.p50"]["verdict"], verdict, before[0])

    def log(self, name, ms, count=70):
        return self.write(unified([ms * JITTER[i % 7] for i in range(count)]), name)

    def test_each_percentile_needs_enough_pauses(self):
        rows = self.compare(self.log("a", 10), self.log("b", 13))
        self.assertEqual([rows[key]["verdict"] for key in ("pause_ms.p50", "paused_percent", "pause_ms.p99")],
                         ["worse", "worse", "unknown"])
        self.assertEqual(rows["pause_ms.p99"]["note"], "needs 1000 pauses a side, has 70")

    def test_a_longer_log_is_no_regression(self):
        rows = self.compare(self.log("a", 10), self.log("b", 10, count=700))
        self.assertEqual([(rows[key]["verdict"], rows[key]["per_s"]) for key in ("young", "pause_ms.total")],
                         [("same", True)] * 2)
        self.assertEqual((rows["young"]["before"], rows["young"]["after"]), (1, 1))

    def with_full(self, name, full, count=70):
        return self.write(unified([10] * count).replace("Pause Young", "Pause Full", full), name)

    def test_a_count_that_was_zero(self):
        for full, count, verdict in [(0, 70, "same"), (2, 70, "unknown"), (7, 70, "worse"), (7, 700, "unknown")]:
            rows = self.compare(self.with_full("a", 0), self.with_full("b", full, count))
            self.assertEqual(rows["full"]["verdict"], verdict, (full, count))

    def test_counts_in_folders(self):
        for folder, counts in {"none": (0, 0, 0), "once": (0, 0, 9), "rare": (0, 1, 1), "many": (7, 9, 8)}.items():
            for run, full in enumerate(counts):
                self.with_full(f"{folder}/{run}", full)
        self.compare("none", "many", "--fail-on-regression", status=1)
        for before, after, verdict in [("none", "once", "unknown"), ("rare", "many", "worse"), ("many", "none", "better")]:
            self.assertEqual(self.compare(before, after)["full"]["verdict"], verdict, (before, after))

    def test_stalls_and_safepoints(self):
        def zgc(name, stall_ms, safepoint_ms):
            return self.write("[0.000s][gc] Using The Z Garbage Collector\n" + "".join(
                f"[{s}.000s][gc] GC({s}) Pause Mark Start 0.010ms\n" +
                f'[{s}.000s][safepoint] Safepoint "Op", Time since last: 1 ns, Total: {safepoint_ms}000000 ns\n' +
                f"[{s}.500s][gc] Allocation Stall (main) {stall_ms}.000ms\n" * (stall_ms > 0) for s in range(1, 21)), name)
        rows = self.compare(zgc("a", 0, 1), zgc("b", 40, 300))
        self.assertEqual([rows[key]["verdict"] for key in ("stalls.count", "stalls.total_ms", "safepoints.total_ms")],
                         ["worse"] * 3)

    def test_merge_makes_a_folder_one_log(self):
        lines = unified([10] * 60).splitlines(keepends=True)
        for name, part in {"set/gc.log.0": lines[:31], "set/gc.log": lines[31:], "whole": lines}.items():
            self.write("".join(part), name)
        young = self.compare("set", "whole", "--merge")["young"]
        self.assertEqual((young["before"], young["after"], young["verdict"]), (60, 60, "same"))

    def test_heap_and_allocation(self):
        def sized(name, before, after):
            return self.write("".join(f"[{i}.000s] GC({i}) Pause Young {before + i % 3}M->{after + i % 2}M(999M) 1.0ms\n"
                                      for i in range(1, 80)), name)
        for before, after, verdicts in [(300, 200, ["worse", "same"]), (300, 100, ["same", "worse"])]:
            rows = self.compare(sized("a", 200, 100), sized("b", before, after))
            self.assertEqual([rows[key]["verdict"] for key in ("heap_floor_bytes", "allocation_bytes_per_s")], verdicts)

    def test_folders_also_judge_the_longest_pause(self):
        for run, jitter in enumerate(JITTER[:3]):
            self.log(f"a/{run}", 10 * jitter, count=5)
            self.log(f"b/{run}", 5 * jitter, count=5)
        self.assertEqual(self.compare("a", "b")["pause_ms.max"]["verdict"], "better")

    def test_a_saved_summary_stands_for_its_log(self):
        self.write(self.command("log", self.log("a", 10), "--format", "json").stdout, "a.json")
        saved, read = (self.compare(name, self.log("b", 13))["pause_ms.p50"] for name in ("a.json", "a"))
        self.assertEqual(saved | {"name": ""}, read | {"name": ""})

    def test_pauses_that_were_not_logged_are_not_an_improvement(self):
        silent = self.write("[1.0s][gc] GC(0) Minor Collection (Warmup) 10M(10%)->4M(4%) 0.110s\n")
        self.assertEqual({row["verdict"] for metric, row in self.compare(self.log("a", 10), silent).items()
                          if not metric.startswith("stalls")}, {"unknown"})


if __name__ == "__main__":
    unittest.main()
