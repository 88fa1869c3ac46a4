"""What `--html` and `--gc-log` may replace, and what is left when writing fails."""
import os
import subprocess
import unittest

from reporting import ReportTest, unified

SCRIPT = 'local vm = require "escapement"\nrequire "helper"\nvm.case("a", { run = function() return 1 end })\n'
QUICK = "--tier interpret --ops 1 --rounds 1"


class Outputs(ReportTest):
    def setUp(self):
        super().setUp()
        for name, text in {"a.lua": SCRIPT, "helper.lua": "return {}\n", "1.log": unified([1]), "2.log": unified([2]),
                           "old/1.log": unified([1]), "old/odd.html": unified([1]), "r.json": '{"format": 1}'}.items():
            self.write(text, name)

    def shell(self, line):
        return subprocess.run(["bash", "-c", f'escapement() {{ "$0" "$@"; }}; {line}',
                               os.path.abspath(os.environ["ESCAPEMENT"])],
                              cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)

    def files(self):
        return {path.relative_to(self.folder): path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def assert_harmless(self, line, saying="would overwrite"):
        before, done = self.files(), self.shell(line)
        self.assertEqual((done.returncode, self.files()), (2, before), line)
        self.assertIn(saying, done.stderr, line)

    def test_a_page_replaces_nothing_but_a_page(self):
        self.shell("ln -s helper.lua soft.html; ln helper.lua hard.html; touch out.html")
        for line in ["log --html *.log", "log - --html 1.log < 1.log", "log 1.log --html r.json",
                     "compare old 2.log --html old/1.log", "log 1.log --html out.html >> out.html",
                     "run - --html a.lua < a.lua", "run a.lua --html helper.lua", "explain a.lua --html helper.lua",
                     "run a.lua --html soft.html", "run a.lua --html hard.html",
                     "run a.lua --format json --html out.html >> out.html"]:
            self.assert_harmless("escapement " + line)
        self.assert_harmless("escapement compare old 2.log --html old/odd.html")

    def test_a_log_replaces_nothing_but_a_log(self):
        self.shell("ln -s helper.lua soft.log; ln helper.lua hard.log; touch out.log")
        for line in ["a.lua --gc-log %case.lua", "a.lua --gc-log helper.lua", "- --gc-log a.lua < a.lua",
                     "a.lua --gc-log soft.log", "a.lua --gc-log hard.log", "a.lua --gc-log r.json",
                     "a.lua --gc-log out.log >> out.log", "a.lua --format json --gc-log out.log >> out.log"]:
            self.assert_harmless(f"escapement run {QUICK} {line}")

    def test_a_script_cannot_replace_itself_or_a_module(self):
        for call in ['vm.measure("a", { gc_log = "helper.lua" })', 'vm.runtime { gc_log = "driver.lua" }']:
            self.write(SCRIPT + call, "driver.lua")
            self.assert_harmless("escapement run driver.lua")

    def test_two_outputs_cannot_share_a_file(self):
        self.shell("ln -s a.out link; mkdir gen none")
        for line in ["--gc-log x --html x", "--gc-log ./old/../x --html x", "--gc-log %case.out --html link"]:
            self.assert_harmless(f"escapement run a.lua {QUICK} {line}", saying="would both write")
        self.assert_harmless(f"escapement run a.lua {QUICK} --gc gen,none --gc-log %gc/../x", saying="several rows")
        self.write(SCRIPT + 'local a, b = vm.runtime { gc_log = "x" }, vm.runtime { gc_log = "x" }', "driver.lua")
        self.assertRegex(self.shell("escapement run driver.lua").stderr, "another runtime is writing it|written already")

    def test_a_log_does_not_replace_one_of_the_same_command(self):
        measure, live = 'vm.measure("a", { gc_log = "x.log", ops = 1 })', 'vm.runtime { gc_log = "./x.log" }:close()'
        for calls, more, status in [((measure, measure), "", 2), ((live, live), "", 2), ((live,), "--gc-log x.log", 2),
                                    ((measure, 'os.remove "x.log"', live), "", 0)]:
            self.write(SCRIPT + "\n".join(calls), "driver.lua")
            done = self.shell(f"escapement run driver.lua {QUICK} {more}")
            self.assertEqual((done.returncode, "written already" in done.stderr), (status, status == 2), calls)

    def test_earlier_outputs_are_replaced_whatever_their_names(self):
        for _ in range(2):
            self.command("run", "a.lua", *QUICK.split(), "--gc-log", "log.txt", "--html", "page.txt")
        self.assertEqual((self.folder / "log.txt").read_text().count("Elapsed"), 1)
        self.assertEqual((self.folder / "page.txt").read_text().count("</html>"), 1)

    def test_a_page_keeps_its_link_and_its_mode(self):
        self.shell("echo earlier > old/page.html; chmod 640 old/page.html; ln -s old/page.html link")
        self.command("log", "1.log", "--html", "link")
        page = self.folder / "old/page.html"
        self.assertEqual((page.read_text()[-8:], page.stat().st_mode & 0o777), ("</html>\n", 0o640))

    def test_a_failed_write_leaves_the_earlier_page(self):
        self.command("log", "1.log", "--html", "page.html")
        self.assert_harmless("ulimit -f 1; escapement log 2.log --html page.html", saying="cannot write page.html")

    def test_streams_get_everything(self):
        for line in ["--html /dev/stdout | cat", "--html /dev/stdout > both; cat both", "--html >(cat)"]:
            self.assertRegex(self.shell("escapement log 1.log " + line).stdout, r"(?s)^1.log: Serial.*</html>\n$")
        shown = self.shell(f"escapement run a.lua {QUICK} --gc-log /dev/stdout > both; cat both").stdout
        self.assertRegex(shown, r"(?s)Using gen.*Elapsed.*B/op")


if __name__ == "__main__":
    unittest.main()
