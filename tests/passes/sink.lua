-- The point escapes in every other call. It is cloned to the heap on that branch, and the original no longer escapes.
local vm = require "escapement"
local Point = vm.class("Point", { x = vm.i64 })
local G = vm.statics { keeps = vm.bool, last = Point }

local function run(n)
  local point = Point { x = n }
  G.keeps = not G.keeps
  if G.keeps then G.last = point end
  return point.x
end

vm.case("sink", {
  setup = function() return 3 end,
  run = run,
  expect = { result = 3 },
})
