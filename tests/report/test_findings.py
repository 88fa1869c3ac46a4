"""What `log` says is wrong, and what counts against the budget."""
import random
import unittest
from pathlib import Path

from reporting import LOGS, ReportTest, unified

LEAKS = Path(__file__).resolve().parent / "leaks"
MIB = 1 << 20


def collections(sizes_mib, kind="Full (Allocation Failure)", before=190, every_s=3):
    return "".join(f"[{every_s * (i + 1)}.000s][gc] GC({i}) Pause {kind} {before}M->{size}M(200M) 5.000ms\n"
                   for i, size in enumerate(sizes_mib))


def pause(at_s, ms, label="Young (Allocation Failure)"):
    return f"[{at_s:.3f}s][gc] GC({int(at_s)}) Pause {label} 9M->2M(200M) {ms:.3f}ms\n"


def safepoint(at_s, ms, reach_ms=0):
    return (f'[{at_s:.3f}s][safepoint] Safepoint "Op", Time since last: 1 ns, Reaching safepoint: {reach_ms * 10**6} ns, '
            f"At safepoint: {(ms - reach_ms) * 10**6} ns, Total: {ms * 10**6} ns\n")


def by_code(summary):
    return {finding["code"]: finding for finding in summary["findings"]}


class Leaks(ReportTest):
    def verdict(self, content):
        return self.summary(content)["leak_check"]["verdict"]

    def test_real_services(self):
        for collector, mib_per_s in {"serial": 0.6, "parallel": 0.6, "g1": 0.6, "shenandoah": 1, "zgc": 1}.items():
            with self.subTest(collector):
                leak, cache, sessions = self.summaries(*(LEAKS / f"{collector}-{mode}.log.gz"
                                                         for mode in ("leak", "cache", "sessions")))
                self.assertAlmostEqual(by_code(leak)["leak"]["bytes_per_s"] / MIB, mib_per_s, delta=mib_per_s / 3)
                self.assertNotIn("leak", by_code(cache))
                self.assertEqual(sessions["leak_check"]["verdict"], "steady")

    def test_leaks_that_the_troughs_alone_hide(self):
        for name, mib_per_s in {"zgc-leak-marked.log": 1.63, "shenandoah-leak-marked.log": 0.58,
                                "parallel-old-full.log": 1.07, "net10-server-leak.nettrace": 2}.items():
            with self.subTest(name):
                leak = by_code(self.summaries(LEAKS / f"{name}.gz")[0])["leak"]
                self.assertAlmostEqual(leak["bytes_per_s"] / MIB, mib_per_s, delta=mib_per_s / 10)

    def test_a_few_more_of_zgcs_pages_are_no_leak(self):
        self.assertEqual(self.summaries(LEAKS / "zgc-steady-drifting.log.gz")[0]["findings"], [])

    def test_a_leak_has_its_rate_its_line_and_the_time_left(self):
        leak = by_code(self.summary(collections(range(20, 81, 6))))["leak"]
        self.assertEqual((leak["bytes_per_s"], leak["seconds_left"], leak["line"]), (2097150, 60, 11))
        self.assertRegex(leak["text"], r"2.00 MiB/s.* 60.0 s are left.*200 MiB.*\nTry: ")

    def test_a_heap_that_levels_off_at_its_limit_is_not_steady(self):
        found = by_code(self.summaries(LEAKS / "serial-out-of-memory.log.gz")[0])
        self.assertEqual(found["leak"]["seconds_left"], 0)
        self.assertIn("futile_full_gc", found)

    def test_what_rises_and_then_holds_is_no_leak(self):
        for sizes in ([20, 30, 40, 50, 60, 60, 60, 60, 60], [20] * 5 + [60] * 5, [20, 40, 40, 40]):
            self.assertEqual(self.verdict(collections(sizes, every_s=5)), "steady", sizes)

    def test_young_collections_alone_show_no_leak(self):
        (log,) = self.summaries(LEAKS / "serial-cache-young-only.log.gz")
        self.assertEqual((log["findings"], log["leak_check"]["verdict"]), ([], "unknown"))
        self.assertIn("too few collections of the old generation (0)", log["leak_check"]["text"])

    def test_a_rise_that_ended_long_ago_is_no_leak(self):
        quiet = "".join(f"[{s}.000s][gc] GC({s}) Pause Young (x) 90M->61M(200M) 1.000ms\n" for s in range(20, 99, 5))
        self.assertEqual(self.verdict(collections([20, 30, 40, 50, 60]) + quiet), "steady")

    def test_runs_are_judged_apart(self):
        self.assertEqual(self.verdict("".join(collections([size] * 6) for size in (20, 40, 60, 80))), "steady")
        self.assertEqual(self.verdict(collections(range(20, 81, 6)) + collections([20] * 9)), "leak")

    def test_noise_is_no_leak(self):
        chance = random.Random(1)
        files = [self.write(collections(round(chance.gauss(80, 4)) for _ in range(5 + i % 20)), str(i)) for i in range(100)]
        self.assertEqual([log["file"] for log in self.summaries(*files) if log["findings"]], [])

    def test_it_says_what_it_could_and_could_not_tell(self):
        for content, saying in [(collections([20] * 9), "Found nothing wrong"), (unified([1, 2]), "too short"),
                                (collections([20, 20], every_s=20), "too few collections"),
                                ("GC(0) Pause Full (x) 9M->2M(200M) 1.000ms\n", "no time stamps")]:
            self.assertIn(saying, self.command("log", self.write(content)).stdout.partition("\npauses ")[0])


