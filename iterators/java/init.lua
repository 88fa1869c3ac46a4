-- escapement.java: the JDK's collections, boxes and streams, as VM code that makes the objects that the originals make.
-- A part is loaded when a script first uses it, so this file only says where each name lives.
local vm = require "escapement.language"
local support = require "escapement.java.support"

local parts, references = support.parts, support.references
local java = {}

local OF_ONE_TYPE = {
  interfaces = { "Iterable", "Iterator", "Collection", "List", "Set" },
  comparator = { "Comparator" },
  array_list = { "ArrayList" },
  linked_list = { "LinkedList" },
  array_deque = { "ArrayDeque" },
  priority_queue = { "PriorityQueue" },
  copy_on_write_list = { "CopyOnWriteArrayList" },
  sets = { "HashSet", "LinkedHashSet", "TreeSet" },
  optional = { "Optional" },
  ["stream.sources"] = { "Stream" },
}
local OF_TWO_TYPES = {
  interfaces = { "Map", "Entry" },
  hash_map = { "HashMap", "LinkedHashMap" },
  tree_map = { "TreeMap" },
}
local OTHERS = {
  boxes = { "Boolean", "Integer", "Long", "Double" },
  optional = { "OptionalInt", "OptionalLong", "OptionalDouble" },
  ["stream.collectors"] = { "Collectors" },
  string_builder = { "StringBuilder" },
  fixed_lists = { "list_of", "copy_of", "as_list", "empty_list", "singleton_list" },
  unmodifiable = { "unmodifiable_collection", "unmodifiable_list", "unmodifiable_set", "unmodifiable_map" },
  ["stream.sources"] = { "IntStream", "LongStream", "DoubleStream", "int_range", "int_range_closed", "stream_of" },
}

local function each_name(homes, visit)
  for part, names in pairs(homes) do
    for _, name in ipairs(names) do visit(name, part) end
  end
end

each_name(OF_ONE_TYPE, function(name, part)
  -- The two protocols are those of escapement.iterators, where a cursor may yield numbers.
  local takes_any = name == "Iterable" or name == "Iterator"
  java[name] = vm.generic(function(T) return parts[part][name](takes_any and T or references(name, T)) end)
end)
each_name(OF_TWO_TYPES, function(name, part)
  java[name] = vm.generic(function(K, V) return parts[part][name](references(name, K), references(name, V)) end)
end)

-- It is offered now, and not when a part is loaded, so that a script's own `for_each` always comes later and wins.
vm.extend({ "iterator" }, {
  for_each = vm.sized(39, function(source, action)
    for item in vm.each(source) do action(item) end
  end),
})

local loaders = {}
each_name(OTHERS, function(name, part) loaders[name] = function() return parts[part][name] end end)

return require("escapement.front").publish("escapement.java", java, loaders)
