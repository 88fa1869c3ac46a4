-- Nothing reads the node, so the store that makes it hold itself goes, and scalar replacement can then remove it.
local vm = require "escapement"
local Node = vm.class("Node")
vm.fields(Node, { other = Node })

local function run(n)
  local node = Node()
  node.other = node
  return n
end

vm.case("unread", { setup = function() return 3 end, run = run, expect = { result = 3 } })
