local vm = require "escapement"
local check = require "check"
local equal = check.equal

local Shape = vm.interface("Shape", { area = vm.func({}, vm.i32), grow = vm.func({ vm.i32 }) })
local Measured = vm.interface("Measured", { area = vm.func({}, vm.i64) })
local Square, Strip = vm.class("Square", { side = vm.i32 }), vm.struct("Strip", { length = vm.i32 })
local Rock = vm.class("Rock")
function Square:area() return self.side * self.side end
function Square:grow(by) self.side = self.side + by end
function Strip:area() return self.length end
function Strip:grow(by) self.length = self.length + by end
local Shapes, Frame = vm.array(Shape), vm.class("Frame", { shape = Shape, anything = vm.any })

check.returns("dispatch_on_classes_and_boxes", 64 + 8, function(n)
  local shapes, sum = Shapes(2), 0
  shapes[0], shapes[1] = Square { side = n }, Strip { length = n }
  for shape in vm.each(shapes) do
    shape:grow(1)
    sum = sum + shape:area()
  end
  return sum
end)

check.returns("boxing_copies_and_the_box_is_shared", 79, function(n)
  local strip = Strip { length = n }
  local boxed = vm.as(Shape, strip)
  local frame = Frame { shape = boxed }
  frame.shape:grow(2)
  return strip.length * 10 + boxed:area()
end)

check.holds("each_boxing_makes_a_new_object", function(n)
  local strip = Strip { length = n }
  assert(vm.as(Shape, strip) ~= vm.as(Shape, strip))
end)

check.returns("unboxing_copies", 87, function(n)
  local frame = Frame { anything = Strip { length = n } }
  local strip = vm.as(Strip, frame.anything)
  strip:grow(1)
  return strip.length * 10 + vm.as(Shape, frame.anything):area()
end)

check.holds("casts_keep_identity", function(n)
  local square = Square { side = n }
  local anything = vm.opaque(vm.as(vm.any, square))
  assert(vm.as(Square, anything) == square and vm.as(Shape, anything) == square)
  equal(vm.as(Measured, vm.as(Shape, anything)):area(), 49)
end)

check.holds("nil_passes_a_cast_and_fails_a_test", function()
  local nothing = vm.opaque(Frame()).anything
  assert(vm.as(Square, nothing) == nil and vm.as(Shape, nothing) == nil)
  assert(not vm.is(Square, nothing) and not vm.is(Shape, nothing))
end)

check.holds("type_tests", function()
  local square, rock = vm.as(vm.any, Square()), vm.opaque(vm.as(vm.any, Rock()))
  assert(vm.is(Square, square) and vm.is(Shape, square) and not vm.is(Rock, square))
  assert(vm.is(Rock, rock) and not vm.is(Shape, rock) and not vm.is(Square, rock))
  assert(vm.is(Shape, vm.as(vm.any, Strip())))
end)

check.holds("boxed_numbers", function(n)
  equal(vm.unbox(vm.u8, vm.box(vm.u8, 256 + n)), 7)
  assert(vm.unbox(vm.f64, vm.opaque(vm.box(vm.f64, n / 2))) == 3.5)
  assert(vm.box(vm.i32, n) ~= vm.box(vm.i32, n))
end)

check.holds("an_interface_result_truncates", function(n)
  local square = Square { side = 65536 + n }
  equal(vm.as(Shape, square):area(), 2 * 65536 * 7 + 49)
  equal(vm.as(Measured, square):area(), 65543 * 65543)
end)

local Chain = vm.interface("Chain")
vm.methods(Chain, { rest = vm.func({}, Chain), measure = vm.func({ Shape }, vm.f64) })
local Countdown = vm.struct("Countdown", { left = vm.i32 })
function Countdown:rest() return Countdown { left = self.left - 1 } end
function Countdown:measure(shape) return self.left * shape:area() end

check.returns("parameters_and_results_box_implicitly", 7.5, function(n)
  return vm.as(Chain, Countdown { left = n }):rest():rest():measure(Strip { length = 3 }) / 2
end)

local Ints = vm.array(vm.i32)
function Ints:area() return #self end
check.returns("an_array_satisfies_an_interface", 14, function(n)
  local measured = vm.as(Measured, Ints(n))
  return measured:area() + #vm.as(Ints, measured)
end)
