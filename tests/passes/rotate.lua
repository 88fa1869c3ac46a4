-- The loop's test is copied in front of it, so that the one inside comes at the end of each turn.
local vm = require "escapement"

local function run(n)
  local sum = 0
  while sum < n do sum = sum + 1 end
  return sum
end

vm.case("rotate", {
  setup = function() return 3 end,
  run = run,
  expect = { result = 3 },
})
