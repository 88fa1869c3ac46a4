"""Runs the examples of README.md and docs/, and checks their links and the paths that they name.

A page's fenced blocks are taken in order, in a scratch folder that has `scripts/` and `escapement` on its PATH:

  ```lua      If the first line is `-- NAME.lua`, the block is saved under that name for later commands. Otherwise, if it
              has `require "escapement"`, it is run with `escapement run`, and must pass. Any other is a fragment.
  ```console  Each line that starts with `$ ` is run by bash, and must succeed. The lines under it must be in its output,
              in that order, though others may come between. Spacing does not count, and `...` stands for any text.
              What follows the clock stands for any figure of its kind: a time (`6.2 ns`), a rate (`222M/s`), a share
              in a line that has a time, and, unless the command gives `--ops`, a count under the heading `young`.
  others      Are not run: use ```sh for commands that are slow or need files, and ```text for output to leave unchecked.

A relative link must lead to a file and, if it has a #fragment, to a heading there. A path in backticks must end the
path of a file or folder of the project, so `gc/none.c` and `none.c` both pass.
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
NUMBER = r"\d[\d.,]*"
TIME, RATE, SHARE = NUMBER + r" (?:ns|µs|ms|s)\b", NUMBER + r" ?[A-Za-z]*/s\b", f"[-+]?{NUMBER}%"
ANY_COUNT = "<count>"
SOURCE_SUFFIXES = (".c", ".h", ".py", ".lua", ".tsv", ".java", ".cs", ".md")
# Not in a checkout: placeholders; the system's, a build's and an installation's paths; and a Lua module's name.
ELSEWHERE = re.compile(r"NAME|PREFIX|^[/~.]|^(build[\w-]*|share|lib|bin)/|^escapement\.java$")


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def project_paths():
    folders = [path for path in ROOT.iterdir() if path.is_dir() and not path.name.startswith((".", "build"))]
    paths = [*ROOT.iterdir(), *(path for folder in folders for path in folder.rglob("*"))]
    return {"/".join(path.parts[start:]) for path in paths for start in range(len(ROOT.parts), len(path.parts))}


def named_paths(text):
    """A word in backticks is a path if it has a folder in it, or a source file's suffix. Of a command, only the first
    word and the paths with folders count, since it may name the reader's own files."""
    for span in re.findall(r"`([^`]+)`", text):
        for position, word in enumerate(span.split()):
            is_path = re.search(r"[a-z]{2}/", word) or (position == 0 and word.endswith(SOURCE_SUFFIXES))
            if is_path and re.fullmatch(r"[\w./-]+", word) and not ELSEWHERE.search(word):
                yield word.rstrip("/")


def pattern_of(shown):
    varying = [TIME, RATE, SHARE] if re.search(TIME, shown) else [RATE]
    marks = {r" ?\.\.\. ?": ".*", ANY_COUNT: NUMBER} | {kind: kind for kind in varying}
    pieces = re.split(f"({'|'.join(marks)})", " ".join(shown.split()))
    pieces[::2] = map(re.escape, pieces[::2])
    pieces[1::2] = (next(marks[mark] for mark in marks if re.fullmatch(mark, piece)) for piece in pieces[1::2])
    return "".join(pieces)


def with_any_young_count(shown):
    """A table's figures end in the same column as their heading."""
    end = 0
    for line in shown:
        heading = re.search(r"  young(?=  )", line)
        end = heading.end() if heading else end if line.strip() else 0
        yield re.sub(r"(?<= )[1-9][\d,]*$", ANY_COUNT, line[:end]) + line[end:]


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
            for line in filter(str.strip, shown if "--ops" in command else with_any_young_count(shown)):
                found = any(re.fullmatch(pattern_of(line), printed) for printed in unread)
                self.assertTrue(found, f"`{command}` does not print, at this point:\n{line}\nIt prints:\n{output}")

    def check_examples(self, page):
        checks = {"lua": self.check_lua, "console": self.check_console}
        with tempfile.TemporaryDirectory() as scratch:
            (Path(scratch) / "scripts").symlink_to(ROOT / "scripts")
            for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
                if language in checks:
                    checks[language](text, Path(scratch))

    def test_only_what_follows_the_clock_may_differ(self):
        pattern = pattern_of("a  4.41 ns  32 ... 0.20%  222M/s")
        self.assertRegex("a 1.2 µs 32 7 1% 5.26k/s", pattern)
        for printed in ("a 4.41 ns 48 7 0.20% 222M/s", "a trapped 32 7 0.20% 222M/s", "a 4.41 ns 32 7 - 222M/s"):
            self.assertNotRegex(printed, pattern)

    def test_links(self):
        broken = []
        for page in PAGES:
            for path, fragment in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)):
                target = page.parent / path if path else page
                if not target.exists() or (fragment and fragment not in anchors(target)):
                    broken.append(f"{page.relative_to(ROOT)}: {path}#{fragment}".rstrip("#"))
        self.assertFalse(broken, "\n".join(broken))

    def test_what_counts_as_a_path(self):
        text = "`gc/none.c`, `go.c`, `vm/opt/`, `B/op`, `a / b`, `vm.each`, `build/escapement`, `run work.lua bench/x`"
        self.assertEqual(list(named_paths(text)), ["gc/none.c", "go.c", "vm/opt", "bench/x"])

    def test_paths(self):
        known = project_paths()
        pages = [page for page in PAGES if page.name != "CHANGELOG.md"]  # it names the paths of earlier releases
        missing = [f"{page.relative_to(ROOT)}: {path}"
                   for page in pages for path in named_paths(prose(page)) if path not in known]
        self.assertFalse(missing, "\n".join(missing))


for each in PAGES:
    if re.search(r"^```(lua|console)$", each.read_text(encoding="utf-8"), re.M):
        name = re.sub(r"\W", "_", str(each.relative_to(ROOT).with_suffix("")))
        setattr(Manual, f"test_{name}", lambda self, page=each: self.check_examples(page))

if __name__ == "__main__":
    unittest.main()
