-- The two nodes hold each other, so scalar replacement cannot start. The loads are answered from the stores instead.
local vm = require "escapement"
local Node = vm.class("Node")
vm.fields(Node, { other = Node, value = vm.i64 })

local function run(n)
  local first = Node { value = n }
  local second = Node { other = first }
  first.other = second
  return first.other.other.value
end

vm.case("forward", { setup = function() return 3 end, run = run, expect = { result = 3 } })
