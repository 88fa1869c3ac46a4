-- A method needs an address for `self`, so the struct is put in the frame. After inlining it can be values again.
local vm = require "escapement"
local Counter = vm.struct("Counter", { count = vm.i64 })
function Counter:step() self.count = self.count + 1 end

local function run(n)
  local counter = Counter { count = n }
  counter:step()
  return counter.count
end

vm.case("structs", {
  setup = function() return 3 end,
  run = run,
  expect = { result = 4 },
})
