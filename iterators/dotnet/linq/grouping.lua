-- group_by. Each traversal builds a lookup: a hash table of groups, which also form a ring in the order of their first
-- elements. A group's array starts with room for one element, and doubles.
local vm = require "escapement.language"
local arguments = require "escapement.dotnet.linq.arguments"
local equality = require "escapement.dotnet.equality"
local growable = require "escapement.iterators.growable"
local interfaces = require "escapement.dotnet.interfaces"
local shortcuts = require "escapement.dotnet.linq.shortcuts"
local stage = require "escapement.dotnet.linq.stage"
local type_name = require "escapement.iterators.type_name"

local i32, Enumerable, Grouping = vm.i32, interfaces.Enumerable, interfaces.Grouping
local FIRST_BUCKETS = 7

local Group = vm.generic(function(K, T, release)
  local Class = vm.class(type_name("Grouping", K, T))
  vm.fields(Class,
    { shared_key = K, hash = i32, items = vm.array(T), size = i32, in_bucket = Class, following = Class })
  -- .NET 8's cursor is a generator, which also has room for the current element.
  local Cursor = vm.class(type_name(release == 8 and "Grouping.GetEnumerator" or "PartialArrayEnumerator", T), {
    items = vm.array(T), size = i32, index = i32, spare = release == 8 and T or nil,
  })

  function Class:key() return self.shared_key end
  function Class:length() return self.size end
  function Class:at(index) return self.items[index] end
  stage.as_list(Class)

  function Class:iterator() return Cursor { items = self.items, size = self.size, index = -1 } end
  function Cursor:move_next()
    if self.index + 1 >= self.size then return false end
    self.index = self.index + 1
    return true
  end
  function Cursor:current() return self.items[self.index] end
  function Cursor.dispose() end

  return Class
end)

-- A selector of results is given the group's array, which first loses its spare room.
local result = vm.inline(function(group, result_of)
  if not arguments.is_given(vm.typeof(result_of)) then return group end
  if group.size < #group.items then group.items = growable.resized(group.items, group.size, group.size) end
  return result_of(group.shared_key, group.items)
end)

