"""What escapement.java computes, and where it traps, against what a real JDK did for each case of edges.py."""
import csv
import unittest

from command import ROOT, CommandTest
from edges import GROUPS, POOLS, all_cases, as_lua, statements, trials_of

HERE = ROOT / "tests/models/java"


def chooser(parameters, choices, first=1):
    branches = "\n".join(f"if which == {number} then {choice} end" for number, choice in enumerate(choices, first))
    return f"function(which{parameters})\n{branches}\n"


def lua_program():
    lines = [(HERE / "edges.lua").read_text()]
    for pool, elements in POOLS.items():
        trials = str(trials_of(pool)).replace("[", "{").replace("]", "}")
        picks = chooser("", [f"return vm.as(T, {as_lua(element)})" for element in elements], first=0)
        lines += [f"do local T, trials = {pool}, trials_from {trials}",
                  f"local pool = vm.typed({{ vm.i32 }}, T, {picks} error 'no such element' end)"]
        for group in (each for each in GROUPS if each.pool == pool):
            sources = chooser(", A, B", [f"return vm.as({as_lua(group.type)}, {as_lua(each)})" for each in group.sources])
            operations = chooser(", c, A, B, first, Y, i, j", [as_lua(statements(each, "local")) for each in group.operations])
            lines.append(f"edges(trials, pool, {len(group.sources)}, {sources} error 'no such source' end, "
                         f"{len(group.operations)}, {operations} end)")
        lines.append("end")
    return "\n".join(lines)


class Edges(CommandTest):
    def test_results_and_traps_are_the_jdks(self):
        with open(HERE / "edges.tsv", newline="") as file:
            rows = list(csv.DictReader(file, delimiter="\t"))
        self.assertEqual([tuple(row.values())[:-1] for row in rows], all_cases(), "run ./record_edges")
        (self.folder / "work.lua").write_text(lua_program())
        lines = self.command("run", "work.lua").stdout.splitlines()
        wrong = [f"{row['type']} of {row['pool']}, {row['source']}: {row['operation']}\n  real {row['digests']}\n  ours {line}"
                 for row, line in zip(rows, lines, strict=True) if line.strip() != row["digests"]]
        self.assertFalse(wrong, "\n" + "\n".join(wrong))


if __name__ == "__main__":
    unittest.main()
