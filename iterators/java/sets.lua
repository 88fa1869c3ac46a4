-- HashSet(T), LinkedHashSet(T) and TreeSet(T): each is the keys of a map whose values are all one object.
local vm = require "escapement.language"
local collection = require "escapement.java.collection"
local equality = require "escapement.java.equality"
local interfaces = require "escapement.java.interfaces"
local map = require "escapement.java.map"
local spliterators = require "escapement.java.spliterators"
local support = require "escapement.java.support"
local type_name = require "escapement.iterators.type_name"

local bool, i32, parts = vm.bool, vm.i32, support.parts
local LEAST_COPIED = 12 -- a set that copies a collection has room for this many

local Present = vm.class("Object", {})
local present = support.singleton(Present, Present)

local function set_class(name, T, Map)
  local Set = vm.class(type_name(name, T), { map = Map })
  local define, layout = support.definer(Set), Map.layout
  equality.of_set(Set, T)

  -- As in Java, a TreeSet has the order of what it copies only if the static type of that is a sorted one.
  local map_for_copy = vm.inline(function(source)
    if not layout.is_sorted then return Map.with_room_for(math.max(source:size(), LEAST_COPIED)) end
    if vm.typeof(source) == Set then return Map.new(source.map.order) end
    return Map.new()
  end)

  ---With nothing, a collection to copy, or what its map takes.
  Set.new = vm.overloads(vm.inline(function() return Set { map = Map.new() } end), vm.inline(function(source)
    if support.overload(vm.typeof(source)) ~= "object" then return Set { map = Map.new(source) } end
    local self = Set { map = map_for_copy(source) }
    self:add_all(source)
    return self
  end), vm.inline(function(capacity, load_factor)
    if layout.is_sorted then support.refuse("a TreeSet takes a comparator or a collection: for both, call add_all") end
    return Set { map = Map.new(capacity, load_factor) }
  end))

  define("size", 8, {}, i32, function(self) return self.map.length end)
  define("contains", 9, { T }, bool, function(self, item) return self.map:contains_key(item) end)
  define("add", 20, { T }, bool, function(self, item) return self.map:put(item, present.instance) == nil end)
  define("remove", 20, { T }, bool, function(self, item) return self.map:remove_key(item) ~= nil end)
  define("remove_if", 51, { vm.func({ T }, bool) }, bool, function(self, is_doomed)
    return self.map:key_set():remove_if(is_doomed)
  end)
  collection.sifted_as_set(Set, T, function(self, other, doomed)
    if doomed then return self.map:key_set():remove_all(other) end
    return self.map:key_set():retain_all(other)
  end)
  define("clear", 8, {}, nil, function(self) self.map:clear() end)
  define("iterator", 13, {}, interfaces.Iterator(T), function(self) return self.map:key_set():iterator() end)
  if layout.spliterator_fields then
    define("spliterator", 16, {}, spliterators.Spliterator(T), function(self)
      return map.spliterator(Map, "Key")(self.map)
    end)
  end
  if not layout.is_sorted then
    define("to_array_in", 18, { vm.array(T) }, vm.array(T), function(self, given)
      return map.to_array(self.map, "Key", given)
    end)
  end
  return collection.complete(Set, T, nil, spliterators.SIZED + spliterators.DISTINCT)
end

local sets = {}

sets.HashSet = vm.generic(function(T) return set_class("HashSet", T, parts.hash_map.HashMap(T, Present)) end)

sets.LinkedHashSet = vm.generic(function(T)
  return set_class("LinkedHashSet", T, parts.hash_map.LinkedHashMap(T, Present))
end)

sets.TreeSet = vm.generic(function(T)
  local Map = parts.tree_map.TreeMap(T, Present)
  local Set = set_class("TreeSet", T, Map)
  local define = support.definer(Set)
  for _, name in ipairs { "floor", "lower", "ceiling", "higher" } do
    local search = Map[name .. "_key"]
    define(name, 11, { T }, T, function(self, item) return search(self.map, item) end)
  end
  for _, side in ipairs { "first", "last" } do
    local key, poll = Map[side .. "_key"], Map["poll_" .. side .. "_entry"]
    define(side, 10, {}, T, function(self) return key(self.map) end)
    define("poll_" .. side, 25, {}, T, function(self)
      local entry = poll(self.map)
      return entry and entry:get_key() or nil
    end)
  end
  return Set
end)

return sets
