-- The branch has never been taken, so it becomes an exit to the interpreter, and its allocation goes with it.
local vm = require "escapement"
local Point = vm.class("Point", { x = vm.i64 })
local G = vm.statics { last = Point }

local function run(n)
  if n < 0 then G.last = Point { x = n } end
  return n
end

vm.case("prune", {
  setup = function() return 3 end,
  run = run,
  expect = { result = 3 },
})
