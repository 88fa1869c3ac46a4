local vm = require "escapement"
local fails = require "support.fails"

local Vector = vm.struct("Vector", { x = vm.i32, y = vm.f64 })
function Vector:push(by)
  self.x = self.x + by
  return self.x, true
end
local Node = vm.class("Node")
vm.fields(Node, { value = vm.i64, next = Node, at = Vector })
function Node:plus(n) return self.value + n end
local Nodes, Valued = vm.array(Node), vm.interface("Valued", { plus = vm.func({ vm.i64 }, vm.i64) })

local rt = vm.runtime { gc_stress = true, gc_verify = true }
local function new_node(value, next) return Node { value = value, next = next } end

local function scalars(a, b) return a + b, a / 2, a < b, nil, a + 9007199254740992LL end
local sum, half, yes, nothing, big = rt:call(scalars, 1, 2)
assert(sum == 3 and half == 0.5 and yes == true and nothing == nil and big == 9007199254740993LL)

-- Fields and methods, across collections that move the objects.
local tail = rt:call(new_node, 2)
local head = rt:call(new_node, 1, tail)
rt:collect("young")
rt:collect("full")
assert(head.value == 1 and head.next.value == 2 and head.next.next == nil)
assert(head.next == tail and head ~= tail)
assert(tostring(head) == "Node { at = Vector, next = Node, value = 1 }", tostring(head))
tail.value = 40
assert(head.next:plus(2) == 42)
assert(rt:call(function(node) return vm.as(Valued, node) end, tail):plus(1) == 41)
head.next = nil
assert(head.next == nil)

local nodes = rt:call(function() return Nodes(2) end)
nodes[1] = tail
assert(#nodes == 2 and nodes[0] == nil and nodes[1] == tail)

-- A struct changes in place, and so does the field that it was read from. An argument is a copy.
local vector = rt:call(function() return Vector { x = 1 } end)
vector.y = 0.25
assert(vector:push(2) == 3 and select("#", vector:push(1)) == 2 and vector.x == 4 and vector.y == 0.25)
rt:call(function(copy) copy.x = 9 end, vector)
head.at = vector
head.at.x = head.at.x + 1
head.at:push(10)
assert(head.at.x == 15 and vector.x == 4)

local Adder = vm.func({ vm.i64 }, vm.i64)
assert(rt:call(function(n) return vm.as(Adder, function(x) return x + n end) end, 5)(2) == 7)

fails("handles.lua:%d+: .*valeu", function() return head.valeu end)
fails("handles.lua:%d+: ", function() head.value = 0.5 end)
fails("index", function() return nodes[2] end)
fails("must be i64, and cannot take a float", function() head.value = 0.5 end)
fails("needs .*an array.*, not a Node", function() return #head end)
fails("of length 2$", function() return nodes[2] end)
fails("not 'n' %(nil%)$", function() return head:plus() end) -- the user's own names stay
fails("write a colon", function() return head.plus(1) end)
fails("write a colon", rt.call, new_node)
fails("takes a function, not a number", rt.call, rt, 42)
fails("boom", rt.call, rt, function() error("boom") end)
assert(head.value == 1)

-- Extension methods, which a field of the same name hides.
vm.extend({ "plus" }, { twice = function(valued) return 2 * valued:plus(0) end, value = function() return 0 end })
assert(head:twice() == 2 and head.value == 1)
fails("no method 'twice'", function() return nodes:twice() end)
