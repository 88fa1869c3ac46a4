"""The tables that set our libraries, unoptimised, against the real ones.

A probe is a source and an operation on it. A table turns its probes into a real program and into a Lua one, and each
prints a line for a probe. `measure` records the cells that the real lines give, and test_libraries.py expects ours to
give the same.
"""
import itertools
import random
import re
import tempfile

from dotnet import probes as dotnet_probes
from java import edges, probes as java_probes
from runtimes import PEERS, printed_by


class ProbeTable:
    """A subclass has `keys`, the columns that name a probe, and `runtimes`, and these methods:

    probes()                     all of them, in the order of the table
    real_lines(runtime, probes)  what the real runtime prints for these
    lua_program(probes)          a script that prints the same, under the model that MODEL names
    cells(runtime, line)         the cells that a line stands for, by column
    """

    def name_of(self, probe):
        return tuple(probe)

    def is_tested(self, runtime, row):
        return True

    def is_known_miss(self, row, column):
        return False


class JavaBytes(ProbeTable):
    """A cell has the bytes, or a digest of the result, for each size of source."""
    keys, runtimes = ("type", "source", "operation"), ("jdk21", "jdk25", "jdk25-compact")
    probes, lua_program = staticmethod(java_probes.all_probes), staticmethod(java_probes.lua_program)
    KNOWN_MISSES = [
        (r"NO_ITEMS: c.containsAll", "an empty list asks only whether the other is empty, and ours walks it"),
        (r"singletonList.*: c.indexOf", "the JDK searches its one element with a cursor"),
        (r"^new CopyOnWriteArrayList.*: c.addAll\(0", "given an index, an empty one copies the array that it could keep"),
        (r": c.sort\(null\)", "with compact headers, a long sort without a comparator takes 8 bytes less"),
    ]

    def real_lines(self, runtime, probes):
        return printed_by(runtime, java_probes.java_program(probes))

    def cells(self, runtime, line):
        sizes, digests = zip(*(cell.split(":") for cell in line.split()))
        return {runtime: " ".join(sizes), "digests": " ".join(digests)}

    def is_known_miss(self, row, column):
        name = f"{row['source']}: {row['operation']}"
        return column != "digests" and any(re.search(pattern, name) for pattern, _ in self.KNOWN_MISSES)


class JavaEdges(ProbeTable):
    """A cell has the digest of each trial's result and of its source afterwards, or "!" where the JDK throws."""
    keys, runtimes = ("pool", "type", "source", "operation"), ("jdk25",)
    probes = staticmethod(edges.all_cases)

    def real_lines(self, runtime, probes):
        return printed_by(runtime, edges.java_program(set(probes)))

    def lua_program(self, probes):
        return edges.lua_program()

    def cells(self, runtime, line):
        return {"digests": line.strip()}


class DotnetTopic(ProbeTable):
    """A cell is a digest of what a probe printed. The last column counts the runs that threw on the latest release."""
    keys, runtimes = ("kind", "source", "operation"), dotnet_probes.RUNTIMES
    name_of = staticmethod(dotnet_probes.name_of)

    def __init__(self, topic):
        self.topic = topic

    def probes(self):
        return dotnet_probes.probes_of(self.topic)

    def real_lines(self, runtime, probes):
        return printed_by(runtime, dotnet_probes.csharp_program(probes))

    def lua_program(self, probes):
        return dotnet_probes.lua_program(probes)

    def cells(self, runtime, line):
        throws = {"throws": str(line.count("throws"))} if runtime == self.runtimes[-1] else {}
        return {runtime: dotnet_probes.digest(line), **throws}

    def is_tested(self, runtime, row):
        """To save time, an earlier release has only the probes that could tell it from the latest."""
        latest = self.runtimes[-1]
        return runtime == latest or row[runtime] != row[latest] or row["source"] == "bytes"


class Queries(ProbeTable):
    """Chains of LINQ operators. Every source meets every stage and every end, and every stage meets every stage and
    every end. The rest of a chain is drawn at random, as are chains of three to five stages. test_queries.lua runs ours
    straight from the table, so there is no Lua program to write."""
    keys, runtimes = ("element", "source", "size", "stages", "end"), dotnet_probes.RUNTIMES
    SOURCE = PEERS / "dotnet/Queries.cs"
    ELEMENTS = ["i32", "i32", "i64", "u8", "f64", "string", "class", "class", "struct", "mixed_struct"]
    SIZES = [0, 1, 3, 4, 8, 12, 12, 20, 37, 70]
    ONLY_FOR = {"range": ["i32"], **dict.fromkeys(["sum", "min", "max", "average"], ["i32", "i64", "f64"])}
    LONG_CHAINS, SEED = 600, 2

    def probes(self):
        text, pick = self.SOURCE.read_text(), random.Random(self.SEED).choice

        def names(start, stop):
            return list(dict.fromkeys(re.findall(r'"([\w-]+)"(?: =>|:)', text[text.index(start):text.index(stop)])))

        sources = names("Source(string", "Stage(string")
        stages, ends = names("Stage(string", "End(string"), names("End(string", "long Number(")
        common = ["array", "list", "set", "generator"] * 2 + sources
        chains = [(source, stage, pick(ends)) for source, stage in itertools.product(sources, stages)]
        chains += [(source, "-", end) for source, end in itertools.product(sources, ends)]
        chains += [(pick(common), stage, end) for stage, end in itertools.product(stages[1:], ends)]
        chains += [(pick(common), ".".join(two), pick(ends)) for two in itertools.product(stages[1:], repeat=2)]
        chains += [(pick(common), ".".join(pick(stages[1:]) for _ in range(pick([3, 3, 4, 5]))), pick(ends))
                   for _ in range(self.LONG_CHAINS)]
        return sorted({(pick(self.ONLY_FOR.get(source) or self.ONLY_FOR.get(end) or self.ELEMENTS), source,
                        str(pick(self.SIZES)), stage, end) for source, stage, end in chains})

    def real_lines(self, runtime, probes):
        with tempfile.NamedTemporaryFile("w") as file:
            file.writelines(" ".join(chain) + "\n" for chain in probes)
            file.flush()
            return printed_by(runtime, self.SOURCE.read_text(), CHAINS=file.name, DOTNET_ReadyToRun="0")

    def cells(self, runtime, line):
        return dict(zip(["result", runtime], line.split(), strict=True))


PROBE_TABLES = {"java/bytes": JavaBytes(), "java/edges": JavaEdges(), "queries": Queries(),
                **{f"dotnet/{topic}": DotnetTopic(topic) for topic in dotnet_probes.topics()}}
