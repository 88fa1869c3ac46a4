-- HashMap(K, V), after Java's: an object for each entry, chained from a table whose length is a power of two.
-- The table is made at the first `set`. Until then `threshold` holds the length that it is to have.
local vm = require "escapement.language"
local growable = require "escapement.iterators.growable"
local keys = require "escapement.iterators.keys"
local protocols = require "escapement.iterators.protocols"
local type_name = require "escapement.iterators.type_name"

local i32 = vm.i32
local FIRST_LENGTH, MAX_LENGTH = 16, 2 ^ 30

local function table_length(capacity)
  local length = 1
  while length < capacity and length < MAX_LENGTH do length = 2 * length end
  return length
end

-- Folds the high bits in, since the mask alone would ignore them.
local function bucket_of(hash, buckets) return bit.band(bit.bxor(hash, bit.rshift(hash, 16)), #buckets - 1) end

---@type fun(K: table, V: table): table
return vm.generic(function(K, V)
  local name = type_name("HashMap", K, V)
  local Pair, absent = protocols.Pair(K, V), keys.absent(K)
  local Node = vm.class(type_name("HashMapNode", K, V))
  vm.fields(Node, { hash = i32, key = K, value = V, link = Node })
  local Buckets, Iterator, no_buckets = vm.array(Node), protocols.Iterator(Pair), growable.empty(Node)
  local Map = vm.class(name, {
    buckets = Buckets, size = i32, version = i32, threshold = i32,
    load_factor = vm.f32, key_view = vm.any, value_view = vm.any, entry_view = vm.any, -- only for Java's size
  })
  local Cursor = vm.class(type_name("HashMapCursor", K, V), {
    map = Map, node = Node, bucket = i32, remaining = i32, version = i32,
  })

  -- The key's node and the one before it in its chain; nil for either that does not exist.
  local function find(map, wanted)
    local key = keys.normal(K, wanted)
    local hash = keys.hash(K, key)
    if map.size == 0 then return nil, nil, hash end
    local node, previous = map.buckets[bucket_of(hash, map.buckets)], nil
    while node and not (node.hash == hash and keys.equal(K, node.key, key)) do node, previous = node.link, node end
    return node, previous, hash
  end

  local function chain(buckets, node)
    local bucket = bucket_of(node.hash, buckets)
    node.link, buckets[bucket] = buckets[bucket], node
  end

  local grow = vm.slow_path(function(map)
    local length = #map.buckets == 0 and map.threshold or 2 * #map.buckets
    local buckets = Buckets(length)
    for first in vm.each(map.buckets) do
      local node = first
      while node do
        local rest = node.link
        chain(buckets, node)
        node = rest
      end
    end
    map.buckets, map.threshold = buckets, vm.div(3 * length, 4)
  end)

  ---@param capacity? integer buckets in the first table, rounded up to a power of two
  function Map.new(capacity)
    if not capacity then return Map { buckets = no_buckets.array, threshold = FIRST_LENGTH } end
    return Map { buckets = no_buckets.array, threshold = table_length(growable.requested(capacity, FIRST_LENGTH)) }
  end
  vm.optional(1, Map.new)
  vm.inline(Map.new) -- it stands for two small constructors

  ---@return integer
  function Map:count() return self.size end

  ---@return boolean
  function Map:contains(key) return find(self, key) ~= nil end

  ---Traps if the key is absent.
  function Map:get(key)
    local node = find(self, key)
    if not node then absent(key) end
    return node.value
  end

  ---Adds the key, or replaces its value.
  function Map:set(key, value)
    local node, _, hash = find(self, key)
    if node then
      node.value = value
    else
      if #self.buckets == 0 then grow(self) end
      chain(self.buckets, Node { hash = hash, key = key, value = value })
      self.size = self.size + 1
      if self.size > self.threshold then grow(self) end
    end
    self.version = self.version + 1
  end

  ---@return boolean removed false if the key was absent
  function Map:remove(key)
    local node, previous, hash = find(self, key)
    if not node then return false end
    if previous then previous.link = node.link else self.buckets[bucket_of(hash, self.buckets)] = node.link end
    self.size, self.version = self.size - 1, self.version + 1
    return true
  end

  function Map:iterator()
    return vm.as(Iterator, Cursor { map = self, remaining = self.size, version = self.version })
  end

  function Cursor:has_next()
    if self.version ~= self.map.version then error("the map changed while it was being iterated") end
    return self.remaining > 0
  end

  function Cursor:next()
    if self.version ~= self.map.version then error("the map changed while it was being iterated") end
    if self.remaining == 0 then error("next() on an iterator with no elements left") end
    local node = self.node
    while not node do node, self.bucket = self.map.buckets[self.bucket], self.bucket + 1 end
    self.node, self.remaining = node.link, self.remaining - 1
    return Pair { key = node.key, value = node.value }
  end

  return Map
end)
