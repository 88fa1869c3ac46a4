"""What the native model allocates: only what really escapes, and the same with and without machine code."""
import unittest

from command import ROOT, CommandTest

SHAPES = ROOT / "tests/native/shapes.lua"
COUNTS = ("--warmup", "4000", "--ops", "240", "--rounds", "1")


class Native(CommandTest):
    def test_shapes(self):
        """Each has its bytes in `expect`. The plain interpreter gives the results, under a model with none pinned."""
        oracle = self.rows(SHAPES, *COUNTS, "--tier", "interpret", "--gc", "none", "--model", "net8")
        for options in ("--gc gen", "--no-native --gc-stress --gc-verify"):
            with self.subTest(options):
                rows = self.rows(SHAPES, *COUNTS, *options.split())
                self.assertEqual({row["case"]: row["result"] for row in rows},
                                 {row["case"]: row["result"] for row in oracle})

    def test_only_true_escapes_of_the_twins_allocate(self):
        for twin, escapes in (("jvm", {"escape_static", "escape_listof", "escape_lambda"}),
                              ("dotnet", {"escape_static", "array_to_static"})):
            rows = self.rows(ROOT / f"bench/peers/{twin}/{twin}.lua", "--ops", "2", "--rounds", "1")
            self.assertEqual({row["case"] for row in rows if row["bytes"]}, escapes)

    def test_a_contained_frame_allocates_only_what_it_spawns(self):
        [row] = self.rows(ROOT / "scripts/game_frame.lua", "--case", "frame_contained", "--ops", "600", "--rounds", "1")
        self.assertEqual({site["type"] for site in row["sites"] if site["bytes"]},
                         {"Entity", "Component", "List(Component)", "Component[]"})

    def test_a_generator_that_is_consumed_on_the_spot_allocates_nothing(self):
        """Each case has its bytes in `expect`."""
        script = ROOT / "tests/models/generators.lua"
        oracle = self.rows(script, *COUNTS, "--tier", "interpret", "--model", "net8")
        self.assertEqual([row["result"] for row in self.rows(script, *COUNTS)], [row["result"] for row in oracle])

    def test_everyday_queries_and_generators_that_are_consumed_on_the_spot_allocate_nothing(self):
        cases = ("linq_where_select_sum", "linq_where_foreach", "linq_select_many", "linq_range_select", "linq_page",
                 "linq_zip_weighted", "linq_top_three", "yield_neighbours", "yield_ancestors", "yield_filter")
        rows = self.rows(ROOT / "bench/peers/dotnet/everyday_dotnet.lua", *(f"--case={case}" for case in cases),
                         "--warmup", "2008", "--ops", "16", "--rounds", "1")
        self.assertEqual([row["bytes"] for row in rows], [0] * len(cases))

    def test_a_loop_that_carries_a_cursor_round_is_copied_once(self):
        """Peeled again and again, Except's iterator had 280,000 bytes of machine code."""
        [row] = self.rows(ROOT / "bench/peers/dotnet/everyday_dotnet.lua", "--case", "linq_except_buttons")
        self.assertLess(sum(change["code_bytes"] or 0 for change in row["tier_changes"]), 30000)

    def test_an_object_that_is_sure_to_escape_earns_no_large_inlining_budget(self):
        """With that budget, `run` alone had 72,000 bytes of machine code."""
        [row] = self.rows(ROOT / "tests/native/atlas.lua", "--ops", "1", "--rounds", "1")
        self.assertLess(sum(change["code_bytes"] or 0 for change in row["tier_changes"]), 30000)

    def test_a_boxed_chain_allocates_nothing(self):
        [row] = self.rows(ROOT / "scripts/chain.lua", "--case", "boxed", "--ops", "10", "--rounds", "1")
        self.assertEqual(row["bytes"], 0)


if __name__ == "__main__":
    unittest.main()
