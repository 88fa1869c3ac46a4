"""The collectors as the command shows them: large heaps, leaks, the log, and the workloads' results."""
import json
import os
import re
import resource
import subprocess
import unittest

from command import ESCAPEMENT, ROOT, CommandTest

LARGE = ROOT / "tests/gc/large.lua"
ONCE = ("--warmup", "0", "--ops", "1", "--rounds", "1")
COLLECTORS = "gen,incremental,boehm,boehm-incremental"
MIB = 1 << 20
PROCESS_MIB = 100  # what docs/collectors.md allows a process beyond --heap
EMULATED = os.environ.get("ESCAPEMENT_EMULATED") == "1"  # the process's memory and threads are then qemu's too

# Boehm protects only the nodes' blocks, which alternate with the payloads', so each becomes a mapping of its own.
STRIPED_LIST = """
    local Payload, Node = vm.class("Payload", { a = vm.i64, b = vm.i64, c = vm.i64 }), vm.class("Node")
    vm.fields(Node, { next = Node, payload = Payload, id = vm.i64 })
    local function build(p)
      local head = vm.zero(Node)
      for i = 1, p.nodes do head = Node { next = head, payload = Payload { a = i }, id = i } end
      vm.collect("full")
      return head
    end
    """


class Large(CommandTest):
    def test_large_data_survives_full_collections(self):
        for row in self.rows(LARGE, "--case", "survives", "--heap", "1GiB", "--gc", "gen,incremental,boehm", *ONCE):
            self.assertGreaterEqual(row["full"], 1)
            self.assertLessEqual(row["peak_footprint_bytes"], 1024 * MIB)

    def test_a_leak_traps_within_the_heap(self):
        for gc in COLLECTORS.split(","):
            with self.subTest(gc), subprocess.Popen(
                    [ESCAPEMENT, "run", LARGE, "--case", "leaks_*", "--heap", "128M", "--gc", gc, *ONCE],
                    stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
                output = process.stdout.read()
                _, status, usage = os.wait4(process.pid, 0)
                self.assertEqual(os.waitstatus_to_exitcode(status), 3, output)
                if not EMULATED:
                    self.assertLessEqual(usage.ru_maxrss / 1024, 128 + PROCESS_MIB)
                # Boehm gives a node of 24 bytes 32, so three quarters of its heap are live.
                live = re.findall(r"out of memory.* \(([\d.]+) MiB\) live in a heap of 128", output)
                self.assertEqual([90 < float(mib) <= 128 for mib in live], [True, True], output)

    def test_an_incremental_row_survives_running_out_of_mappings(self):
        script = self.script(STRIPED_LIST + """vm.case("striped", { params = { nodes = { 1000, 5000000 } },
            setup = build, run = function(head) return head.id end })""")
        small, large = self.rows(script, "--gc", "boehm-incremental", *ONCE)
        self.assertEqual((small["result"], small["incremental"], large["result"]), (1000, True, 5000000))
        # Some kernels allow enough mappings, or have soft-dirty bits.
        self.assertEqual("not in force" in str(large.get("notes")), not large["incremental"])

    def test_an_incremental_runtime_survives_running_out_of_mappings(self):
        self.command("run", self.script(STRIPED_LIST + """local rt = vm.runtime { gc = "boehm-incremental" }
            local ok, head = pcall(rt.call, rt, build, { nodes = 5000000 })
            assert(ok and head.id == 5000000 or head:find("vm.max_map_count"), head)
            rt:collect()
            assert(rt:call(build, { nodes = 10 }).id == 10)"""))

    def test_a_boehm_that_cannot_start_is_an_error(self):
        script = self.script("""for _ = 1, 2 do print(select(2, pcall(vm.runtime, { gc = "boehm" }))) end""")
        done = self.command("run", script, env={**os.environ, "GC_INITIAL_HEAP_SIZE": "8G"},
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2048 * MIB,) * 2))
        self.assertEqual(done.stdout.count("Boehm has failed"), 2)

    @unittest.skipUnless(os.path.isdir("/sys/kernel/mm/transparent_hugepage"), "the kernel has no huge pages")
    @unittest.skipIf(EMULATED, "qemu drops advice about pages")
    def test_every_large_mapping_says_which_pages_it_wants(self):
        smaps = self.command("run", self.script("""local function smaps() return io.open("/proc/self/smaps"):read("*a") end
            local before, rt = smaps(), vm.runtime()
            io.write(before, "--", smaps())
            rt:close()""")).stdout.split("\n--")
        before, after = ({start: flags.split() for start, kib, flags in
                          re.findall(r"^(\w+)-.*?^Size: +(\d+).*?^VmFlags:(.*?)$", text, re.M | re.S)
                          if int(kib) > 16 * 1024} for text in smaps)
        advice = {tuple({"hg", "nh"} & set(flags)) for start, flags in after.items() if start not in before}
        self.assertEqual(advice, {("hg",), ("nh",)})

    def test_old_space_gives_memory_back(self):
        self.rows(LARGE, "--case", "lets_go", "--nursery", "4M", "--gc-log", "gc.log", *ONCE)
        held = [int(size) for size in re.findall(r"Pause.*\((\d+)K\)", (self.folder / "gc.log").read_text())]
        self.assertLess(held[-1], max(held) * 0.7)

    def test_the_nursery_follows_survival(self):
        [quiet] = self.rows(ROOT / "bench/peers/jvm/jvm.lua", "--case", "escape_listof")
        [busy] = self.rows(ROOT / "scripts/lru_churn.lua", "--warmup", "0", "--ops", "3000000", "--rounds", "1")
        self.assertEqual(quiet["final_nursery_bytes"], 4 * MIB)
        self.assertGreaterEqual(busy["final_nursery_bytes"], 64 * MIB)

    def test_a_large_nursery_is_in_proportion_to_what_survives(self):
        script = self.script("""local Bytes = vm.array(vm.u8)
            local Ring = vm.class("Ring", { kept = vm.array(Bytes), made = vm.i64 })
            vm.case("ring", { params = { count = { 5000, 20000 } },
              setup = function(p) return Ring { kept = vm.array(Bytes)(p.count) } end,
              run = function(ring) ring.kept[ring.made % #ring.kept], ring.made = Bytes(1000), ring.made + 1 end })""")
        few, many = self.rows(script, "--heap", "2G", "--warmup", "0", "--ops", "900000", "--rounds", "1")
        self.assertEqual(few["final_nursery_bytes"], 128 * MIB)
        self.assertAlmostEqual(many["final_nursery_bytes"], 16 * 20000 * many["bytes_per_op"], delta=4 * MIB)

    def test_pretenuring_takes_a_large_nursery_back(self):
        [row] = self.rows(ROOT / "scripts/latency.lua", "--case", "message_window", "--rounds", "1")
        self.assertEqual(row["final_nursery_bytes"], 128 * MIB)


