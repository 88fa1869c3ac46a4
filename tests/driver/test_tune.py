"""`escapement tune`, lists of sizes, and the figures by which pauses are judged. No test here depends on a time."""
import json
import unittest

from command import QUICK, CommandTest

CASES = """
    local Node = vm.class("Node")
    vm.fields(Node, { next = Node, n = vm.i64 })
    local Ring = vm.class("Ring", { n = vm.i64, slots = vm.array(Node) })
    local function ring() return Ring { slots = vm.array(Node)(5000) } end
    local function turn(r) r.n = r.n + 1; r.slots[r.n % 5000] = Node {} end
    local options = { tier = "interpret" }
    vm.case("ring", { setup = ring, run = turn, options = options })
    vm.case("leak", { setup = ring, run = function(r) r.slots[0] = Node { next = r.slots[0] } end, options = options })
    vm.case("idle", { setup = ring, run = function() end, options = options })
    vm.case("traps", { run = function() error("always") end, options = options })
    vm.case("strict", { setup = ring, run = turn, options = options,
      expect = { p99_pause_ms = 0, p999_pause_ms = 1e6 } })
"""
COUNTS = ("--warmup", "0", "--ops", "10000", "--rounds", "3")


class Tune(CommandTest):
    def tune(self, case, *args, status=0):
        done = self.command("tune", self.script(CASES), "--case", case, *COUNTS, *args, "--format", "json",
                            status=status)
        document = json.loads(done.stdout)
        return document["choices"][0], document["results"], done.stderr

    def run_case(self, case, *args, status=0):
        return self.rows(self.script(CASES), "--case", case, *COUNTS, *args, status=status)

    def test_the_least_heap_runs_and_a_tenth_less_does_not(self):
        choice, rows, progress = self.tune("ring", "--budget", "1m", "--gc", "gen" if QUICK else "gen,incremental",
                                           "--html", "tune.html")
        self.assertIn("trying gen, heap=", progress)
        for gc, least in choice["min_heap_bytes"].items():
            self.run_case("ring", "--gc", gc, "--heap", str(least))
            self.run_case("ring", "--gc", gc, "--heap", str(least * 9 // 10), status=3)
        chosen, = self.run_case("ring", *choice["flags"])
        self.assertEqual(chosen["heap"], min(row["heap"] for row in rows))
        twice, = self.run_case("ring", "--heap", "2x")
        self.assertEqual((twice["heap"], twice["sizes"]), (2 * choice["min_heap_bytes"]["gen"], "heap=2x"))
        page = (self.folder / "tune.html").read_text(encoding="utf-8")
        self.assertIn("Time against memory", page)
        self.assertIn("Tail pause against memory", page)

    def test_plain_answers(self):
        for case, budget, saying, status in (("ring", "1ns", "nothing meets the budget of 1ns", 0),
                                             ("leak", "1s", "no least heap, because it leaks.* 24 B", 0),
                                             ("traps", "1s", "does not run to its end", 3)):
            choice, _, _ = self.tune(case, "--budget", budget, "--gc", "gen", "--heap", "300k", status=status)
            self.assertIsNone(choice["flags"])
            self.assertRegex(choice["note"], saying)
        choice, _, _ = self.tune("idle", "--budget", "1ns", "--gc", "gen")
        self.assertIn("never collects", choice["note"])
        self.assertEqual(choice["flags"][-4:-1], ["--gc", "gen", "--heap"])
        self.refused("tune", "work.lua", saying="needs --budget")
        self.refused("tune", "work.lua", "--budget", "1ms", "--gc", "none", saying="no least heap")
        self.refused("run", "work.lua", "--case", "leak", *COUNTS, "--heap", "2x", saying="because it leaks")

    def test_lists_make_a_row_for_each(self):
        rows = self.run_case("ring", "--heap", "1M,2M,1024k", "--nursery", "16k,64k", "--gc-log", "%sizes.log")
        self.assertEqual([(row["heap"] >> 20, row["nursery"] >> 10) for row in rows],
                         [(1, 16), (1, 64), (2, 16), (2, 64)])
        self.assertTrue((self.folder / "heap=2M-nursery=16k.log").exists())
        rows = self.run_case("ring", "--gc", "incremental", "--max-pause", "100us,1ms")
        self.assertEqual([row["max_pause_ms"] for row in rows], [0.1, 1])
        for flag, value, saying in (("--heap", "4M,", "takes a size"), ("--heap", "0x", "such as 2x"),
                                    ("--nursery", "2x", "takes a size"), ("--max-pause", "1ms,2", "with its unit"),
                                    ("--tenure", "16", "from 0 to 15"), ("--rate", "0", "operations a second")):
            self.refused("run", "work.lua", flag, value, saying=saying)

    def test_a_script_gives_lists_too(self):
        script = self.script("""
            vm.case("keep", { run = keep, options = { nursery = { "16k", 65536 }, ops = 1, rounds = 1, warmup = 0 } })
            print(#vm.measure("keep"), pcall(vm.runtime, { heap = "2x" }))
        """)
        self.assertRegex(self.command("run", script).stdout, r"^2\tfalse\t.*a runtime has one heap")

    def test_a_longer_tenure_promotes_less(self):
        at_once, late = (self.run_case("ring", "--nursery", "1M", "--ops", "100000", "--tenure", n)[0] for n in "02")
        self.assertEqual((at_once["tenure"], late["tenure"]), (0, 2))
        self.assertGreater(at_once["promoted_bytes"], 5 * late["promoted_bytes"])
        self.assertIn("promoted", self.command("run", "work.lua", "--case", "ring", *COUNTS, "--nursery", "16k").stdout)

    def test_pauses_by_the_cpu_clock_and_their_checks(self):
        row, = self.run_case("strict", "--nursery", "16k", status=1)
        self.assertEqual(row["pause_cpu_ms"]["count"], row["pause_ms"]["count"])
        self.assertTrue(0 < row["pause_cpu_ms"]["total"] <= row["pause_ms"]["total"])
        miss, = row["misses"]
        self.assertRegex(miss, "expected a p99 pause of at most 0 ms, got .* by the CPU clock")

    def test_responses_queue(self):
        slow, = self.run_case("ring", "--rate", "0.001")
        self.assertEqual(slow["response_ms"], slow["op_ms"])
        flood, = self.run_case("ring", "--rate", "1e12")
        self.assertAlmostEqual(flood["response_ms"]["max"], flood["op_ms"]["total"], delta=0.001)
        self.assertIn("cannot keep up", " ".join(flood["notes"]))


if __name__ == "__main__":
    unittest.main()
