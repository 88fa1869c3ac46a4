"""What Lua's library does besides giving results: its traps, and what `print` writes and costs."""
import json
import unittest

import test_corpus
from test_corpus import HERE, LAYOUTS, escapement


class Traps(test_corpus.Faults):
    traps = test_corpus.Traps.traps

    def test_each(self):
        self.traps("lua_library.lua", "--tier interpret")


class Printing(unittest.TestCase):
    def printing(self, options):
        done = escapement("run", HERE / "printing.lua", "--format", "json", "--rounds", 1, *options.split())
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr.splitlines(), json.loads(done.stdout)["results"]

    def test_a_row_shows_its_first_lines_and_says_so(self):
        line = "7\t3.5\t→ 5%d\té7\té\ttrue\tnil\tPoint\tnil\tSpan { to = 0, from = 7 }"
        for options in ("--tier optimize", "--tier interpret --model jdk25", "--tier interpret --model net10"):
            with self.subTest(options):
                lines, _ = self.printing(f"--case printing --warmup 0 --ops 150 {options}")
                self.assertEqual(set(lines[:100]), {line})
                self.assertEqual(set(lines[100:]), {"escapement: print shows only the first 100 lines of a row"})
                self.assertEqual(len(lines), 101)

    def test_values_of_plain_lua(self):
        for model in ("native", "jdk25"):
            lines, _ = self.printing(f"--case plain_values --warmup 0 --ops 1 --tier interpret --model {model}")
            self.assertEqual(set(lines), {"7\tnil\t$7\tno 7\ta7"})

    def test_it_adds_no_bytes(self):
        _, rows = self.printing(f"--case printing --case silent --no-native --ops 100 --model {LAYOUTS}")
        printing, silent = ({row["model"]: row["bytes_per_op"] for row in rows if row["case"] == case}
                            for case in ("printing", "silent"))
        self.assertEqual(printing, silent)
        self.assertLessEqual(printing["native"], 24, "the string at most, and not the Point")


if __name__ == "__main__":
    unittest.main()
