"""Queries over many element types take memory to compile that grows only with their number."""
import unittest

from command import CommandTest

# A start, the text for each type `#`, and the result. The script prints that, and the most KiB that it had in memory.
CHAIN = "q = vm.array(T[0]) { T[0] { v = 0 } }", ":select(function(x) return T[#] { v = x.v + 1 } end)", "q:first().v"
MIXED = "n = 0", """ n = n + vm.array(T[#]) { T[#] { v = 1 }, T[#] { v = 0 } }:where(function(x) return x.v > 0 end)
    :order_by(function(x) return x.v end):group_by(function(x) return x.v end)
    :select(function(group) return group:first() end):to_list():count()""", "n"
THROUGH_INTEGERS = "n = 0", """ n = n + net.range(1, 1):select(function(v) return T[#] { v = v } end)
    :select(function(x) return x.v end):sum()""", "n"
STREAMS = "n = 0", """ n = n + java.stream_of(vm.array(T[#]) { T[#] { v = 1 } }):filter(function(x) return x.v > 0 end)
    :map(function(x) return x end):distinct():to_list():size()""", "n"
SCRIPT = """
    local net, java, T = require "escapement.dotnet", require "escapement.java", {}
    for i = 0, %d do T[i] = vm.%s("T" .. i, { v = vm.i32 }) end
    print(vm.runtime({ model = "%s", tier = "interpret" }):call(function() local %s%s return %s end))
    print(io.open("/proc/self/status"):read("*a"):match "VmHWM:%%s*(%%d+)")"""
FEW, MANY, LIMIT_KIB = 10, 50, 300 << 10


class ManyTypes(CommandTest):
    def peak(self, count, query, kind, model):
        start, each, result = query
        queries = "".join(each.replace("#", str(number + 1)) for number in range(count))
        script = self.script(SCRIPT % (count, kind, model, start, queries, result))
        answer, kib = map(int, self.command("run", script).stdout.split())
        self.assertEqual(answer, count)
        return kib

    def check(self, query, kind="class", model="net10"):
        few, many = (self.peak(count, query, kind, model) for count in (FEW, MANY))
        self.assertLess(many, min(LIMIT_KIB, few * MANY // FEW))

    def test_a_chain_of_selects(self):
        self.check(CHAIN, kind="struct")

    def test_mixed_queries(self):
        self.check(MIXED)

    def test_selects_to_and_from_one_type(self):
        self.check(THROUGH_INTEGERS)

    def test_streams(self):
        self.check(STREAMS, model="jdk25")


if __name__ == "__main__":
    unittest.main()
