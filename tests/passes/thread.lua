-- Each return of the inlined test knows which way the caller's branch will go, so it can jump straight there.
local vm = require "escapement"

local function is_small(n)
  if n < 10 then return true end
  return false
end

local function run(n)
  if is_small(n) then return 1 end
  return 2
end

vm.case("thread", {
  setup = function() return 3 end,
  run = run,
  expect = { result = 1 },
})
