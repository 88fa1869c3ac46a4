-- Dictionary(K, V), after .NET's: a hash table with a struct cursor, and views of its keys and values that it keeps.
local vm = require "escapement.language"
local add_views = require "escapement.dotnet.map_views"
local equality = require "escapement.dotnet.equality"
local growable = require "escapement.iterators.growable"
local hash_table = require "escapement.dotnet.hash_table"
local interfaces = require "escapement.dotnet.interfaces"
local keys = require "escapement.iterators.keys"
local type_name = require "escapement.iterators.type_name"

local i32, sized = vm.i32, vm.sized
local find, insert, never_nil = hash_table.find, hash_table.insert, keys.never_nil

local function value_of(entry) return entry.value end

local function complete_view(View, Map, Item, read)
  vm.fields(View, { map = Map })
  local Cursor = hash_table.cursor(View.name .. " cursor", Map, Item, read, {})
  function View:count() return self.map.size end
  function View:iterator() return Cursor { table = self.map, version = self.map.version } end
  View.copy_to = interfaces.copy_by_cursor
  interfaces.share_empty_cursor(View, Item)
end

---@type fun(K: table, V: table): table
return vm.generic(function(K, V)
  local name = type_name("Dictionary", K, V)
  local Pair, absent = interfaces.Pair(K, V), keys.absent(K)
  local Entry = vm.struct(type_name("DictionaryEntry", K, V), { hash = i32, link = i32, key = K, value = V })
  local Keys, Values = vm.class(type_name("KeyCollection", K, V)), vm.class(type_name("ValueCollection", K, V))
  local Map = hash_table.class(name, Entry, { key_view = Keys, value_view = Values })
  local Cursor = hash_table.cursor(type_name("DictionaryCursor", K, V), Map, Pair, function(entry)
    return Pair { key = entry.key, value = entry.value }
  end, { kind_of_item = i32 }) -- only for .NET's size

  -- Another dictionary's entries are taken with their hashes, if it has the same comparer.
  local fill = vm.slow_path(function(map, source)
    local count = interfaces.collection_count(Pair, source)
    if vm.is(Map, source) and count > 0 and vm.as(Map, source).comparer == map.comparer then
      map.entries, map.used, map.size = vm.as(Map, source).entries, vm.as(Map, source).used, count
      return hash_table.resize(map, count)
    end
    if count > 0 then hash_table.resize(map, count) end
    for pair in vm.each(source) do map:add(pair.key, pair.value) end
  end)

  -- `from` is the entries to make room for, or a collection of pairs to copy. As in .NET, its comparer is not copied.
  Map.new = interfaces.constructors(function(from, comparer)
    local map = hash_table.new(Map, K, comparer)
    if interfaces.is_source(vm.typeof(from)) then
      fill(map, vm.as(interfaces.Enumerable(Pair), from))
    elseif from then
      local capacity = growable.requested(from)
      if capacity > 0 then hash_table.resize(map, capacity) end
    end
    return map
  end)

  Map.contains_key = sized(16, function(self, key) return find(K, self, never_nil(K, key)) >= 0 end)
  Map.contains = Map.contains_key

  function Map:contains_value(wanted)
    for pair in vm.each(self) do
      if equality.equal(V, pair.value, vm.as(V, wanted)) then return true end
    end
    return false
  end

  ---Traps if the key is absent.
  Map.get = sized(39, function(self, key)
    local index = find(K, self, never_nil(K, key))
    if index < 0 then absent(key) end
    return self.entries[index].value
  end)

  ---Whether the key is there, and its value or else zero.
  Map.try_get_value = sized(39, function(self, key)
    local index = find(K, self, never_nil(K, key))
    if index < 0 then return false, vm.zero(V) end
    return true, self.entries[index].value
  end)

  function Map:get_value_or_default(key, default)
    local found, value = self:try_get_value(key)
    if found or default == nil then return value end
    return vm.as(V, default)
  end
  vm.optional(1, Map.get_value_or_default)

  ---Adds the key, or replaces its value.
  Map.set = sized(11, function(self, key, value)
    local index = insert(K, self, never_nil(K, key))
    self.entries[index].value = value
  end)

  ---Adds the key unless it is there, and returns whether it did.
  Map.try_add = sized(10, function(self, key, value)
    local index, is_new = insert(K, self, never_nil(K, key))
    if is_new then self.entries[index].value = value end
    return is_new
  end)

  Map.add = sized(11, function(self, key, value) assert(self:try_add(key, value), "the map has that key already") end)

  ---Whether the key was there, and its value or else zero.
  Map.remove = sized(11, function(self, key)
    local was_there, entry = hash_table.remove(K, self, never_nil(K, key))
    return was_there, entry.value
  end)

  function Map:iterator() return Cursor { table = self, version = self.version } end
  Map.copy_to = interfaces.copy_by_cursor
  interfaces.share_empty_cursor(Map, Pair)

  complete_view(Keys, Map, K, hash_table.key_of)
  complete_view(Values, Map, V, value_of)
  add_views(Map, Keys, Values)

  return Map
end)
