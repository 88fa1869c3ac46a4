-- The loop follows links from a fresh node. Each peeled turn reads one known node, whose link is then known too.
local vm = require "escapement"
local Node = vm.class("Node")
vm.fields(Node, { owner = Node, next = Node })

local function run(n)
  local node = Node()
  node.owner = node
  while node do n, node = n + 1, node.next end
  return n
end

vm.case("walk", { setup = function() return 3 end, run = run, expect = { result = 4 } })
