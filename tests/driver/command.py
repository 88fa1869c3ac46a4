"""What the tests of the command share: a scratch folder, and ways to run the binary that ESCAPEMENT names."""
import json
import os
import subprocess
import tempfile
import textwrap
import unittest
from pathlib import Path

ESCAPEMENT = os.path.abspath(os.environ["ESCAPEMENT"])
ROOT = Path(__file__).resolve().parents[2]
QUICK = os.environ.get("ESCAPEMENT_QUICK") == "1"  # as under the sanitizers
BRIEFLY = ("--warmup", "0", "--ops", "10", "--rounds", "1")

# One line, so that line N of a test's own text is line N + 1 of the script.
PRELUDE = (
    'local vm, it = require "escapement", require "escapement.iterators"; '
    'local Point, G = vm.class("Point", { x = vm.i64 }), vm.statics { kept = vm.any, count = vm.i64 }; '
    "local function keep() G.kept = Point { x = 1 }; return 1 end\n"
)


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def script(self, text, name="work.lua"):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(PRELUDE + textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return name

    def command(self, *args, status=0, program=ESCAPEMENT, **options):
        done = subprocess.run([program, *args], cwd=self.folder, capture_output=True, encoding="utf-8", **options)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def rows(self, *args, status=0, subcommand="run"):
        return json.loads(self.command(subcommand, *args, "--format", "json", status=status).stdout)["results"]

    def refused(self, *args, saying):
        done = self.command(*args, status=2)
        self.assertEqual(done.stdout, "")
        self.assertRegex(done.stderr, saying)
