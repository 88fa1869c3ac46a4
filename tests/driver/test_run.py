"""Rows, counts, expectations and GC logs of `run` and `demo`."""
import json
import os
import unittest

from command import BRIEFLY, CommandTest

KEEP = 'vm.case("keep", { params = { size = { 1, 2 } }, run = keep })'
COUNTER = 'vm.case("count", { run = function() G.count = G.count + 1; return G.count end })'


class Matrix(CommandTest):
    def test_lists_make_rows_in_a_fixed_order(self):
        script = self.script("""vm.case("sum", { params = { b = { 10, 20 }, a = 1 },
                                                 run = function(_, p) return p.a + p.b end })""")
        rows = self.rows(script, "--gc", "gen,none,gen", "--param", "a=2,3", *BRIEFLY)
        self.assertEqual([(row["result"], row["gc"]) for row in rows],
                         [(result, gc) for result in (12, 22, 13, 23) for gc in ("gen", "none")])
        self.assertEqual(list(rows[0]["params"].items()), [("a", 2), ("b", 10)])

    def test_cases_are_chosen_by_glob_or_exact_name(self):
        script = self.script('for _, name in ipairs { "ab", "ac", "b[1],x", "c" } do vm.case(name, { run = keep }) end')

        def chosen(*args):
            return [row["case"] for row in self.rows(script, *args, *BRIEFLY)]

        self.assertEqual(chosen("--case", "a*"), ["ab", "ac"])
        self.assertEqual(chosen("--case", "c,ab", "--case", "b[1],x"), ["ab", "b[1],x", "c"])
        self.refused("run", script, "--case", "ab,z*", saying=r"no case matches 'z\*'; the cases are ab ac")

    def test_an_override_must_fit_a_parameter(self):
        script = self.script(KEEP)
        self.refused("run", script, "--param", "sise=1", saying="parameter 'sise'; they have size")
        self.refused("run", script, "--param", "size=big", saying="work.lua:2: .*takes values like 1, not 'big'")

    def test_a_type_can_be_a_parameter(self):
        script = self.script("""vm.case("array", { params = { T = { vm.u8, vm.i64 } },
                                                   run = function(_, p) G.kept = vm.array(p.T)(8) end })""")
        self.assertEqual([(row["params"], row["bytes_per_op"]) for row in self.rows(script, *BRIEFLY)],
                         [({"T": "u8"}, 24), ({"T": "i64"}, 80)])
        self.assertEqual([row["bytes_per_op"] for row in self.rows(script, "--param", "T=i64", *BRIEFLY)], [80])

    def test_a_flag_wins_over_the_options_of_a_case(self):
        script = self.script('vm.case("own", { run = keep, options = { nursery = "1M", no_inline = true } })')
        (row,) = self.rows(script, *BRIEFLY)
        self.assertEqual((row["nursery"], row["switches"]), (1 << 20, ["no_inline"]))
        self.assertEqual(self.rows(script, "--nursery", "256KiB", *BRIEFLY)[0]["nursery"], 256 << 10)

    def test_no_value_of_a_parameter_is_dropped(self):
        for values in ("{ 1, nil, 3 }", "{ 1, more = 2 }"):
            self.refused("run", self.script(f'vm.case("p", {{ params = {{ n = {values} }}, run = keep }})'),
                         saying="work.lua:2: .*a nil or a named entry")

    def test_too_many_rows_are_refused(self):
        script = self.script("""
            local many = {}
            for i = 1, 1000 do many[i] = i end
            vm.case("huge", { params = { a = many, b = many, c = many }, run = keep })""")
        self.refused("run", script, saying="more than 10000")


