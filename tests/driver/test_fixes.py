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
        fixes = offered(self.explained(self.GUARDED, "net10"))
        self.assertEqual({fix["kind"] for fix in fixes if fix["tried"]}, {"guard"})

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


@mock.patch.dict(os.environ, ESCAPEMENT_EAGER="10")
class RareBytes(FixTest):
    """Beside the bytes that a fix removes, the case has some that come once in thousands of operations."""
    CASE = NET + """
        local Longs = vm.array(vm.i64)
        local Holder = vm.class("Holder", { items = net.Enumerable(vm.i32) })
        local read = vm.noinline(function(point) return point.x end)
        local write = vm.noinline(function(point) G.kept = point end)
        local function debug(point) if G.count %% 9000 == 8999 then write(point) end end
        vm.case("c", {
          setup = function() local list = Ints.new(); list:add(3); return Holder { items = list } end,
          run = function(holder)
            G.count = G.count + 1
            if G.count %% %d == 0 then G.kept = Longs(1000) end
            %s
          end })"""
    SHAPES = [("jdk25", "inline", "return read(Point { x = G.count })", "read = vm.noinline", "read = "),
              ("net9", "concrete_type", "for x in vm.each(holder.items) do return x end return 0",
               "net.Enumerable(vm.i32)", "Ints"),
              ("net10", "constant_length", "local a = Longs(G.count % 3 + 1); a[G.count % #a] = 7; return 1",
               "Longs(G.count % 3 + 1)", "Longs(3)")]

    def both(self, text, model, old, new, *counts):
        flags = ("--model", model, "--no-native")
        (row,) = self.rows(self.script(text), *flags, *counts, subcommand="explain")
        self.assertIn(old, text)
        (fixed,) = self.rows(self.script(text.replace(old, new)), *flags,
                             *(counts or ("--warmup", "20000", "--ops", "30000", "--rounds", "1")))
        return offered(row), fixed["bytes_per_op"]

    def test_a_figure_is_that_of_the_long_run_or_of_the_counts_given(self):
        for model, kind, body, old, new in self.SHAPES:
            for period, counts in (3000, ()), (10000, ()), (2000, ("--warmup", "7000", "--ops", "1100", "--rounds", "3")):
                with self.subTest(kind=kind, period=period):
                    fixes, by_hand = self.both(self.CASE % (period, body), model, old, new, *counts)
                    self.assertGreater(by_hand, 0)
                    self.assertEqual({fix["bytes_per_op"] for fix in fixes if fix["kind"] == kind}, {by_hand})

    def test_a_newer_runtime_is_judged_on_the_same_operations(self):
        for ops in "700", "1100", "1500":
            (row,) = self.rows(self.script(self.CASE % (2000, "")), "--model", "net9", "--no-native", "--ops", ops,
                               "--rounds", "3", subcommand="explain")
            self.assertEqual((row["bytes"] > 0, [fix for fix in offered(row) if fix["tried"]]), (True, []))

    def test_a_branch_that_is_taken_after_the_warm_up_gets_no_figure(self):
        for kind, body in (("guard", "debug(Point { x = G.count })"), ("copy_on_branch", """
                local point = Point { x = G.count }
                if G.count % 9000 == 8999 then G.kept = point end""")):
            with self.subTest(kind):
                (row,) = self.rows(self.script(self.CASE % (1 << 40, body)), "--model", "net10", subcommand="explain")
                self.assertEqual([fix["tried"] for fix in offered(row) if fix["kind"] in (kind, "rare_branch")], [False])

    def test_bytes_that_never_settle_get_no_figure(self):
        text = self.CASE % (1 << 40, "if G.count == 20000 then G.kept = Longs(100000) end return read(Point { x = G.count })")
        (row,) = self.rows(self.script(text), "--model", "jdk25", "--no-native", subcommand="explain")
        self.assertEqual([fix["tried"] for fix in offered(row) if fix["kind"] == "inline"], [False])


