-- Dictionary(K, V), after .NET's: entries are structs in one array, chained by index, and the cursor is a struct.
-- A link is an entry's index plus one, so that zeroed memory reads as "none". Removed entries form the `free` chain.
local vm = require "escapement.language"
local growable = require "escapement.iterators.growable"
local keys = require "escapement.iterators.keys"
local protocols = require "escapement.iterators.protocols"
local type_name = require "escapement.iterators.type_name"

local i32, Links = vm.i32, vm.array(vm.i32)
local REMOVED = -1 -- in place of a hash, which is never negative

local function prime_above(floor)
  local candidate, divisor = math.max(3, floor + 1), 2
  while divisor * divisor <= candidate do
    if candidate % divisor == 0 then candidate, divisor = candidate + 1, 1 end
    divisor = divisor + 1
  end
  return candidate
end

---@type fun(K: table, V: table): table
return vm.generic(function(K, V)
  local name = type_name("Dictionary", K, V)
  local Pair, absent = protocols.Pair(K, V), keys.absent(K)
  local Entry = vm.struct(type_name("DictionaryEntry", K, V), { hash = i32, link = i32, key = K, value = V })
  local Map = vm.class(name, {
    buckets = Links, entries = vm.array(Entry), used = i32, size = i32, free = i32, version = i32,
  })
  local Cursor = vm.struct(type_name("DictionaryCursor", K, V), {
    map = Map, index = i32, stop = i32, version = i32, pair = Pair,
  })
  local no_entries = growable.empty(Entry)

  -- The index of the key's entry and of the one before it in its chain; -1 for either that does not exist.
  local function find(map, key, hash)
    if map.size == 0 then return -1, -1 end
    local entries, index, previous = map.entries, map.buckets[hash % #map.buckets] - 1, -1
    while index >= 0 and not (entries[index].hash == hash and keys.equal(K, entries[index].key, key)) do
      index, previous = entries[index].link - 1, index
    end
    return index, previous
  end

  local function chain(map, index)
    local bucket = map.entries[index].hash % #map.buckets
    map.entries[index].link, map.buckets[bucket] = map.buckets[bucket], index + 1
  end

  -- Runs only when the free chain is empty, so every entry is live.
  local grow = vm.slow_path(function(map)
    local capacity = prime_above(2 * map.used)
    map.entries, map.buckets = growable.resized(map.entries, map.used, capacity), Links(capacity)
    for index = 0, map.used - 1 do chain(map, index) end
  end)

  local function claim_entry(map)
    local index = map.free - 1
    if index >= 0 then
      map.free = map.entries[index].link
      return index
    end
    if map.used == #map.entries then grow(map) end
    map.used = map.used + 1
    return map.used - 1
  end

  ---@param capacity? integer entries to make room for
  function Map.new(capacity)
    local wanted = capacity and growable.requested(capacity, 0) or 0
    if wanted == 0 then return Map { entries = no_entries.array } end
    local length = prime_above(wanted - 1)
    return Map { entries = vm.array(Entry)(length), buckets = Links(length) }
  end
  vm.inline(Map.new) -- it stands for two small constructors

  ---@return integer
  function Map:count() return self.size end

  ---@return boolean
  function Map:contains(wanted)
    local key = keys.normal(K, wanted)
    return find(self, key, keys.hash(K, key)) >= 0
  end

  ---Traps if the key is absent.
  function Map:get(wanted)
    local key = keys.normal(K, wanted)
    local index = find(self, key, keys.hash(K, key))
    if index < 0 then absent(key) end
    return self.entries[index].value
  end

  ---Adds the key, or replaces its value.
  function Map:set(wanted, value)
    local key = keys.normal(K, wanted)
    local hash = keys.hash(K, key)
    local index = find(self, key, hash)
    if index < 0 then
      index = claim_entry(self)
      self.entries[index].hash, self.entries[index].key = hash, key
      chain(self, index)
      self.size = self.size + 1
    end
    self.entries[index].value = value
    self.version = self.version + 1
  end

  ---@return boolean removed false if the key was absent
  function Map:remove(wanted)
    local key = keys.normal(K, wanted)
    local hash = keys.hash(K, key)
    local index, previous = find(self, key, hash)
    if index < 0 then return false end
    local link = self.entries[index].link
    if previous < 0 then self.buckets[hash % #self.buckets] = link else self.entries[previous].link = link end
    self.entries[index] = Entry { hash = REMOVED, link = self.free }
    self.free, self.size, self.version = index + 1, self.size - 1, self.version + 1
    return true
  end

  function Map:iterator() return Cursor { map = self, stop = self.used, version = self.version } end

  function Cursor:move_next()
    if self.version ~= self.map.version then error("the map changed while it was being iterated") end
    local entries = self.map.entries
    while self.index < self.stop do
      local index = self.index
      self.index = index + 1
      if entries[index].hash ~= REMOVED then
        self.pair.key, self.pair.value = entries[index].key, entries[index].value
        return true
      end
    end
    return false
  end
  function Cursor:current() return self.pair end
  function Cursor.dispose() end

  return Map
end)
