"""vm.measure and vm.runtime. Each file of driving/ asserts for itself."""
import unittest

from command import ROOT, CommandTest


class Driving(CommandTest):
    def check(self, path):
        self.command("run", path, "--ops", "1")


for path in sorted((ROOT / "tests/driver/driving").glob("*.lua")):
    setattr(Driving, f"test_{path.stem}", lambda self, path=path: self.check(path))

if __name__ == "__main__":
    unittest.main()
