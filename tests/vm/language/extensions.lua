-- vm.extend: who gets an extension method, and which one. vm.explicit: who reaches an explicit implementation.
local vm = require "escapement"
local check = require "check"

local Shape = vm.interface("Shape", { area = vm.func({}, vm.i64) })
local Doubles = vm.interface("Doubles", { doubled = vm.func({}, vm.i64) })
local Square, Tile = vm.class("Square", { side = vm.i64 }), vm.struct("Tile", { side = vm.i64 })
local Plot = vm.class("Plot", { doubled = vm.func({ vm.any }, vm.i64) })
local Solid, Own = vm.class("Solid", {}), vm.class("Own", {})
function Square:area() return self.side * self.side end
function Tile:area() return self.side * self.side end
function Plot.area() return 1 end
function Solid.area() return 2 end
function Solid.volume() return 3 end
function Own.area() return 4 end
function Own.doubled() return -1 end

vm.extend(Square, { rank = function() return 1 end })
vm.extend({ "area", "volume" }, { rank = function() return 2 end })
vm.extend({ "area" }, { rank = function() return 4 end })
vm.extend({ "area" }, {
  rank = function() return 3 end,
  doubled = function(shape) return 2 * shape:area() end,
  is_missing = function(shape) return shape == nil end,
  grow = function(shape, by) shape.side = shape.side + by end,
})

check.returns("on_a_class", 98, function(n) return Square { side = n }:doubled() end)
check.returns("on_a_struct", 98, function(n) return Tile { side = n }:doubled() end)
check.returns("on_an_interface", 98, function(n) return vm.as(Shape, Square { side = n }):doubled() end)
check.returns("own_method_wins", -1, function() return Own():doubled() end)
check.returns("own_field_wins", 5, function() return Plot { doubled = function() return 5 end }:doubled() end)
check.returns("static_type_decides", 8, function() return vm.as(Shape, Own()):doubled() end)
check.returns("type_then_longest_then_latest", 123, function()
  return Square():rank() * 100 + Solid():rank() * 10 + Own():rank()
end)
check.holds("receiver_may_be_nil", function() assert(vm.zero(Square):is_missing()) end)
check.holds("no_help_with_an_interface", function() assert(not vm.is(Doubles, Square())) end)
check.returns("struct_is_copied", 7, function(n)
  local tile = Tile { side = n }
  tile:grow(1)
  return tile.side
end)

local Masked, Rough = vm.class("Masked", {}), vm.interface("Rough", { area = vm.func({}, vm.f64) })
function Masked.area() return 1 end
vm.explicit(Masked, "area", vm.typed({ Masked }, vm.i64, function(_) return 2 end))

check.returns("explicit_only_through_its_interface", 121, function()
  return Masked():area() * 100 + vm.as(Shape, Masked()):area() * 10 + vm.as(Rough, Masked()):area()
end)
