"""Includes run one way: a part of the engine uses only the parts that are listed for it."""
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# A part may also use whatever those parts use. A file belongs to the longest part that its path starts with.
USES = {
    "base/": [],
    "gc/": ["base/"],
    "gc/space/": ["gc/"],
    "gc/census/": ["gc/"],
    "gc/gen/": ["gc/space/"],
    "gc/incremental/": ["gc/space/"],
    "vm/": ["gc/"],  # the models, and the plain data that the public face shares
    "vm/ir/": ["vm/"],
    "vm/front/build/": ["vm/ir/"],
    "vm/front/lua/": ["vm/front/build/"],
    "vm/opt/": ["vm/ir/"],
    "vm/run/": ["vm/opt/"],
    "vm/native/": ["vm/run/"],
    "vm/explain/": ["vm/run/"],
    "vm/vm.h": ["vm/"],
    "vm/from_": ["vm/vm.h"],
    "vm/front/jvm/": ["vm/run/", "vm/from_"],  # it translates as the program runs, and its natives run too
    "vm/survey.h": ["vm/vm.h"],
    "vm/explain/survey.c": ["vm/explain/", "vm/survey.h"],
    "vm/from_host.c": ["vm/from_", "vm/run/"],
    "vm/vm.c": ["vm/from_", "vm/front/lua/", "vm/front/jvm/", "vm/native/", "vm/explain/"],
    "analysis/": ["gc/"],
    "logs/scan.": ["analysis/"],
    "logs/event.": ["analysis/"],
    "logs/input/": ["logs/scan."],
    "logs/": ["logs/input/", "logs/event."],
    "logs/formats/": ["logs/"],
    "logs/findings/": ["logs/scan.", "logs/event."],
    "logs/processes.": ["logs/formats/"],
    "logs/order.": ["logs/processes."],
    "logs/loader.": ["logs/processes."],
    "report/document/": ["logs/loader.", "logs/findings/", "vm/"],
    "report/draw/": ["report/document/"],
    "report/views/": ["report/draw/"],
    "driver/fixes/": ["report/document/", "vm/vm.h"],
    "driver/measure/": ["driver/fixes/", "report/draw/", "vm/survey.h"],
    "driver/jvm/": ["driver/measure/", "vm/from_"],
    "driver/lua/": ["driver/jvm/", "report/views/", "vm/from_"],
    "driver/cli/": ["driver/lua/"],
}
PUBLIC_FACE = ("vm/vm.h", "vm/from_", "vm/records.h", "vm/survey.h")
# The parts that may include each of these libraries' headers.
LUA = ("vm/front/lua/", "vm/from_lua.h", "driver/lua/", "driver/cli/")
LIBRARIES = {"llvm": "vm/native/", "gc/gc": "gc/", "gc.h": "gc/", "jansson": ("logs/", "report/", "driver/"),
             "archive": ("logs/", "vm/front/jvm/"), "lua": LUA, "lauxlib": LUA}
SYSTEM_CALLS = r"\b(mmap|munmap|madvise|mprotect|fork|waitpid|clock_gettime|sysconf|[gs]etrlimit|sched_getaffinity)\("
# A function's file or name, or a type's name, set against text.
NAME_MATCHES = r'\b(strstr|strn?cmp|fnmatch)\([^;]*->(?:file|name), "(?!func\()'
MOST_DRIVER_FILES_WITH_JSON = 4


def part_of(path):
    return max((part for part in USES if path.startswith(part)), key=len)


def reachable(part):
    return {part}.union(*map(reachable, USES[part]))


def without_comments(text):
    return re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)


def faults(path, text):
    part = part_of(path)
    for included in re.findall(r'^#include "(.*)"', text, re.MULTILINE):
        is_private = included.startswith("vm/") and not included.startswith(PUBLIC_FACE) and not path.startswith("vm/")
        if part_of(included) not in reachable(part) or is_private:
            yield f"{path} includes {included}"
    for included in re.findall(r"^#include <(.*)>", text, re.MULTILINE):
        if any(included.startswith(library) and not path.startswith(owner) for library, owner in LIBRARIES.items()):
            yield f"{path} includes {included}"
    code = without_comments(text)
    if part != "base/":
        yield from (f"{path} calls {call}" for call in re.findall(SYSTEM_CALLS, code))
    if part in ("vm/explain/", "vm/opt/"):
        yield from (f"{path} matches a name with {call}" for call in re.findall(NAME_MATCHES, code))


def engine():
    folders = {part.split("/")[0] for part in USES}
    return {str(file.relative_to(ROOT)): file.read_text() for folder in sorted(folders)
            for file in sorted((ROOT / folder).rglob("*.[ch]"))}


class Layers(unittest.TestCase):
    def test_the_engine(self):
        files = engine()
        self.assertGreater(len(files), 100)
        self.assertEqual([fault for path, text in files.items() for fault in faults(path, text)], [])

    def test_the_driver_works_on_structs(self):
        users = [path for path, text in engine().items() if path.startswith("driver/") and re.search(r"\bjson_", text)]
        self.assertLessEqual(len(users), MOST_DRIVER_FILES_WITH_JSON, users)

    def test_faults_are_found(self):
        for path, text in (("vm/ir/type.h", '#include "vm/vm.h"'), ("vm/vm.h", "#include <lua.h>"),
                           ("vm/front/lua/calls.c", '#include "vm/opt/passes.h"'),
                           ("vm/front/build/calls.c", '#include "vm/front/lua/script.h"'),
                           ("vm/front/build/calls.c", "#include <lua.h>"),
                           ("gc/incremental/holes.c", '#include "gc/gen/gen.h"'),
                           ("analysis/pauses.c", '#include "logs/log.h"'),
                           ("driver/measure/harness.c", '#include "vm/from_lua.h"'),
                           ("driver/cli/run.c", '#include "vm/ir/ir.h"'),
                           ("vm/run/tiers.c", "#include <llvm-c/Core.h>"),
                           ("analysis/pauses.c", "#include <jansson.h>"), ("gc/none.c", "munmap(p, n);"),
                           ("vm/explain/advice.c", 'strstr(function->file, "/linq/")')):
            self.assertTrue(list(faults(path, text)), path)


if __name__ == "__main__":
    unittest.main()
