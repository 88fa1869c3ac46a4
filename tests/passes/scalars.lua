-- The point is only written and read, so its field becomes a value, and it is never made.
local vm = require "escapement"
local Point = vm.class("Point", { x = vm.i64 })

local function run(n)
  local point = Point { x = n }
  point.x = point.x + 1
  return point.x
end

vm.case("scalars", {
  setup = function() return 3 end,
  run = run,
  expect = { result = 4, max_bytes = 0 },
})
