"""At least two measured cases depend on each rule of a real runtime's model.

A rule is a member of esc_model that such a model uses, or an escape that a library forces. rule_cases.tsv names two
or more cases for each, as MODEL/TABLE/CASE. Each has to give the real runtime's bytes, and other bytes once the rule is off.
A member is off at 0, at "max" if it is a limit that can be lifted, or at 1 if it is a width.
ESCAPEMENT names the build with without_rule.c.

`test_rules.py find RULE OFF MODEL TABLE [GLOB...]` lists the cases of a table that would do.
"""
import collections
import json
import os
import re
import subprocess
import sys
import tempfile
import unittest

from command import ESCAPEMENT
from tables import EXACT_BYTES, ROOT, SUITES, SWITCHED, is_steady, read_table

LIFTED = 1_000_000  # more than any case reaches, and small enough that sums of limits do not overflow

# The marked function is there only to be a call, so without the rule it is part of its caller.
WITHOUT_ESCAPE = """
local vm = require "escapement.language"
local forces_escape = vm.forces_escape
function vm.forces_escape(reason, f)
  return reason:find([[{reason}]], 1, true) and vm.inline(f) or forces_escape(reason, f)
end
package.path = [[{script.parent}/?.lua;]] .. package.path
dofile [[{script}]]
"""

# .NET 10's model frees a cursor only in the function that asked for it, so this call has to go from the source itself.
CALL_TO_REMOVE = {"iterators/dotnet/linq/shortcuts.lua": ("shortcuts.open_cursor(source)", "source:iterator()")}
EDITED_MODULE = """
package.preload["escapement.{module}"] = assert(loadstring([=====[{text}]=====], "@escapement/{file}"))
"""

# The rules that fewer than two measured cases depend on, and why each stays.
UNPROVEN = {
    "fuses_builders": "only class files depend on it, and these tables are of scripts",
    "inlining.forces_at_any_depth": "only class files depend on it, and these tables are of scripts",
    "scalars.pins_volatile": "only class files depend on it, and these tables are of scripts",
    "budget.predicates": "it decides only the speed",
    "keeps_struct_order": "it decides a note, and no bytes",
    "has_interpolation": "it decides a note, and no bytes",
    "stack.held_by_objects": "HotSpot has no stack objects, so it decides only the reason that is given",
    "tiers.least_calls": "it decides when code is optimised, and the tables have only the steady state",
    "tiers.with_turns": "it decides when code is optimised, and the tables have only the steady state",
    "tiers.delay_ticks": "it decides when code is optimised, and the tables have only the steady state",
    "tiers.unprofiled_calls": "one stream depends on it, and no second case is known",
    "tiers.loop_turns": "one case of the tables depends on it; test_tiers.py has another, before the steady state",
}


def members():
    listed = subprocess.check_output([ESCAPEMENT], env={**os.environ, "RULE": "list"}, text=True)
    return {line.split()[0] for line in listed.splitlines()}


def forced_escapes():
    """The reason that each call of vm.forces_escape starts with. A rule is named for its file, with a * for each
    earlier one in that file."""
    reasons = {}
    for path in (ROOT / "iterators").rglob("*.lua"):
        code = re.sub(r"^\s*--.*", "", path.read_text(), flags=re.M)
        for place, after in enumerate(code.split("forces_escape")[1:]):
            reasons[f"{path.relative_to(ROOT)}{'*' * place}"] = re.match(r'\(\s*"([^"]+)"', after)[1]
    return reasons


def bytes_of(model, table, cases, rule=None, off=None):
    """Ours for each case and size. A case that traps has none."""
    suite, env = SUITES[table], {}
    script = ROOT / suite.twins[0]
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as wrapper:
        if rule and rule.startswith("iterators/"):
            if rule in CALL_TO_REMOVE:
                file, text = rule.removeprefix("iterators/"), (ROOT / rule).read_text().replace(*CALL_TO_REMOVE[rule])
                wrapper.write(EDITED_MODULE.format(module=file.removesuffix(".lua").replace("/", "."), file=file, text=text))
            wrapper.write(WITHOUT_ESCAPE.format(reason=forced_escapes()[rule], script=script))
            wrapper.flush()
            script = wrapper.name
        elif rule:
            env["RULE"] = f"{rule}={LIFTED if off == 'max' else off}"
        command = [ESCAPEMENT, "run", script, *suite.flags(), "--format", "json", "--model",
                   *SWITCHED.get(model, model).split()]
        done = subprocess.run([*command, *(f"--case={case}" for case in cases)], capture_output=True, text=True,
                              env={**os.environ, **suite.environment(), **env})
    if not done.stdout:
        raise RuntimeError(done.stderr)
    return {(row["case"], str(row["params"].get("size", "-"))): row["bytes_per_op"]
            for row in json.loads(done.stdout)["results"] if row.get("bytes_per_op") is not None}


def depending(model, table, with_rule, without):
    """The cases that have a measured cell which is exact with the rule, and not without it."""
    return {case for cell in read_table(table) if is_steady(cell[model]) for case, size in without
            if case == cell["case"] and cell.get("size", "-") in ("-", size)
            and abs(with_rule[case, size] - float(cell[model])) <= EXACT_BYTES < abs(without[case, size] - float(cell[model]))}


def by_table(cells):
    cases = collections.defaultdict(set)
    for cell in cells:
        model, table, case = cell.split("/")
        cases[model, table].add(case)
    return cases.items()


class Rules(unittest.TestCase):
    def test_each_rule_names_two_cases(self):
        counts = {row["rule"]: len({cell.split("/")[2] for cell in row["cases"].split()}) for row in read_table("rule_cases")}
        rules = members() | set(forced_escapes())
        self.assertEqual({rule for rule in rules if counts.get(rule, 0) < 2}, set(UNPROVEN))
        self.assertEqual(set(counts) - rules, set(), "these are no longer rules")

    def test_the_cases_depend_on_their_rules(self):
        rows = read_table("rule_cases")
        every_cell = [cell for row in rows for cell in row["cases"].split()]
        with_rules = {where: bytes_of(*where, cases) for where, cases in by_table(every_cell)}
        for row in rows:
            with self.subTest(row["rule"]):
                self.assertIn(row["off"], ("0", "1", "max"))
                for where, cases in by_table(row["cases"].split()):
                    without = bytes_of(*where, cases, row["rule"], row["off"])
                    self.assertEqual(depending(*where, with_rules[where], without), cases)


def find(rule, off, model, table, *globs):
    without = bytes_of(model, table, globs, rule, off)
    print(*(f"{model}/{table}/{case}" for case in sorted(depending(model, table, bytes_of(model, table, globs), without))))


if __name__ == "__main__":
    find(*sys.argv[2:]) if sys.argv[1:2] == ["find"] else unittest.main()
