-- Subclasses: their fields, virtual and base calls, casts, and the interfaces that they inherit.
local vm = require "escapement"
local it = require "escapement.iterators"
local check = require "check"
local holds, equal, i32 = check.holds, check.equal, vm.i32

local Shape = vm.class("Shape", { id = i32 })
vm.methods(Shape, { area = vm.func({}, i32), grown = vm.func({ vm.u8 }, i32) })
function Shape:grown(by) return self:area() + by end
function Shape:label() return 1 end
function Shape:own_label() return self:label() end

local Square = vm.class("Square", { side = i32 }, Shape)
function Square:area() return self.side * self.side end
function Square:label() return 2 end

local Cube = vm.class("Cube", { next = Shape }, Square)
function Cube:area() return 6 * Square.area(self) end
function Cube:grown(by) return -Square.grown(self, by) end
function Cube:corners() return 8 end

local Tile = vm.class("Tile", nil, Square)
vm.fields(Tile, { next = Tile })

local Dot = vm.class("Dot", {}, Shape)
function Dot:area() return self.id end

local Shapes = vm.array(Shape)
local Measured = vm.interface("Measured", { area = vm.func({}, i32) })
local Cornered = vm.interface("Cornered", { corners = vm.func({}, i32) })

local function shapes(n)
  return vm.opaque(Shapes { Square { side = n }, Cube { side = 2 }, Tile { side = 3 }, Dot { id = 1 } })
end

holds("virtual_calls_reach_the_nearest_override", function(n)
  local all = shapes(n)
  equal(all[0]:area() * 10000 + all[1]:area() * 100 + all[2]:area() * 10 + all[3]:area(), 492491)
  equal(vm.as(Square, all[1]):area(), 24)
end)

holds("base_calls_are_direct_and_arguments_convert", function(n)
  equal(shapes(n)[1]:grown(257), -25)
  equal(Tile { side = n }:grown(257), 50)
end)

holds("undeclared_methods_go_by_static_type", function(n)
  local square = Square { side = n }
  equal(square:label() * 10 + vm.as(Shape, square):label(), 21)
  equal(square:own_label() * 10 + Shape.own_label(square), 11)
end)

holds("a_field_is_the_same_through_either_type", function(n)
  local cube = vm.opaque(Cube { id = 1, side = 2 })
  local shape = vm.opaque(vm.as(Shape, cube))
  local total = 0
  for _ = 1, n do
    shape.id = shape.id + 1
    total = total + cube.id
  end
  equal(total, 35)
end)

holds("tests_and_casts_accept_subclasses", function(n)
  local found = 0
  for shape in vm.each(shapes(n)) do
    local object = vm.as(vm.any, shape)
    assert(vm.is(Shape, object) and vm.is(Square, object) == vm.is(Square, shape))
    found = found * 10 + (vm.is(Square, shape) and vm.as(Square, object).side or 0)
    if vm.is(Cornered, shape) then found = found + vm.as(Cornered, shape):corners() - 5 end
  end
  equal(found, 7530)
  assert(not vm.is(Square, vm.zero(Shape)) and vm.as(Cube, vm.zero(Shape)) == nil)
  assert(vm.is(Shape, Tile()) and not vm.is(Dot, Tile()) and not vm.is(Cube, Square()))
end)

holds("interfaces_are_inherited", function(n)
  local total = 0
  for shape in vm.each(shapes(n)) do total = total + vm.opaque(vm.as(Measured, shape)):area() end
  equal(total, 83)
end)

holds("paths_meet_in_the_common_base", function(n)
  local shape, total = Square { side = 1 }, 0
  for i = 1, n do
    total = total + shape:area()
    shape = i % 2 == 0 and Cube { side = 1 } or Tile { side = 2 }
  end
  equal(total, 31)
  assert(vm.typeof(shape) == Square)
end)

holds("a_merge_with_an_unknown_object_is_not_exact", function(n)
  local square = n < 0 and Square { side = 1 } or vm.opaque(vm.as(Square, Cube { side = 1 }))
  equal(square:area(), 6)
end)

holds("inherited_references_survive_a_collection", function(n)
  local cube = vm.opaque(Cube { next = Cube { next = Dot { id = n } } })
  vm.collect "full"
  equal(vm.as(Cube, cube.next).next:area(), 7)
end)

holds("a_method_group_calls_the_override", function(n) equal(vm.bind(shapes(n)[1], "area")(), 24) end)

local Numbers = it.Enumerable(i32)
local Source = vm.methods(vm.class("Source", { first = i32 }), { numbers = vm.func({}, Numbers) })
local Twice = vm.class("Twice", {}, Source)
Source.numbers = vm.generator({ Source }, Numbers, function(self) vm.yield(self.first) end)
Twice.numbers = vm.generator({ Twice }, Numbers, function(self)
  for number in vm.each(Source.numbers(self)) do
    vm.yield(number)
    vm.yield(number)
  end
end)

holds("a_generator_overrides_one", function(n)
  local total = 0
  for number in vm.each(vm.opaque(vm.as(Source, Twice { first = n })):numbers()) do total = total + number end
  equal(total, 14)
end)

local Plain = vm.class("Plain", { value = i32 })
local Fancy = vm.generic(function(T) return vm.class("Fancy", { extra = T }, Plain) end)
local function is_plain(object) return vm.is(Plain, object) end

holds("subclass_from_a_generic_after_its_base_was_tested_for", function(n)
  assert(is_plain(vm.opaque(vm.as(vm.any, Plain()))))
  assert(is_plain(vm.opaque(vm.as(vm.any, Fancy(i32) { extra = n }))))
end)

local Figure = vm.methods(vm.class("Figure", { side = i32 }), {
  area = vm.func({}, i32), scaled = vm.func({ i32 }, i32),
})
local Paver, Sized = vm.class("Paver", {}, Figure), vm.interface("Sized", { area = vm.func({}, i32) })
function Figure:scaled(by) return self.side * by end
function Paver:area() return self.side * self.side end
function Paver:scaled(by) return Figure.scaled(self, by > 0 and by or 1) + 1000 end

holds("a_virtual_method_that_is_passed_dispatches", function(n)
  local figure = vm.opaque(vm.as(Figure, Paver { side = n }))
  equal(vm.as(vm.func({ Figure }, i32), Figure.area)(figure), 49)
  equal(vm.as(vm.func({ Figure, i32 }, i32), Figure.scaled)(figure, 2), 1014)
  equal(vm.as(vm.func({ Sized }, i32), Sized.area)(figure), 49)
  equal(Figure.scaled(figure, 2), 14)
end)