class Symptoms(ReportTest):
    def test_each_has_its_evidence_its_line_and_advice(self):
        starved = "".join(pause(s, 90) + f"[{s}.000s][gc,cpu] GC({s}) User=0.01s Sys=0.00s Real=0.09s\n" for s in (5, 6, 7))
        for code, content, line, evidence in [
            ("futile_full_gc", collections([188] * 4), 2, "4 full collections in a row"),
            ("evacuation_failure", pause(5, 7, "Young (Normal) (G1 Evacuation Pause) (Evacuation Failure)"), 2, "7.00 ms"),
            ("humongous", pause(5, 7, "Young (Concurrent Start) (G1 Humongous Allocation)"), 2, "1 collection"),
            ("explicit_gc", pause(5, 7, "Full (System.gc())") + pause(6, 9, "Full (System.gc())"), 3, "16.0 ms in all"),
            ("metaspace", pause(5, 7, "Full (Metadata GC Threshold)"), 2, "1 collection"),
            ("degenerated_gc", pause(5, 7, "Degenerated GC (Mark)"), 2, "1 degenerated collection"),
            ("allocation_stalls", "[5.000s][gc] Allocation Stall (main) 43.000ms\n", 2, "43.0 ms, in the thread main"),
            ("allocation_pacing", "[5.000s][gc,stats]     68 of    74 ms ( 92.3%): <total>\n", 2, "68.0 ms"),
            ("slow_safepoints", pause(50, 2) + safepoint(50, 3000, 2990), 3, "2.99 s went on reaching it"),
            ("long_pauses", pause(50, 1500), 2, "It took 1.50 s"),
            ("cpu_starved", starved, 2, "90.0 ms, with 10.0 ms of CPU"),
            ("lines_dropped", "[5.000s][warning][] 33 messages dropped due to async logging\n", 2, "33 messages"),
            ("time_stopped", pause(1, 600) + pause(2, 400), 2, "50.0% of 2.00 s"),
        ]:
            with self.subTest(code):
                found = by_code(self.summary("[0.000s][gc] Using Serial\n" + content))
                self.assertEqual((list(found), found[code]["line"]), ([code], line))
                self.assertRegex(found[code]["text"], evidence + ".*\nTry: ")

    def test_near_misses_are_no_findings(self):
        busy = "".join(pause(s, 90) + f"[{s}.000s][gc,cpu] GC({s}) User=0.08s Sys=0.00s Real=0.09s\n" for s in (5, 6, 7))
        for content in (collections([40] * 4, before=41), collections([188] * 2), busy, pause(5, 300) + safepoint(5, 301)):
            self.assertEqual(self.summary("[0.000s][gc] Using Serial\n" + content)["findings"], [], content)


class Budget(ReportTest):
    def over(self, content):
        over = self.summary(content, "--budget", "10ms")["over_budget"]
        return over["count"], over["total_ms"]

    def test_a_stop_counts_once(self):
        self.assertEqual(self.over(pause(1, 12) + safepoint(1, 15) + pause(5, 2) + safepoint(5, 3000)), (2, 3015))
        self.assertEqual(self.over(pause(1, 12) + pause(1.1, 20, "Full (x)") + safepoint(1.1, 35)), (1, 35))
        self.assertEqual(self.over(pause(1, 12) + safepoint(1, 13) + safepoint(2, 20) + pause(3, 30)), (3, 63))

    def test_stalls_of_both_kinds_count(self):
        self.assertEqual(self.over(pause(1, 1) + "[2.000s][gc] Allocation Stall (main) 43.000ms\n"
                                   "[3.000s][gc] Relocation Stall (main) 11.000ms\n"), (2, 54))

    def test_concurrent_work_is_counted_apart_and_fails_no_gate(self):
        log = self.write(pause(1, 1) + "[3.000s][gc] GC(2) Concurrent Mark Cycle 500.000ms\n"
                         "[4.000s][gc] GC(3) Concurrent Mark Cycle 9.000ms\n")
        (summary,) = self.summaries(log, "--budget", "10ms", "--fail-over-budget")
        self.assertEqual(summary["over_budget"]["count"], 0)
        self.assertEqual(summary["concurrent_over_budget"], {"count": 1, "total_ms": 500, "budget_ms": 10})
        self.assertIn("1 longer than 10.0 ms, while the program ran", self.command("log", log, "--budget", "10ms").stdout)

    def test_the_gate(self):
        log = self.write(pause(5, 2) + safepoint(5, 3000))
        self.command("log", log, "--budget", "1s", "--fail-over-budget", status=1)
        self.command("log", log, "--budget", "3s", "--fail-over-budget")
        self.refused("log", log, "--fail-over-budget", saying="needs a --budget")
        silent = self.command("log", LOGS / "jdk21-zgc-gen-gc.log", "--budget", "9s", "--fail-over-budget", status=2)
        self.assertIn("does not log its pauses", silent.stderr)


class When(ReportTest):
    def test_the_worst_pauses_are_the_ten_longest_events(self):
        (log,) = self.summaries(LOGS / "jdk25-g1-gc.log", "--events")
        self.assertEqual(log["worst_pauses"], sorted(log["events"], key=lambda event: -event["pause_ms"])[:10])

    def test_a_date_is_the_pauses_start_in_utc(self):
        log = self.summary("[2025-03-01T10:00:05.250+0100]" + pause(5, 50))
        self.assertEqual(log["worst_pauses"][0]["date"], "2025-03-01T09:00:05.200Z")
        self.assertIsNone(self.summary(pause(5, 50))["worst_pauses"][0]["date"])


if __name__ == "__main__":
    unittest.main()
