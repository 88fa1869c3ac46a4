-- Collections.unmodifiableList and its kin: live views that pass reads on, and wrap each cursor.
local vm = require "escapement.language"
local front = require "escapement.front"
local collection = require "escapement.java.collection"
local equality = require "escapement.java.equality"
local interfaces = require "escapement.java.interfaces"
local spliterators = require "escapement.java.spliterators"
local support = require "escapement.java.support"
local type_name = require "escapement.iterators.type_name"

local any, bool, i32, func, sized = vm.any, vm.bool, vm.i32, vm.func, vm.sized

local function cursor_class(T, View, guard)
  local Cursor = vm.class(type_name("UnmodifiableIterator", T), { cursor = interfaces.Iterator(T), view = View })
  local define = support.definer(Cursor)
  define("has_next", 10, {}, bool, function(self) return self.cursor:has_next() end)
  define("next", 10, {}, T, function(self) return guard(self.cursor:next()) end)
  return collection.refuse_removal(Cursor)
end

local as_it_is = vm.inline(function(item) return item end)

-- Completes a view of a `Source`. Its cursor gives `guard(element)`.
local function complete(View, Source, guard)
  local T, define = Source.Element, support.definer(View, true)
  local Cursor = cursor_class(T, View, guard or as_it_is)
  define("size", 10, {}, i32, function(self) return self.source:size() end)
  define("contains", 11, { T }, bool, function(self, item) return self.source:contains(item) end)
  define("for_each", 11, { func({ T }) }, nil, function(self, action) self.source:for_each(action) end)
  define("to_array_in", 11, { vm.array(T) }, vm.array(T), function(self, given)
    return self.source:to_array_in(given)
  end)
  define("spliterator", 10, {}, spliterators.Spliterator(T), function(self) return self.source:spliterator() end)
  collection.refuse_changes(View, interfaces.Collection(T), collection.CHANGES)
  collection.refuse_changes(View, Source, collection.CHANGES)
  return collection.complete(View, T, function(self) return Cursor { cursor = self.source:iterator(), view = self } end)
end

local views = {}

for _, name in ipairs { "Collection", "Set" } do
  views[name] = vm.generic(function(T)
    local Source = interfaces[name](T)
    local View = vm.class(type_name("Unmodifiable" .. name, T), { source = Source })
    if name == "Set" then equality.of_view(View, "is_set") end
    return complete(View, Source)
  end)
end

views.List = vm.generic(function(T)
  local List = interfaces.List(T)
  local View = front.role("indexed", vm.class(type_name("UnmodifiableList", T), { source = List, as_collection = any }))
  local define = support.definer(View)
  define("get", 11, { i32 }, T, function(self, index) return self.source:get(index) end)
  define("index_of", 11, { T }, i32, function(self, item) return self.source:index_of(item) end)
  define("last_index_of", 11, { T }, i32, function(self, item) return self.source:last_index_of(item) end)
  define("sub_list", 19, { i32, i32 }, List, function(self, from, to)
    return View { source = self.source:sub_list(from, to) }
  end)
  equality.of_view(View, "is_list")
  for name, overloads in pairs(interfaces.list_overloads) do View[name] = overloads end
  return complete(View, List)
end)

