-- HashSet(T), LinkedHashSet(T) and TreeSet(T): each is the keys of a map whose values are all one object.
local vm = require "escapement.language"
local collection = require "escapement.java.collection"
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
  Set.is_set = true

  Set.new = vm.inline(function(source)
    if support.overload(vm.typeof(source)) ~= "object" then return Set { map = Map.new(source) } end
    local self = Set { map = Map.with_room_for(math.max(source:size(), LEAST_COPIED)) }
    self:add_all(source)
    return self
  end)

  define("size", 8, {}, i32, function(self) return self.map.length end)
  define("contains", 9, { T }, bool, function(self, item) return self.map:contains_key(item) end)
  define("add", 20, { T }, bool, function(self, item) return self.map:put(item, present.instance) == nil end)
  define("remove", 20, { T }, bool, function(self, item) return self.map:remove(item) ~= nil end)
  define("remove_if", 51, { vm.func({ T }, bool) }, bool, function(self, is_doomed)
    return self.map:key_set():remove_if(is_doomed)
  end)
  collection.sifted(Set, T, function(self, other, doomed)
    local size = self:size()
    if not doomed then return self.map:key_set():retain_all(other) end
    if size <= other:size() then return self.map:key_set():remove_all(other) end
    for item in vm.each(other) do self:remove(item) end
    return self:size() < size
  end)
  define("clear", 8, {}, nil, function(self) self.map:clear() end)
  define("iterator", 13, {}, interfaces.Iterator(T), function(self) return self.map:key_set():iterator() end)
  if layout.spliterator_fields then
    define("spliterator", 16, {}, spliterators.Spliterator(T), function(self)
      return map.spliterator(Map, "Key")(self.map)
    end)
  end
  if not layout.is_sorted then
    define("to_array", 18, { vm.array(T) }, vm.array(T), function(self, given)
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
