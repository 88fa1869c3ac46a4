-- The box is only called on the spot, so .NET passes the struct itself, even if it does not inline the method.
local vm = require "escapement"
local Shape = vm.interface("Shape", { area = vm.func({}, vm.i64) })
local Square = vm.struct("Square", { side = vm.i64 })
Square.area = vm.noinline(function(self) return self.side * self.side end)

local function run(n)
  return vm.as(Shape, Square { side = n }):area()
end

vm.case("boxes", {
  setup = function() return 3 end,
  run = run,
  options = { model = "net8" },
  expect = { result = 9, max_bytes = 0 },
})
