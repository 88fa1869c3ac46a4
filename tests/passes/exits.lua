-- Scalar replacement makes the point on the way out to the cold path. That work moves to the interpreter too.
local vm = require "escapement"
local Point = vm.class("Point", { x = vm.i64 })
local G = vm.statics { last = Point }

local function run(n)
  local point = Point { x = n }
  if n < 0 then G.last = point end
  return point.x
end

vm.case("exits", {
  setup = function() return 3 end,
  run = run,
  expect = { result = 3, max_bytes = 0 },
})
