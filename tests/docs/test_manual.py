"""Runs the examples of README.md and docs/, and checks their links.

A page's fenced blocks are taken in order, in a scratch folder that has `scripts/` and `escapement` on its PATH:

  ```lua      If the first line is `-- NAME.lua`, the block is saved under that name for later commands. Otherwise, if it
              has `require "escapement"`, it is run with `escapement run`, and must pass. Any other is a fragment.
  ```console  Each line that starts with `$ ` is run by bash, and must succeed. The lines under it must be in its output,
              in that order, though others may come between. Spacing does not count, `...` stands for any text, and a
              line is compared only up to its first time (such as `6.2 ns`), since that and what follows it vary.
  others      Are not run: use ```sh for commands that are slow or need files, and ```text for output to leave unchecked.

A relative link must lead to a file and, if it has a #fragment, to a heading there.
"""
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
PATH = os.path.dirname(os.path.abspath(os.environ["ESCAPEMENT"])) + os.pathsep + os.environ["PATH"]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
FROM_A_TIME = re.compile(r"\d[\d.,]* (ns|µs|ms|s)\b.*")


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def pattern_of(shown):
    pieces = FROM_A_TIME.sub("...", shown).split("...")
    return ".*".join(re.escape(" ".join(piece.split())) for piece in pieces)


class Manual(unittest.TestCase):
    def shell(self, command, folder):
        done = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, env={**os.environ, "PATH": PATH},
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout}")
        return done.stdout

    def check_lua(self, text, folder):
        if named := re.match(r"-- (\S+\.lua)\n", text):
            (folder / named[1]).write_text(text, encoding="utf-8")
        elif 'require "escapement"' in text:
            (folder / "example.lua").write_text(text, encoding="utf-8")
            self.shell("escapement run example.lua --ops 10 --rounds 1", folder)

    def check_console(self, text, folder):
        for step in re.split(r"^\$ ", text, flags=re.M)[1:]:
            command, *shown = step.splitlines()
            output = self.shell(command, folder)
            unread = (" ".join(line.split()) for line in output.splitlines())
            for line in filter(str.strip, shown):
                found = any(re.fullmatch(pattern_of(line), printed) for printed in unread)
                self.assertTrue(found, f"`{command}` does not print, at this point:\n{line}\nIt prints:\n{output}")

    def check_examples(self, page):
        checks = {"lua": self.check_lua, "console": self.check_console}
        with tempfile.TemporaryDirectory() as scratch:
            (Path(scratch) / "scripts").symlink_to(ROOT / "scripts")
            for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
                if language in checks:
                    checks[language](text, Path(scratch))

    def test_links(self):
        broken = []
        for page in PAGES:
            for path, fragment in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)):
                target = page.parent / path if path else page
                if not target.exists() or (fragment and fragment not in anchors(target)):
                    broken.append(f"{page.relative_to(ROOT)}: {path}#{fragment}".rstrip("#"))
        self.assertFalse(broken, "\n".join(broken))


for each in PAGES:
    if re.search(r"^```(lua|console)$", each.read_text(encoding="utf-8"), re.M):
        name = re.sub(r"\W", "_", str(each.relative_to(ROOT).with_suffix("")))
        setattr(Manual, f"test_{name}", lambda self, page=each: self.check_examples(page))

if __name__ == "__main__":
    unittest.main()
