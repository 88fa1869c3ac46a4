"""Each pass has an example here: PASS.lua, and PASS.ir with what `explain --ir-after PASS` shows of its function `run`.

After a change that is meant, write the listings again and read their diff:

    UPDATE=1 meson test -C build --suite passes
"""
import json
import os
import re
import subprocess
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ESCAPEMENT = os.path.abspath(os.environ["ESCAPEMENT"])


def explain(*args):
    env = dict(os.environ, ESCAPEMENT_VERIFY_IR="1", ESCAPEMENT_EAGER="1")
    return subprocess.run([ESCAPEMENT, "explain", *args], cwd=HERE, env=env, capture_output=True, encoding="utf-8")


def pass_names():
    listed = re.search(r"none \(default\), all,(.*?)\n  --", explain("--help").stdout, re.S)
    return listed[1].replace(",", " ").split()


class Passes(unittest.TestCase):
    maxDiff = None

    def check_example(self, name):
        self.assertTrue((HERE / f"{name}.lua").exists(), f"write an example of the pass in tests/passes/{name}.lua")
        done = explain(f"{name}.lua", "--ir-after", name, "--no-native", "--ops", "1", "--rounds", "1",
                       "--format", "json")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        (row,) = json.loads(done.stdout)["results"]
        shown = "\n".join(f"{part}\n" for part in row["ir_after"].split("\n\n") if part.startswith("run ("))
        self.assertTrue(shown, f"the pass does not change the function `run` of {name}.lua")

        expected = HERE / f"{name}.ir"
        if os.environ.get("UPDATE"):
            expected.write_text(shown, encoding="utf-8")
        self.assertEqual(expected.read_text(encoding="utf-8") if expected.exists() else "", shown,
                         "if this is meant, run: UPDATE=1 meson test -C build --suite passes")

    def test_each_pass(self):
        for name in pass_names():
            with self.subTest(name):
                self.check_example(name)

    def test_each_example_has_a_pass(self):
        self.assertEqual({file.stem for file in (*HERE.glob("*.lua"), *HERE.glob("*.ir"))}, set(pass_names()))


if __name__ == "__main__":
    unittest.main()
