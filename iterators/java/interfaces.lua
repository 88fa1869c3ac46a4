-- The collections' interfaces. A method that implementations override is virtual, and the rest are extension methods.
local vm = require "escapement.language"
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
    to_array = func({ vm.array(T) }, vm.array(T)),
  }
end

for _, name in ipairs { "Collection", "Set" } do
  interfaces[name] = vm.generic(function(T)
    local Interface = vm.interface(type_name(name, T))
    Interface.Element, Interface.stream, Interface.is_set = T, stream, name == "Set" or nil
    return vm.methods(Interface, collection_methods(T, name == "Set" and interfaces.Collection(T) or Interface))
  end)
end

-- A virtual method has one signature, so each overload of a list's `add` and `remove` has a name of its own.
interfaces.list_overloads = {
  add = sized(25, function(list, first, second)
    if support.overload(vm.typeof(second)) == "absent" then return list:append(first) end
    list:insert(first, second)
  end),
  remove = sized(26, function(list, which)
    if support.overload(vm.typeof(which)) == "number" then return list:remove_at(which) end
    return list:remove_item(which)
  end),
}

interfaces.List = vm.generic(function(T)
  local List, methods = vm.interface(type_name("List", T)), collection_methods(T, interfaces.Collection(T))
  methods.append, methods.remove_item, methods.add, methods.remove = methods.add, methods.remove, nil, nil
  methods.get, methods.set = func({ i32 }, T), func({ i32, T }, T)
  methods.insert, methods.remove_at = func({ i32, T }), func({ i32 }, T)
  methods.index_of = func({ T }, i32)
  methods.sort = func({ parts.comparator.Comparator(T) })
  methods.sub_list = func({ i32, i32 }, List)
  List.Element, List.stream = T, stream
  return vm.methods(List, methods)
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

interfaces.Map = vm.generic(function(K, V)
  local Map = vm.interface(type_name("Map", K, V), {
    size = func({}, i32),
    get = func({ K }, V),
    get_or_default = func({ K, V }, V),
    contains_key = func({ K }, bool),
    contains_value = func({ V }, bool),
    put = func({ K, V }, V),
    put_if_absent = func({ K, V }, V),
    remove = func({ K }, V),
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

vm.extend({ "iterator" }, {
  for_each = sized(39, function(source, action)
    for item in vm.each(source) do action(item) end
  end),
})

vm.extend({ "iterator", "spliterator", "size" }, {
  is_empty = is_empty,
  stream = stream,
  contains_all = sized(38, function(collection, source)
    for item in vm.each(source) do
      if not collection:contains(item) then return false end
    end
    return true
  end),
})

vm.extend({ "append", "insert", "remove_at", "remove_item" }, interfaces.list_overloads)

vm.extend({ "iterator", "spliterator", "size", "sub_list" }, {
  equals = sized(68, function(list, other) return parts.objects.equal(vm.typeof(list), list, other) end),
  last_index_of = sized(67, function(list, wanted)
    local T, index = vm.typeof(list).Element, list:size() - 1
    while index >= 0 and not parts.objects.equal(T, vm.as(T, wanted), list:get(index)) do index = index - 1 end
    return index
  end),
  get_first = sized(21, function(list) return list:get(0) end),
  get_last = sized(25, function(list) return list:get(list:size() - 1) end),
  add_first = sized(7, function(list, item) list:insert(0, item) end),
  add_last = sized(7, function(list, item) list:append(item) end),
  remove_first = sized(32, function(list) return list:remove_at(0) end),
  remove_last = sized(36, function(list) return list:remove_at(list:size() - 1) end),
  replace_all = sized(71, function(list, change)
    for index = 0, list:size() - 1 do list:set(index, change(list:get(index))) end
  end),
})

vm.extend({ "entry_set", "put", "size" }, {
  is_empty = is_empty,
  replace = sized(33, function(map, key, value) return map:contains_key(key) and map:put(key, value) or nil end),
  put_all = sized(52, function(map, source)
    for entry in vm.each(source:entry_set()) do map:put(entry:get_key(), entry:get_value()) end
  end),
})

return interfaces
