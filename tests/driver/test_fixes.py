"""The fixes that `explain` offers. A tried one is checked by making it in the script, and running that."""
import csv
import os
import re
import unittest
from html.parser import HTMLParser
from unittest import mock

from command import ROOT, CommandTest

QUICKLY = ("--no-native", "--ops", "16", "--rounds", "1")
NET = 'local net = require "escapement.dotnet"; local Ints = net.List(vm.i32)\n'


def offered(row):
    return [fix for site in sorted(row["sites"], key=lambda site: -site["bytes"]) for fix in site["fixes"]]


class FixTest(CommandTest):
    def explained(self, text, model, *args):
        (row,) = self.rows(self.script(text), "--model", model, *QUICKLY, *args, subcommand="explain")
        return row

    def kinds(self, text, model):
        return [fix["kind"] for fix in offered(self.explained(text, model))]

    def printed(self, text, model, *args):
        return self.command("explain", self.script(text), "--model", model, *QUICKLY, *args).stdout


class Trials(FixTest):
    def check(self, text, model, kind, *edits):
        """The first fix is of that kind, and the edits, which make it, leave the bytes that it says."""
        row = self.explained(text, model)
        fix = offered(row)[0]
        self.assertEqual((fix["kind"], fix["tried"]), (kind, True))
        for old, new in zip(edits[::2], edits[1::2]):
            self.assertIn(old, text)
            text = text.replace(old, new)
        (fixed,) = self.rows(self.script(text), "--model", model, *QUICKLY)
        self.assertLess(fixed["bytes_per_op"], row["bytes_per_op"])
        self.assertEqual(fix["bytes_per_op"], fixed["bytes_per_op"])
        return fix["text"]

    def test_inlining_counts_what_the_whole_case_has_left(self):
        text = self.check("""
            local read = vm.noinline(function(point) return point.x end)
            vm.case("c", { run = function() G.kept = vm.box(vm.bool, true); return read(Point { x = 1 }) end })""",
                          "jdk25", "inline", "vm.noinline", "")
        self.assertIn("let read be inlined", text)

    def test_a_chain_has_each_change_that_is_needed(self):
        text = self.check("""
            local inner = vm.noinline(function(point) return point.x end)
            local outer = vm.noinline(function(point) return inner(point) + 1 end)
            vm.case("c", { run = function() return outer(Point { x = 1 }) end })""",
                          "jdk25", "inline+inline", "vm.noinline", "")
        self.assertRegex(text, "outer.*; and .*inner")

    def test_a_change_that_does_not_help_is_not_offered(self):
        row = self.explained("""
            local store = vm.noinline(function(point) G.kept = point end)
            vm.case("c", { run = function() store(Point { x = 1 }) end })""", "jdk25")
        self.assertEqual((row["bytes_per_op"], [fix for fix in offered(row) if fix["tried"]]), (24, []))

    def test_a_concrete_type(self):
        text = self.check(NET + """
            local Holder = vm.class("Holder", { items = net.Enumerable(vm.i32) })
            vm.case("c", {
              setup = function() local list = Ints.new(); list:add(3); return Holder { items = list } end,
              run = function(holder) for x in vm.each(holder.items) do G.count = x end end })""",
                          "net9", "concrete_type", "net.Enumerable(vm.i32)", "Ints")
        self.assertIn("as List<int>, not as IEnumerable<int>", text)

    GUARDED = """
        local Values = vm.array(vm.any)
        local write = vm.noinline(function(values) G.kept = values end)
        local function debug(values) if G.count > 0 then write(values) end end
        vm.case("c", { run = function()
          debug(Values { vm.box(vm.i64, G.count) })
        end })"""

    def test_a_guard(self):
        call = "debug(Values { vm.box(vm.i64, G.count) })"
        self.check(self.GUARDED, "net10", "guard", call, f"if G.count > 0 then {call} end")

    def test_a_chain_has_no_needless_change(self):
        self.assertEqual([kind for kind in self.kinds(self.GUARDED, "net10") if "+" in kind], [])

    def test_no_guard_for_a_call_that_does_something(self):
        self.assertNotIn("guard", self.kinds(self.GUARDED.replace("G.count > 0", "G.count == 0"), "net10"))

    def test_a_copy_on_a_branch_that_is_never_taken(self):
        self.check("""
            vm.case("c", { run = function()
              local point = Point { x = G.count }
              if G.count > 0 then G.kept = point end
              return point.x
            end })""", "net10", "copy_on_branch", "G.kept = point", "G.kept = Point { x = point.x }")

    LOOP = """
        local function make(x) return Point { x = x } end
        local function twice(point) point.x = point.x * 2; return point.x end
        local body = vm.noinline(function(i) local made = make(i); if i > 2 then return twice(made) end return made.x end)
        vm.case("c", { run = function()
          local sum = 0
          for i = 1, 8 do
            local point = make(i); sum = sum + (i > 2 and twice(point) or point.x)
          end
          return sum
        end })"""

    def test_a_loop_is_named_where_it_is_and_not_at_the_factory(self):
        text = self.check(self.LOOP, "net10", "outline",
                          "local point = make(i); sum = sum + (i > 2 and twice(point) or point.x)", "sum = sum + body(i)")
        self.assertRegex(text, "the loop at line [78] ")

    def test_a_loop_is_not_moved_from_under_an_object_that_it_carries(self):
        self.assertNotIn("outline", self.kinds("""
            vm.case("c", { run = function()
              local last = Point { x = 0 }
              for i = 1, 8 do if i % 3 > 0 then last = Point { x = last.x + i } end end
              return last.x
            end })""", "net10"))

    def test_a_constant_length(self):
        text = 'vm.case("c", { run = function() local a = vm.array(vm.i32)(G.count + 3); a[G.count] = 7; return a[0] end })'
        self.check(text, "net10", "constant_length", "G.count + 3", "3")

    def test_a_change_that_alters_the_result_is_not_offered(self):
        self.assertNotIn("constant_length", self.kinds("""
            local function length(a) return #a end
            vm.case("c", { run = function()
              G.count = G.count + 1
              local a = vm.array(vm.i32)(G.count % 4 + 1); a[G.count % #a] = 7
              return length(a) + a[0]
            end })""", "net10"))

    def test_a_newer_runtime(self):
        text = 'vm.case("c", { run = function() local a = vm.array(vm.i32)(3); a[G.count] = 7; return a[0] end })'
        fix = offered(self.explained(text, "net9"))[0]
        self.assertEqual((fix["kind"], fix["bytes_per_op"]), ("newer_runtime", 0))
        self.assertIn("--model net10", fix["text"])
        self.assertEqual(self.explained(text, "net10")["bytes_per_op"], 0)

    def test_trials_leave_the_row_and_its_log_as_run_has_them(self):
        script = self.script('local f = vm.noinline(function(p) return p.x end)\n'
                             'vm.case("c", { run = function() return f(Point { x = 1 }) end })')
        flags = ("--model", "jdk21", "--no-native", "--nursery", "64k", "--warmup", "6000", "--ops", "9000", "--rounds", "1")
        (ran,) = self.rows(script, *flags, "--gc-log", "run.log")
        (explained,) = self.rows(script, *flags, "--gc-log", "explain.log", subcommand="explain")
        self.assertEqual([explained[key] for key in ("bytes", "young")], [ran[key] for key in ("bytes", "young")])
        self.assertEqual(*((self.folder / log).read_text().count("\n") for log in ("run.log", "explain.log")))
        self.assertEqual([offered(row)[0]["tried"] for row in (ran, explained)], [False, True])

    def test_an_estimate_near_a_limit_has_the_other_outcome(self):
        """The callee grows until it is too large to inline. Either side of that, each doubt gives the other's bytes."""
        cases = "".join(f"""
            do local function read(point) local n = point.x; {"n = n * 3 + G.count; " * steps} return n end
            vm.case("c{steps}", {{ run = function() return read(Point {{ x = 1 }}) end }}) end""" for steps in range(4, 56, 4))
        with mock.patch.dict(os.environ, ESCAPEMENT_EAGER="10"):
            rows = self.rows(self.script(cases), "--model", "jdk25", *QUICKLY, subcommand="explain")
        outcomes = [(row["bytes_per_op"], [doubt["bytes_per_op"] for doubt in row.get("doubts", ())]) for row in rows]
        at = [size for size, _ in outcomes].index(24)
        self.assertEqual([outcomes[0], *outcomes[at - 1:at + 1], outcomes[-1]], [(0, []), (0, [24]), (24, [0]), (24, [])])
        self.assertRegex(rows[at]["doubts"][0]["text"], "read at .* limit of 325")


