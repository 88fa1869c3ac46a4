-- VM code that is ill typed.
local vm = require "escapement"
local it = require "escapement.iterators"
local fails = require("check").fails

local Node, Other = vm.class("Node", { value = vm.i32 }), vm.class("Other")
local Point, Ints = vm.struct("Point", { x = vm.i32 }), vm.array(vm.i32)
local Shape = vm.interface("Shape", { area = vm.func({}, vm.i32) })
function Node:total() return self.value end

fails("misspelt_field", function()
  return Node().valeu -- error: Node ... valeu ... value
end)
fails("misspelt_initialiser", function(n)
  Node { valeu = n } -- error: Node ... valeu ... value
end)
fails("misspelt_method", function()
  return Node():totl() -- error: Node ... totl ... total
end)
fails("missing_interface_method", function()
  vm.as(Shape, Node()) -- error: Node ... Shape ... area
end)
fails("positional_initialiser", function(n)
  Node { n } -- error: field
end)
fails("making_an_interface", function()
  Shape() -- error: Shape ... vm.as
end)
fails("array_without_a_length", function()
  Ints() -- error: length
end)
fails("float_in_an_integer_field", function(n)
  Node().value = n / 2 -- error: float ... math.floor
end)
fails("float_as_an_index", function(n)
  return Ints(9)[n / 1] -- error: float ... math.floor
end)
fails("number_as_a_reference", function(n)
  vm.as(vm.any, n) -- error: vm.box
end)
fails("cast_between_classes", function()
  vm.as(Other, Node()) -- error: Node ... Other
end)
fails("arithmetic_on_an_object", function(n)
  return Node() + n -- error: Node
end)
fails("arithmetic_on_a_missing_argument", function()
  return (function(absent) return absent + 1 end)() -- error: nil
end)
fails("ordering_objects", function()
  assert(Node() < Node()) -- error: Node
end)
fails("comparing_structs", function()
  assert(Point() == Point()) -- error: struct
end)
fails("calling_a_number", function(n)
  return n() -- error: call
end)
fails("length_of_an_object", function()
  return #Node() -- error: Node
end)
fails("iterating_what_has_no_iterator", function()
  for x in vm.each(Node()) do assert(x) end -- error: Node ... iterator
end)
fails("loop_without_each", function()
  for x in Ints(1) do assert(x) end -- error: vm.each
end)
fails("two_classes_meet", function(n)
  local thing = Node()
  if n > 0 then thing = Other() end -- error: thing ... vm.as
  assert(thing)
end)
fails("results_of_two_types", function(n)
  if n > 0 then return n end
  return Node() -- error: Node
end)

function Point:getter()
  return function() return self.x end -- error: self ... struct
end
fails("capturing_the_self_of_a_struct", function()
  return Point():getter()() -- from
end)

local function callee(node)
  return node.valeu -- error: valeu
end
local function caller()
  return callee(Node()) + 1 -- from
end
fails("an_error_cites_the_calls_that_led_to_it", function()
  return caller() -- from
end)

fails("wrong_element_for_a_list", function()
  it.List(Node).new():add(Other()) -- error: Other ... Node
end)
fails("sorted_keys_without_an_order", function()
  it.SortedList(Node, Node).new():set(Node(), nil) -- error: Node ... compare
end)

local Wrapper = vm.generic(function(T) return vm.class("Wrapper", { inner = T }) end)
local function wrap_forever(x)
  return wrap_forever(Wrapper(vm.typeof(x)) { inner = x }) -- error: limit
end
fails("endless_specialisation", wrap_forever)

local function chain(x) return x end
for _ = 1, 250 do
  local inner = chain
  chain = function(x) return inner(x + 1) end -- error: nest more than 200 deep
end
fails("a_long_chain_of_calls", chain)

fails("a_misfolded_literal_that_cannot_be_told_from_another", function(n)
  if n == 0 then return n end
  return 1000000007 * 1000000007 % 10 -- error: not exact ... LL
end)
