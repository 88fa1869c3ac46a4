-- The collections' interfaces. A method that implementations override is virtual, and the rest are extension methods.
local vm = require "escapement.language"
local front = require "escapement.front"
local protocols = require "escapement.iterators.protocols"
local type_name = require "escapement.iterators.type_name"
local support = require "escapement.java.support"

local bool, i32, func, sized, parts = vm.bool, vm.i32, vm.func, vm.sized, support.parts
local interfaces = { Iterable = protocols.Iterable, Iterator = protocols.Iterator }

local stream = sized(11, function(collection) return parts["stream.sources"].from(collection:spliterator()) end)

local function collection_methods(T, Collection)
  return {
    iterator = func({}, protocols.Iterator(T)),
    spliterator = func({}, parts.spliterators.Spliterator(T)),
    size = func({}, i32),
    contains = func({ T }, bool),
    add = func({ T }, bool),
    add_all = func({ Collection }, bool),
    remove = func({ T }, bool),
    remove_all = func({ Collection }, bool),
    retain_all = func({ Collection }, bool),
    remove_if = func({ func({ T }, bool) }, bool),
    clear = func({}),
    for_each = func({ func({ T }) }),
    to_array_in = func({ vm.array(T) }, vm.array(T)),
  }
end

for _, name in ipairs { "Collection", "Set" } do
  interfaces[name] = vm.generic(function(T)
    local Interface = vm.interface(type_name(name, T))
    Interface.Element, Interface.stream = T, stream
    return vm.methods(Interface, collection_methods(T, name == "Set" and interfaces.Collection(T) or Interface))
  end)
end

-- A virtual method has one signature, so each overload has a name of its own.
local list_overloads = {
  add = vm.overloads(
    sized(25, function(list, item) return list:append(item) end),
    sized(25, function(list, index, item) list:insert(index, item) end)),
  add_all = vm.overloads(
    sized(6, function(list, source) return list:insert_all(list:size(), source) end),
    vm.inline(function(list, index, source) return list:insert_all(index, source) end)),
  remove = sized(26, function(list, which)
    if support.overload(vm.typeof(which)) == "number" then return list:remove_at(which) end
    return list:remove_item(which)
  end),
}
interfaces.list_overloads = list_overloads

interfaces.List = vm.generic(function(T)
  local List, methods = vm.interface(type_name("List", T)), collection_methods(T, interfaces.Collection(T))
  methods.append, methods.remove_item = methods.add, methods.remove
  for name in pairs(list_overloads) do methods[name] = nil end
  methods.insert_all, methods.replace_all = func({ i32, interfaces.Collection(T) }, bool), func({ func({ T }, T) })
  methods.get, methods.set = func({ i32 }, T), func({ i32, T }, T)
  methods.insert, methods.remove_at = func({ i32, T }), func({ i32 }, T)
  methods.index_of, methods.last_index_of = func({ T }, i32), func({ T }, i32)
  methods.sort_by = func({ parts.comparator.Comparator(T) })
  methods.sub_list = func({ i32, i32 }, List)
  List.Element, List.stream = T, stream
  return front.role("indexed", vm.methods(List, methods))
end)

interfaces.Entry = vm.generic(function(K, V)
  local Entry = vm.interface(type_name("Entry", K, V), {
    get_key = func({}, K), get_value = func({}, V), set_value = func({ V }, V),
  })
  -- For `Map.Entry::getKey` and `getValue`.
  function Entry.get_key(entry) return entry:get_key() end
  function Entry.get_value(entry) return entry:get_value() end
  return Entry
end)

---All that `put_all` asks of its argument.
interfaces.Mappings = vm.generic(function(K, V)
  return vm.interface(type_name("Map", K, V), {
    size = func({}, i32), entry_set = func({}, interfaces.Set(interfaces.Entry(K, V))),
  })
end)

interfaces.Map = vm.generic(function(K, V)
  local Map = vm.interface(type_name("Map", K, V), {
    size = func({}, i32),
    get = func({ K }, V),
    get_or_default = func({ K, V }, V),
    contains_key = func({ K }, bool),
    contains_value = func({ V }, bool),
    put = func({ K, V }, V),
    put_if_absent = func({ K, V }, V),
    put_all = func({ interfaces.Mappings(K, V) }),
    remove_key = func({ K }, V),
    remove_mapping = func({ K, V }, bool),
    replace_value = func({ K, V }, V),
    replace_mapping = func({ K, V, V }, bool),
    clear = func({}),
    merge = func({ K, V, func({ V, V }, V) }, V),
    compute = func({ K, func({ K, V }, V) }, V),
    compute_if_absent = func({ K, func({ K }, V) }, V),
    compute_if_present = func({ K, func({ K, V }, V) }, V),
    for_each = func({ func({ K, V }) }),
    replace_all = func({ func({ K, V }, V) }),
    key_set = func({}, interfaces.Set(K)),
    values = func({}, interfaces.Collection(V)),
    entry_set = func({}, interfaces.Set(interfaces.Entry(K, V))),
  })
  Map.Key, Map.Value = K, V
  return Map
end)

local is_empty = sized(13, function(collection) return collection:size() == 0 end)

-- Through an interface, these two reach the object's own class.
local equals = vm.inline(function(self, other)
  return parts.objects.equal(vm.any, vm.as(vm.any, assert(self)), vm.as(vm.any, other))
end)
local hash = vm.inline(function(self) return parts.objects.hash(vm.typeof(self), assert(self)) end)

vm.extend({ "get_key", "get_value", "set_value" }, { equals = equals, hash = hash })

vm.extend({ "iterator", "spliterator", "size" }, {
  is_empty = is_empty,
  equals = equals,
  hash = hash,
  stream = stream,
  to_array = vm.optional(1, vm.inline(function(collection, given) return collection:to_array_in(given) end)),
  contains_all = sized(38, function(collection, source)
    for item in vm.each(source) do
      if not collection:contains(item) then return false end
    end
    return true
  end),
})

vm.extend({ "append", "insert", "remove_at", "remove_item" }, list_overloads)

vm.extend({ "iterator", "spliterator", "size", "sub_list" }, {
  sort = vm.optional(1, vm.inline(function(list, order)
    list:sort_by(parts.comparator.given(vm.typeof(list).Element, order))
  end)),
  get_first = sized(21, function(list) return list:get(0) end),
  get_last = sized(25, function(list) return list:get(list:size() - 1) end),
  add_first = sized(7, function(list, item) list:insert(0, item) end),
  add_last = sized(7, function(list, item) list:append(item) end),
  remove_first = sized(32, function(list) return list:remove_at(0) end),
  remove_last = sized(36, function(list) return list:remove_at(list:size() - 1) end),
})

vm.extend({ "entry_set", "put", "remove_key", "size" }, {
  is_empty = is_empty,
  equals = equals,
  hash = hash,
  remove = vm.overloads(
    vm.inline(function(map, key) return map:remove_key(key) end),
    vm.inline(function(map, key, value) return map:remove_mapping(key, value) end)),
  replace = vm.overloads(
    vm.inline(function(map, key, value) return map:replace_value(key, value) end),
    vm.inline(function(map, key, old, value) return map:replace_mapping(key, old, value) end)),
})

return interfaces
