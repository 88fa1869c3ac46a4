"""Each size that the libraries state is that of its original in some release, or is a known difference."""
import collections
import unittest

from runtimes import is_runtime
from sizes import stated_sizes
from tables import read_table


class Sizes(unittest.TestCase):
    def test_stated_sizes_are_the_measured_ones(self):
        rows, wrong = collections.defaultdict(list), []
        for row in read_table("sizes"):
            rows[row["file"], row["function"]].append(row)
        for file, name, stated in stated_sizes():
            if not rows[file, name]:
                wrong.append(f"{file}: {name} has no row in sizes.tsv")
                continue
            row = rows[file, name].pop(0)
            real = {cell for column, cell in row.items() if is_runtime(column)} - {"-"}
            if row["original"] != "-" and not real:
                wrong.append(f"{row['original']} was not found: check its spelling, and run `measure sizes`")
            elif real and row["differs"] != ("-" if str(stated) in real else str(stated)):
                wrong.append(f"{file}: {name} states {stated}, {row['original']} has {sorted(real)}, and `differs` is {row['differs']}")
        wrong += [f"{row['file']} no longer states a size for {row['function']}" for left in rows.values() for row in left]
        self.assertFalse(wrong, "\n" + "\n".join(wrong))


if __name__ == "__main__":
    unittest.main()
