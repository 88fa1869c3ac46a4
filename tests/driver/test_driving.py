"""vm.measure and vm.runtime. Each file of driving/ asserts for itself."""
import re
import unittest

from command import ROOT, CommandTest


class Driving(CommandTest):
    def check(self, path):
        self.command("run", path, "--ops", "1")

    def test_the_examples_in_the_manual_run(self):
        examples = re.findall(r"```lua\n(.*?)```", (ROOT / "docs/driving.md").read_text(encoding="utf-8"), re.S)
        self.assertGreater(len(examples), 1)
        for example in examples:
            (self.folder / "example.lua").write_text(example, encoding="utf-8")
            self.command("run", "example.lua", "--rounds", "1", "--ops", "1")


for path in sorted((ROOT / "tests/driver/driving").glob("*.lua")):
    setattr(Driving, f"test_{path.stem}", lambda self, path=path: self.check(path))

if __name__ == "__main__":
    unittest.main()
