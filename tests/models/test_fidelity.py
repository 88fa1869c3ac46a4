"""Each model against the bytes per operation that its real runtime was measured to allocate.

misses.tsv pins the cells that are known to differ, so that both a new miss and a mended one fail. It also has
each one's cause, and whether its row has to say "may be wrong".
"""
import csv
import os
import unittest
from unittest import mock

from command import ROOT, CommandTest

HERE = ROOT / "tests/models"
WORKLOADS = {"jvm": ["bench/peers/jvm/jvm.lua", "scripts/trees.lua", "scripts/lru_churn.lua"],
             "dotnet": ["bench/peers/dotnet/dotnet.lua"], "rules": ["tests/models/rules.lua"],
             "generators": ["tests/models/generators.lua"], "switches": ["tests/models/switches.lua"],
             "everyday_jvm": ["bench/peers/jvm/everyday_jvm.lua"], "jdk_rules": ["tests/models/jdk_rules.lua"],
             "everyday_dotnet": ["bench/peers/dotnet/everyday_dotnet.lua"],
             "sample_jvm": ["bench/peers/jvm/sample_jvm.lua"], "sample_dotnet": ["bench/peers/dotnet/sample_dotnet.lua"],
             "reduced_jvm": ["tests/models/reduced_jvm.lua"], "reduced_dotnet": ["tests/models/reduced_dotnet.lua"]}
# Their cases go through the shop's harness, so their results are checksums, and they settle soon after 5,000 calls.
SHOP_TABLES = ("everyday_jvm", "jdk_rules", "sample_jvm", "reduced_jvm")
# These settle soon after 2,000 calls, if tiers change ten times sooner. They end on the turn that gives the checksum.
EAGER_TABLES = ("everyday_dotnet", "sample_dotnet", "reduced_dotnet")
# The language has no public spliterators, spans or async. Any other row that is not run fails the test.
WITHOUT_TWINS = {"jvm": {"adapter_returned", "adapter_inlined"},
                 "everyday_dotnet": {"span_tokens", "async_cache_hit"}}
SWITCHED = {"jdk25_compact_headers": "jdk25-compact",
            "jdk25_no_eliminate": "jdk25 --no-scalar-replacement", "jdk25_c1": "jdk25 --tier baseline",
            "net10_no_stack_alloc": "net10 --no-stack-alloc"}
# The most exact cells of a table that may say "may be wrong"; none of the other tables' may.
FALSE_ALARMS = {"reduced_jvm": 25, "reduced_dotnet": 4, "sample_jvm": 3, "sample_dotnet": 3, "jdk_rules": 2,
                "everyday_jvm": 4, "everyday_dotnet": 5, "rules": 5}
MODELS = ["jdk21", "jdk25", "net8", "net9", "net10"]


def read_table(name):
    with open(HERE / f"{name}.tsv", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


class Fidelity(CommandTest):
    def measure(self, table, models):
        # The bytes are the same without LLVM, which only pays its way on the twins' long loops.
        counts = ("--ops", "1024", "--no-native") if table in ("rules", "switches", "generators") else ("--ops", "2")
        if table in SHOP_TABLES:
            counts = ("--warmup", "6144", "--ops", "1024", "--no-native")
        if table in EAGER_TABLES:
            counts = ("--warmup", "2408", "--ops", "16", "--no-native")
        flags = (*counts, "--rounds", "1", "--model", *models.split())
        with mock.patch.dict(os.environ, {"ESCAPEMENT_EAGER": "10"} if table in EAGER_TABLES else {}):
            rows = [row for script in WORKLOADS[table] for row in self.rows(ROOT / script, *flags)]
        if table == "jvm":  # its twin needs escapement.java, so it is with the everyday ones
            rows += self.rows(ROOT / WORKLOADS["everyday_jvm"][0], "--case", "cross_thread", "--no-native", *flags)
        return rows

    def differences(self, table, column, rows):
        cells = [cell for cell in read_table(table) if cell[column].replace(".", "").isdigit()]
        found, compared = {}, set()
        for row in rows:
            self.assertEqual(sum(site["bytes"] for site in row["sites"]), row["bytes"])
            for site in row["sites"]:
                self.assertTrue(site["reason"] and (site["path"] or not site["bytes"]), site)
            for cell in cells:
                size = cell.get("size", "-")
                if cell["case"] == row["case"] and size in ("-", str(row["params"].get("size"))):
                    compared.add((cell["case"], size))
                    if table in SHOP_TABLES:
                        self.assertEqual(row["result"], int(cell["checksum"]), row["case"])
                    name = row["case"] + ("" if size == "-" else f" size={size}")
                    is_marked = any(note.startswith("may be wrong") for note in row.get("notes", []))
                    if abs(row["bytes_per_op"] - float(cell[column])) > 0.25:
                        found[name] = (round(row["bytes_per_op"], 1), is_marked)
                    elif is_marked:
                        self.false_alarms.append((name, column))
        self.assertEqual(compared, {(cell["case"], cell.get("size", "-")) for cell in cells
                                    if cell["case"] not in WITHOUT_TWINS.get(table, ())})
        return found

    def check(self, table):
        columns = [name for name in read_table(table)[0] if name in MODELS or name in SWITCHED]
        self.false_alarms = []
        # A command compiles each case once before it runs any, so the models share one.
        unswitched = self.measure(table, ",".join(name for name in columns if name in MODELS))
        for column in columns:
            with self.subTest(column):
                rows = (self.measure(table, SWITCHED[column]) if column in SWITCHED
                        else [row for row in unswitched if row["model"] == column])
                known = {miss["case"]: (float(miss["ours"]), miss["marked"] == "yes") for miss in read_table("misses")
                         if miss["table"] == table and column in miss["columns"].split(",")}
                self.assertEqual(self.differences(table, column, rows), known)
        self.assertLessEqual(len(self.false_alarms), FALSE_ALARMS.get(table, 0), self.false_alarms)

    def test_jvm(self):
        self.check("jvm")

    def test_dotnet(self):
        self.check("dotnet")

    def test_generators(self):
        self.check("generators")

    def test_everyday_jvm(self):
        self.check("everyday_jvm")

    def test_everyday_dotnet(self):
        self.check("everyday_dotnet")

    def test_sample_jvm(self):
        self.check("sample_jvm")

    def test_sample_dotnet(self):
        self.check("sample_dotnet")

    def test_reduced_jvm(self):
        self.check("reduced_jvm")

    def test_reduced_dotnet(self):
        self.check("reduced_dotnet")

    def test_jdk_rules(self):
        self.check("jdk_rules")

    def test_switches(self):
        self.check("switches")

    def test_rules(self):
        self.check("rules")


if __name__ == "__main__":
    unittest.main()
