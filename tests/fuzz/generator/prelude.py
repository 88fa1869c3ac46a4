"""The types, statics and helpers that every program starts with. A {name} is chosen anew each time it appears."""
PRELUDE = """\
local vm = require "escapement"
local it = require "escapement.iterators"
local i64, f64, TURNS = vm.i64, vm.f64, {turns}
local Node, Step = vm.class("Node"), vm.func({ i64 }, i64)
local Vec = vm.struct("Vec", { x = {integer}, y = {integer} })
local Slot = vm.struct("Slot", { node = Node, at = Vec, n = {integer} })
local Shape = vm.interface("Shape", { visit = vm.func({ i64, Node }, i64){walk} })
local Ints, Nodes, Slots = vm.array({integer}), vm.array(Node), vm.array(Slot)
local IntList, NodeList, Map = it.{list}({integer}), it.{list}(Node), it.{map}(vm.i32, Node)
local Seq, Span = it.Enumerable(i64), vm.class("Span", { n = i64, node = Node })
local SpanCursor = vm.{cursor}("SpanCursor", { span = Span, at = i64 })
vm.fields(Node, { n = {integer}, m = {integer}, w = {float}, flag = vm.bool, link = Node, at = Vec, slot = Slot,
  shape = Shape, step = Step, ints = Ints })
local G = vm.statics { turn = i64, log = i64, node = Node, shape = Shape, step = Step, ints = Ints, nodes = Nodes,
  slot = Slot, list = IntList, any = vm.any }
local F, K, P = {}, {}, { yes = true, no = false }
function Vec:shift(n) self.x, self.y = self.y + n, self.x + 1; return self.x * 3 + self.y end
function Node:add(n) self.m = self.m + n; return self.m end
function F.weigh(a, n, b) return a.x + 3 * a.y + 5 * n + 7 * b.x + 11 * b.y end
function F.quantise(x)
  if math.abs(x) < 1000000 then return math.floor(x * 1099511627776) end
  if math.abs(x) < 9e18 then return math.ceil(x) end
  return x ~= x and 3 or x > 0 and 5 or 7
end
function Span:iterator() return SpanCursor { span = self } end
function SpanCursor:move_next() self.at = self.at + 1; return self.at <= self.span.n end
function SpanCursor:current() return self.at + self.span.node.n end
function SpanCursor:dispose() G.log = G.log * 3 + self.at end
function F.digest(node, depth)
  if not node or depth == 0 then return 1 end
  return node.n + 3 * node.m + 5 * node.at.x + 7 * node.slot.at.y + (node.ints and node.ints[1] or 0)
    + 11 * F.digest(node.link, depth - 1) + 13 * F.digest(node.slot.node, depth - 1)
end
function F.on_thread(step, n) return vm.spawn(function() return step(n) end):join() end
function F.handed_over(node, count)
  local nodes, last = vm.channel(Node).new(count - 1), node
  local sender = vm.spawn(function()
    for i = 1, count do nodes:send(Node { n = i + G.log, link = node }); G.log = G.log * 3 + i end
  end)
  for _ = 1, count do last = nodes:receive(); G.log = G.log * 5 + last.n end
  sender:join()
  return last
end
F.statics = vm.noinline(function()
  return G.log + F.digest(G.node, 3) + F.digest(G.slot.node, 2) + G.slot.n + (G.ints and G.ints[0] or 0)
    + (G.nodes and F.digest(G.nodes[1], 2) or 0) + (G.list and G.list:count() or 0)
    + (vm.is(Node, G.any) and F.digest(vm.as(Node, G.any), 2) or 0)
end)
"""
VARIANTS = {
    "integer": ["vm.u8", "vm.i8", "vm.u16", "vm.i16", "vm.i32", "i64", "i64", "i64"],
    "float": ["vm.f32", "f64"],
    "list": ["List", "ArrayList"],
    "map": ["Dictionary", "SortedList", "HashMap"],
    "cursor": ["class", "struct"],
}