class Counts(CommandTest):
    def test_only_measured_rounds_count(self):
        script = self.script('vm.case("keep", { setup = function() return vm.array(vm.i64)(999) end, run = keep })')
        (row,) = self.rows(script, "--warmup", "70", "--ops", "100", "--rounds", "3")
        self.assertEqual([row[key] for key in ("warmup", "ops", "bytes", "bytes_per_op", "objects_per_op")],
                         [70, 300, 4800, 16, 1])
        self.assertEqual([(each["ops"], each["bytes"]) for each in row["rounds"]], [(100, 1600)] * 3)
        self.assertEqual(sum(site["bytes"] for site in row["sites"]), 4800)
        self.assertIsNone(row["pause_ms"]["p50"])

    def test_the_initialiser_of_statics_is_not_measured(self):
        script = self.script("""
            local Once = vm.statics({ point = Point }, function(record) record.point = Point { x = 5 } end)
            vm.case("read", { run = function() return Once.point.x end })""")
        self.assertEqual([(row["result"], row["bytes"]) for row in self.rows(script, *BRIEFLY)], [(5, 0)])

    def test_every_operation_is_accounted_for(self):
        script = self.script(COUNTER)
        for args in ((), ("--warmup", "0"), ("--warmup", "60000"), ("--ops", "7"), ("--rounds", "2")):
            with self.subTest(args):
                (row,) = self.rows(script, *args)
                self.assertEqual(row["result"], row["warmup"] + row["ops"])
                self.assertEqual(len({each["ops"] for each in row["rounds"]}), 1)

    def test_chosen_counts_fit_a_heap_that_is_never_collected(self):
        for row in self.rows(self.script(KEEP), "--gc", "none", "--heap", "1M"):
            self.assertEqual(row["bytes_per_op"], 16)

    def test_latency_times_each_operation(self):
        (row,) = self.rows(self.script(COUNTER), "--latency", "--ops", "50", "--rounds", "4")
        self.assertEqual(row["op_ms"]["count"], 200)
        self.assertLessEqual(row["op_ms"]["total"], sum(each["ns"] for each in row["rounds"]) / 1e6)

    def test_results_keep_their_value(self):
        script = self.script("""
            vm.case("big", { run = function() return 9007199254740993LL end, expect = { result = 9007199254740993LL } })
            vm.case("half", { run = function() return 0.5 end })
            vm.case("infinite", { run = function() return 1 / G.count end, expect = { result = math.huge } })
            vm.case("nothing", { run = function() end })""")
        self.assertEqual([row["result"] for row in self.rows(script, *BRIEFLY)], [2**53 + 1, 0.5, "inf", None])


class Lines(CommandTest):
    def test_the_librarys_bytes_go_to_the_line_that_called_it(self):
        script = self.script("""
            local Box = vm.class("Box", { s = vm.string, n = vm.i64 })
            vm.case("join", {
              setup = function() local b = Box { n = 10 }; for i = 1, 20000 do b.s = "user" .. i end; return b end,
              run = function(b)
                b.s = "line" .. b.n
                for _ = 1, 2 do b.s = "other" .. b.n end
              end })""")
        for args in (("--tier", "auto,interpret,baseline,optimize"), ("--no-inline",), ("--no-native",)):
            for row in self.rows(script, "--ops", "1000", "--rounds", "1", *args):
                objects = {}
                for site in row["sites"]:
                    objects[site["user_line"]] = objects.get(site["user_line"], 0) + site["objects_per_op"]
                self.assertEqual({line: count for line, count in objects.items() if count}, {6: 1, 7: 2})

    def test_warnings_are_in_the_rows(self):
        script = self.script("""
            local A, B
            A = vm.statics({ n = vm.i64 }, function(a) a.n = B.n + 1 end)
            B = vm.statics({ n = vm.i64 }, function(b) b.n = A.n + 1 end)
            vm.case("cycle", { run = function() return A.n end })
            assert(vm.measure("cycle", { ops = 1 })[1].warnings[1]:find "^work.lua:%d")""")
        for subcommand in ("run", "explain"):
            (row,) = self.rows(script, *BRIEFLY, subcommand=subcommand)
            self.assertRegex(row["warnings"][0], r"^work.lua:\d: .*initialiser")


class Expectations(CommandTest):
    def test_a_miss_prints_both_values(self):
        script = self.script('vm.case("miss", { run = keep, expect = { result = 2, max_bytes = 8 } })')
        done = self.command("run", script, *BRIEFLY, status=1)
        self.assertIn("expected the result 2, got 1", done.stderr)
        self.assertIn("at most 8 bytes an operation, got 16", done.stderr)

    def test_exact_bytes_may_differ_by_model(self):
        script = self.script("""
            vm.case("all", { run = keep, expect = { bytes_per_op = 24 } })
            vm.case("each", { run = keep, expect = { bytes_per_op = { native = 16, net8 = 32 } } })""")
        rows = self.rows(script, "--model", "native,net8,jdk25", *BRIEFLY, status=1)
        self.assertEqual(["misses" in row for row in rows], [True, False, False, False, True, False])
        self.assertEqual(rows[0]["misses"], ["expected 24 bytes an operation, got 16"])

    def test_a_function_sees_the_parameters_and_the_row(self):
        script = self.script("""vm.case("f", { params = { size = { 1, 2 } }, run = keep,
            expect = function(p, row) return row.gc == "gen" and { result = p.size } or nil end })""")
        rows = self.rows(script, "--gc", "gen,none", *BRIEFLY, status=1)
        self.assertEqual(["misses" in row for row in rows], [False, False, True, False])

    def test_a_pause_can_be_too_long(self):
        script = self.script('vm.case("p", { run = function() vm.collect("full") end, expect = { max_pause_ms = 0 } })')
        self.assertRegex(self.rows(script, *BRIEFLY, status=1)[0]["misses"][0], "no pause over 0 ms")

    def test_a_failing_function_loses_no_finished_row(self):
        script = self.script('vm.case("f", { run = keep, expect = function() error("oops") end })')
        self.assertEqual(self.rows(script, *BRIEFLY, status=2)[0]["result"], 1)

    def test_a_trap_outranks_a_miss_and_stops_nothing(self):
        script = self.script("""
            vm.case("trap", { run = function() error("boom") end })
            vm.case("miss", { run = keep, expect = { result = 2 } })""")
        trap, miss = self.rows(script, *BRIEFLY, status=3)
        self.assertRegex(trap["error"], r"(?s)boom.*work\.lua:2")
        self.assertEqual((trap["bytes_per_op"], miss["bytes_per_op"]), (None, 16))


