"""Includes run one way: a part of the engine uses only the parts that are listed for it."""
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# A part may also use whatever those parts use. A file belongs to the longest part that its path starts with.
USES = {
    "base/": [],
    "gc/": ["base/"],
    "vm/": ["gc/"],  # the models, and the plain data that the public face shares
    "vm/ir/": ["vm/"],
    "vm/front/": ["vm/ir/"],
    "vm/opt/": ["vm/ir/"],
    "vm/run/": ["vm/opt/"],
    "vm/native/": ["vm/run/"],
    "vm/explain/": ["vm/run/"],
    "vm/vm.": ["vm/front/", "vm/native/", "vm/explain/"],
    "vm/from_lua.": ["vm/vm."],
    "analysis/": ["gc/"],
    "logs/": ["analysis/"],
    "report/": ["logs/"],
    "driver/fixes/": ["report/", "vm/vm."],
    "driver/measure/": ["driver/fixes/"],
    "driver/lua/": ["driver/measure/"],
    "driver/cli/": ["driver/lua/"],
}
# The parts that may include each of these libraries' headers.
LIBRARIES = {"llvm": "vm/native/", "gc/gc": "gc/", "gc.h": "gc/", "jansson": ("logs/", "report/", "driver/"),
             "archive": "logs/"}


def part_of(path):
    return max((part for part in USES if path.startswith(part)), key=len)


def reachable(part):
    return {part}.union(*map(reachable, USES[part]))


def faults(path, text):
    part = part_of(path)
    for included in re.findall(r'^#include "(.*)"', text, re.MULTILINE):
        is_private = included.startswith("vm/") and included != "vm/vm.h" and not path.startswith("vm/")
        if part_of(included) not in reachable(part) or is_private:
            yield f"{path} includes {included}"
    for included in re.findall(r"^#include <(.*)>", text, re.MULTILINE):
        if any(included.startswith(library) and not path.startswith(owner) for library, owner in LIBRARIES.items()):
            yield f"{path} includes {included}"


class Layers(unittest.TestCase):
    def test_the_engine(self):
        files = [file for folder in {part.split("/")[0] for part in USES} for file in (ROOT / folder).rglob("*.[ch]")]
        self.assertGreater(len(files), 100)
        self.assertEqual([fault for file in sorted(files)
                          for fault in faults(str(file.relative_to(ROOT)), file.read_text())], [])

    def test_wrong_includes_are_found(self):
        for path, include in (("vm/ir/type.h", '"vm/vm.h"'), ("vm/front/lua/calls.c", '"vm/opt/passes.h"'),
                              ("analysis/pauses.c", '"report/draw/text.h"'), ("driver/cli/run.c", '"vm/ir/ir.h"'),
                              ("vm/run/tiers.c", "<llvm-c/Core.h>"), ("analysis/pauses.c", "<jansson.h>")):
            self.assertTrue(list(faults(path, f"#include {include}\n")), path)


if __name__ == "__main__":
    unittest.main()
