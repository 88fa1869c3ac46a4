"""Checks the differential tester itself: the oracle against values worked out from the manual, and that it can fail."""
import os
import unittest

import compare
import ordinary
from generator import generate
from shrink import shrink
from workers import UNCHANGED_LUAJIT

OPENING = """\
local vm = require "escapement"
local TURNS, G = 1, vm.statics { log = vm.i64 }
local V, Cursor = vm.struct("V", { x = vm.u8 }), vm.class("Cursor", { id = vm.i64 })
local Counter = vm.interface("Counter", { add = vm.func({ vm.i64 }, vm.i64) })
function V:add(n) self.x = self.x + n; return self.x end
function V:reset() self = V { x = 7 } end
function Cursor:iterator() return self end
function Cursor:move_next() return true end
function Cursor:current() return self.id end
function Cursor:dispose() G.log = G.log * 10 + self.id end
"""
NESTED = "for a in vm.each(Cursor { id = 1 }) do for b in vm.each(Cursor { id = 2 }) do %s end end"
MEANINGS = {
    "local a = V { x = 1 }; local b = a; b:add(1); return a.x * 10 + b.x": "12",
    "local v = V { x = 1 }; return v:add(v:add(1))": "4",
    "local v = V(); v:reset(); return v.x": "7",
    "local v = V(); local box = vm.as(Counter, v); box:add(1); return box:add(1) * 10 + v.x": "20",
    "local v = V(); local function read() return v.x end; v.x = 1; return read()": "1",
    "return V { x = 257 }.x": "1",
    "local n = 9223372036854775807LL; return n + 1": "-9223372036854775808",
    "local n = -7; return n % 3": "2",
    "local n = 7; return math.floor(n / 2 * 10)": "35",
    NESTED % "goto out" + " ::out:: return G.log": "21",
    "local function f() " + NESTED % "return G.log + 5" + " return 0 end; return f() * 100 + G.log": "521",
    "local n = 0; return 1 % n": "trap: modulo",
    "return vm.zero(Cursor).id": "trap: null",
}


def program(body):
    return f"{OPENING}local function run() {body} end\n"


class Tester(unittest.TestCase):
    def setUp(self):
        self.judge = compare.Judge(os.environ["ESCAPEMENT"])
        self.addCleanup(self.judge.close)

    def fault(self, source):
        return self.judge.fault(source, [compare.INTERPRETER], 1)

    def test_the_oracle_follows_the_manual(self):
        for body, wanted in MEANINGS.items():
            with self.subTest(body):
                self.assertEqual(self.judge.oracle.run(program(body)), [wanted])
                self.assertIsNone(self.fault(program(body)))

    def test_an_endless_program_is_invalid(self):
        self.assertEqual(self.fault(program("::again:: goto again")).kind, "the oracle cannot run it")

    def test_a_wrong_engine_is_caught_and_the_program_shrunk(self):
        run = self.judge.engine.run
        self.judge.engine.run = lambda source, *rest: run(source.replace("* 31 + F.statics", "* 32 + F.statics"), *rest)

        def differs(source):
            fault = self.fault(source)
            return fault and fault.kind == "differs"

        source = next(filter(differs, sorted(map(generate, range(10)), key=len)))
        small = shrink(source, differs)
        self.assertTrue(differs(small))
        self.assertLess(len(small), len(source) / 3)

    def test_a_wrong_engine_is_caught_in_ordinary_lua(self):
        judge = compare.Judge(os.environ["ESCAPEMENT"], UNCHANGED_LUAJIT)
        self.addCleanup(judge.close)
        run = judge.engine.run
        judge.engine.run = lambda source, *rest: run(source.replace("h * 31", "h * 32"), *rest)
        self.assertEqual(judge.fault(ordinary.generate(1), [compare.INTERPRETER], 1).kind, "differs")


if __name__ == "__main__":
    unittest.main()