class Advice(FixTest):
    PASSED = """
        local Vec = vm.class("Vec", { x = vm.i64 })
        local Shape = vm.interface("Shape", { size = vm.func({}, vm.i64) })
        function Vec:size() return self.x end
        local read = vm.noinline(function(v) return v.x end)
        local other = vm.noinline(function(v) %s return 0 end)
        vm.case("c", { run = function() local v = Vec { x = 1 }
          return other(v) + read(v) end })"""

    def test_a_struct_only_for_an_object_that_behaves_as_a_value(self):
        self.assertIn("struct", self.kinds(self.PASSED % "", "net10"))
        for use in ("v.x = 2", "G.count = vm.as(Shape, v):size()", "if v == Vec() then G.count = 1 end",
                    "if v == nil then G.count = 1 end"):
            with self.subTest(use):
                self.assertNotIn("struct", self.kinds(self.PASSED % use, "net10"))

    def test_java_is_offered_no_struct(self):
        for model in ("jdk21", "jdk25", "jdk25-compact"):
            self.assertNotIn("struct", self.printed(self.PASSED % "", model, "--all"))

    def test_a_true_escape_says_so_and_a_temporary_holder_is_none(self):
        text = """
            local Box = vm.class("Box", { point = Point })
            local fill = vm.noinline(function(box) box.point = Point { x = 1 } end)
            vm.case("c", { setup = function() return Box() end, run = function(kept) fill(%s) end })"""
        for holder, is_true in (("kept", True), ("Box()", False)):
            (site,) = (site for site in self.explained(text % holder, "jdk25")["sites"] if site["type"] == "Point")
            self.assertEqual(site["true_escape"], is_true)
            self.assertEqual("a true escape" in self.printed(text % holder, "jdk25"), is_true)

    def test_a_collection_that_is_reused_is_not_told_to_be(self):
        text = NET + """
            vm.case("c", { setup = function() return Ints.new() end, run = function(kept)
              local list = %s
              for i = 1, 9 do list:add(i) end
            end })"""
        self.assertEqual(self.kinds(text % "Ints.new()", "net10")[0], "reuse")
        row = self.explained(text % "kept", "net10", "--warmup", "200", "--ops", "2000")
        self.assertEqual((row["bytes"] > 0, offered(row)), (True, []))

    def test_one_object_is_not_reused_by_a_recursive_function(self):
        self.assertNotIn("reuse", self.kinds("""
            local function depth(outer) local inner = Point { x = outer.x - 1 }
              if inner.x == 0 then return 0 end
              return depth(inner) + inner.x
            end
            vm.case("c", { setup = function() return Point { x = 9 } end, run = function(top) return depth(top) end })""", "jdk25"))


