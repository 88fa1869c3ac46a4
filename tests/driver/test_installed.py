"""What `meson install` leaves, used from another folder and from a stock luajit."""
import os
import signal
import subprocess
import unittest

from command import ROOT, CommandTest

LUAJIT = os.environ["LUAJIT"]


class Installed(CommandTest):
    def setUp(self):
        super().setUp()
        self.command("install", "-C", os.environ["BUILD"], "--no-rebuild", "--destdir", self.folder, program="meson")
        self.environment = {**os.environ, "LUA_CPATH": str(self.find("lua/5.1/escapement.so").with_name("?.so"))}

    def find(self, ending):
        (path,) = self.folder.glob("**/" + ending)
        return path

    def luajit(self, *args):
        return self.command(*args, program=LUAJIT, env=self.environment).stdout

    def test_everything_is_there(self):
        for ending in ("man1/escapement.1", "completions/escapement", "lua-types/escapement/iterators.lua",
                       "doc/escapement/command.md", "escapement/scripts/demo.lua"):
            self.assertGreater(self.find(ending).stat().st_size, 0)

    def test_either_module_may_be_required_first(self):
        for first, second in (("escapement", "escapement.iterators"), ("escapement.iterators", "escapement")):
            line = f'require "{first}"; require "{second}"; '
            line += 'print(require("escapement.iterators").List(require("escapement").i32).kind)'
            self.assertEqual(self.luajit("-e", line), "class\n")

    def test_the_driving_tests_pass_in_a_stock_luajit(self):
        for path in (ROOT / "tests/driver/driving").glob("*.lua"):
            with self.subTest(path.name):
                self.luajit("-e", f'package.path = "{path.parent}/?.lua"', path)

    def test_a_finaliser_may_make_handles_at_exit(self):
        script = self.script("""
            local rt = vm.runtime()
            guard = newproxy(true)
            getmetatable(guard).__gc = function() print(rt:call(function() return Point { x = 7 } end).x) end""")
        self.assertEqual(self.luajit(script), "7\n")

    def test_one_ctrl_c_stops_a_call_that_never_returns(self):
        script = self.script("""
            io.stderr:write("calling\\n")
            io.write("buffered")
            vm.runtime():call(function() while G.count >= 0 do G.count = vm.opaque(1) end end)""")
        with subprocess.Popen([LUAJIT, script], cwd=self.folder, env=self.environment, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as host:
            host.stderr.readline()
            with self.assertRaises(subprocess.TimeoutExpired):
                host.wait(1)
            host.send_signal(signal.SIGINT)
            try:
                self.assertEqual(host.communicate(timeout=60)[0], b"buffered")
            finally:
                host.kill()
        self.assertNotEqual(host.returncode, 0)

    def test_ctrl_c_between_short_calls_is_still_a_lua_error(self):
        script = self.script("""
            jit.off()
            local rt = vm.runtime()
            local _, problem = pcall(function()
              rt:call(keep)
              io.stderr:write("calling\\n")
              while true do rt:call(keep) end
            end)
            os.execute("sleep 0.5")
            print(problem)""")
        with subprocess.Popen([LUAJIT, script], cwd=self.folder, env=self.environment, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as host:
            host.stderr.readline()
            host.send_signal(signal.SIGINT)
            self.assertIn(b"interrupted!", host.communicate()[0])
        self.assertEqual(host.returncode, 0)

    def test_the_example_drivers(self):
        self.assertIn("net10   up to int[128] is free; int[129] costs 544 B", self.luajit(self.find("stack_limit.lua")))
        sweep = self.command("run", self.find("nursery_sweep.lua"), program=self.find("bin/escapement")).stdout
        pauses = [int(line.split()[1]) for line in sweep.splitlines()[1:]]
        self.assertEqual((len(set(pauses)), pauses), (5, sorted(pauses, reverse=True)))


if __name__ == "__main__":
    unittest.main()
