"""test_fidelity.py TABLE: each model against the bytes per operation that its real runtime was measured to allocate.

misses.tsv pins the cells that are known to differ, so that both a new miss and a mended one fail. It also has
each one's cause, and whether its row has to say "may be wrong".
"""
import os
import sys
import unittest
from unittest import mock

from command import ROOT, CommandTest
from tables import EXACT_BYTES, SHOP, SUITES, SWITCHED, is_steady, read_table

# The language has no public spliterators, spans or async. Any other row that is not run fails the test.
WITHOUT_TWINS = {"jvm": {"adapter_returned", "adapter_inlined"},
                 "everyday_dotnet": {"span_tokens", "async_cache_hit"}}
# The most exact cells of a table that may say "may be wrong"; none of the other tables' may.
FALSE_ALARMS = {"reduced_jvm": 25, "reduced_dotnet": 4, "sample_jvm": 3, "sample_dotnet": 3, "jdk_rules": 2,
                "everyday_jvm": 4, "everyday_dotnet": 5, "rules": 5}
MODELS = ["jdk21", "jdk25", "net8", "net9", "net10"]


class Fidelity(CommandTest):
    def measure(self, table, models):
        suite = SUITES[table]
        flags = (*suite.flags(), "--model", *models.split())
        with mock.patch.dict(os.environ, suite.environment()):
            rows = [row for script in suite.twins for row in self.rows(ROOT / script, *flags)]
        if table == "jvm":  # its twin needs escapement.java, so it is with the everyday ones
            rows += self.rows(ROOT / SUITES["everyday_jvm"].twins[0], "--case", "cross_thread", "--no-native", *flags)
        return rows

    def differences(self, table, column, rows):
        cells = [cell for cell in read_table(table) if is_steady(cell[column])]
        found, compared = {}, set()
        for row in rows:
            self.assertEqual(sum(site["bytes"] for site in row["sites"]), row["bytes"])
            for site in row["sites"]:
                self.assertTrue(site["reason"] and (site["path"] or not site["bytes"]), site)
            for cell in cells:
                size = cell.get("size", "-")
                if cell["case"] == row["case"] and size in ("-", str(row["params"].get("size"))):
                    compared.add((cell["case"], size))
                    if SUITES[table].counts is SHOP:
                        self.assertEqual(row["result"], int(cell["checksum"]), row["case"])
                    name = row["case"] + ("" if size == "-" else f" size={size}")
                    is_marked = any(note.startswith("may be wrong") for note in row.get("notes", []))
                    if abs(row["bytes_per_op"] - float(cell[column])) > EXACT_BYTES:
                        found[name] = (round(row["bytes_per_op"], 1), is_marked)
                    elif is_marked:
                        self.false_alarms.append((name, column))
        self.assertEqual(compared, {(cell["case"], cell.get("size", "-")) for cell in cells
                                    if cell["case"] not in WITHOUT_TWINS.get(table, ())})
        return found

    def test_each_cell_is_exact_or_a_known_miss(self):
        table = TABLE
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


if __name__ == "__main__":
    TABLE = sys.argv.pop(1)
    unittest.main()
