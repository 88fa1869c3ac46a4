"""Random loops give the interpreter's results and traps once their checks are predicates, and their states threaded.

Each counted loop stays in bounds until it has been optimised. Then its ends wander.
LOOPS=N and SEED=N try more than CI does.
"""
import json
import os
import random
import subprocess
import tempfile
import unittest

ESCAPEMENT = os.path.abspath(os.environ["ESCAPEMENT"])
LOOPS, SEED = int(os.environ.get("LOOPS", 40)), int(os.environ.get("SEED", 1))
OPERATIONS, LATE = 70, 60

HEAD = f"""
local vm = require "escapement"
local Ints = vm.array(vm.i64)
local Grid = vm.class("Grid", {{ a = Ints, b = Ints, turn = vm.i64, sum = vm.i64 }})
local function setup() return Grid {{ a = Ints(40), b = Ints(40) }} end
"""


def loop(dice):
    step, goes_up = dice.choice([1, 1, 1, 2, 3]), dice.random() < 0.6
    first, last, sign = ("low", "high", "+") if goes_up else ("high", "low", "-")
    index = lambda: dice.choice(["i", "i + 1", "i - 2", "i + shift", "shift + i", "vm.as(vm.i32, i + shift)"])
    statements = [
        lambda: f"g.sum = (g.sum * 3 + g.a[{index()}]) % 1000003",
        lambda: f"g.b[{index()}] = g.a[{index()}] + i",
        lambda: f"g.a[{index()}] = g.sum + g.b[shift + 1]",
        lambda: f"if g.sum % 2 == 0 then g.sum = g.sum + 1 + g.b[{index()}] end",
        lambda: f"if i > low then g.sum = g.sum + g.b[{index()}] end",
        lambda: f"if {index()} >= {dice.choice([38, 40, 43])} then error('beyond') end",
        lambda: f"if {index()} < {dice.choice([-1, 1])} then break end",
    ]
    body = " ".join(dice.choice(statements)() for _ in range(dice.randint(1, 3)))
    body += " if i * i > 10000 then break end"  # some ends are never met
    tests = [f"i < {last}", f"i <= {last}", f"{last} > i + 1"] if goes_up else [f"i > {last}", f"i - 1 >= {last}"]
    test = dice.choice(tests + [f"i ~= {last}"] * (step == 1))
    start = f"local i = vm.var(vm.{dice.choice(['i32', 'i64'])}, {first})"
    return dice.choice([f"for i = {first}, {last}, {sign.strip('+')}{step} do {body} end",
                        f"{start} while {test} do {body} i = i {sign} {step} end",
                        f"{start} repeat {body} i = i {sign} {step} until not ({test})"])


def case(dice, number):
    late = [dice.choice(values) for values in ([4, 4, 2, 1, 0, -1, 35], [34, 37, 38, 39, 40, 41, 3, 2 ** 32 + 9],
                                               [1, 1, 0, 3, -3, 2 ** 32])]
    call = "if not pcall(walk, g, low, high, shift) then g.sum = g.sum + 1 end" if dice.random() < 0.3 \
        else "walk(g, low, high, shift)"
    return f"""
do
  local function walk(g, low, high, shift) {loop(dice)} end
  vm.case("loop_{number}", {{ setup = setup, run = function(g)
    g.turn = g.turn + 1
    local ends = vm.opaque(Ints {{ 4, {late[0]}, 34, {late[1]}, 1, {late[2]} }})
    local at = vm.div(g.turn, {LATE})
    local low, high, shift = ends[at], ends[2 + at], ends[4 + at]
    {call}
    return g.sum + g.a[20] + g.b[20]
  end }})
end
"""


def machine(dice, number):
    """A loop that dispatches on a state, which some turns set and others only carry round."""
    def statement():
        action = dice.choice([f"state = {dice.randint(0, 2)}", f"sum = (sum * 3 + {dice.randint(1, 9)}) % 1000003"])
        test = dice.choice([f"state == {dice.randint(0, 2)}"] * 3 + [f"state ~= {dice.randint(0, 2)}", "sum % 5 == 0"])
        return f"if {test} then {action} sum = sum + 1 end"
    return f"""vm.case("machine_{number}", {{ setup = setup, run = function(g)
  local state, sum = {dice.randint(0, 2)}, g.sum
  for i = 1, #g.a do {" ".join(statement() for _ in range(dice.randint(2, 4)))} sum = sum + i * state end
  g.sum = sum % 1000003
  return sum
end }})
"""


def is_changed(row):
    return "): after " in (row.get("ir_after") or "")


class Loops(unittest.TestCase):
    def optimised(self, cases, name):
        """The rows, with the IR after the pass of that name, which have the interpreter's results and errors."""
        with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
            script.write(HEAD + "".join(cases))
            script.flush()

            def rows(command, *flags):
                done = subprocess.run([ESCAPEMENT, command, script.name, "--format", "json", "--warmup", "0", "--rounds",
                                       "1", "--ops", str(OPERATIONS), *flags], capture_output=True, text=True, timeout=120,
                                      env=dict(os.environ, ESCAPEMENT_EAGER="100", ESCAPEMENT_VERIFY_IR="1"))
                self.assertTrue(done.stdout, done.stderr)
                return json.loads(done.stdout)["results"]

            wanted, optimised = rows("run", "--tier", "interpret"), rows("explain", "--ir", "--ir-after", name)
        self.assertEqual([(row["case"], row.get("result"), row.get("error")) for row in optimised],
                         [(row["case"], row.get("result"), row.get("error")) for row in wanted])
        return optimised

    def test_predicates_change_no_outcome(self):
        dice = random.Random(SEED)
        rows = self.optimised([case(dice, number) for number in range(LOOPS)], "indexes")
        self.assertTrue(any(row.get("error") for row in rows), "no loop went out of bounds")
        self.assertTrue(any(map(is_changed, rows)), "no check became a predicate")

    def test_threading_states_changes_no_outcome(self):
        dice = random.Random(SEED)
        rows = self.optimised([machine(dice, number) for number in range(LOOPS)], "states")
        self.assertTrue(any(map(is_changed, rows)), "no state was threaded")

    def test_a_loop_of_few_turns_gets_no_predicates(self):
        """Its likely way out is not on every path round it."""
        search = """vm.case("leaves_at_%d", { setup = setup, run = function(g)
          local wanted = vm.opaque(%d)
          g.turn = g.turn + 1
          for i = 0, g.turn %% 4 == 1 and wanted - 1 or 39 do
            if g.b[i] + i %% 2 == 0 and i * i == wanted * wanted then return i end
          end
          return -1
        end })
        """
        soon, late = self.optimised([search % (turns, turns) for turns in (4, 30)], "indexes")
        self.assertEqual([(row["result"], is_changed(row)) for row in (soon, late)], [(4, False), (30, True)])

    def test_a_state_that_is_set_once_leaves_the_loop(self):
        [row] = self.optimised(["""vm.case("opens", { setup = setup, run = function(g)
          local state, sum = 7001, 0
          for i = 0, #g.a - 1 do
            if state == 7001 then state, sum = 7002, g.sum + 5 end
            if state == 7002 then sum = sum + g.a[i] + 1 end
          end
          return sum
        end })"""], "states")
        self.assertEqual(row["result"], 45)
        self.assertNotRegex(row["ir"], "const 700[12]")


if __name__ == "__main__":
    unittest.main()
