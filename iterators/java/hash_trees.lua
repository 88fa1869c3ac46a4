-- A hash map's crowded buckets. Their nodes are larger, and form a search tree, by hash and then by any natural order.
-- They are still a chain too, which gives the order of iteration: the root is first, and a new node follows its parent.
local vm = require "escapement.language"
local keys = require "escapement.iterators.keys"
local objects = require "escapement.java.objects"
local red_black = require "escapement.java.red_black"
local type_name = require "escapement.iterators.type_name"

local noinline = vm.noinline
local LONGEST_REVERTED = 6 -- a tree that the table's growth leaves with so few nodes becomes a plain chain

-- The JDK compares two keys only if they are of one class, which itself declares the order.
local is_comparable = vm.generic(function(K)
  local declared = getmetatable(K)
  return K == vm.string or declared.kind == "class" and not declared.is_extended and keys.has_method(K, "compare_to")
end)

-- Which way from `node` a key lies, or 0 if it may be either.
local function direction(K, hash, key, node)
  if hash ~= node.hash then return hash < node.hash and -1 or 1 end
  if not is_comparable(K) or key == nil or node.key == nil then return 0 end
  return objects.compare(K, nil, key, node.key)
end

---The class of the nodes, and what is done to a bucket of them. `moved(map, old, new)` is told of each replaced node.
return function(Node, K, V, moved)
  local Tree = vm.class(type_name("HashMap.TreeNode", K, V), nil, Node)
  local fields = { parent = Tree, left = Tree, right = Tree, previous = Tree, is_red = vm.bool }
  if not Node.fields.later then fields.earlier, fields.later = Node, Node end
  vm.fields(Tree, fields)
  local trees = { Node = Tree }

  local function link(previous, node)
    if previous ~= nil then previous.link = node end
    if node ~= nil then vm.as(Tree, node).previous = previous end
  end

  local function put_root_first(buckets, bucket)
    local first = vm.as(Tree, buckets[bucket])
    local root = red_black.root(first)
    if root == first then return end
    link(root.previous, root.link)
    link(root, first)
    root.previous, buckets[bucket] = nil, root
  end

  local function hang(root, node)
    local parent, on_left, below = root, false, root
    while below ~= nil do
      parent, on_left = below, direction(K, node.hash, node.key, below) < 0
      if on_left then below = parent.left else below = parent.right end
    end
    red_black.insert(parent, on_left, node)
    return parent
  end

  local function build(buckets, bucket)
    local first = vm.as(Tree, buckets[bucket])
    first.parent, first.left, first.right, first.previous, first.is_red = nil, nil, nil, nil, false
    local node = first
    while node.link ~= nil do
      link(node, node.link)
      node = vm.as(Tree, node.link)
      hang(red_black.root(first), node)
    end
    put_root_first(buckets, bucket)
  end

  -- Replaces each node of the chain with one of `Class`.
  local function recast(Class, map, bucket)
    local old, last = map.buckets[bucket], vm.zero(Node)
    while old ~= nil do
      local new = vm.as(Node, Class { hash = old.hash, key = old.key, value = old.value })
      moved(map, old, new)
      if last == nil then map.buckets[bucket] = new else last.link = new end
      old, last = old.link, new
    end
  end

  local search
  search = vm.typed({ Tree, vm.i32, K }, Tree, function(node, hash, key)
    while node ~= nil do
      if node.hash == hash and objects.same_or_equal(K, key, node.key) then return node end
      local sign = direction(K, hash, key, node)
      local found = sign == 0 and search(node.right, hash, key) or nil
      if found ~= nil then return found end
      if sign > 0 then node = node.right else node = node.left end
    end
    return nil
  end)

  trees.find = noinline(function(first, hash, key)
    return vm.as(Node, search(red_black.root(vm.as(Tree, first)), hash, key))
  end)

  trees.plant = noinline(function(map, bucket)
    recast(Tree, map, bucket)
    build(map.buckets, bucket)
  end)

  trees.add = noinline(function(buckets, bucket, hash, key, value)
    local node = Tree { hash = hash, key = key, value = value }
    local parent = hang(red_black.root(vm.as(Tree, buckets[bucket])), node)
    link(node, parent.link)
    link(parent, node)
    put_root_first(buckets, bucket)
    return vm.as(Node, node)
  end)

  ---While a cursor `is_walking`, the other nodes and their order have to stay.
  trees.remove = noinline(function(map, bucket, given, is_walking)
    local node, buckets = vm.as(Tree, given), map.buckets
    local root = red_black.root(node)
    local is_small = root.right == nil or root.left == nil or root.left.left == nil
    link(node.previous, node.link)
    if node.previous == nil then buckets[bucket] = node.link end
    if is_small and not is_walking then return recast(Node, map, bucket) end
    red_black.remove(node)
    if not is_walking then put_root_first(buckets, bucket) end
  end)

  ---Settles a bucket into which the table's growth has put tree nodes: all those of a tree, if it `is_whole`.
  trees.regrow = noinline(function(map, bucket, is_whole)
    local node, count = map.buckets[bucket], 0
    while node ~= nil do node, count = node.link, count + 1 end
    if count <= LONGEST_REVERTED then return recast(Node, map, bucket) end
    if not is_whole then build(map.buckets, bucket) end
  end)

  return trees
end
