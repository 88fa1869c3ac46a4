-- `shape` may be of either class, so the code that uses it is copied for one of them. Each copy then knows its class.
local vm = require "escapement"
local Shape = vm.interface("Shape", { area = vm.func({}, vm.i64) })
local Square = vm.class("Square", { side = vm.i64 })
function Square:area() return self.side * self.side end
local Dot = vm.class("Dot", {})
function Dot:area() return 0 end
local G = vm.statics { is_square = vm.bool }

local function run(n)
  G.is_square = not G.is_square
  local shape = G.is_square and vm.as(Shape, Square { side = n }) or vm.as(Shape, Dot())
  return shape:area()
end

vm.case("split", {
  setup = function() return 3 end,
  run = run,
  expect = { max_bytes = 0 },
})
