"""Each runtime's log. Those in logs/ are real ones, from small allocating programs, and named for their runtime."""
import csv
import unittest

from reporting import LOGS, ReportTest, sample


class RealLogs(ReportTest):
    def check(self, log, row):
        self.assertEqual((log["log_format"], log["collector"], log["unreadable_lines"], log["runs"]),
                         (row["format"], row["collector"], 0, 1))
        counts = [log["pause_ms"]["count"], log["young"], log["full"]]
        self.assertEqual(counts, [None if row[key] == "NA" else int(row[key]) for key in ("pauses", "young", "full")])
        for key in ("total", "max") if row["pauses"] != "NA" else ():
            self.assertAlmostEqual(log["pause_ms"][key], float(row[key + "_pause_ms"]), delta=0.001)

    def test_every_row_of_expected_tsv(self):
        rows = list(csv.DictReader((LOGS / "expected.tsv").read_text().splitlines(), delimiter="\t"))
        self.assertEqual({row["file"].rstrip("*") for row in rows},
                         {path.name.removesuffix(".gz") for path in LOGS.glob("*.log*")})
        for row in rows:
            with self.subTest(row["file"]):
                files = [*LOGS.glob(row["file"]), *LOGS.glob(row["file"] + ".gz")]
                self.check(self.summaries("--merge", *files)[0], row)

    def test_zgc_without_pause_lines_names_the_flag(self):
        text = self.command("log", LOGS / "jdk21-zgc-gen-gc.log").stdout
        self.assertRegex(text, r"pauses +not logged")
        self.assertIn("-Xlog:gc*", text)

    def test_causes_leave_out_what_other_flags_print(self):
        causes = self.summary(sample("jdk8-serial-every-flag.log"))["causes"]
        self.assertEqual({cause["cause"] for cause in causes}, {"Allocation Failure", "System.gc()"})


class Lines(ReportTest):
    def test_a_late_pause_of_the_first_cycle_is_no_restart(self):
        log = self.summary("GC(0) Pause Initial Mark 1.000ms\nGC(2) Pause Young 2.000ms\nGC(0) Pause Remark 3.000ms\n")
        self.assertEqual((log["pause_ms"]["count"], log["runs"]), (3, 1))

    def test_only_a_full_collection_inside_a_young_one_is_merged_with_it(self):
        self.assertEqual(self.pauses("GC(2) Pause Full 5.000ms\nGC(1) Pause Young 6.000ms\n"
                                     "GC(3) Pause Young 1.000ms\nGC(4) Pause Full 2.000ms\n"),
                         [("full", 6), ("young", 1), ("full", 2)])

    def test_g1_promotes_whole_regions(self):
        log = self.summary("[0.1s][gc,init] Heap Region Size: 2M\n[0.2s][gc,heap] GC(0) Old regions: 1->4\n"
                           "[0.2s][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 20M->9M(64M) 1.000ms\n")
        self.assertEqual((log["promoted_bytes"], log["causes"][0]["cause"]), (6 << 20, "Normal, G1 Evacuation Pause"))

    def test_zgc_allocates_during_cycles_and_between_them(self):
        cycle = ("[{0}.000s][gc,phases] GC({0}) y: Pause Mark End 0.010ms\n"
                 "[{0}.000s][gc,heap] GC({0}) y:      Used:   70M (7%)  74M (7%)  74M (7%)  10M (1%)\n"
                 "[{0}.000s][gc,heap] GC({0}) y: Allocated:     -        4M (0%)   4M (0%)   6M (1%)\n"
                 "[{0}.000s][gc,heap] GC({0}) y:  Promoted:     -          -       0M (0%)   2M (0%)\n")
        log = self.summary(cycle.format(1) + cycle.format(3))
        self.assertAlmostEqual(log["allocation_bytes_per_s"] / 2**20, (60 + 4) / 2, places=3)
        self.assertIsNone(self.summary((cycle.format(1) + cycle.format(3)).replace(" 70M", " 30M"))["allocation_bytes_per_s"])
        self.assertEqual(log["promoted_bytes"], 4 << 20)

    def test_jdk8_concurrent_mode_failure_across_lines(self):
        self.assertEqual(self.pauses(
            "1.000: [GC (Allocation Failure) 1.000: [ParNew: 90K->90K(90K), 0.0001000 secs]1.000: [CMS1.002: "
            "[CMS-concurrent-mark: 0.001/0.002 secs] [Times: user=0.00 sys=0.00, real=0.00 secs]\n"
            " (concurrent mode failure): 60K->10K(99K), 0.0030000 secs] 150K->10K(189K), 0.0040000 secs]\n"
            "2.000: [GC concurrent-mark-end, 0.5000000 secs]\n3.000: [GC remark, 0.0020000 secs]\n"),
            [("full", 4), ("other", 2)])

    def test_jdk8_promotion_is_what_left_the_young_generation_but_not_the_heap(self):
        log = self.summary("[GC (Allocation Failure) [PSYoungGen: 100K->10K(200K)] 150K->90K(900K), 0.0010000 secs]\n"
                           "[GC pause (G1 Evacuation Pause) (young), 0.0010000 secs]\n"
                           "   [Eden: 8.0M(8.0M)->0.0B(8.0M) Survivors: 1.0M->2.0M Heap: 20.0M(64.0M)->16.0M(64.0M)]\n")
        self.assertEqual(log["promoted_bytes"], (30 << 10) + (3 << 20))

    def test_node_collection_of_an_unknown_name_still_counts(self):
        self.assertEqual(self.pauses("[1:0x1]  9 ms: Tidy Up 3.9 (4.0) -> 3.7 (5.0) MB, 5.57 / 0.00 ms\n"),
                         [("other", 5.57)])

    def test_node_crash_report_repeats_no_pause(self):
        text = sample("node20-trace-gc.log")
        self.assertEqual(self.pauses(text + "\n<--- Last few GCs --->\n\n" + text.splitlines(True)[-1]),
                         self.pauses(text))

    def test_node_workers_have_no_common_clock(self):
        line = "[1:0x{}]  {} ms: Scavenge 3.9 (4.0) -> 3.7 (5.0) MB, 1.00 / 0.00 ms\n"
        logs = self.summaries(self.write(line.format(1, 500) + line.format(2, 10) + line.format(1, 600)))
        self.assertEqual([(log["process"], log["young"]) for log in logs], [("1", 2), ("1 isolate 0x2", 1)])


if __name__ == "__main__":
    unittest.main()
