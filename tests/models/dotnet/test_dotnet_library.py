"""escapement.dotnet against what real .NET printed for each probe. TOPIC, in the environment, picks one file of them."""
import os
import unittest

from command import CommandTest
from probes import HERE, RUNTIMES, digest, lua_program, name_of, probes_of, topics


class Library(CommandTest):
    def check(self, topic, model):
        probes = probes_of(topic)
        header, *lines = (line.split("\t") for line in (HERE / f"{topic}.tsv").read_text().splitlines())
        self.assertEqual([tuple(line[:3]) for line in lines], list(map(name_of, probes)), "run ./measure")
        rows = [dict(zip(header, line)) for line in lines]
        # To save time, an earlier release has only the probes that could tell it from the latest.
        chosen = [(probe, row[model]) for probe, row in zip(probes, rows)
                  if model == RUNTIMES[-1] or row[model] != row[RUNTIMES[-1]] or row["source"] == "bytes"]
        (self.folder / "work.lua").write_text(lua_program([probe for probe, _ in chosen]) + "\nprint()")
        output = self.command("run", "work.lua", env={**os.environ, "MODEL": model}).stdout.splitlines()[:-1]
        wrong = ["\t".join([*name_of(probe), text])
                 for (probe, real), text in zip(chosen, output, strict=True) if digest(text) != real]
        if wrong:
            self.fail(f"{len(wrong)} of {len(chosen)} probes print something else:\n" + "\n".join(wrong))

    def test_results_are_the_real_ones(self):
        for topic in [os.environ["TOPIC"]] if "TOPIC" in os.environ else topics():
            for model in RUNTIMES:
                with self.subTest(topic=topic, model=model):
                    self.check(topic, model)


if __name__ == "__main__":
    unittest.main()
