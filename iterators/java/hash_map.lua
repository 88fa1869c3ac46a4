-- HashMap(K, V) and LinkedHashMap(K, V): chains of nodes from a table whose length is a power of two. They iterate in
-- the JDK's order. A long chain becomes a tree, which hash_trees.lua looks after.
local vm = require "escapement.language"
local hash_trees = require "escapement.java.hash_trees"
local map = require "escapement.java.map"
local objects = require "escapement.java.objects"
local support = require "escapement.java.support"
local type_name = require "escapement.iterators.type_name"

local bool, i32, sized, inline = vm.bool, vm.i32, vm.sized, vm.inline
local FIRST_LENGTH, MAX_LENGTH, LOAD_FACTOR = 16, 2 ^ 30, 0.75
-- A chain becomes a tree when `put` finds this many in it, or a computed key one fewer. A small table grows instead.
local LONGEST_CHAIN, LEAST_WITH_TREES = 8, 64
local BYTES = { find = 150, put = 300, remove = 291, compute_if_absent = 330, compute = 339, merge = 346 }

local table_length = sized(32, function(capacity)
  local length = 1
  while length < capacity and length < MAX_LENGTH do length = 2 * length end
  return length
end)

local length_for = inline(function(count) return table_length(math.ceil(count / LOAD_FACTOR)) end)

-- Folds the high bits in, since the mask alone would ignore them.
local spread = inline(function(K, key)
  local hash = objects.hash(K, key)
  return bit.bxor(hash, bit.rshift(hash, 16))
end)

