-- Array literals and copies, the narrow integers, and integer division.
local vm = require "escapement"
local check = require "check"
local holds, equal = check.holds, check.equal

local Ints, Objects = vm.array(vm.i32), vm.array(vm.any)
local Point = vm.struct("Point", { x = vm.i32, y = vm.i32 })
local Node = vm.class("Node", { value = vm.i32 })

local function two(n) return n, n + 1 end

holds("literal_mixes_constants_and_values", function(n)
  local a = Ints { 1, n, 3, n > 0 and 4 or 5, 0x100000005 }
  equal(#a, 5)
  equal(a[0] * 10000 + a[1] * 1000 + a[2] * 100 + a[3] * 10 + a[4], 17345)
  equal(#Ints {}, 0)
end)

holds("call_at_the_end_gives_one_element", function(n)
  local a = Ints { two(1), two(n > 0 and n or 0) }
  equal(#a, 2)
  equal(a[0] * 10 + a[1], 17)
end)

holds("each_element_converts_by_itself", function(n)
  local a = Objects { Point { x = n }, nil, Node { value = 2 }, vm.box(vm.i32, 3) }
  equal(vm.as(Point, a[0]).x + vm.as(Node, a[2]).value + vm.unbox(vm.i32, a[3]), 12)
  assert(#a == 4 and a[1] == nil)
end)

holds("clone_is_a_shallow_copy", function(n)
  local points, nodes = vm.array(Point) { Point { x = 1 }, Point { y = n } }, vm.array(Node) { Node() }
  local copy = points:clone()
  copy[1].y = 0
  equal(#copy * 100 + copy[0].x * 10 + points[1].y, 217)
  assert(nodes:clone() ~= nodes and nodes:clone()[0] == nodes[0])
end)

local Narrow = vm.class("Narrow", { signed = vm.i8, char = vm.u16, byte = vm.u8, short = vm.i16 })

holds("i8_and_u16_wrap", function(n)
  local o = vm.opaque(Narrow { signed = n + 121, char = -n, byte = -n, short = -n })
  equal(o.signed, -128)
  equal(o.char, 65529)
  equal(vm.as(vm.u16, o.signed), 65408)
  equal(vm.as(vm.i16, o.char), -7)
  equal(vm.as(vm.i8, o.byte), -7)
  equal(vm.as(vm.u16, o.short), 65529)
  equal(vm.as(vm.u8, vm.as(vm.i8, -n)), 249)
end)

holds("division_truncates", function(n)
  equal(vm.div(n, 2) * 10 + vm.rem(n, 2), 31)
  equal(vm.div(-n, 2) * 10 + vm.rem(-n, 2), -31)
  equal(vm.div(-20, -n) * 10 + vm.rem(-20, -n), 14)
  equal(vm.div(20, -n) * 10 + vm.rem(20, -n), -14)
  equal(vm.div(-7, 2) * 10 + vm.rem(-7, 2), -31)
  local least = vm.opaque(bit.lshift(1LL, 63))
  equal(vm.div(least, n - 8), least)
  equal(vm.rem(least, n - 8), 0)
  equal(vm.div(n, n - 8), -7)
end)
