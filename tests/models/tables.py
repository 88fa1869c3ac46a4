"""The tables of what the real runtimes were measured to do, and how the twins of their cases are run."""
import csv
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
EXACT_BYTES = 0.25  # a cell is exact if ours is within this of it

# The bytes are the same without LLVM, which only pays its way on the long loops of the tables `jvm` and `dotnet`.
LONG_LOOPS = ("--ops", "2")
EVERY_TURN = ("--ops", "1024", "--no-native")
# These cases go through the shop's harness, so their results are checksums, and they settle soon after 5,000 calls.
SHOP = ("--warmup", "6144", "--ops", "1024", "--no-native")
# These settle soon after 2,000 calls, if tiers change ten times sooner. They end on the turn that gives the checksum.
EAGER = ("--warmup", "2408", "--ops", "16", "--no-native")

# The model and flags for each column that is not simply a model.
SWITCHED = {"jdk25_compact_headers": "jdk25-compact",
            "jdk25_no_eliminate": "jdk25 --no-scalar-replacement", "jdk25_c1": "jdk25 --tier baseline",
            "net10_no_stack_alloc": "net10 --no-stack-alloc"}


class Suite(NamedTuple):
    """A table with a row for each case: the real programs, in bench/peers, and the scripts that have their twins."""
    sources: list
    twins: list
    counts: tuple

    def flags(self):
        return [*self.counts, "--rounds", "1"]

    def environment(self):
        return {"ESCAPEMENT_EAGER": "10"} if self.counts is EAGER else {}


SUITES = {
    "rules": Suite(["jvm/Rules.java", "dotnet/Rules.cs"], ["tests/models/rules.lua"], EVERY_TURN),
    "switches": Suite(["dotnet/Switches.cs"], ["tests/models/switches.lua"], EVERY_TURN),
    "generators": Suite(["dotnet/Generators.cs"], ["tests/models/generators.lua"], EVERY_TURN),
    "reduced_dotnet": Suite(["dotnet/Reduced.cs"], ["tests/models/reduced_dotnet.lua"], EAGER),
    "everyday_dotnet": Suite(["dotnet/Everyday.cs"], ["bench/peers/dotnet/everyday_dotnet.lua"], EAGER),
    "sample_dotnet": Suite(["dotnet/Sample.cs"], ["bench/peers/dotnet/sample_dotnet.lua"], EAGER),
    "reduced_jvm": Suite(["jvm/Reduced.java"], ["tests/models/reduced_jvm.lua"], SHOP),
    "jdk_rules": Suite(["jvm/LibraryRules.java"], ["tests/models/jdk_rules.lua"], SHOP),
    "everyday_jvm": Suite(["jvm/Everyday.java"], ["bench/peers/jvm/everyday_jvm.lua"], SHOP),
    "sample_jvm": Suite(["jvm/Sample.java"], ["bench/peers/jvm/sample_jvm.lua"], SHOP),
    "dotnet": Suite(["dotnet/Cases.cs"], ["bench/peers/dotnet/dotnet.lua"], LONG_LOOPS),
    "jvm": Suite(["jvm/Cases.java"], ["bench/peers/jvm/jvm.lua", "scripts/trees.lua", "scripts/lru_churn.lua"], LONG_LOOPS),
}


def quoting(name):
    """The probes of .NET are written as they are, quotation marks and all."""
    return {"quoting": csv.QUOTE_NONE, "quotechar": None} if name.startswith("dotnet/") else {}


def read_table(name):
    with open(HERE / f"{name}.tsv", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", **quoting(name)))


def write_table(name, rows):
    columns = list(dict.fromkeys(column for row in rows for column in row))
    with open(HERE / f"{name}.tsv", "w", newline="") as file:
        writer = csv.DictWriter(file, columns, restval="-", delimiter="\t", lineterminator="\n", **quoting(name))
        writer.writeheader()
        writer.writerows(rows)


def is_steady(cell):
    """Whether a cell was measured, and was the same in every real run."""
    return cell.replace(".", "").isdigit()
