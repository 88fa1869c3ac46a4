"""Whole programs: the same results everywhere, and code whose size stays in proportion."""
import re
import unittest

from command import ROOT, CommandTest

PROGRAMS = sorted((ROOT / "bench/programs").glob("*.lua"))
ONCE = ("--ops", "1", "--rounds", "1")

MANY_CONSTANTS = """
    local function sum(low, high)
      if low == high then return vm.noinline(function(x) return x * (low + 0.5) end) end
      local middle = math.floor((low + high) / 2)
      local left, right = sum(low, middle), sum(middle + 1, high)
      return vm.inline(function(x) return left(x) + right(x) end)
    end
    local all = sum(1, 300)
    vm.case("floats", { options = { tier = "optimize" }, run = function() return all(vm.opaque(2)) end })
"""

LONG_FUNCTION = """
    local source = { "local Point, G = ...; return function() local s = G.count" }
    for i = 1, %d do source[#source + 1] = ("s = (s * 3 + Point { x = s + %%d }.x) %%%% 1009"):format(i) end
    local run = assert(loadstring(table.concat(source, "\\n") .. " return s end"))(Point, G)
    vm.case("long", { options = { tier = "optimize" }, run = run })
"""


class Programs(CommandTest):
    def test_every_model_and_collector_gives_the_expected_result(self):
        """Each program states its result in `expect`, so a wrong one fails the command."""
        self.assertEqual(len(PROGRAMS), 5)
        for program in PROGRAMS:
            with self.subTest(program.name):
                rows = self.rows(program, *ONCE, "--warmup", "12", "--no-native", "--model",
                                 "native,jdk21,jdk25,net8,net9,net10", "--gc", "gen,boehm,boehm-incremental,none")
                self.assertEqual(len(rows), 24 * len({(row["case"], row["result"]) for row in rows}))

    def test_inlining_does_not_explode(self):
        """`native` inlines far more than HotSpot to free objects, but unbounded it makes 50 times as much code."""
        for program in PROGRAMS:
            with self.subTest(program.name):
                rows = self.rows(program, *ONCE, "--warmup", "1100", "--model", "native,jdk25", "--ir",
                                 subcommand="explain")
                sizes = {"native": 0, "jdk25": 0}
                for row in rows:
                    sizes[row["model"]] += sum(map(int, re.findall(r"(\d+) instructions", row["ir"])))
                self.assertLess(sizes["native"], 8 * sizes["jdk25"])

    def test_constants_are_reached_across_a_large_heap(self):
        """Where the loader puts things is random, so the code is checked too: no address is relative to it."""
        [row] = self.rows(self.script(MANY_CONSTANTS), *ONCE, "--warmup", "0", "--heap", "4G", "--asm",
                          subcommand="explain")
        self.assertEqual(row["result"], 90600)
        self.assertNotIn("(%rip)", row["asm"])

    def test_long_functions_are_right_at_each_effort(self):
        for statements in (400, 1900):
            expected = 0
            for i in range(1, statements + 1):
                expected = (expected * 4 + i) % 1009
            [row] = self.rows(self.script(LONG_FUNCTION % statements), *ONCE, "--warmup", "0")
            self.assertEqual(row["result"], expected)


if __name__ == "__main__":
    unittest.main()
