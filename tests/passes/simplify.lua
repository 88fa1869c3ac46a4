-- Once `scale` is inlined its factor is a constant, so the branch and the multiplication fold away.
local vm = require "escapement"

local function scale(n, factor)
  if factor < 0 then return 0 end
  return n * factor
end

local function run(n)
  return scale(n, 1)
end

vm.case("simplify", {
  setup = function() return 3 end,
  run = run,
  expect = { result = 3 },
})