class Logs(CommandTest):
    def test_a_log_holds_the_pauses_of_the_measured_rounds(self):
        (row,) = self.rows(self.script(KEEP), "--param", "size=1", "--nursery", "64k", "--warmup", "20000",
                           "--ops", "20000", "--rounds", "2", "--gc-log", "gc.log")
        self.assertGreater(row["young"], 5)
        self.assertEqual((self.folder / "gc.log").read_text().count("Pause Young"), row["young"])
        (log,) = json.loads(self.command("log", "gc.log", "--format", "json").stdout)["logs"]
        self.assertEqual(log["pause_ms"], row["pause_ms"])

    def test_each_row_gets_its_own_file(self):
        script = self.script(KEEP + '; vm.case("a/b", { params = { size = 1 }, run = keep })')
        self.rows(script, "--gc-log", "%case.%model.%gc.log", *BRIEFLY)
        self.assertEqual(sorted(path.name for path in self.folder.glob("*.log")),
                         ["a_b.native.gen.log", "keep-size=1.native.gen.log", "keep-size=2.native.gen.log"])

    def test_rows_that_would_share_a_file_are_refused(self):
        script = self.script(KEEP)
        self.refused("run", script, "--gc-log", "gc.log", saying="put %case in its name")
        self.refused("run", script, "--gc", "gen,none", "--gc-log", "%case.log", saying="put %gc in its name")
        self.assertEqual(list(self.folder.glob("*.log")), [])

    def test_a_file_that_cannot_be_written_is_an_error(self):
        script = self.script(COUNTER)
        self.refused("run", script, "--gc-log", "absent/gc.log", saying="absent/gc.log: No such file")
        self.refused("run", script, "--gc-log", "/dev/full", saying="No space left")
        self.assertEqual(len(self.rows(script, "--html", "absent/page.html", *BRIEFLY, status=2)), 1)

    def test_a_script_is_never_overwritten(self):
        script = self.script(COUNTER)
        for flag in ("--gc-log", "--html"):
            self.refused("run", script, flag, "./" + script, saying="work.lua")
        self.assertIn(COUNTER, (self.folder / script).read_text())


class Demo(CommandTest):
    def test_only_escapes_and_the_switch_allocate(self):
        rows = self.rows("--ops", "1000", "--rounds", "1", subcommand="demo")
        self.assertEqual([row["bytes_per_op"] > 0 for row in rows], [False, False, True, True, True, True, False])
        self.assertEqual({row["result"] for row in rows}, {28})

    def test_it_ends_with_the_line_of_each_escape(self):
        done = self.command("demo", "--ops", "1000", "--rounds", "1", "--html", "page.html")
        for text in (done.stdout, (self.folder / "page.html").read_text(encoding="utf-8")):
            self.assertIn("G.last_cursor = cursor", text)
            self.assertIn("G.pending = walk", text)

    def test_a_row_records_compile_time_and_eagerness(self):
        args = ("run", self.script('vm.case("one", { run = keep })'), "--tier", "interpret,optimize", *BRIEFLY)
        interpreted, optimised = self.rows(*args[1:])
        self.assertEqual((interpreted["compile_ms"], optimised["compile_ms"] > 0), (0, True))
        self.assertNotIn("eager", optimised)
        eager = {**os.environ, "ESCAPEMENT_EAGER": "50"}
        heading, *lines = self.command(*args, "--format", "csv", env=eager).stdout.splitlines()
        self.assertEqual(heading.split(",")[30:34], ["error", "compile_ms", "incremental", "eager"])
        self.assertEqual([line.split(",")[33] for line in lines], ["50", "50"])
        self.assertIn("ESCAPEMENT_EAGER divided", self.command(*args, env=eager).stdout)


if __name__ == "__main__":
    unittest.main()