class Workloads(CommandTest):
    def test_waiting_threads_keep_their_objects(self):
        """Each holds objects of every age, in its frames and in a stack object, while the others make garbage."""
        script = self.script("""local Box, Ints = vm.class("Box", { value = vm.i64 }), vm.channel(vm.i64)
            local Holder = vm.class("Holder", { box = Box })
            local box_of = vm.noinline(function(value) return Box { value = value } end)
            vm.case("waits", { run = function()
              local work, done, sum = Ints.new(0), Ints.new(0), 0
              for id = 1, 40 do
                vm.spawn(function()
                  local first, holder = box_of(id), Holder { box = box_of(0) }
                  for _ = 1, 5 do holder.box = box_of(work:receive() + holder.box.value) end
                  done:send(first.value + holder.box.value)
                end)
              end
              for turn = 1, 200 do
                work:send(turn)
                for k = 1, 50 do vm.opaque(box_of(k)) end
              end
              for _ = 1, 40 do sum = sum + done:receive() end
              return sum
            end })""")
        for flags in ("--gc gen,incremental --tier interpret", "--gc gen,incremental --tier optimize"):
            for row in self.rows(script, *ONCE, *flags.split(), "--nursery", "4k", "--gc-verify"):
                self.assertEqual(row["result"], 40 * 41 // 2 + 200 * 201 // 2)
                self.assertGreater(row["young"], 30)

    def test_the_log_tells_the_spaces_the_ages_and_the_cards(self):
        self.rows(ROOT / "scripts/generations.lua", "--param", "one_in=32", "--nursery", "1M", "--ops", "100000",
                  "--warmup", "100000", "--rounds", "1", "--gc-log", "gc.log")
        last = (self.folder / "gc.log").read_text().split("Age table:")[-1]
        # A nursery holds 32,768 objects of 32 bytes. One in 32 is kept, and so is the newest.
        self.assertIn("- age   1:      32800 bytes,      32800 total", last)
        self.assertIn("Eden: 1024K(1024K)->0K(1024K) From: 32K(256K)->32K(256K)", last)
        self.assertRegex(last, r"Promoted 32768B Copied 65568B Cards 1[23]\d CPU \d+ns")

    def test_same_results_under_every_collector(self):
        for script, options in (("trees", "--param size=10"), ("lru_churn", "--param size=20000 --ops 100000"),
                                ("game_frame", "--ops 20")):
            rows = self.rows(ROOT / f"scripts/{script}.lua", *ONCE, *options.split(), "--gc", "none," + COLLECTORS,
                             "--nursery", "256k", "--gc-verify")
            for row in rows:
                with self.subTest(case=row["case"], gc=row["gc"]):
                    oracle = next(other for other in rows if (other["case"], other["gc"]) == (row["case"], "none"))
                    self.assertEqual((row["result"], row["bytes"]), (oracle["result"], oracle["bytes"]))

    def test_a_row_says_when_incremental_mode_was_not_in_force(self):
        args = ("run", self.script('vm.case("one", { run = keep })'), "--gc", COLLECTORS, *ONCE)
        self.assertEqual([row["incremental"] for row in self.rows(*args[1:])], [None, None, None, True])
        refused = {**os.environ, "GC_DISABLE_INCREMENTAL": "1"}
        rows = json.loads(self.command(*args, "--format", "json", env=refused).stdout)["results"]
        self.assertEqual([row["incremental"] for row in rows], [None, None, None, False])
        self.assertIn("one boehm-incremental: incremental mode was not in force", self.command(*args, env=refused).stdout)

    def test_the_log_has_a_line_for_each_pause(self):
        rows = self.rows(ROOT / "bench/peers/jvm/jvm.lua", "--case", "escape_static", "--param", "size=8", "--ops",
                         "12500000", "--rounds", "1", "--nursery", "4M", "--gc", COLLECTORS, "--gc-log", "%gc.log")
        for row in rows:
            log = (self.folder / f"{row['gc']}.log").read_text()
            kinds = re.findall(r"^\[\d+\.\d{3}s\]\[info\]\[gc\] GC\(\d+\) Pause (.+?) \(.+\) \d+K->\d+K\(\d+K\) "
                               r"\d+\.\d{6}ms$", log, re.MULTILINE)
            self.assertEqual((row["bytes"], row["result"]), (400000000, 28))
            self.assertEqual((kinds.count("Young"), kinds.count("Full"), len(kinds)),
                             (row["young"], row["full"], row["pause_ms"]["count"]))
            self.assertGreater(len(kinds), 50)
            self.assertLessEqual(set(kinds), {"Young", "Full", "Initial Mark"})
            self.assertRegex(log.splitlines()[1], "Using Serial$")

    @unittest.skipIf(EMULATED, "qemu has a thread of its own")
    def test_boehm_starts_no_thread(self):
        self.command("run", self.script("""local rt = vm.runtime { gc = "boehm" }
            rt:collect()
            assert(io.open("/proc/self/status"):read("*a"):match("Threads:%s*(%d+)") == "1")"""))


if __name__ == "__main__":
    unittest.main()
