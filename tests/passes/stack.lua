-- The callee needs a real object but does not keep it, so the point can live in the frame.
local vm = require "escapement"
local Point = vm.class("Point", { x = vm.i64 })
local x_of = vm.noinline(function(point) return point.x end)

local function run(n)
  return x_of(Point { x = n })
end

vm.case("stack", {
  setup = function() return 3 end,
  run = run,
  expect = { result = 3, max_bytes = 0 },
})
