-- A top-down splay tree with payloads, checked against a persistent red-black tree (Okasaki's).
local vm = require "escapement"
local i32 = vm.i32
local Random = vm.class("Random", { seed = vm.i64 })
function Random:below(n) self.seed = self.seed * 48271 % 2147483647; return self.seed % n end

local Payload, Ints = vm.class("Payload"), vm.array(i32)
vm.fields(Payload, { left = Payload, right = Payload, data = Ints })
local function payload(depth, key)
  if depth > 0 then return Payload { left = payload(depth - 1, key), right = payload(depth - 1, key + 1) } end
  local data = Ints(6)
  data[key % 6] = key
  return Payload { data = data }
end
function Payload:sum()
  if not self.data then return self.left:sum() + self.right:sum() end
  local sum = 0
  for x in vm.each(self.data) do sum = sum + x end
  return sum
end
local Node = vm.class("Node")
vm.fields(Node, { key = i32, value = Payload, left = Node, right = Node })
local Splay = vm.class("Splay", { root = Node })
function Splay:splay(key)
  if not self.root then return end
  local dummy = Node {}
  local left, right, at = dummy, dummy, self.root
  while key ~= at.key do
    if key < at.key then
      if not at.left then break end
      if key < at.left.key then
        local up = at.left
        at.left, up.right = up.right, at
        at = up
        if not at.left then break end
      end
      right.left, right, at = at, at, at.left
    else
      if not at.right then break end
      if key > at.right.key then
        local up = at.right
        at.right, up.left = up.left, at
        at = up
        if not at.right then break end
      end
      left.right, left, at = at, at, at.right
    end
  end
  left.right, right.left = at.left, at.right
  at.left, at.right = dummy.right, dummy.left
  self.root = at
end
function Splay:insert(key, value)
  self:splay(key)
  local root = self.root
  if root and root.key == key then return false end
  local node = Node { key = key, value = value }
  if root and key > root.key then
    node.left, node.right, root.right = root, root.right, nil
  elseif root then
    node.right, node.left, root.left = root, root.left, nil
  end
  self.root = node
  return true
end
function Splay:remove(key)
  self:splay(key)
  local root = self.root
  if not root or root.key ~= key then return false end
  self.root = root.left or root.right
  if root.left then self:splay(key); self.root.right = root.right end
  return true
end
local function walk(node, visit)
  while node do
    walk(node.left, visit)
    visit(node)
    node = node.right
  end
end

local Tree = vm.class("Tree")
vm.fields(Tree, { red = vm.bool, key = i32, live = vm.bool, left = Tree, right = Tree })
local function tree(red, left, from, right)
  return Tree { red = red, left = left, key = from.key, live = from.live, right = right }
end
local function is_red(t) return t ~= nil and t.red end
local function fixed(a, x, b, y, c, z, d) return tree(true, tree(false, a, x, b), y, tree(false, c, z, d)) end
local function balance(l, t, r)
  if not t.red then
    if is_red(l) and is_red(l.left) then return fixed(l.left.left, l.left, l.left.right, l, l.right, t, r) end
    if is_red(l) and is_red(l.right) then return fixed(l.left, l, l.right.left, l.right, l.right.right, t, r) end
    if is_red(r) and is_red(r.left) then return fixed(l, t, r.left.left, r.left, r.left.right, r, r.right) end
    if is_red(r) and is_red(r.right) then return fixed(l, t, r.left, r, r.right.left, r.right, r.right.right) end
  end
  return tree(t.red, l, t, r)
end
local function put(root, key, live)
  local function into(t)
    if not t then return Tree { red = true, key = key, live = live } end
    if key < t.key then return balance(into(t.left), t, t.right) end
    if key > t.key then return balance(t.left, t, into(t.right)) end
    return tree(t.red, t.left, Tree { key = key, live = live }, t.right)
  end
  local t = into(root)
  return tree(false, t.left, t, t.right)
end

vm.case("trees", {
  run = function()
    local random, splay, versions = Random { seed = 7 }, Splay {}, vm.array(Tree)(8)
    local persistent = put(nil, 0, false)
    for i = 1, 600 do
      local key = random:below(400)
      if i % 3 == 0 then splay:remove(key) else splay:insert(key, payload(2, key)) end
      persistent = put(persistent, key, i % 3 ~= 0)
      versions[i % 8] = persistent
    end
    local a, b, sum = 0, 0, 0
    walk(splay.root, function(n) a = (a * 31 + n.key) % 1000003; sum = sum + n.value:sum() end)
    walk(persistent, function(t) if t.live then b = (b * 31 + t.key) % 1000003 end end)
    assert(a == b, "the trees differ")
    walk(versions[3], function(t) sum = sum + (t.red and 1 or 0) end)
    return a * 1000000 + sum
  end,
  expect = { result = 715939168755 },
})