-- An entry has set_value, so each one that leaves the view is wrapped too.
local EntrySet = vm.generic(function(K, V)
  local Entry = interfaces.Entry(K, V)
  local Guarded = vm.class(type_name("UnmodifiableEntry", K, V), { entry = Entry })
  local define_in_entry = support.definer(Guarded)
  define_in_entry("get_key", 10, {}, K, function(self) return self.entry:get_key() end)
  define_in_entry("get_value", 10, {}, V, function(self) return self.entry:get_value() end)
  collection.refuse_changes(Guarded, Entry, { "set_value" })
  equality.of_entry(Guarded, K, V)
  local guard = vm.inline(function(entry) return Guarded { entry = entry } end)

  local Guard = vm.class(type_name("UnmodifiableEntry.Consumer", K, V), { sink = spliterators.Sink(Entry) },
    spliterators.Sink(Entry))
  support.definer(Guard)("accept", 15, { Entry }, nil, function(self, entry) self.sink:accept(guard(entry)) end)
  local Spliterator = spliterators.class("UnmodifiableEntrySetSpliterator", Entry,
    { source = spliterators.Spliterator(Entry) }, function(self) return self.source:flags() end, {
      size = function(self) return self.source:exact_size() end,
      rest = function(self, target)
        self.source:for_each(function(entry) spliterators.give(target, guard(entry)) end)
      end,
      next = function(self, sink) return self.source:push_next(Guard { sink = sink }) end,
    })

  local View = vm.class(type_name("UnmodifiableEntrySet", K, V), { source = interfaces.Set(Entry) })
  local define = support.definer(View)
  define("for_each", 19, { func({ Entry }) }, nil, function(self, action)
    self.source:for_each(function(entry) action(guard(entry)) end)
  end)
  define("to_array_in", 42, { vm.array(Entry) }, vm.array(Entry), function(self, given)
    local entries = self.source:to_array_in(given)
    for index = 0, self:size() - 1 do entries[index] = guard(entries[index]) end
    return entries
  end)
  define("spliterator", 17, {}, spliterators.Spliterator(Entry), function(self)
    return Spliterator { source = self.source:spliterator() }
  end)
  equality.of_view(View, "is_set")
  return complete(View, interfaces.Set(Entry), guard)
end)

views.Map = vm.generic(function(K, V)
  local Map, Keys, Values = interfaces.Map(K, V), interfaces.Set(K), interfaces.Collection(V)
  local Entries = interfaces.Set(interfaces.Entry(K, V))
  local View = vm.class(type_name("UnmodifiableMap", K, V), {
    source = Map, keys = Keys, value_view = Values, entries = Entries,
  })
  local define = support.definer(View)
  View.Key, View.Value = K, V
  define("size", 10, {}, i32, function(self) return self.source:size() end)
  define("get", 11, { K }, V, function(self, key) return self.source:get(key) end)
  define("get_or_default", 12, { K, V }, V, function(self, key, default)
    return self.source:get_or_default(key, default)
  end)
  define("contains_key", 11, { K }, bool, function(self, key) return self.source:contains_key(key) end)
  define("contains_value", 11, { V }, bool, function(self, value) return self.source:contains_value(value) end)
  define("for_each", 11, { func({ K, V }) }, nil, function(self, action) self.source:for_each(action) end)
  define("key_set", 28, {}, Keys, function(self)
    if self.keys == nil then self.keys = views.Set(K) { source = self.source:key_set() } end
    return self.keys
  end)
  define("values", 28, {}, Values, function(self)
    if self.value_view == nil then self.value_view = views.Collection(V) { source = self.source:values() } end
    return self.value_view
  end)
  define("entry_set", 32, {}, Entries, function(self)
    if self.entries == nil then self.entries = EntrySet(K, V) { source = self.source:entry_set() } end
    return self.entries
  end)
  collection.refuse_changes(View, Map, {
    "put", "put_all", "put_if_absent", "remove_key", "remove_mapping", "replace_value", "replace_mapping", "clear",
    "merge", "compute", "compute_if_absent", "compute_if_present", "replace_all",
  })
  equality.of_map(View, K, interfaces.Entry(K, V))
  equality.of_view(View)
  return View
end)

-- A view is not wrapped again.
local view_of = vm.inline(function(View, Interface, given)
  local source = vm.as(Interface, given)
  if source == nil then error("nil reference: there is no unmodifiable view of nil") end
  if vm.is(View, source) then return source end
  return vm.as(Interface, View { source = source })
end)

local unmodifiable = {}

for name, bytes in pairs { Collection = 22, Set = 22, List = 51 } do
  unmodifiable["unmodifiable_" .. name:lower()] = sized(bytes, function(source)
    local T = vm.typeof(source).Element
    return view_of(views[name](T), interfaces[name](T), source)
  end)
end

unmodifiable.unmodifiable_map = sized(22, function(source)
  local K, V = vm.typeof(source).Key, vm.typeof(source).Value
  return view_of(views.Map(K, V), interfaces.Map(K, V), source)
end)

return unmodifiable