local bucket_of = inline(function(buckets, hash) return bit.band(hash, #buckets - 1) end)

local is_same = inline(function(a, b) return vm.as(vm.any, a) == vm.as(vm.any, b) end)
local are_objects = inline(function(a, b) return a ~= nil and b ~= nil end)

-- Parts a chain between its own bucket and the one `distance` further on, and keeps the order within each.
local split = inline(function(buckets, bucket, distance, node)
  local low, high = vm.zero(vm.typeof(node)), vm.zero(vm.typeof(node))
  while node ~= nil do
    if bit.band(node.hash, distance) == 0 then
      if low == nil then buckets[bucket] = node else low.link = node end
      low = node
    else
      if high == nil then buckets[bucket + distance] = node else high.link = node end
      high = node
    end
    node = node.link
  end
  if low ~= nil then low.link = nil end
  if high ~= nil then high.link = nil end
  return low == nil or high == nil
end)

-- Until there is a table, `threshold` is the length that was asked for, or 0.
local resize = sized(356, function(self)
  local old, trees = self.buckets, vm.typeof(self).trees
  local length = old ~= nil and 2 * #old or self.threshold > 0 and self.threshold or FIRST_LENGTH
  self.buckets, self.threshold = vm.typeof(old)(length), math.floor(length * LOAD_FACTOR)
  if old == nil then return end
  for bucket = 0, #old - 1 do
    local first = old[bucket]
    local is_tree = vm.is(trees.Node, first) and first.link ~= nil
    local is_whole = split(self.buckets, bucket, #old, first)
    if is_tree then
      trees.regrow(self, bucket, is_whole)
      trees.regrow(self, bucket + #old, is_whole)
    end
  end
end)

local relieve = vm.noinline(function(self, bucket)
  if #self.buckets < LEAST_WITH_TREES then resize(self) else vm.typeof(self).trees.plant(self, bucket) end
end)

local first_from = inline(function(buckets, bucket)
  for index = bucket, #buckets - 1 do
    if buckets[index] ~= nil then return buckets[index] end
  end
  return nil
end)

local link_last = inline(function(self, node)
  if self.tail == nil then self.head = node else self.tail.later = node end
  node.earlier, self.tail = self.tail, node
end)

local unlink = inline(function(self, node)
  if node.earlier == nil then self.head = node.later else node.earlier.later = node.later end
  if node.later == nil then self.tail = node.earlier else node.later.earlier = node.earlier end
end)

local move_to_end = sized(217, function(self, node)
  if self.tail == node then return end
  unlink(self, node)
  link_last(self, node)
  node.later, self.version = nil, self.version + 1
end)

local function take_place(self, old, new)
  new.earlier, new.later = old.earlier, old.later
  if old.earlier == nil then self.head = new else old.earlier.later = new end
  if old.later == nil then self.tail = new else old.later.earlier = new end
end

local function define_table(Map, Node, K, V, is_linked)
  local trees = hash_trees(Node, K, V, is_linked and take_place or function(_, _, _) end)
  Map.trees = trees

  -- As in the JDK, the first node of a chain has a call of `equals` to itself. Where either call runs seldom, it is not
  -- inlined, and the key escapes.
  Map.find = inline(function(self, key)
    local hash, buckets, equals = spread(K, key), self.buckets, objects.equals_of(K)
    if buckets == nil then return vm.zero(Node) end
    local node = buckets[bucket_of(buckets, hash)]
    if node == nil then return node end
    if node.hash == hash and (is_same(key, node.key) or are_objects(key, node.key) and equals(key, node.key)) then
      return node
    end
    if node.link ~= nil and vm.is(trees.Node, node) then return trees.find(node, hash, key) end
    repeat
      node = node.link
    until node == nil
      or node.hash == hash and (is_same(key, node.key) or are_objects(key, node.key) and equals(key, node.key))
    return node
  end)

  Map.make_room = inline(function(self)
    if self.buckets == nil or self.length > self.threshold then resize(self) end
  end)

  Map.reserve = inline(function(self, count)
    if self.buckets == nil then self.threshold = math.max(self.threshold, length_for(count)) end
    while self.buckets ~= nil and count > self.threshold do resize(self) end
  end)

  -- A computed key goes to the front of its chain, and leaves the table to grow at the next change.
  Map.attach = inline(function(self, key, value, is_computed)
    if self.buckets == nil then resize(self) end
    local buckets, hash = self.buckets, spread(K, key)
    local bucket = bucket_of(buckets, hash)
    local last, count = buckets[bucket], 1
    if vm.is(trees.Node, last) then
      local node = trees.add(buckets, bucket, hash, key, value)
      if is_linked then link_last(self, node) end
    else
      local node = Node { hash = hash, key = key, value = value }
      while last ~= nil and last.link ~= nil do last, count = last.link, count + 1 end
      if is_computed or last == nil then node.link, buckets[bucket] = buckets[bucket], node else last.link = node end
      if is_linked then link_last(self, node) end
      if count >= (is_computed and LONGEST_CHAIN - 1 or LONGEST_CHAIN) then relieve(self, bucket) end
    end
    self.length, self.version = self.length + 1, self.version + 1
    if not is_computed and self.length > self.threshold then resize(self) end
  end)

  Map.detach = inline(function(self, node, is_walking)
    local bucket = bucket_of(self.buckets, node.hash)
    local previous = self.buckets[bucket]
    if is_linked then unlink(self, node) end
    if vm.is(trees.Node, node) then
      trees.remove(self, bucket, node, is_walking == true)
    elseif previous == node then
      self.buckets[bucket] = node.link
    else
      while previous.link ~= node do previous = previous.link end
      previous.link = node.link
    end
    self.length, self.version = self.length - 1, self.version + 1
  end)

  Map.touch = inline(function(self, node)
    if is_linked and node ~= nil and self.access_order then move_to_end(self, node) end
  end)

  Map.first_node = inline(function(self)
    if is_linked then return self.head end
    return self.length > 0 and first_from(self.buckets, 0) or nil
  end)

  Map.after = inline(function(self, node)
    if is_linked then return node.later end
    return node.link or first_from(self.buckets, bucket_of(self.buckets, node.hash) + 1)
  end)
end

local function hash_map(name, K, V, is_linked, Stored)
  local Node = vm.class(type_name(is_linked and "LinkedHashMap.Entry" or "HashMap.Node", K, V))
  local node_fields = { hash = i32, key = K, value = Stored or V, link = Node }
  local fields = map.fields(K, V, { buckets = vm.array(Node), threshold = i32, load_factor = vm.f32 })
  local layout = { name = name, Node = Node, bytes = BYTES }
  if is_linked then
    node_fields.earlier, node_fields.later = Node, Node
    fields.head, fields.tail, fields.access_order, fields.put_mode = Node, Node, bool, i32
    layout.cursor_fields, layout.view_fields = { reversed = bool }, { reversed = bool }
  else
    layout.cursor_fields, layout.spliterator_fields = { index = i32 }, { index = i32, fence = i32 }
  end
  map.entry(vm.fields(Node, node_fields), K, V)

  local Map = vm.class(type_name(name, K, V), fields)
  define_table(Map, Node, K, V, is_linked)

  ---An empty map that takes `count` keys without growing.
  Map.with_room_for = inline(function(count) return Map { threshold = length_for(count) } end)

  local with_capacity = inline(function(capacity, load_factor)
    if support.overload(vm.typeof(capacity)) ~= "number" then
      support.refuse("a load factor follows a capacity: to copy a collection, pass only that")
    end
    support.check_capacity(capacity)
    if load_factor ~= LOAD_FACTOR then error("a map's load factor can only be 0.75") end
    return Map { threshold = table_length(capacity) }
  end)

  ---With nothing, a map to copy, or a capacity. A load factor and `access_order` may follow that.
  Map.new = vm.overloads(inline(function() return Map() end), inline(function(source)
    if support.overload(vm.typeof(source)) == "number" then return with_capacity(source, LOAD_FACTOR) end
    local self = Map()
    self:put_all(source)
    return self
  end), with_capacity, inline(function(capacity, load_factor, access_order)
    if not is_linked then support.refuse("only a LinkedHashMap has an access order") end
    local self = with_capacity(capacity, load_factor)
    self.access_order = access_order
    return self
  end))

  support.definer(Map)("clear", 50, {}, nil, function(self)
    for bucket = 0, (self.length > 0 and #self.buckets or 0) - 1 do self.buckets[bucket] = nil end
    if is_linked then self.head, self.tail = nil, nil end
    self.length, self.version = 0, self.version + 1
  end)
  return map.complete(Map, K, V, layout)
end

-- A HashMap that can hold other objects than values of V for a while, as Java's can because its types are erased.
local ErasedHashMap = vm.generic(function(K, V)
  local any = vm.any
  local Map = hash_map("HashMap", K, V, false, any)
  local define = support.definer(Map)
  define("compute_erased", BYTES.compute_if_absent, { K, vm.func({}, any) }, any, function(self, key, make)
    self:make_room()
    local node = self:find_to_change(key)
    if node ~= nil then return node.value end
    local value = make()
    self:attach(key, value, true)
    return value
  end)
  define("replace_erased", 116, { vm.func({ any }, any) }, nil, function(self, change)
    local node = self:first_node()
    while node ~= nil do node.value, node = change(node.value), self:after(node) end
  end)
  return Map
end)

return {
  ErasedHashMap = ErasedHashMap,
  HashMap = vm.generic(function(K, V) return hash_map("HashMap", K, V, false) end),
  LinkedHashMap = vm.generic(function(K, V) return hash_map("LinkedHashMap", K, V, true) end),
}
