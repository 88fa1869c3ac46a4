"""test_libraries.py TABLE: our library, unoptimised, against what the real ones did for each probe of a table."""
import os
import sys
import unittest

from command import CommandTest
from libraries import PROBE_TABLES
from tables import read_table


class Library(CommandTest):
    def differences(self, table, runtime, tested):
        (self.folder / "work.lua").write_text(table.lua_program([probe for probe, _ in tested]) + "\nprint()")
        lines = self.command("run", "work.lua", env={**os.environ, "MODEL": runtime}).stdout.splitlines()[:-1]
        for (probe, row), line in zip(tested, lines, strict=True):
            for column, ours in table.cells(runtime, line).items():
                if ours != row[column] and not table.is_known_miss(row, column):
                    yield f"{' '.join(table.name_of(probe))}\n  real {column}: {row[column]}\n  we print: {line}"

    def test_we_print_what_the_real_library_did(self):
        table, rows = PROBE_TABLES[NAME], read_table(NAME)
        probes = table.probes()
        self.assertEqual([tuple(row[key] for key in table.keys) for row in rows], list(map(table.name_of, probes)),
                         f"run tests/models/measure {NAME}")
        for runtime in table.runtimes:
            with self.subTest(runtime):
                tested = [(probe, row) for probe, row in zip(probes, rows) if table.is_tested(runtime, row)]
                wrong = list(self.differences(table, runtime, tested))
                self.assertFalse(wrong, "\n" + "\n".join(wrong))


if __name__ == "__main__":
    NAME = sys.argv.pop(1)
    unittest.main()
