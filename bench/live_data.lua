-- How pauses grow with what is live: a full collection should follow it, and a young one should not.
local vm = require "escapement"

local Node = vm.class("Node")
vm.fields(Node, { next = Node, value = vm.i64 })
local G = vm.statics { newest = Node }

local function list(p)
  local head = vm.zero(Node)
  for value = 1, p.nodes do head = Node { next = head, value = value } end
  vm.collect("full")
  return head
end

local params = { nodes = { 500000, 5000000 } }
vm.case("full", { params = params, setup = list, run = function() vm.collect("full") end })
vm.case("young", { params = params, setup = list, run = function() G.newest = Node() end })
