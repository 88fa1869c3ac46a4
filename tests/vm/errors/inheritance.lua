-- Subclasses and virtual methods that are ill typed.
local vm = require "escapement"
local fails = require("check").fails
local i32 = vm.i32

local Shape = vm.class("Shape", {})
vm.methods(Shape, { scaled = vm.func({ i32 }, i32) })
local function subclass(name, scaled)
  local Class = vm.class(name, {}, Shape)
  Class.scaled = scaled
  return Class
end
local Dot = subclass("Dot", function() return 0 end)

fails("making_an_abstract_class", function()
  Shape() -- error: Shape ... 'scaled' is abstract ... subclass
end)

local Blob = subclass "Blob"
fails("missing_override", function()
  Blob() -- error: Blob ... abstract method 'scaled' of Shape ... function Blob:scaled()
end)

local Ring = subclass("Ring", function(self, by)
  return Shape.scaled(self, by) -- error: Shape.scaled is abstract
end)
fails("base_call_of_an_abstract_method", function(n)
  return Ring():scaled(n) -- from
end)

local Wide = subclass("Wide", vm.typed({ Shape, vm.f64 }, i32, function(_, by) return math.floor(by) end)) -- from
fails("override_with_another_parameter", function()
  Wide() -- error: Shape declares for 'scaled' ... i32 for 'by', not f64
end)

local Long = subclass("Long", vm.typed({ Shape, i32 }, vm.i64, function(_, by) return by end)) -- from
fails("override_with_another_result", function()
  Long() -- error: the result i32, not i64
end)

local Greedy = subclass("Greedy", function(_, x, y) return x + y end) -- from
fails("override_with_more_parameters", function()
  Greedy() -- error: 1 parameter after self, not 2
end)

local Half = subclass("Half", function(_, by) return by / 2 end) -- error: result ... must be i32 ... float
fails("untyped_override_with_another_result", function(n)
  return vm.as(Shape, Half()):scaled(n)
end)

local Dots = vm.array(Dot)
fails("base_where_a_subclass_is_wanted", function()
  Dots { vm.as(Shape, Dot()) } -- error: must be Dot ... vm.as
end)

fails("cast_to_a_sibling", function()
  vm.as(Ring, Dot()) -- error: must be Ring ... Dot
end)
