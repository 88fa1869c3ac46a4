-- The inlined generator dispatches on its state in every turn. Each state gets its own way round, and that folds.
local vm = require "escapement"
local Cursor = vm.interface("Cursor", { move_next = vm.func({}, vm.bool), current = vm.func({}, vm.i64) })

local countdown = vm.generator({ vm.i64 }, Cursor, function(n)
  while n > 0 do
    vm.yield(n)
    n = n - 1
  end
end)

local function run(n)
  local cursor, sum = countdown(n), 0
  while cursor:move_next() do sum = sum + cursor:current() end
  return sum
end

vm.case("states", {
  setup = function() return 3 end,
  run = run,
  expect = { result = 6 },
})
