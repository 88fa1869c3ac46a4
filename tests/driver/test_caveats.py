"""A row says so when it uses something that its runtime lacks."""
import unittest

from command import BRIEFLY, CommandTest

SCRIPT = """
    local java = require "escapement.java"
    local Vec = vm.struct("Vec", { x = vm.i32 })
    local function case(name, run) vm.case(name, { run = run }) end
    case("plain", keep)
    case("struct", function() return Vec { x = 1 }.x end)
    case("structs", function() return #vm.array(Vec)(2) end)
    case("array_cursor", function() return vm.advance(vm.cursor(vm.array(vm.i32)(2))) and 1 or 0 end)
    case("unboxed_numbers", function() return it.ArrayList(vm.i32).new():count() end)
    case("boxed_numbers", function() return it.ArrayList(it.Integer).new():count() end)
    case("java", function() return java.ArrayList(java.Integer).new():size() end)
    case("dotnet", function() return it.List(vm.i32).new():count() end)
    case("adaptors", function() G.kept = it.boxed.range(0, 3) end)"""

NOTES = {
    "native": {},
    "jdk25": {"struct": "Vec would be an object.*vm.class", "structs": "Vec would be an object",
              "unboxed_numbers": "box every number.*Integer", "dotnet": "escapement.java", "adaptors": r"stream\(\)"},
    "net10": {"unboxed_numbers": "escapement.dotnet", "boxed_numbers": "escapement.dotnet", "java": "escapement.dotnet",
              "adaptors": "not LINQ"},
}


class Caveats(CommandTest):
    def test_each_row_has_its_own(self):
        for row in self.rows(self.script(SCRIPT), *BRIEFLY, "--model", ",".join(NOTES)):
            with self.subTest(case=row["case"], model=row["model"]):
                self.assertRegex("\n".join(row.get("notes", [])),
                                 f"^[^\n]*{NOTES[row['model']][row['case']]}[^\n]*$" if row["case"] in NOTES[row["model"]]
                                 else "^$")


if __name__ == "__main__":
    unittest.main()
