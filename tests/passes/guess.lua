-- The call has only seen squares, so it becomes a test for that class and a direct call, with the old call behind it.
local vm = require "escapement"
local Shape = vm.interface("Shape", { area = vm.func({}, vm.i64) })
local Square = vm.class("Square", { side = vm.i64 })
function Square:area() return self.side * self.side end

local function run(shape)
  return shape:area()
end

vm.case("guess", {
  setup = function() return vm.as(Shape, Square { side = 3 }) end,
  run = run,
  expect = { result = 9 },
})