@mock.patch.dict(os.environ, ESCAPEMENT_EAGER="10")
class ByHand(FixTest):
    """Untried advice, made in the script: it lowers the bytes and keeps the result. A near miss does not get it."""
    HEAD = NET + """
        local java = require "escapement.java"
        local Points, Shorts = java.ArrayList(Point), vm.array(vm.i16)
        local S = vm.statics({ point = Point, yes = vm.any, no = vm.any, none = Shorts, some = Shorts, list = Ints },
          function(s)
            s.point, s.yes, s.no = Point { x = 3 }, vm.box(vm.bool, true), vm.box(vm.bool, false)
            s.none, s.some, s.list = Shorts(0), Shorts(4), Ints.new()
          end)
        local read = vm.noinline(function(point) return point.x end)
        local function make(x) return Point { x = x } end
        vm.case("c", { run = function() G.count = G.count + 1; local n = G.count
          %s
        end })"""
    COUNTS = ("--warmup", "3200", "--ops", "64")

    def row(self, body, model):
        return self.explained(self.HEAD % body, model, *self.COUNTS)

    def check(self, model, kind, body, fixed, *near_misses):
        row = self.row(body, model)
        self.assertEqual([fix["kind"] for fix in offered(row) if not fix["tried"]][:1], [kind])
        after = self.row(fixed, model)
        self.assertLess(after["bytes"], row["bytes"])
        self.assertEqual(after["result"], row["result"])
        for other in (after, *(self.row(miss, model) for miss in near_misses)):
            self.assertNotIn(kind, [fix["kind"] for fix in offered(other)])
        return row

    def test_an_object_is_made_on_its_rare_branch(self):
        rare = "local p = make(n); if n % 64 == 0 then G.kept = p end "
        for model in "jdk25", "net10":
            row = self.check(model, "rare_branch", rare + "return p.x", "if n % 64 == 0 then G.kept = make(n) end return n",
                             rare + "return read(p)", "local p = make(n); for i = 1, n % 2 + 1 do G.kept = p end")
            self.assertAlmostEqual(row["sites"][0]["escaping_share"], 1 / 64, delta=0.002)
        self.assertRegex(self.printed(self.HEAD % rare, "jdk25", *self.COUNTS), r"a true escape for about 1\.[4-7]% of them")

    def test_a_collection_is_presized(self):
        for model, text in (("net10", "local l = Ints.new(%s)\nfor i = 1, %d do l:add(i) end\nreturn l:count()"),
                            ("jdk25", "local l = Points.new(%s)\nfor i = 1, %d do l:add(S.point) end\nreturn l:size()"),
                            ("net10", "local l = net.Dictionary(vm.i32, vm.i32).new(%s)\n"
                                      "for i = 1, %d do l:set(i, i) end\nreturn l:count()")):
            with self.subTest(text):
                self.check(model, "presize", text % ("", 40), text % (40, 40), text % ("", 3))

    def test_a_constant_object_is_shared(self):
        self.check("jdk25", "shared_constant", "G.kept = make(3)", "G.kept = S.point", "G.kept = make(n)",
                   "local p = make(3); G.kept = p; p.x = n", "local p = make(3); if G.kept ~= p then G.kept = p end",
                   "G.kept = make(n < 1e9 and 3 or 4)")

    def test_an_empty_array_or_collection_is_shared(self):
        self.check("net10", "shared_empty", "G.kept = Shorts(0)", "G.kept = S.none", "G.kept = Shorts(n % 2)")
        text = "local l = Ints.new()\nif n %% %d == 0 then l:add(1) end\nG.kept = l"
        self.check("net10", "shared_empty", text % 16,
                   "local l = S.list\nif n % 16 == 0 then l = Ints.new(); l:add(1) end\nG.kept = l", text % 1)

    def test_boxes_of_few_values_are_cached(self):
        self.check("net10", "cached_boxes", "G.kept = vm.box(vm.bool, n % 2 == 0)", "G.kept = n % 2 == 0 and S.yes or S.no",
                   "G.kept = vm.box(vm.i32, n)")

    def test_a_copy_is_kept_only_if_its_source_never_changes(self):
        self.check("jdk25", "shared_constant", "G.kept = S.some:clone()", "G.kept = S.some",
                   "S.some[0] = n; G.kept = S.some:clone()", "G.kept = Shorts { n }:clone()")

    def test_only_csharp_rents_an_array_and_only_one_that_it_does_not_keep(self):
        buffer = "local a = Shorts(4000 + n % 2); a[n % 9] = 1; "
        for model, rest, rents in ("net10", "return a[0]", True), ("net10", "G.kept = a", False), ("jdk25", "return a[0]", False):
            self.assertEqual("array_pool" in [fix["kind"] for fix in offered(self.row(buffer + rest, model))], rents)

    def test_reuse_speaks_of_threads(self):
        (fix,) = offered(self.row("local a = Shorts(4000); a[n % 9] = 1; return a[0]", "jdk25"))
        self.assertRegex(fix["text"], "keep one array.*each thread needs its own")

    def test_a_held_object_has_its_holders_cause(self):
        row = self.row("local a = vm.array(Point)(4); a[n % 4] = make(n); return a[n % 4].x", "jdk25")
        (site,) = (site for site in row["sites"] if site["type"] == "Point")
        self.assertRegex(site["reason"], r"held by a local Point\[\].*indexed by a variable")

    def test_a_query_that_collects_is_not_told_to_be_a_plain_loop(self):
        text = """
            local java = require "escapement.java"
            vm.case("c", {
              setup = function() local l = java.ArrayList(java.Integer).new(); l:add(java.Integer.of(900)); return l end,
              run = function(list) return list:stream():filter(function(x) return x.value > G.count end)
                :%s end })"""
        for end, kind in ("to_set():size()", "loop_and_reuse"), ("to_list():size()", "loop_and_reuse"), ("count()", "loop"):
            self.assertEqual({"loop", "loop_and_reuse"} & set(self.kinds(text % end, "jdk25")), {kind})

    def test_a_type_is_offered_only_if_it_has_a_cursor_of_its_own_for_the_loop(self):
        text = NET + """
            local Pairs, Sorted = net.Enumerable(net.Pair(vm.i32, vm.i32)), net.SortedList(vm.i32, vm.i32)
            local Prices, Deck = vm.class("Prices", { all = Pairs }), vm.class("Deck", { cards = Ints })
            function Deck:iterator() return vm.as(net.Enumerable(vm.i32), self.cards):iterator() end
            vm.case("c", { setup = function() %s end, run = function(it) for x in vm.each(%s) do G.count = 1 end end })"""
        for model in "net8", "net9":
            for case, kind in ((("local all = Sorted.new(); all:set(1, 2); return Prices { all = all }", "it.all"), "index_loop"),
                               (("local cards = Ints.new(); cards:add(1); return Deck { cards = cards }", "it"), "struct_cursor")):
                self.assertEqual(set(self.kinds(text % case, model)) - {"newer_runtime"}, {kind})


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
        self.assertIn("reuse", self.kinds(text % "Ints.new()", "net10"))
        row = self.explained(text % "kept", "net10", "--warmup", "200", "--ops", "2000")
        self.assertEqual((row["bytes"] > 0, offered(row)), (True, []))

    def test_recursion_is_found_through_other_functions_and_not_in_their_caller(self):
        text = """
            local Vec = vm.class("Vec", { x = vm.i64 })
            local read = vm.noinline(function(v) v.x = v.x + 1 return v.x end)
            local down
            local function middle(n) return down(n - 1) + %s end
            down = vm.typed({ vm.i64 }, vm.i64, function(n) return n > 0 and middle(n) or 0 end)
            vm.case("c", { run = function() return down(3) + %s end })"""
        self.assertNotIn("reuse", self.kinds(text % ("read(Vec())", "0"), "net8"))
        self.assertIn("reuse", self.kinds(text % ("0", "read(Vec())"), "net8"))

    def test_a_forced_escape_gives_its_reason(self):
        text = """
            local Vec = vm.class("Vec", { x = vm.i64 })
            local read = vm.forces_escape("the original is written in C", function(v) return v.x end)
            vm.case("c", { run = function() return read(Vec { x = 1 }) end })"""
        self.assertIn("the original is written in C", " ".join(self.printed(text, "net10").split()))
        self.assertEqual(self.explained(text, "native")["bytes_per_op"], 0)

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
        for words in (f"{name}, 240 B/op", "-- <script>", "stored in the static `kept`", "tried in the model, leaves 240 B: let rare"):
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
            script = ROOT / "bench/peers" / ("jvm/everyday_jvm.lua" if is_java else "dotnet/everyday_dotnet.lua")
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
