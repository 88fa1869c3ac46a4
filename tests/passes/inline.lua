-- The callee's blocks take the place of the call, and its return becomes a jump.
local vm = require "escapement"

local function square(n) return n * n end

local function run(n)
  return square(n) + 1
end

vm.case("inline", {
  setup = function() return 3 end,
  run = run,
  expect = { result = 10 },
})
