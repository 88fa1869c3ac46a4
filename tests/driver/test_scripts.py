"""Scripts as people save them, and the mistakes that they make in them."""
import json
import os
import unittest

from command import BRIEFLY, PRELUDE, CommandTest


class Files(CommandTest):
    def test_utf16_is_refused_by_name(self):
        path = self.folder / self.script('vm.case("one", { run = keep })')
        text = path.read_text()
        for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
            path.write_text(text, encoding=encoding)
            self.refused("run", path, saying="work.lua:1: .*UTF-16.*must be UTF-8")

    def test_line_endings_a_bom_and_a_shebang(self):
        text = "-- first\n" + PRELUDE + 'vm.case("größe", { run = function()\nG.kept = Point() -- é\nend })\n'
        for name, saved in {
            "crlf": text.replace("\n", "\r\n"),
            "cr": text.replace("\n", "\r"),
            "bom": "\ufeff" + text,
            "shebang": text.replace("-- first", "#!/usr/bin/env -S escapement run"),
        }.items():
            with self.subTest(name):
                (self.folder / "日本 語.lua").write_bytes(saved.encode())
                (row,) = self.rows("日本 語.lua", *BRIEFLY, subcommand="explain")
                (site,) = row["sites"]
                self.assertEqual((row["case"], site["file"], site["line"], site["source"]),
                                 ("größe", "日本 語.lua", 4, "G.kept = Point() -- é"))

    def test_names_stay_text(self):
        script = self.script(r'vm.case("a\27[2J\255", { params = { ["k\254"] = "v\253" }, run = keep })')
        (row,) = self.rows(script, *BRIEFLY)
        self.assertEqual((row["case"], row["params"]), ("a\x1b[2J\ufffd", {"k\ufffd": "v\ufffd"}))
        for subcommand in ("run", "explain"):
            self.assertNotIn("\x1b", self.command(subcommand, script, *BRIEFLY).stdout)

    def test_each_script_requires_the_files_beside_it(self):
        scripts = []
        for number in (1, 2):
            text = f'local n = require "number"; vm.case("c{number}", {{ run = function() return n end }})'
            scripts.append(self.script(text, f"in{number}/work.lua"))
            (self.folder / f"in{number}/number.lua").write_text(f"return {number}")
        self.assertEqual([row["result"] for row in self.rows(*scripts, *BRIEFLY)], [1, 2])

    def test_what_a_script_prints_stays_out_of_json_and_appears_once(self):
        script = self.script('io.write("hello"); vm.case("c", { params = { n = { 1, 2 } }, run = keep })')
        done = self.command("run", script, "--format", "json", *BRIEFLY)
        self.assertEqual((len(json.loads(done.stdout)["results"]), done.stderr), (2, "hello"))
        self.assertEqual(self.command("run", script, *BRIEFLY).stdout.count("hello"), 1)

    def test_a_script_from_standard_input(self):
        done = self.command("run", "-", *BRIEFLY, input=PRELUDE + 'vm.case("piped", { run = keep })')
        self.assertIn("piped", done.stdout)

    def test_literals_are_exact_in_a_script_that_cannot_be_read_again(self):
        text = PRELUDE + 'vm.case("a", { run = function() return 1000000007 * 1000000007 % 10 end })'
        for path in "-", "/dev/stdin":
            done = self.command("run", path, *BRIEFLY, "--format", "json", input=text)
            self.assertEqual(json.loads(done.stdout)["results"][0]["result"], 9)


class Mistakes(CommandTest):
    def test_each_gets_its_line_and_cause(self):
        for text, saying in [
            ("local = 1", "work.lua:2: .*expected"),
            ("", "work.lua:1: .*no cases.*vm.case"),
            ("vm.case(1, { run = keep })", "work.lua:2: a case starts with its name"),
            ('vm.case("a", keep)', "work.lua:2: case `a` must be a table"),
            ('vm.case("a", {})', "work.lua:2: .*needs `run`"),
            ('vm.case("a", { run = keep, set_up = keep })', "work.lua:2: .*no `set_up`; it takes .*setup"),
            ('vm.case("a", { run = keep, expect = { bytes = 0 } })', "no `bytes`; it takes .*max_bytes"),
            ('vm.case("a", { run = keep, expect = { bytes_per_op = { net1 = 0 } } })', "no `net1`; it takes .*net10"),
            ('vm.case("a", { run = keep, params = { 8 } })', "work.lua:2: `params` go by name"),
            ('vm.case("a", { run = keep, params = { size = {} } })', "`size` .*has no values"),
            ('vm.case("a", { run = keep, options = { gc = "g1" } })', "work.lua:2: gc takes gen"),
            ('vm.case("a", { run = keep })\nvm.case("a", { run = keep })', "work.lua:3: .*already.*work.lua:2"),
            ('vm.case("a", { run = function() return Point() end })', "work.lua:2: `run` returns Point"),
            ('vm.case("a", { run = function() return Point().y end })', "work.lua:2: .*y"),
            ('vm.case("a", { run = print })', "work.lua:2: `run` .*written in Lua"),
            ('vm.class("C", { a = vm.int, b = vm.i32 })', "work.lua:2: there is no vm.int;.* i32"),
            ('vm.case("a", { run = function() vm.opake(1) end })', "work.lua:2: there is no vm.opake"),
            ("error({})", "raised a table"),
        ]:
            with self.subTest(text):
                self.refused("run", self.script(text), saying=saying)

    def test_files_that_are_no_script(self):
        os.mkdir(self.folder / "folder")
        self.refused("run", "absent.lua", saying="absent.lua: No such file")
        self.refused("run", "folder", saying="folder: Is a directory")

    def test_a_compile_error_stops_everything_before_it_runs(self):
        script = self.script('vm.case("good", { run = keep }); vm.case("bad", { run = function() os.clock() end })')
        self.refused("run", script, "--gc-log", "%case.log", saying="work.lua:2: .*os.clock")
        self.assertEqual(list(self.folder.glob("*.log")), [])

    def test_two_scripts_may_not_both_run_one_name(self):
        first = self.script('vm.case("same", { run = keep }); vm.case("other", { run = keep })', "first.lua")
        second = self.script('vm.case("same", { run = keep })', "second.lua")
        self.refused("run", first, second, saying="second.lua:2: .*already a case `same`, at first.lua:2")
        self.assertEqual(len(self.rows(first, second, "--case", "other", *BRIEFLY)), 1)


if __name__ == "__main__":
    unittest.main()
