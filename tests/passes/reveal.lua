-- .NET 10 does not tell the references in a struct apart, which `widen` stands for until the escape analysis is over.
local vm = require "escapement"
local Point = vm.class("Point", { x = vm.i64 })
local Pair = vm.struct("Pair", { left = Point, right = Point })

local function run(n)
  local pair = Pair { left = Point { x = n }, right = Point { x = 1 } }
  return pair.left.x
end

vm.case("reveal", {
  options = { model = "net10" },
  setup = function() return 3 end,
  run = run,
  expect = { result = 3, max_bytes = 0 },
})
