"""Threads as a row reports them: whose bytes, why they escape, and what goes wrong."""
import unittest

from command import BRIEFLY, QUICK, CommandTest

WORKER = """
    local Points, Numbers = vm.channel(Point), vm.channel(vm.i64)
    local Worker = vm.class("Worker", { inbox = Points, outbox = Numbers })
    vm.case("hand_over", {
      setup = function()
        local worker = Worker { inbox = Points.new(1), outbox = Numbers.new(1) }
        vm.spawn(function()
          while true do worker.outbox:send(worker.inbox:receive().x + keep() + keep()) end
        end)
        return worker
      end,
      run = function(worker)
        worker.inbox:send(Point { x = 5 })
        return worker.outbox:receive()
      end })"""


class Threads(CommandTest):
    def error_of(self, text, *flags):
        [row] = self.rows(self.script(text), "--warmup", "0", "--ops", "1", "--rounds", "1", *flags, status=3)
        return row["error"]

    def test_bytes_are_charged_to_the_thread_that_made_them(self):
        for row in self.rows(self.script(WORKER), "--ops", "100", "--rounds", "1", "--model", "native,jdk25,net10",
                             "--gc", "gen,boehm"):
            size = 16 if row["model"] == "native" else 24
            self.assertEqual(row["result"], 7)
            self.assertEqual([(thread["name"], thread["bytes_per_op"]) for thread in row["threads"]],
                             [("main", size), ("spawned at work.lua:7", 2 * size)])
            self.assertEqual(sum(thread["bytes"] for thread in row["threads"]), row["bytes"])
            self.assertEqual({site["reason_code"] for site in row["sites"] if site["user_line"] == 13}, {"other_thread"})

    def test_warm_up_waits_for_a_threads_own_loop(self):
        script = self.script(WORKER.replace("keep() + keep()", "Point { x = 2 }.x"))
        for row in self.rows(script, "--ops", "100", "--rounds", "1", "--model", "native,jdk25", "--no-native"):
            self.assertEqual((row["result"], row["threads"][1]["bytes"]), (7, 0))

    def test_a_case_without_threads_has_its_own(self):
        [row] = self.rows(self.script('vm.case("alone", { run = keep })'), *BRIEFLY)
        self.assertEqual(row["threads"], [{"name": "main", "bytes": 160, "bytes_per_op": 16}])

    def test_a_thread_that_nobody_joins_is_counted(self):
        script = self.script("""
            local Numbers = vm.channel(vm.i64)
            vm.case("spawned", { run = function() vm.spawn(function() keep() end) end })
            vm.case("woken", {
              setup = function()
                local inbox = Numbers.new(1000)
                vm.spawn(function() keep(); while true do inbox:receive(); keep() end end)
                return inbox
              end,
              run = function(inbox) inbox:send(1) end })""")
        for ops in (1, 110000):  # more than may be alive at once
            for row in self.rows(script, "--warmup", "0", "--ops", str(ops), "--rounds", "1", "--no-native"):
                self.assertEqual(row["threads"][1]["bytes"], 16 * ops)

    @unittest.skipIf(QUICK, "each takes seconds to give up")
    def test_threads_that_never_rest_are_refused(self):
        self.assertRegex(self.error_of("""
            vm.case("spin", { run = function() vm.spawn(function() while true do keep() end end) end })"""),
                         "^the thread spawned at work.lua:2 was still running.*Join it")
        self.assertRegex(self.error_of("""
            vm.case("rally", { run = function()
              local ball = vm.channel(vm.i64).new(0)
              vm.spawn(function() while true do ball:send(1) end end)
              vm.spawn(function() while true do ball:receive() end end)
            end })"""), r"(?s)still (waking each other|running).*Join")

    def test_a_deadlock_names_each_waiting_line(self):
        for tier in ("interpret", "optimize"):
            error = self.error_of("""
                vm.case("stuck", { run = function()
                  local never = vm.channel(vm.i64).new(1)
                  for _ = 1, 3 do vm.spawn(function() never:receive() end) end
                  local last = vm.spawn(function() vm.channel(vm.i64).new(0):send(1) end)
                  last:join()
                end })""", "--tier", tier)
            self.assertRegex(error, r"^deadlock.*\n.* main thread waits at work.lua:6 .*\n"
                                    r" +3 other threads wait at work.lua:4 .*\n +1 other thread waits at work.lua:5 ")

    def test_a_trap_has_its_threads_backtrace(self):
        error = self.error_of("""
            local function fail(n) error("no %d", n) end
            vm.case("trap", { run = function()
              local thread = vm.spawn(function()
                fail(3)
              end)
              thread:join()
            end })""")
        self.assertRegex(error, r"^no 3\n  at work.lua:2 in fail\n  at work.lua:5 (.*\n)+  in the thread spawned at work.lua:[46]$")
        self.assertNotIn("work.lua:7", error)

    def test_many_threads_and_deep_ones(self):
        rows = self.rows(self.script("""
            local Numbers = vm.channel(vm.i64)
            vm.case("chain", { run = function()
              local first = Numbers.new(1)
              local last = first
              for _ = 1, 20000 do
                local from, to = last, Numbers.new(1)
                vm.spawn(function() to:send(from:receive() + 1) end)
                last = to
              end
              vm.spawn(function() first:send(0) end)
              return last:receive()
            end })
            local function deep(n, out)
              if n > 0 then return deep(n - 1, out) + 2 end
              return vm.spawn(function() return 0 end):join()
            end
            vm.case("deep", { run = function() return vm.spawn(function() return deep(10000) end):join() end })"""),
            "--warmup", "0", "--ops", "2", "--rounds", "1")
        self.assertEqual([row["result"] for row in rows], [20000, 20000])

    def test_limits(self):
        self.assertRegex(self.error_of('vm.case("many", { run = function() while true do vm.spawn(keep) end end })'),
                         r"(?s)^too many threads: the limit is 100000.*work.lua:2")
        self.assertRegex(self.error_of("""
            local function endless(n) return endless(n + 1) + 1 + (n < 0 and keep() or 0) end
            vm.case("deep", { run = function() vm.spawn(function() endless(0) end):join() end })"""), "^stack overflow")
        self.assertRegex(self.error_of('vm.case("bad", { run = function() vm.channel(vm.i64).new(-1) end })'),
                         "capacity must be 0 or more, not -1")

    def test_misuse_is_refused_with_its_line(self):
        for text, saying in (('vm.spawn(keep)', "only in VM code"), ('vm.channel(3)', "must be a type"),
                             ('vm.case("c", { run = function() vm.spawn(3) end })', "a function is needed"),
                             ('vm.case("c", { run = function() vm.channel(Point).new(1):send(1) end })', "must be Point")):
            with self.subTest(text):
                self.refused("run", self.script(text), saying="work.lua:2: .*" + saying)


if __name__ == "__main__":
    unittest.main()
