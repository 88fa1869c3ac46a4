"""Running within the limits of a process, and with many rows."""
import json
import resource
import unittest

from command import BRIEFLY, CommandTest

KIB, MIB = 1 << 10, 1 << 20
RECURSIVE = """
    local function depth(n) return n == 0 and 0 or vm.opaque(depth(n - 1)) + 1 end
    vm.case("shallow", { run = function() return depth(vm.opaque(100)) end })
    vm.case("endless", { run = function() return depth(vm.opaque(-1)) end })"""


class Limits(CommandTest):
    def run_within(self, limit, size, *args, status):
        return self.command("run", self.script(RECURSIVE), "--format", "json", *BRIEFLY, *args, status=status,
                            preexec_fn=lambda: resource.setrlimit(limit, (size, size)))

    def check_recursion(self, done, advice):
        for row in json.loads(done.stdout)["results"]:
            if row["case"] == "shallow":
                self.assertEqual(row["result"], 100, row.get("error"))
            else:
                self.assertRegex(row["error"], "^stack overflow.*" + advice)

    def test_llvm_is_loaded_only_to_compile(self):
        script = self.script('''
            local function is_loaded() return io.open("/proc/self/maps"):read("*a"):find "libLLVM" ~= nil end
            local rt = vm.runtime { tier = "interpret" }
            rt:call(keep)
            print(is_loaded())
            vm.runtime({ tier = "optimize" }):call(keep)
            print(is_loaded())''')
        has_llvm = "by LLVM" in self.command("--version").stdout
        self.assertEqual(self.command("run", script).stdout.split(), ["false", str(has_llvm).lower()])

    def test_a_small_heap_fits_in_few_addresses(self):
        for size in (2000 * MIB, 800 * MIB):
            self.check_recursion(self.run_within(resource.RLIMIT_AS, size, "--heap", "64M", "--gc", "gen,boehm,none",
                                                 "--tier", "interpret,optimize", status=3), "")
        self.assertIn("try a smaller --heap", self.run_within(resource.RLIMIT_AS, 800 * MIB, status=2).stderr)

    def test_a_small_c_stack(self):
        for size in (1024 * KIB, 256 * KIB):
            done = self.run_within(resource.RLIMIT_STACK, size, "--tier", "auto,interpret,optimize", status=3)
            self.check_recursion(done, "ulimit -s")
        self.assertIn("raise `ulimit -s`", self.run_within(resource.RLIMIT_STACK, 128 * KIB, status=2).stderr)

    def test_finished_rows_hardly_grow_the_process_that_forks(self):
        rows = 400
        script = self.script(f"""
            local values = {{}}
            for i = 1, {rows} do values[i] = i end
            local function print_resident_pages()
              collectgarbage()
              local statm = assert(io.open("/proc/self/statm"))
              print((select(2, statm:read("*n", "*n"))))
              statm:close()
            end
            vm.case("many", {{ params = {{ i = values }}, run = keep, expect = print_resident_pages }})""")
        pages = self.command("run", script, "--format", "csv", "--tier", "interpret", *BRIEFLY).stderr.split()
        self.assertEqual(len(pages), rows)
        self.assertLess((int(pages[-1]) - int(pages[0])) * resource.getpagesize() / rows, 4 * KIB)


if __name__ == "__main__":
    unittest.main()
