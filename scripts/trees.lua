-- Two classic collector workloads: many short-lived trees beside one that is kept.
--   escapement run trees.lua --gc gen,boehm,boehm-incremental     throughput against the longest pause
--   escapement run trees.lua --nursery 4M                         what a small nursery promotes
local vm = require "escapement"

local function trees_of(Node)
  local function build(depth)
    if depth == 0 then return Node() end
    return Node { left = build(depth - 1), right = build(depth - 1) }
  end
  local function count(node)
    if node.left == nil then return 1 end
    return 1 + count(node.left) + count(node.right)
  end
  return build, count
end

do
  local Node = vm.class("Node")
  vm.fields(Node, { left = Node, right = Node })
  local build, count = trees_of(Node)

  vm.case("binary_trees", {
    params = { size = 18 },
    run = function(_, p)
      local nodes = count(build(p.size + 1))
      local kept = build(p.size)
      for depth = 4, p.size, 2 do
        for _ = 1, bit.lshift(1, p.size - depth + 4) do nodes = nodes + count(build(depth)) end
      end
      return nodes + count(kept)
    end,
    expect = function(p) return p.size == 18 and { result = 68332206 } or nil end,
  })
end

do
  local Node, Doubles = vm.class("WideNode"), vm.array(vm.f64)
  vm.fields(Node, { left = Node, right = Node, a = vm.i32, b = vm.i32 })
  local build, count = trees_of(Node)
  local function nodes_at(depth) return bit.lshift(2, depth) - 1 end

  local function grow(parent, depth)
    if depth > 0 then
      parent.left = Node()
      parent.right = Node()
      grow(parent.left, depth - 1)
      grow(parent.right, depth - 1)
    end
    return parent
  end

  vm.case("gcbench", {
    params = { size = 18 },
    run = function(_, p)
      local nodes = count(build(p.size))
      local kept = grow(Node(), p.size - 2)
      local reciprocals = Doubles(500000)
      for k = 1, 249999 do reciprocals[k] = 1 / k end
      for depth = 4, p.size - 2, 2 do
        local trees = math.floor(2 * nodes_at(p.size) / nodes_at(depth))
        for _ = 1, trees do nodes = nodes + count(grow(Node(), depth)) end
        for _ = 1, trees do nodes = nodes + count(build(depth)) end
      end
      return nodes + count(kept) + math.floor(1 / reciprocals[1000] + 0.5)
    end,
    expect = function(p) return p.size == 18 and { result = 15334862 } or nil end,
  })
end
