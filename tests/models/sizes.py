"""The sizes of bytecode that the libraries state with vm.sized, beside those of the methods that they stand for.

sizes.tsv has a row for each stated size: the file, our name for the function, and the original, as CLASS.METHOD(PARAMETERS).
The original is "-" where the function stands for no one method. Where a file uses a name more than once, the rows are in
the order of the file. `measure sizes` fills in each runtime's size. `differs` pins a stated size that no release has.
"""
import re

from runtimes import home_of, peer_of, printed_by
from tables import HERE, ROOT

# A size is the first argument of vm.sized or of shortcuts.scan, or follows the name that is given to a definer.
STATED = re.compile(r"""(?:sized|shortcuts\.scan)\((\d+),(?:\ (?!function|typed|vm\.)([\w.]+)\))?
                      | (?:define\w*|definer\(.*?\))\("?(\w+)"?[^,()]*,\ (\d+),""", re.X)
ASSIGNED = re.compile(r"^\s*(?:local )?(?:function ([\w.:]+)|([\w.]+(?:\[.*?\])?) = )", re.M)


def stated_sizes():
    """(file, name, bytes) for each size that is written in the libraries."""
    for path in sorted((ROOT / "iterators").rglob("*.lua")):
        text = path.read_text()
        for found in STATED.finditer(text):
            line_start = text.rfind("\n", 0, found.start()) + 1
            assigned = ASSIGNED.match(text[line_start:found.start()])
            name = found[3] or (assigned and (assigned[1] or assigned[2])) or found[2] or "unnamed"
            yield str(path.relative_to(ROOT / "iterators")), name.replace('"', ""), int(found[1] or found[4])


def real_sizes(runtime):
    """The size of every method in the parts of a runtime's library that we imitate."""
    if peer_of(runtime) == "dotnet":
        lines = printed_by(runtime, (HERE / "dotnet/Sizes.cs").read_text())
    else:  # only the latest JDK can read class files, and it reads those of the others too
        lines = printed_by("jdk25", (HERE / "java/Sizes.java").read_text().replace("JDK_HOME", home_of(runtime)))
    return dict(line.split("\t") for line in lines)
