"""Logs as containers, log stores and archives deliver them. Those in logs/arriving/ are real ones."""
import bz2
import csv
import gzip
import io
import json
import lzma
import re
import signal
import struct
import subprocess
import tarfile
import unittest
import zipfile

from command import ESCAPEMENT
from reporting import LOGS, ReportTest, sample, unified

ARRIVING, RELEASED = LOGS / "arriving", LOGS.parent / "released"
ONE_OF_EACH = ["jdk25-g1-gc.log", "jdk8-g1-details.log", "go119-gctrace.log", "node20-trace-gc.log"]


def tar(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return packed.getvalue()


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def prefixed(prefix):
    return lambda lines: "\n".join(prefix + line for line in lines)


DELIVERIES = {
    "Docker": lambda lines: "\n".join(json.dumps({"log": line + "\n"}).replace(">", "\\u003e") for line in lines),
    "CloudWatch": lambda lines: json.dumps({"events": [{"timestamp": 1, "message": line} for line in lines]}),
    "Cloud Logging": lambda lines: json.dumps([{"textPayload": line} for line in lines[::-1]], indent=2),
    "Loki": lambda lines: json.dumps({"data": {"result": [{"values": [["17", line] for line in lines[::-1]]}]}}),
    "no-break spaces": lambda lines: json.dumps([{"value": line.replace(" ", "\xa0")} for line in lines]),
    "JSON in JSON": lambda lines: "\n".join(json.dumps({"message": json.dumps({"log": line})}) for line in lines),
    "kubectl": prefixed("[pod/api-7d9f/api] 2026-03-02T10:00:00.123456789Z "),
    "a node's file": prefixed("2026-03-02T10:00:00.123456789+01:00 stdout F "),
    "a node's file, in pieces": lambda lines: "".join(
        f"2026-03-02T10:00:00.123456789Z stdout {'P' if at + 9 < len(line) else 'F'} {line[at:at + 9]}\n"
        for line in lines for at in range(0, len(line), 9)),
    "syslog": prefixed("Mar  2 10:00:00 host java[812]: "),
    "journald's monotonic time": prefixed("[ 1200.123456] host java[812]: "),
    "Cloud Foundry": prefixed("2026-03-02T10:00:00.12+0000 [APP/PROC/WEB/0] OUT "),
    "CSV": lambda lines: "\n".join(f"2026-03-02 10:00:00.123,{line}" for line in lines),
    "Fluentd": lambda lines: "\n".join(f'2026-03-02T10:00:00Z\tapp\t{json.dumps({"log": line})}'.replace(">", "\\u003e")
                                       for line in lines),
    "Fluent Bit": lambda lines: "\n".join(json.dumps([1772445600.5, {"log": line}]) for line in lines),
    "newest first": lambda lines: "\n".join(lines[::-1]),
    "each line twice": lambda lines: "\n".join(line for line in lines for _ in range(2)),
    "a batch twice": lambda lines: "\n".join(lines[:len(lines) * 3 // 4] + lines[len(lines) // 2:]),
    "xz": lambda lines: lzma.compress("\n".join(lines).encode(), preset=0),
    "bzip2": lambda lines: bz2.compress("\n".join(lines).encode()),
    "zip in tar": lambda lines: tar({"logs.zip": zipped({"gc.log": "\n".join(lines)}), "README": b"Our logs"}),
}


def figures(log):
    return {key: log[key] for key in ("pause_ms", "young", "full", "runs", "paused_percent", "heap_after_bytes",
                                      "heap_limit_bytes")}


class Deliveries(ReportTest):
    def test_every_row_of_expected_tsv(self):
        for row in csv.DictReader((ARRIVING / "expected.tsv").read_text().splitlines(), delimiter="\t"):
            with self.subTest(row["file"]):
                logs = self.summaries(ARRIVING / row["file"])
                counts = [(log["pause_ms"]["count"], log["young"], log["full"]) for log in logs]
                self.assertEqual([*map(sum, zip(*counts))], [int(row[key]) for key in ("pauses", "young", "full")])
                for key, combine in (("total", sum), ("max", max)):
                    self.assertAlmostEqual(combine(log["pause_ms"][key] for log in logs), float(row[key + "_pause_ms"]),
                                           delta=0.001)
                self.assertEqual({log["unreadable_lines"] for log in logs}, {0})

    def test_no_delivery_changes_a_figure(self):
        for name in ONE_OF_EACH:
            lines = sample(name).splitlines()
            files = [self.write(deliver(lines), label) for label, deliver in DELIVERIES.items()]
            clean, *others = self.summaries(self.write(sample(name)), *files)
            for label, other in zip(DELIVERIES, others, strict=True):
                with self.subTest(name=name, delivery=label):
                    self.assertEqual(figures(other), figures(clean))

    def test_copies_may_differ_in_their_time_of_delivery(self):
        self.assertEqual(self.pauses("".join(f'{time},"{line}"\n' for line in unified([1, 2]).splitlines()
                                             for time in (17, 18))), [("young", 1), ("young", 2)])

    def test_lines_without_stamps_may_honestly_come_twice(self):
        phases = "GC(1) Y: Pause Mark End 0.010ms\nGC(1) Y: Pause Mark Start 0.020ms\n"
        self.assertEqual(len(self.pauses(phases * 2)), 4)

    def test_compare_takes_an_export_for_a_log(self):
        export = self.write(DELIVERIES["CloudWatch"](unified([1, 2]).splitlines()))
        self.assertIn("pause", self.command("compare", export, ARRIVING / "net8-server.nettrace.gz").stdout)

    def test_an_archive_has_a_log_for_each_rotated_set(self):
        lines = unified([1, 2, 3, 4]).encode().splitlines(True)
        logs = self.summaries(self.write(tar({"a/gc.log": b"".join(lines[3:]), "b/gc.log": unified([7]).encode(),
                                              "a/gc.log.1.gz": gzip.compress(b"".join(lines[:3]))})))
        self.assertEqual([(log["process"], log["runs"], log["pause_ms"]["total"]) for log in logs],
                         [("a/gc.log", 1, 10), ("b/gc.log", 1, 7)])

    def test_formats_that_are_not_read_are_named(self):
        for content, name in (('<?xml version="1.0" ?>\n<verbosegc version="1">\n', "OpenJ9"), ("FLR\0\0\2\0\1", "JFR"),
                              ("I art: Background GC freed 12(1MB) objects, 9% free, paused 1.2ms", "Android")):
            self.refused("log", self.write(content), saying=name)

    def test_what_looks_like_a_collection_gets_a_note(self):
        jdk8 = "1.000: [GC (Allocation Failure) 9K->1K(20K), 0.0010000 secs]\n"
        for text, note in ((unified([1]) + "Pause Full (System.gc()) 9M->1M(20M) 5.000ms\n", "could not be read"),
                           (jdk8 + "2.000: [GC New\n[PSYoungGen: 9K->1K(20K)], 0.1 secs]\n", "could not be read"),
                           (unified([1]) + "[2.000s][info][gc,start] GC(1) Pause Full\n", "inside the pause of GC"),
                           (unified([1]) + unified([2] * 3000).replace("\n", " "), "only its end was read")):
            self.assertRegex("".join(self.summary(text)["notes"]), note)


class Processes(ReportTest):
    def shares(self, text):
        return [(log["pause_ms"]["count"], round(log["paused_percent"], 2)) for log in self.summaries(self.write(text))]

    def test_jvms_are_told_apart_by_pid_or_prefix_or_birth(self):
        text = (ARRIVING / "two-jvms-interleaved.log").read_text()
        for changed in (text, re.sub(r"\[vm\]\[\d+\]", "", text),
                        re.sub(r"(?m)^\[.*?\](.*)\[vm\]\[(\d+)\]", r"web-\2  | \1", text),
                        re.sub(r"(?m)^\[.*?\](.*)\[vm\]\[(\d+)\]", r"web-\2 app \1", text)):
            self.assertEqual(self.shares(changed), [(18, 5.06), (11, 3.87)])

    def test_thread_ids_are_not_processes(self):
        text = unified([10, 10]).replace("[info]", "[78]").replace("[78]", "[77]", 1)
        self.assertEqual(self.shares(text), [(2, 1)])

    def test_jvms_that_cannot_be_told_apart_have_no_rates(self):
        log = self.summary("".join(f"[{start + i}.000s][gc] GC({start + i}) Pause Young 1.000ms\n"
                                   for i in range(9) for start in (500, 20)))
        self.assertEqual((log["young"], log["paused_percent"]), (18, None))

    def test_processes_that_cannot_be_told_apart_get_a_note(self):
        lines = {"jdk8": "{s:.3f}: [GC (Allocation Failure) {n}9K->1K(20K), 0.0500000 secs]\n",
                 "go": "gc {n} @{s:.3f}s 2%: 0.068+3.1+0.006 ms clock, 0.1+1.0/0.5/0+0.01 ms cpu, 3->4->0 MB, 4 MB goal, 2 P\n",
                 "unified": "[{s:.3f}s][gc] GC({n}) Pause Young (x) 9M->1M(20M) 50.000ms\n"}
        for name, line in lines.items():
            with self.subTest(name):
                for apart_s in (0.01, 0.4, 300):
                    log = self.summary("".join(line.format(n=n, s=n + late) for n in range(2, 9) for late in (apart_s, 0)))
                    self.assertEqual((log["paused_percent"], "mixes processes" in "".join(log["notes"])), (None, True))
                restarts = "".join(line.format(n=n - (name == "unified"), s=n + run / 100) for run in range(9) for n in range(1, 9))
                self.assertEqual(self.summary(restarts)["notes"], ["holds 9 runs, which are counted together"])


class BesidePauses(ReportTest):
    def test_relocation_stalls_and_pacing_get_notes(self):
        stalled, paced = self.summaries(ARRIVING / "zgc-allocation-stalls.log.gz", LOGS / "jdk21-shenandoah-all.log.gz")
        self.assertRegex(stalled["notes"][0], "14 relocation stalls, 8.090 ms in all, longest 2.102 ms")
        self.assertRegex(paced["notes"][0], "pacing held threads back for 733 ms")

    def test_stalls_safepoints_and_dropped_lines(self):
        slow, stalled, dropped = self.summaries(*(ARRIVING / name for name in (
            "safepoint-slow-to-reach.log", "zgc-allocation-stalls.log.gz", "async-dropped.log.gz")))
        self.assertEqual([round(value, 3) for value in slow["safepoints"].values()], [7, 19659.959, 3555.969])
        self.assertEqual(stalled["stalls"], {"count": 16, "total_ms": 158.768, "max_ms": 43.745})
        self.assertEqual((slow["stalls"], stalled["safepoints"], stalled["heap_limit_bytes"]), (None, None, 32 << 20))
        self.assertRegex(dropped["notes"][0], "3341 messages dropped")

    def test_a_safepoint_may_have_its_quotes_escaped(self):
        lines = (ARRIVING / "safepoint-slow-to-reach.log").read_text().splitlines()
        self.assertEqual(self.summary("".join(f"msg={json.dumps(line)}\n" for line in lines))["safepoints"]["count"], 7)

    def test_only_the_outermost_concurrent_phase_counts(self):
        log = self.summary("[0.0s][gc] Using G1\n[1.0s][gc,marking] GC(1) Concurrent Mark 5.000ms\n"
                           "[1.1s][gc] GC(1) Concurrent Mark Cycle 8.000ms\n")
        self.assertEqual(log["concurrent"], {"count": 1, "total_ms": 8, "max_ms": 8})
        log = self.summary("[1.0s][gc] GC(1) Y: Concurrent Mark Roots 5.000ms\n"
                           "[1.1s][gc] GC(1) Y: Concurrent Mark 8.000ms\n")
        self.assertEqual(log["concurrent"]["total_ms"], 8)


class Traces(ReportTest):
    TRACE = gzip.decompress((ARRIVING / "net8-server.nettrace.gz").read_bytes())

    def test_figures_equal_those_of_the_traced_program(self):
        log = self.summary(self.TRACE)
        self.assertEqual((log["log_format"], log["concurrent"]["count"], log["heap_after_bytes"]["last"], log["notes"]),
                         ("nettrace", 6, 15882760, []))

    def test_a_background_collection_of_server_gc_adds_nothing_to_the_next(self):
        (log,) = self.summaries(LOGS.parent / "leaks/net10-server-leak.nettrace.gz")
        self.assertEqual(log["heap_after_bytes"]["last"], 96507520)
        self.assertAlmostEqual(log["allocation_bytes_per_s"] / 2**20, 70, delta=7)

    def test_a_cut_trace_is_read_as_far_as_it_goes(self):
        cut, whole = self.pauses(self.TRACE[:-300]), self.pauses(self.TRACE)
        self.assertLessEqual(set(cut), set(whole))
        self.assertGreater(len(cut), 10)

    def test_an_empty_trace_names_the_setting(self):
        self.refused("log", ARRIVING / "net9-killed-not-streaming.nettrace", saying="EventPipeOutputStreaming=1")
        self.refused("log", self.write(self.TRACE[:102] + b"\1"), saying="DOTNET_EventPipeConfig")

    def test_a_newer_version_is_named(self):
        self.refused("log", self.write(b"Nettrace" + struct.pack("<3i", 0, 6, 0)), saying="version 6")


class Stretches(ReportTest):
    DATED = re.sub(r"(?m)^\[(\d)\.000s\]", r"[2026-03-02T10:00:0\1.000+0100]\g<0>", unified(range(1, 10)))

    def test_by_uptime_and_by_date(self):
        for start, end in (("2.5s", "5.5s"), ("2026-03-02T09:00:02.5Z", "2026-03-02T11:00:05.500+02:00"),
                           ("2026-03-02 10:00:02.5", "5500ms")):
            log = self.summary(self.DATED, "--from", start, "--until", end)
            self.assertEqual((log["pause_ms"]["total"], log["elapsed_ms"]), (3 + 4 + 5, 3000))

    def test_impossible_stretches_are_refused(self):
        name = self.write(unified([1]))
        self.refused("log", name, "--from", "2026-03-02", saying="has no dates")
        self.refused("log", name, "--from", "2026-02-30", saying="an uptime such as")
        self.refused("compare", name, name, "--from", "2s", "--until", "1s", saying="earlier than")

    def test_compare_merges_a_folder_and_narrows_it(self):
        lines = unified([1, 2, 4, 8]).splitlines(True)
        self.write("".join(lines[:3]), "set/gc.log.0")
        self.write("".join(lines[3:]), "set/gc.log")
        done = self.command("compare", "set", "set", "--merge", "--until", "3s", "--format", "csv")
        self.assertRegex(done.stdout, r"pause_ms.max,4(\.0)?,4")

    def test_following_a_log_through_its_rotation(self):
        lines, path = unified([1, 2, 4]).splitlines(True), self.folder / "gc.log"
        path.write_text("".join(lines[:2]))
        with subprocess.Popen([ESCAPEMENT, "log", "--follow", path], stdout=subprocess.PIPE, text=True) as process:
            try:
                self.assertIn("1.000 ms", process.stdout.readline())
                with path.open("a") as log:
                    log.write(lines[2])
                self.assertIn("2.000 ms", process.stdout.readline())
                path.rename(self.folder / "gc.log.0")
                path.write_text(lines[3])
                self.assertIn("4.000 ms", process.stdout.readline())
            finally:
                process.send_signal(signal.SIGINT)
            self.assertRegex(process.stdout.read(), r"3 \(3 young, 0 full\)")
        self.assertEqual(process.returncode, 0)


class Limits(ReportTest):
    def test_data_that_unpacks_without_end(self):
        self.refused("log", self.write(lzma.compress(b"\n" * (1 << 20), preset=0) * 2000), saying="limit of 2.. MiB")

    def test_archives_inside_archives(self):
        packed = unified([1]).encode()
        for _ in range(4):
            packed = zipped({"inner": packed})
        self.refused("log", self.write(packed), saying="limit of 3 archives")

    def test_an_absurd_block_size(self):
        at = Traces.TRACE.index(b"MetadataBlock") + len("MetadataBlock") + 1
        self.refused("log", self.write(Traces.TRACE[:at] + b"\xff\xff\xff\x7f" + Traces.TRACE[at + 4:]),
                     saying="limit of 16 MiB")

    def test_too_many_processes(self):
        self.refused("log", self.write("".join(f"[0.0s][{pid}][gc] Using G1\n" for pid in range(1001))),
                     saying="limit of 1000 processes")


class Released(ReportTest):
    """released/ holds what commit a28a5b2 wrote: a run's result, its log, and the summary of that log."""

    def assert_within(self, old, new, path):
        if isinstance(old, dict):
            for key in old:
                self.assert_within(old[key], new[key], f"{path}.{key}")
        elif isinstance(old, list):
            for i, pair in enumerate(zip(old, new, strict=True)):
                self.assert_within(*pair, f"{path}[{i}]")
        else:
            self.assertEqual(old, new, path)

    def test_its_log_gives_every_figure_that_it_gave(self):
        old = json.loads(gzip.decompress((RELEASED / "log.json.gz").read_bytes()))["logs"][0]
        name = self.write((RELEASED / "run.log.gz").read_bytes(), "run.log")
        self.assert_within(old, self.summaries(name, "--events", "--budget", "1ms")[0], "log")

    def test_its_results_and_summaries_still_compare(self):
        for before, after, metric in (("run.json", "run.json", "bytes_per_op"),
                                      ("log.json", "run.log", "pause_ms.max")):
            done = self.command("compare", RELEASED / f"{before}.gz", RELEASED / f"{after}.gz", "--format", "csv")
            self.assertRegex(done.stdout, metric + r",([1-9\d.]+),\1,")


if __name__ == "__main__":
    unittest.main()
