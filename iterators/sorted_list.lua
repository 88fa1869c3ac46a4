-- SortedList(K, V), after .NET's: two parallel arrays in key order. Its cursor is a struct like Dictionary's,
-- but iterator() returns it as an Enumerator, and that one return type boxes it.
local vm = require "escapement.language"
local growable = require "escapement.iterators.growable"
local keys = require "escapement.iterators.keys"
local protocols = require "escapement.iterators.protocols"
local type_name = require "escapement.iterators.type_name"

local i32 = vm.i32

---@type fun(K: table, V: table): table
return vm.generic(function(K, V)
  local name = type_name("SortedList", K, V)
  local Pair, absent = protocols.Pair(K, V), keys.absent(K)
  local Enumerator, no_keys, no_values = protocols.Enumerator(Pair), growable.empty(K), growable.empty(V)
  local Map = vm.class(name, { keys = vm.array(K), values = vm.array(V), size = i32, version = i32 })
  local Cursor = vm.struct(type_name("SortedListCursor", K, V), {
    map = Map, index = i32, stop = i32, version = i32, pair = Pair,
  })

  -- Whether the key is there, and the index at which it is or belongs.
  local function search(map, wanted)
    local key, low, high = keys.normal(K, wanted), 0, map.size
    while low < high do
      local middle = bit.rshift(low + high, 1)
      if keys.before(K, map.keys[middle], key) then low = middle + 1 else high = middle end
    end
    return low < map.size and not keys.before(K, key, map.keys[low]), low
  end

  local grow = vm.slow_path(function(map)
    local capacity = growable.doubled(map.keys)
    map.keys = growable.resized(map.keys, map.size, capacity)
    map.values = growable.resized(map.values, map.size, capacity)
  end)

  ---@param capacity? integer entries to make room for
  function Map.new(capacity)
    local length = capacity and growable.requested(capacity, 0) or 0
    if length == 0 then return Map { keys = no_keys.array, values = no_values.array } end
    return Map { keys = vm.array(K)(length), values = vm.array(V)(length) }
  end
  vm.inline(Map.new) -- it stands for two small constructors

  ---@return integer
  function Map:count() return self.size end

  ---@return boolean
  function Map:contains(key) return (search(self, key)) end

  ---Traps if the key is absent.
  function Map:get(key)
    local found, index = search(self, key)
    if not found then absent(key) end
    return self.values[index]
  end

  ---Adds the key, or replaces its value.
  function Map:set(key, value)
    local found, index = search(self, key)
    if not found then
      if self.size == #self.keys then grow(self) end
      for to = self.size, index + 1, -1 do self.keys[to], self.values[to] = self.keys[to - 1], self.values[to - 1] end
      self.keys[index], self.size = key, self.size + 1
    end
    self.values[index] = value
    self.version = self.version + 1
  end

  ---@return boolean removed false if the key was absent
  function Map:remove(key)
    local found, index = search(self, key)
    if not found then return false end
    growable.close_gap(K, self.keys, self.size, index)
    growable.close_gap(V, self.values, self.size, index)
    self.size, self.version = self.size - 1, self.version + 1
    return true
  end

  function Map:iterator() return vm.as(Enumerator, Cursor { map = self, stop = self.size, version = self.version }) end

  function Cursor:move_next()
    local map, index = self.map, self.index
    if self.version ~= map.version then error("the map changed while it was being iterated") end
    if index >= self.stop then return false end
    self.pair.key, self.pair.value = map.keys[index], map.values[index]
    self.index = index + 1
    return true
  end
  function Cursor:current() return self.pair end
  function Cursor.dispose() end

  return Map
end)
