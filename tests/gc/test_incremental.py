"""The low-pause collector, and pretenuring, as the command shows them. Pauses are judged by counts, never by time."""
import json
import re
import unittest

from command import QUICK, ROOT, CommandTest

HIDING, PRESSURE = ROOT / "tests/gc/hiding.lua", ROOT / "tests/gc/pressure.lua"
MIB = 1 << 20


def once(ops):
    return "--warmup", "0", "--rounds", "1", "--ops", str(ops)


class Incremental(CommandTest):
    def logged(self, script, case, ops, *flags):
        """The row, and the cause of each of its pauses."""
        [row] = self.rows(script, "--case", case, "--gc", "incremental", "--gc-log", "gc.log", *once(ops), *flags)
        return row, re.findall(r"Pause [\w ]+ \((.+?)\) \d+K", (self.folder / "gc.log").read_text())

    def test_no_reference_hides_from_marking(self):
        cases = [f"--case={name}" for name in re.findall(r'^hiding\("(\w+)"', HIDING.read_text(), re.M)]
        configurations = ("--model native", "--model jdk25-compact --tier optimize", "--model net10 --tier interpret")
        for third, flags in enumerate(configurations):
            for row in self.rows(HIDING, "--gc", "incremental", "--max-pause", "3us", "--gc-verify", *once(1200),
                                 *flags.split(), *(cases[third::3] if QUICK else ())):
                with self.subTest(flags, case=row["case"]):
                    self.assertEqual((row["result"], row["full"]), (1, 0))
                    self.assertGreater(row["pause_ms"]["count"] - row["young"], 100)

    def test_no_reference_hides_in_a_waiting_thread(self):
        """A thread holds the only reference to a box, and on waking moves it into a new object, which is black."""
        script = self.script("""local Box, Ints = vm.class("Box", { value = vm.i64 }), vm.channel(vm.i64)
            local Wrapper = vm.class("Wrapper", { box = Box })
            local wrap = vm.noinline(function(box) return vm.opaque(Wrapper { box = box }) end)
            local Bytes = vm.array(vm.u8)
            vm.case("waits", { run = function()
              local work, done, sum = Ints.new(0), Ints.new(0), 0
              for id = 1, 500 do
                vm.spawn(function()
                  local wrapper = wrap(Box { value = id })
                  for _ = 1, 8 do
                    work:receive()
                    wrapper = wrap(wrapper.box)
                  end
                  done:send(wrapper.box.value)
                end)
              end
              for turn = 1, 4000 do
                work:send(turn)
                vm.opaque(Bytes(1200))
              end
              for _ = 1, 500 do sum = sum + done:receive() end
              return sum
            end })""")
        row, causes = self.logged(script, "waits", 1, "--max-pause", "3us", "--gc-verify")
        self.assertEqual((row["result"], row["full"]), (500 * 501 // 2, 0))
        self.assertGreater(causes.count("Mark End"), 3)

    def test_slices_repeat_exactly_and_read_back(self):
        args = (ROOT / "scripts/lru_churn.lua", "lru_churn", 300000, "--param", "size=50000", "--max-pause", "50us")
        (_, again), (row, causes) = self.logged(*args), self.logged(*args)
        self.assertEqual(causes, again)
        self.assertEqual((row["full"], row["max_pause_ms"], len(causes)), (0, 0.05, row["pause_ms"]["count"]))
        self.assertLessEqual({"Mark", "Mark End", "Sweep"}, set(causes))
        [log] = json.loads(self.command("log", "gc.log", "--format", "json").stdout)["logs"]
        self.assertEqual((log["young"], log["pause_ms"]), (row["young"], row["pause_ms"]))

    def test_the_program_allocates_between_any_two_pauses(self):
        self.logged(ROOT / "scripts/lru_churn.lua", "lru_churn", 300000, "--param", "size=50000", "--max-pause", "50us")
        sizes = re.findall(r"Before (\d+)B After (\d+)B", (self.folder / "gc.log").read_text())
        self.assertGreater(min(int(later[0]) - int(earlier[1]) for earlier, later in zip(sizes, sizes[1:])), 500)

    def test_a_big_array_is_marked_in_pieces(self):
        script = self.script("""local Box = vm.class("Box", { value = vm.i64 })
            local Boxes, Bytes = vm.array(Box), vm.array(vm.u8)
            vm.case("big", { params = { length = 0 }, setup = function(p) return Boxes(p.length) end,
              run = function(boxes) return #boxes + #vm.opaque(Bytes(40000)) end })""")
        runs = (self.logged(script, "big", 1000, "--param", f"length={length}", "--max-pause", "100us")[1]
                for length in (1000000, 2000000))
        short, long = (causes[:causes.index("Mark End")].count("Mark") for causes in runs)
        self.assertGreater(short, 10)
        self.assertGreater(long, 1.5 * short)

    def test_too_many_old_slots_promote_in_place(self):
        row, causes = self.logged(PRESSURE, "fills_an_array", 20, "--gc-verify")
        self.assertEqual((row["result"], row["full"], causes.count("Promotion In Place")), (19, 0, 20))

    def test_changing_sizes_do_not_grow_the_heap(self):
        row, _ = self.logged(PRESSURE, "changes_sizes", 400000, "--max-pause", "100us")
        self.assertGreater(row["bytes"], 250 * MIB)
        self.assertLess(row["peak_footprint_bytes"], 32 * MIB)

    def test_a_heap_that_has_a_pager_survives_compaction_and_the_forks_of_trials(self):
        script = self.script("""local Bytes = vm.array(vm.u8)
            local Kept, Pair = vm.array(Bytes), vm.class("Pair", { first = vm.i64 })
            local first_of = vm.noinline(function(pair) return pair.first end)
            vm.case("grows", {
              setup = function()
                local kept = Kept(24)
                for i = 0, #kept - 1 do
                  kept[i] = Bytes(1000000)
                  kept[i][999999] = i
                  if i == 12 then vm.collect("full") end
                end
                return kept
              end,
              run = function(kept)
                local sum = #vm.opaque(Bytes(3000000))
                for bytes in vm.each(kept) do sum = sum + first_of(Pair { first = bytes[999999] + bytes[0] }) end
                return sum
              end })""")
        [row] = self.rows(script, "--gc", "incremental", "--model", "jdk25", "--tier", "optimize", "--heap", "256M",
                          "--no-native", *once(2), subcommand="explain")
        self.assertEqual(row["result"], 3000000 + sum(range(24)))
        self.assertTrue(any(fix["tried"] for site in row["sites"] for fix in site["fixes"]))
        self.assertLessEqual(row["peak_footprint_bytes"], 256 * MIB)

    def test_a_fall_back_says_why(self):
        row, causes = self.logged(PRESSURE, "outruns", 20, "--heap", "16M", "--max-pause", "100us")
        self.assertEqual((row["result"], causes.count("Outrun")), (20, row["full"]))
        self.assertIn(f"fell back to {row['full']} full pauses (Outrun)", row["notes"][0])
        self.assertLessEqual(row["peak_footprint_bytes"], 16 * MIB)

        row, causes = self.logged(PRESSURE, "fragments", 1, "--heap", "16M", "--max-pause", "100us")
        self.assertEqual((row["result"], row["full"], causes.count("Fragmentation")), (1000, 1, 1))
        self.assertIn("fell back to 1 full pause (Fragmentation)", row["notes"][0])

    def test_a_site_whose_objects_survive_is_not_copied(self):
        args = (PRESSURE, "--case", "keeps_messages", "--gc", "gen,incremental", "--heap", "32M", *once(50017))
        for row in self.rows(*args):
            self.assertEqual(row["result"], 17)
            self.assertLess(row["promoted_bytes"], row["bytes"] / 4, row["gc"])
        for row in self.rows(*args, "--nursery", "1M"):  # which fixes what is allocated between young collections
            self.assertGreater(row["promoted_bytes"], row["bytes"] * 0.9, row["gc"])

    def test_a_live_runtime(self):
        self.command("run", self.script("""local Node = vm.class("Node")
            vm.fields(Node, { next = Node })
            local rt = vm.runtime { gc = "incremental", max_pause = "10us" }
            local head = rt:call(function()
              local list = vm.zero(Node)
              for _ = 1, 100000 do list = Node { next = list } end
              return list
            end)
            local stats = rt:stats()
            assert(stats.full == 0 and stats.pause_ms.count > stats.young)
            rt:collect()
            assert(head.next.next and rt:stats().used_bytes == 1600000)
            assert(select(2, pcall(vm.runtime, { gc = "incremental", max_pause = "0" })):find("more than 0"))"""))


if __name__ == "__main__":
    unittest.main()