class Output(FixTest):
    FACTORY = """
        local function point(x) return Point { x = x } end
        local rare = vm.noinline(function(p) return p.x end)
        vm.case("c", { run = function()
          local n = rare(point(1))
          for i = 1, 10 do G.kept = point(i) end
          return n
        end })"""

    def test_a_factory_has_a_row_for_each_reason(self):
        self.assertEqual(sorted((site["objects_per_op"], site["reason_code"], site["path"][-1]["line"])
                                for site in self.explained(self.FACTORY, "jdk25")["sites"]),
                         [(1, "passed_to_call", 5), (10, "stored_in_static", 6)])
        self.assertRegex(self.printed(self.FACTORY, "jdk25"),
                         r"Point, escaping at line 6 +heap 240 B\n.*Point, escaping at line 5 +heap 24 B\n")

    def test_only_all_has_what_stays_off_the_heap_and_the_tier_changes(self):
        text = 'vm.case("c", { run = function() local p = Point { x = 1 }; if G.count > 0 then p.x = 2 end return p.x end })'
        for words in ("Point", "after calls"):
            self.assertNotIn(words, self.printed(text, "native"))
            self.assertIn(words, self.printed(text, "native", "--all"))

    def test_the_library_is_spoken_of_in_its_language_at_the_users_line(self):
        text = self.printed(NET + """
            vm.case("c", { setup = function() return Ints.new() end, run = function(list)
              local least = G.count
              for x in vm.each(list:where(function(n)
                return n > least
              end)) do G.count = x end
            end })""", "net9")
        self.assertIn("LINQ's `Where` iterator", text)
        self.assertIn("the delegate of the lambda at line 6, which captures `least`", text)
        self.assertNotIn("escapement/", text)

    def test_a_call_with_many_receivers_lists_them(self):
        text = self.printed("""
            local Listener = vm.interface("Listener", { on = vm.func({ Point }, vm.i64) })
            local function listener(name) local T = vm.class(name, {}); function T:on(p) return p.x end return T end
            local A, B, C = listener("A"), listener("B"), listener("C")
            vm.case("c", { setup = function() return vm.array(Listener) { A(), A(), B(), C() } end,
              run = function(all) for l in vm.each(all) do G.count = l:on(Point { x = 1 }) end end })""", "jdk25")
        self.assertIn("it has seen A (50%), B (25%), C (25%)", text)

    def test_the_page_has_each_lines_bytes_path_and_fixes_as_text(self):
        name = "<img src=x>&amp;"
        self.printed(self.FACTORY.replace("Point {", f'vm.class("{name}", {{ x = vm.i64 }}) {{')
                     .replace("local function point(x) return vm", "local T = vm")
                     .replace("}) { x = x } end", "}); local function point(x) return T { x = x } end -- <script>")
                     .replace('"c"', '"<b>"'), "jdk25", "--html", "page.html")
        tags, texts, parser = [], [], HTMLParser()
        parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
        parser.feed((self.folder / "page.html").read_text())
        self.assertFalse({"img", "b"} & set(tags))
        for words in (f"{name}, 240 B/op", "-- <script>", "stored in the static `kept`", "tried, leaves 240 B: let rare"):
            self.assertIn(words, "".join(texts))

    def test_the_page_does_not_overwrite_the_script(self):
        self.refused("explain", self.script(self.FACTORY), "--html", "work.lua", saying="work.lua")


