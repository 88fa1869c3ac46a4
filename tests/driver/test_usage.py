"""Help, and the errors for bad flags."""
import re
import unittest

from command import ESCAPEMENT, ROOT, CommandTest

SUBCOMMANDS = ("demo", "run", "explain", "heap", "tune", "log", "compare")

# `pairs` does not see the members that are loaded on first use, so their names are caught as the module is published.
MEMBERS = """
    local front, loaders = require "escapement.front", nil
    local publish = front.publish
    function front.publish(name, module, lazy)
      loaders = lazy
      return publish(name, module, lazy)
    end
    local module = require "%s"
    for _, members in ipairs { module, loaders } do
      for name in pairs(members) do print(module[name] ~= nil and name) end
    end
    vm.runtime()
"""


class Usage(CommandTest):
    def flags(self, subcommand):
        return re.findall(r"^  (--[a-z-]+)", self.command(subcommand, "--help").stdout, re.M)

    def test_overview_lists_every_subcommand(self):
        self.assertEqual(tuple(re.findall(r"^  (\w+)", self.command("--help").stdout, re.M)), SUBCOMMANDS)
        self.refused(saying="usage")
        self.refused("walk", saying="unknown command 'walk'.*demo run explain")

    def test_version(self):
        self.assertRegex(self.command("--version").stdout, r"^escapement \d+\.\d+\.\d+ ")

    def test_the_manuals_have_the_real_flags(self):
        real = {flag for subcommand in SUBCOMMANDS for flag in self.flags(subcommand)} | {"--version"}
        for page in ("packaging/escapement.1.in", "docs/command.md"):
            text = (ROOT / page).read_text(encoding="utf-8").replace("\\-", "-")
            self.assertEqual(set(re.findall(r"--[a-z][a-z-]+", text)), real, page)

    def test_the_annotations_have_the_real_members(self):
        for module in ("escapement", "escapement.iterators", "escapement.dotnet", "escapement.java"):
            script = self.script(MEMBERS % module)
            text = (ROOT / "packaging/lua-types" / (module.replace(".", "/") + ".lua")).read_text(encoding="utf-8")
            declared = re.findall(r"^---@field (\w+)", text.partition(f"---@class {module}\n")[2], re.M)
            self.assertCountEqual(declared, self.command("run", script).stdout.split())

    def test_bad_values_name_the_valid_ones(self):
        for args, saying in [
            (("--model", "native,jdk8"), "native, jdk21, jdk25, jdk25-compact, net8, net9 or net10"),
            (("--gc", "g1"), "takes gen.* or none"),
            (("--gc", "gen,"), "takes gen.* or none"),
            (("--tier", "fast"), "auto, interpret, baseline or optimize"),
            (("--format", "xml"), "table, json, csv or markdown"),
            (("--nursery", "4Q"), "--nursery takes a size.*not '4Q'"),
            (("--heap", "-1"), "--heap takes a size"),
            (("--heap", "99999999G"), "to 1024G"),
            (("--ops", "0"), "--ops takes a whole number from 1"),
            (("--ops", "1.5"), "whole number"),
            (("--rounds", "nan"), "whole number"),
            (("--param", "size"), "NAME=V,V"),
            (("--ops",), "--ops needs a value"),
            (("--latency=1",), "--latency takes no value"),
            (("--events",), "unknown option '--events'.*--model"),
            (("-xy",), "unknown option '-x'"),
            (("extra",), "too many arguments"),
            (("--latency", "--ops", "1e9"), "at most 100000000 operations"),
            (("--nursery", "8M", "--heap", "4M"), "nursery"),
        ]:
            with self.subTest(args):
                self.refused("demo", *args, saying=saying)
        self.refused("explain", "a.lua", "--format", "csv", saying="table or json")
        self.refused("log", "a.log", "--skip", "30", saying="with its unit")
        self.refused("compare", "a.json", saying="too few arguments.*BEFORE AFTER")

    def test_completion_offers_commands_flags_and_values(self):
        def complete(*words):
            line = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
            line += '_escapement "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"'
            done = self.command("-c", line, ROOT / "packaging/completion.bash", ESCAPEMENT, *words, program="bash")
            return done.stdout.split()

        self.assertEqual(complete("ex"), ["explain"])
        self.assertEqual(complete("log", "--"), self.flags("log"))
        self.assertEqual(complete("run", "--model", "native,jdk"), ["native,jdk21", "native,jdk25", "native,jdk25-compact"])
        self.assertEqual(complete("run", "--html", ""), [])


if __name__ == "__main__":
    unittest.main()
