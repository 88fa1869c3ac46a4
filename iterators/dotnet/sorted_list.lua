-- SortedList(K, V), after .NET's: two parallel arrays in key order. Its cursor is a struct like Dictionary's,
-- but iterator() returns it as an Enumerator, and that one return type boxes it.
local vm = require "escapement.language"
local add_views = require "escapement.dotnet.map_views"
local front = require "escapement.front"
local equality = require "escapement.dotnet.equality"
local growable = require "escapement.iterators.growable"
local interfaces = require "escapement.dotnet.interfaces"
local keys = require "escapement.iterators.keys"
local sorting = require "escapement.dotnet.sorting"
local type_name = require "escapement.iterators.type_name"

local i32 = vm.i32
local REPEATED_KEY = "the map has that key already"

local is_before = vm.inline(function(K, comparer, a, b)
  if comparer == nil then return keys.rules(K).before(a, b) end
  return comparer:compare(a, b) < 0
end)

-- Makes `View` a list of the elements of the map's array `field`. Its cursor is a class.
local function complete_view(View, Map, Item, field)
  front.role("indexed", View)
  vm.fields(View, { map = Map })
  local Cursor = vm.class(View.name .. " cursor", { map = Map, index = i32, version = i32, item = Item })

  function View:count() return self.map.size end

  View.copy_to = vm.optional(1, function(self, target, at)
    growable.check_stretch(#target, at or 0, self.map.size)
    growable.copy(self.map[field], 0, target, at or 0, self.map.size)
  end)

  function View:get(index)
    if index < 0 or index >= self.map.size then error("index %d is outside a map of %d keys", index, self.map.size) end
    return self.map[field][index]
  end

  function View:iterator()
    if self.map.size == 0 then return interfaces.empty_cursor(Item) end
    return vm.as(interfaces.Enumerator(Item), Cursor { map = self.map, version = self.map.version })
  end

  function Cursor:move_next()
    if self.version ~= self.map.version then error("the map changed while it was being iterated") end
    if self.index >= self.map.size then return false end
    self.item, self.index = self.map[field][self.index], self.index + 1
    return true
  end
  function Cursor:current() return self.item end
  function Cursor.dispose() end
end

---@type fun(K: table, V: table): table
return vm.generic(function(K, V)
  local name = type_name("SortedList", K, V)
  local Pair, absent = interfaces.Pair(K, V), keys.absent(K)
  local Enumerator = interfaces.Enumerator(Pair)
  local Keys, Values = vm.class(type_name("KeyList", K, V)), vm.class(type_name("ValueList", K, V))
  local Map = vm.class(name, {
    key_array = vm.array(K), value_array = vm.array(V), size = i32, version = i32, key_view = Keys, value_view = Values,
    comparer = interfaces.Comparer(K), -- nil for the default one
  })
  local Cursor = vm.struct(type_name("SortedListCursor", K, V), {
    map = Map, index = i32, stop = i32, version = i32, key = K, value = V,
  })

  local function order(comparer, a, b) return equality.compare_by(K, comparer, a, b) end
  vm.inline(order)

  -- A loop with one way out needs no branch for each comparison of numbers.
  local bisect = vm.inline(function(map, comparer, key)
    local low, high = 0, map.size
    while low < high do
      local middle = bit.rshift(bit.tobit(low + high), 1)
      if is_before(K, comparer, map.key_array[middle], key) then low = middle + 1 else high = middle end
    end
    return low < map.size and not is_before(K, comparer, key, map.key_array[low]), low
  end)

  -- Whether the key is there, and the index at which it is or belongs.
  local function search(map, wanted)
    if map.comparer == nil then return bisect(map, nil, keys.never_nil(K, wanted)) end
    return bisect(map, map.comparer, keys.never_nil(K, wanted))
  end

  local grow = vm.inline(function(map)
    local capacity = growable.doubled(map.key_array)
    map.key_array = growable.resized(map.key_array, map.size, capacity)
    map.value_array = growable.resized(map.value_array, map.size, capacity)
  end)

  local fill = vm.slow_path(function(map, source)
    map.size = #map.key_array
    if map.size == 0 then return end
    source:keys():copy_to(map.key_array, 0)
    source:values():copy_to(map.value_array, 0)
    sorting.heap_sort(map.key_array, map.value_array, 0, map.size, order, map.comparer)
    for index = 1, map.size - 1 do
      if order(map.comparer, map.key_array[index - 1], map.key_array[index]) == 0 then error(REPEATED_KEY) end
    end
  end)

  -- `from` is the entries to make room for, or a map to copy. As in .NET, its comparer is not copied.
  Map.new = interfaces.constructors(function(from, comparer)
    if not interfaces.is_given(vm.typeof(comparer)) then keys.expect_order(K) end
    local length = 0
    if interfaces.is_source(vm.typeof(from)) then
      length = from:count()
    elseif from then
      length = growable.requested(from)
    end
    local map = Map {
      key_array = growable.array(K, length), value_array = growable.array(V, length), comparer = comparer,
    }
    if interfaces.is_source(vm.typeof(from)) then fill(map, from) end
    return map
  end)

  function Map:comparer() return self.comparer end

  ---@return integer
  function Map:count() return self.size end

  ---@return boolean
  function Map:contains_key(key) return (search(self, key)) end
  Map.contains = Map.contains_key

  function Map:contains_value(value) return equality.index_of(V, self.value_array, self.size, value) >= 0 end

  function Map:index_of_key(key)
    local found, index = search(self, key)
    return vm.as(i32, found and index or -1)
  end

  ---Whether the key is there, and its value or else zero.
  function Map:try_get_value(key)
    local found, index = search(self, key)
    if not found then return false, vm.zero(V) end
    return true, self.value_array[index]
  end

  ---Traps if the key is absent.
  function Map:get(key)
    local found, index = search(self, key)
    if not found then absent(key) end
    return self.value_array[index]
  end

  ---Adds the key, or replaces its value.
  function Map:set(key, value)
    local found, index = search(self, key)
    if not found then
      if self.size == #self.key_array then grow(self) end
      growable.copy(self.key_array, index, self.key_array, index + 1, self.size - index)
      growable.copy(self.value_array, index, self.value_array, index + 1, self.size - index)
      self.key_array[index], self.size = key, self.size + 1
    end
    self.value_array[index] = value
    self.version = self.version + 1
  end

  function Map:add(key, value)
    if self:contains_key(key) then error(REPEATED_KEY) end
    self:set(key, value)
  end

  function Map:remove_at(index)
    if index < 0 or index >= self.size then error("index %d is outside a map of %d keys", index, self.size) end
    growable.close_gap(K, self.key_array, self.size, index)
    growable.close_gap(V, self.value_array, self.size, index)
    self.size, self.version = self.size - 1, self.version + 1
  end

  ---@return boolean removed false if the key was absent
  function Map:remove(key)
    local found, index = search(self, key)
    if found then self:remove_at(index) end
    return found
  end

  function Map:clear()
    growable.clear(self.key_array, 0, self.size)
    growable.clear(self.value_array, 0, self.size)
    self.size, self.version = 0, self.version + 1
  end

  function Map:copy_to(target, at)
    growable.check_stretch(#target, at or 0, self.size)
    for index = 0, self.size - 1 do
      target[(at or 0) + index] = Pair { key = self.key_array[index], value = self.value_array[index] }
    end
  end
  vm.optional(1, Map.copy_to)

  function Map:iterator() return vm.as(Enumerator, Cursor { map = self, stop = self.size, version = self.version }) end
  interfaces.share_empty_cursor(Map, Pair)
  complete_view(Keys, Map, K, "key_array")
  complete_view(Values, Map, V, "value_array")
  add_views(Map, Keys, Values)

  function Cursor:move_next()
    local map, index = self.map, self.index
    if self.version ~= map.version then error("the map changed while it was being iterated") end
    if index >= self.stop then return false end
    self.key, self.value = map.key_array[index], map.value_array[index]
    self.index = index + 1
    return true
  end
  function Cursor:current() return Pair { key = self.key, value = self.value } end
  function Cursor.dispose() end

  return front.role("indexed_map", Map)
end)
