"""Names from scripts and logs stay text in every output."""
import csv
import io
import json
import unittest

from command import BRIEFLY
from reporting import ReportTest, unified

NAME = '=1+1|<img src=x>,"*b*" é'


class Text(ReportTest):
    def outputs(self, *args, name=NAME):
        """Of `run` with a case, `log` with a cause, and `compare` with a case of that name."""
        script = self.script(f"vm.case([[{name}]], {{ run = keep }})")
        results = self.write(self.command("run", script, *BRIEFLY, "--format", "json").stdout, "results.json")
        log = self.write(unified([1], cause=name))
        return [self.command(*command, *args).stdout
                for command in (("run", script, *BRIEFLY), ("log", log, "--events"), ("compare", results, results))]

    def test_json(self):
        for text in self.outputs("--format", "json"):
            self.assertIn(json.dumps(NAME), json.dumps(json.loads(text)))

    def test_csv_holds_no_formula(self):
        for text in self.outputs("--format", "csv"):
            heading, first, *_ = csv.reader(io.StringIO(text))
            self.assertEqual(len(heading), len(first))
            self.assertIn("'" + NAME, first)

    def test_markdown(self):
        for text in self.outputs("--format", "markdown"):
            self.assertIn(r'=1+1\|&lt;img src=x&gt;,"\*b\*" é', text)

    def test_nothing_steers_the_terminal(self):
        for text in self.outputs(name="a\x1b]0;title\x07\u202eb"):
            self.assertIn(r"a\x1b]0;title\x07\u202eb", text)

    def test_bytes_that_are_not_utf8(self):
        log = self.summary(unified([1], cause="café").encode("latin-1"))
        self.assertEqual(log["causes"][0]["cause"], "caf\ufffd")


if __name__ == "__main__":
    unittest.main()