local Lookup = vm.generic(function(K, T, release)
  local Entry = Group(K, T, release)
  local Class = vm.class(type_name("Lookup", K, T), {
    buckets = vm.array(Entry), newest = Entry, size = i32, comparer = interfaces.EqualityComparer(K),
  })

  local function chain(buckets, group)
    local bucket = group.hash % #buckets
    group.in_bucket, buckets[bucket] = buckets[bucket], group
  end

  local function grow(lookup)
    local group = lookup.newest
    lookup.buckets = vm.array(Entry)(2 * lookup.size + 1)
    for _ = 1, lookup.size do
      group = group.following
      chain(lookup.buckets, group)
    end
  end

  local function group_for(lookup, key)
    local hash = equality.hash_by(K, lookup.comparer, key)
    local group = lookup.buckets[hash % #lookup.buckets]
    while group and not (group.hash == hash and equality.equal_by(K, lookup.comparer, group.shared_key, key)) do
      group = group.in_bucket
    end
    if group then return group end

    if lookup.size == #lookup.buckets then grow(lookup) end
    group = Entry { shared_key = key, hash = hash, items = vm.array(T)(1) }
    chain(lookup.buckets, group)
    local previous = lookup.newest or group
    group.following = previous.following
    previous.following, lookup.newest, lookup.size = group, group, lookup.size + 1
    return group
  end

  Class.of = vm.slow_path(function(source, key_of, element_of, comparer)
    local lookup = Class { buckets = vm.array(Entry)(FIRST_BUCKETS), comparer = comparer }
    for item in vm.each(source) do
      local group, element = group_for(lookup, key_of(item)), item
      if arguments.is_given(vm.typeof(element_of)) then element = element_of(item) end
      if group.size == #group.items then group.items = growable.resized(group.items, group.size, 2 * group.size) end
      group.items[group.size], group.size = element, group.size + 1
    end
    return lookup
  end)

  function Class:fill(array, result_of)
    local group = self.newest
    for index = 0, self.size - 1 do
      group = group.following
      array[index] = result(group, result_of)
    end
    return array
  end

  return Class
end)

-- `cursor` has `lookup`, and in `group` the one that it gave last.
local function advance(cursor, result_of)
  if cursor.state == stage.DONE or cursor.group == cursor.lookup.newest then return stage.finish(cursor) end
  cursor.group = (cursor.group or cursor.lookup.newest).following
  cursor.item = result(cursor.group, result_of)
  return true
end

-- Groups of `T` from a source of `S`. They are its elements, unless there is a `Result` to make of each.
local GroupBy = vm.generic(function(S, K, T, has_elements, Result, release)
  local Item, Groups = Result or Grouping(K, T), Lookup(K, T, release)
  local ResultOf = Result and interfaces.Func(Result, K, Enumerable(T)) or nil
  local settings = {
    source = Enumerable(S), key_of = interfaces.Func(K, S), comparer = interfaces.EqualityComparer(K),
    element_of = has_elements and interfaces.Func(T, S) or nil, result_of = ResultOf,
  }
  local working = { lookup = Groups, group = Group(K, T, release) }

  local function lookup_of(self)
    if has_elements then return Groups.of(self.source, self.key_of, self.element_of, self.comparer) end
    return Groups.of(self.source, self.key_of, nil, self.comparer)
  end
  local function results_of(self) if Result then return self.result_of end end

  local Stage
  if release == 8 then
    Stage = vm.class(type_name(Result and "GroupedResultEnumerable" or "GroupedEnumerable", S, K), settings)
    working.state, working.item, working.result_of = i32, Item, ResultOf
    if Result then working.thread, working.given = i32, ResultOf end -- only for the size of .NET's generator
    local Cursor = vm.class(type_name(Result and "Lookup.ApplyResultSelector" or "Lookup.GetEnumerator", K, T), working)
    function Stage:iterator()
      local cursor = Cursor { lookup = lookup_of(self) }
      if Result then cursor.result_of = self.result_of end
      return cursor
    end
    function Cursor:current() return self.item end
    function Cursor:dispose() self.state = stage.DONE end
    function Cursor:move_next() return advance(self, (results_of(self))) end
  else
    Stage = stage.class(Result and "GroupByResultIterator" or "GroupByIterator", Item, release, settings, working)
    function Stage:move_next()
      if self.state == stage.OPENED then self.lookup, self.state = lookup_of(self), stage.OPENED + 1 end
      return advance(self, (results_of(self)))
    end
  end

  stage.add_shortcuts(Stage, {
    get_count = function(self, only_if_cheap) return only_if_cheap and -1 or lookup_of(self).size end,
    make_array = function(self)
      local lookup = lookup_of(self)
      local array = release == 8 and vm.array(Item)(lookup.size) or growable.array(Item, lookup.size)
      return lookup:fill(array, (results_of(self)))
    end,
    make_list = function(self)
      local lookup = lookup_of(self)
      return shortcuts.list_of(Item, lookup:fill(growable.array(Item, lookup.size), (results_of(self))))
    end,
  })
  return Stage
end)

return {
  group_by = vm.sized(43, function(S, K, T, Result, source, key_of, element_of, result_of, comparer)
    local Item = Result or Grouping(K, T)
    if shortcuts.is_spared(S, source) then return stage.empty(Item) end
    local Stage = GroupBy(S, K, T, arguments.is_given(vm.typeof(element_of)), Result or false, vm.release())
    local made = Stage { source = source, key_of = key_of, comparer = comparer }
    if arguments.is_given(vm.typeof(element_of)) then made.element_of = element_of end
    if Result then made.result_of = result_of end
    return vm.as(Enumerable(Item), made)
  end),
}
