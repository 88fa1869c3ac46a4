"""The statistics of a log, against their definitions and against the run that wrote it."""
import csv
import random
import unittest

from reporting import CHURN, CHURNING, ReportTest, sample, unified


class Figures(ReportTest):
    def test_percentiles_are_nearest_rank(self):
        chance = random.Random(1)
        lists = [[chance.randrange(1, variety) for _ in range(count)]
                 for count in (1, 2, 9, 10, 101, 1000, 2500) for variety in (2, 5, 900)]
        logs = self.summaries(*(self.write(unified(pauses), f"{i}.log") for i, pauses in enumerate(lists)))
        for pauses, log in zip(lists, logs, strict=True):
            ranks = {"p50": 500, "p90": 900, "p95": 950, "p99": 990, "p999": 999, "max": 1000}
            wanted = {key: sorted(pauses)[(len(pauses) * rank - 1) // 1000] for key, rank in ranks.items()}
            self.assertEqual(log["pause_ms"], {"count": len(pauses), "total": sum(pauses), **wanted})
            self.assertEqual(log["pause_ms_by_kind"]["young"], log["pause_ms"])
            self.assertEqual([bin["count"] for bin in log["histogram"]],
                             [sum(bin["from_ms"] <= ms < bin["to_ms"] for ms in pauses) for bin in log["histogram"]])

    def test_utilisation_is_the_least_of_every_window(self):
        chance = random.Random(2)
        for _ in range(5):
            text, paused = "[0ms][gc] Using G1\n", []  # an entry for each millisecond
            for number in range(40):
                length = chance.randrange(1, 9)
                paused += [0] * chance.randrange(30) + [1] * length
                text += f"[{len(paused)}ms][gc] GC({number}) Pause Young {length}.000ms\n"
            log = self.summary(text)
            most = {window: max(sum(paused[at:at + window]) for at in range(len(paused)))
                    for window in map(int, [*log["mmu"]["window_ms"], log["worst_window"]["window_ms"]])}
            for window, percent in zip(log["mmu"]["window_ms"], log["mmu"]["percent"], strict=True):
                self.assertAlmostEqual(percent, 100 - 100 * most[window] / window, places=3)
            self.assertEqual(log["worst_window"]["paused_ms"], most[log["worst_window"]["window_ms"]])

    def test_shares_rates_and_trend(self):
        log = self.summary(unified([10] * 20))
        self.assertEqual((log["elapsed_ms"], log["paused_percent"]), (20_000, 1))
        self.assertAlmostEqual(log["allocation_bytes_per_s"] / 2**20, 8, places=3)
        self.assertAlmostEqual(log["heap_after_bytes"]["trend_per_s"] / 2**20, 1, places=3)
        self.assertEqual((log["heap_after_bytes"]["last"], log["promotion_bytes_per_s"]), (20 << 20, None))

    def test_budget_counts_only_longer_pauses(self):
        self.assertEqual(self.summary(unified([4, 5, 6, 7]), "--budget", "5ms")["over_budget"],
                         {"count": 2, "total_ms": 13, "budget_ms": 5})

    def test_skip_leaves_out_pauses_and_time(self):
        log = self.summary(unified([900, 900, 10, 20]), "--skip", "2s")
        self.assertEqual((log["skipped_pauses"], log["elapsed_ms"], log["paused_percent"]), (2, 2000, 1.5))

    def test_the_worst_window_is_on_the_clock_of_the_log(self):
        lines = unified([1] * 80 + [500] + [1] * 19).splitlines(True)
        self.assertEqual(self.summary("".join(lines[50:]))["worst_window"]["start_ms"], 79_999)

    def test_events_give_a_row_a_pause(self):
        name = self.write(unified([1.5, 2]))
        rows = csv.DictReader(self.command("log", name, "--events", "--format", "csv").stdout.splitlines())
        self.assertEqual([(row["line"], row["start_ms"], row["pause_ms"]) for row in rows],
                         [("2", "998.5", "1.5"), ("3", "1998", "2")])
        self.assertRegex(self.command("log", name, "--events").stdout, r"(?s)time paused.*\n +3 +1.998 s +young +2.00 ms")

    def test_our_own_log_gives_every_figure_of_its_run(self):
        rows = self.rows(self.script(CHURN), *CHURNING, "--gc", "gen,boehm,boehm-incremental,none",
                         "--gc-log", "%gc.log")
        self.assertGreater(min(rows[0]["young"], rows[0]["full"], rows[0]["promoted_bytes"]), 0)
        for row, log in zip(rows, self.summaries(*(row["gc"] + ".log" for row in rows)), strict=True):
            shared = (row.keys() & log.keys()) - {"notes"}
            self.assertLessEqual({"pause_ms", "elapsed_ms", "paused_percent", "allocation_bytes_per_s"}, shared)
            self.assertEqual({key: log[key] for key in shared}, {key: row[key] for key in shared})
            self.assertEqual((log["collector"], log["notes"]), (row["gc"], []))

    def test_slices_read_alike_under_both_their_names(self):
        released = sample("escapement-0.1.0-boehm-incremental.log")
        log = self.summary(released)
        self.assertEqual({(cause["kind"], cause["cause"]): cause["count"] for cause in log["causes"]},
                         {(kind, "Allocation Failure"): n for kind, n in (("other", 4), ("young", 3), ("full", 1))})
        self.assertEqual(self.summary(released.replace("Init Mark", "Initial Mark")), log)


if __name__ == "__main__":
    unittest.main()
