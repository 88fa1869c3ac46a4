"""escapement.java, unoptimised, against what the real JDKs allocated and computed for each probe of probes.py."""
import csv
import os
import re
import unittest

from command import ROOT, CommandTest
from probes import all_probes, as_lua, has_result, sizes_of

HERE = ROOT / "tests/models/java"
# The results must agree even here.
KNOWN_MISSES = [
    (r"NO_ITEMS: c.containsAll", "an empty list asks only whether the other is empty, and ours walks it"),
    (r"singletonList.*: c.indexOf", "the JDK searches its one element with a cursor"),
    (r"^new CopyOnWriteArrayList.*: c.addAll\(0", "given an index, an empty one copies the array that it could keep"),
    (r": c.sort\(null\)", "with compact headers, a long sort without a comparator takes 8 bytes less"),
]
INTERFACES = ("Collection", "List", "Map")


def lua_program(probes):
    """Each function is written once, so that it is compiled once."""
    lines, names = [(HERE / "probes.lua").read_text(), "local F = {}"], {}

    def named(function):
        if function not in names:
            names[function] = f"F[{len(names)}]"
            lines.append(f"{names[function]} = {function}")
        return names[function]

    for kind, source, operation in probes:
        made = f"vm.as({kind}, {as_lua(source)})" if kind in INTERFACES else as_lua(source)
        body = f"note({as_lua(operation)})" if has_result(operation) else as_lua(operation)
        functions = named(f"function(A, n) return {made} end"), named(f"function(c, A, n) {body} end")
        lines.append(f"probe({sizes_of(operation)}, {', '.join(functions)})")
    return "\n".join(lines)


class Library(CommandTest):
    def check(self, model):
        with open(HERE / "bytes.tsv", newline="") as file:
            rows = list(csv.DictReader(file, delimiter="\t"))
        probes = all_probes()
        self.assertEqual([(row["type"], row["source"], row["operation"]) for row in rows], probes, "run ./measure")
        (self.folder / "work.lua").write_text(lua_program(probes))
        output = self.command("run", "work.lua", env={**os.environ, "MODEL": model}).stdout
        wrong = []
        for row, line in zip(rows, output.splitlines(), strict=True):
            sizes, digests = (" ".join(part) for part in zip(*(cell.split(":") for cell in line.split())))
            name = f"{row['source']}: {row['operation']}"
            if digests != row["digests"]:
                wrong.append(f"{name}: another result")
            if sizes != row[model] and not any(re.search(pattern, name) for pattern, _ in KNOWN_MISSES):
                wrong.append(f"{name}: real {row[model]}, ours {sizes}")
        self.assertFalse(wrong, "\n" + "\n".join(wrong))

    def test_jdk21(self):
        self.check("jdk21")

    def test_jdk25(self):
        self.check("jdk25")

    def test_jdk25_compact(self):
        self.check("jdk25-compact")


if __name__ == "__main__":
    unittest.main()
