"""When the models change tier, what their switches do, and that counts repeat."""
import unittest

from command import ROOT, CommandTest

DOTNET = ROOT / "bench/peers/dotnet/dotnet.lua"


class Tiers(CommandTest):
    def test_a_long_loop_allocates_until_its_function_is_optimised(self):
        [row] = self.rows(DOTNET, "--case", "cliff_long_loop", "--model", "net10",
                          "--warmup", "0", "--ops", "1", "--rounds", "100")
        self.assertEqual([one["bytes"] for one in row["rounds"]], [40] * 61 + [0] * 39)
        self.assertEqual(row["allocation_change"], {"operation": 62, "from_bytes": 40, "to_bytes": 0})
        self.assertEqual((row["tier_changes"][0]["operation"], row["tier_changes"][-1]["operation"]), (1, 62))

    def test_short_loops_do_not_add_up_to_a_replacement(self):
        """The figures are .NET 10's, for bench/peers/dotnet/Tiers.cs."""
        rows = self.rows(ROOT / "tests/models/tiers.lua", "--model", "net10", "--warmup", "0", "--ops", "28",
                         "--rounds", "1", "--no-native")
        self.assertEqual({row["params"]["turns"]: row["bytes_per_op"] for row in rows}, {500: 24, 900: 24, 20000: 0})

    def test_the_stack_limit_counts_no_header(self):
        for limit, expected in (("535", 544), ("536", 0)):
            [row] = self.rows(DOTNET, "--case", "int_array_129", "--model", "net10", "--stack-limit", limit)
            self.assertEqual(row["bytes_per_op"], expected)

    def test_the_same_counts_give_the_same_collections(self):
        def counts():
            rows = self.rows(ROOT / "scripts/game_frame.lua", "--case", "frame_escaping", "--model", "native,jdk25",
                             "--warmup", "5", "--ops", "20", "--rounds", "3")
            return [[row[key] for key in ("bytes", "young", "full", "promoted_bytes")] for row in rows]

        first = counts()
        self.assertTrue(all(row[-1] > 0 for row in first), first)
        self.assertEqual(counts(), first)


if __name__ == "__main__":
    unittest.main()