class Programs(FixTest):
    def test_the_ray_tracer_fits_on_a_screen(self):
        for model in ("jdk25", "net10"):
            text = self.command("explain", ROOT / "bench/programs/raytracer.lua", "--model", model, "--no-native",
                                "--warmup", "3", "--ops", "1", "--rounds", "1").stdout
            self.assertRegex(text, "--all has .* more reasons")
            self.assertLessEqual(text.count("\n"), 60)

    def test_the_first_fixes_are_those_that_were_measured_on_the_real_runtimes(self):
        """If this fails, change the case's edit in bench/fixes, and run `measure` there for it."""
        with open(ROOT / "bench/fixes/fixes.tsv", newline="") as file:
            table = list(csv.DictReader(file, delimiter="\t"))
        for model in sorted({line["model"] for line in table}):
            measured = {}
            for line in (line for line in table if line["model"] == model):
                measured.setdefault(line["case"], []).append(line["kind"])
            is_java = model.startswith("jdk")
            script = ROOT / "scripts/twins" / ("everyday_jvm.lua" if is_java else "everyday_dotnet.lua")
            counts = ("--warmup", "1024", "--ops", "1024") if is_java else ("--warmup", "2408", "--ops", "16")
            with self.subTest(model), mock.patch.dict(os.environ, ESCAPEMENT_EAGER="10"):
                rows = self.rows(script, "--case", ",".join(measured), "--model", model, *counts, "--rounds", "1",
                                 "--no-native", subcommand="explain")
                self.assertEqual({row["case"]: [fix["kind"] for fix in offered(row)][:len(measured[row["case"]])]
                                  for row in rows}, measured)
                for fix in (fix for row in rows for fix in offered(row) if is_java):
                    self.assertIsNone(re.search(r"\bstruct", fix["text"]))


if __name__ == "__main__":
    unittest.main()
