-- The twin of bench/peers/dotnet/Tiers.cs.
local vm = require "escapement"

local Total = vm.class("Total", { sum = vm.i64 })

vm.case("object_after_a_loop", {
  params = { turns = { 500, 900, 20000 } },
  setup = function(p) return p.turns end,
  run = function(turns)
    local sum = 0
    for i = 0, turns - 1 do sum = sum + i end
    return Total { sum = sum }.sum
  end,
})
