-- group_by. Each traversal builds a lookup: a hash table of groups, which also form a ring in the order of their first
-- elements. A group's array starts with room for one element, and doubles.
local vm = require "escapement.language"
local equality = require "escapement.dotnet.equality"
local growable = require "escapement.iterators.growable"
local interfaces = require "escapement.dotnet.interfaces"
local protocols = require "escapement.iterators.protocols"
local shortcuts = require "escapement.dotnet.linq.shortcuts"
local stage = require "escapement.dotnet.linq.stage"
local type_name = require "escapement.iterators.type_name"

local i32, Enumerable, Grouping = vm.i32, protocols.Enumerable, interfaces.Grouping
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

local Lookup = vm.generic(function(K, T, release)
  local Entry = Group(K, T, release)
  local Class = vm.class(type_name("Lookup", K, T), {
    buckets = vm.array(Entry), newest = Entry, size = i32, comparer = vm.any, -- the last only for .NET's size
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
    local hash = equality.hash(K, key)
    local group = lookup.buckets[hash % #lookup.buckets]
    while group and not (group.hash == hash and equality.equal(K, group.shared_key, key)) do group = group.in_bucket end
    if group then return group end

    if lookup.size == #lookup.buckets then grow(lookup) end
    group = Entry { shared_key = key, hash = hash, items = vm.array(T)(1) }
    chain(lookup.buckets, group)
    local previous = lookup.newest or group
    group.following = previous.following
    previous.following, lookup.newest, lookup.size = group, group, lookup.size + 1
    return group
  end

  Class.of = vm.slow_path(function(source, key_of)
    local lookup = Class { buckets = vm.array(Entry)(FIRST_BUCKETS) }
    for item in vm.each(source) do
      local group = group_for(lookup, key_of(item))
      if group.size == #group.items then group.items = growable.resized(group.items, group.size, 2 * group.size) end
      group.items[group.size], group.size = item, group.size + 1
    end
    return lookup
  end)

  function Class:fill(array)
    local group = self.newest
    for index = 0, self.size - 1 do
      group = group.following
      array[index] = group
    end
    return array
  end

  return Class
end)

-- `cursor` has `lookup`, and in `group` the one that it gave last.
local function advance(cursor)
  if cursor.state == stage.DONE or cursor.group == cursor.lookup.newest then return stage.finish(cursor) end
  cursor.group = (cursor.group or cursor.lookup.newest).following
  cursor.item = cursor.group
  return true
end

local GroupBy = vm.generic(function(K, T, release)
  local Item, Groups = Grouping(K, T), Lookup(K, T, release)
  local settings = { source = Enumerable(T), key_of = interfaces.Func(K, T), comparer = vm.any }
  local working = { lookup = Groups, group = Group(K, T, release) }
  local function lookup_of(self) return Groups.of(self.source, self.key_of) end

  local Stage
  if release == 8 then
    Stage, working.state, working.item = vm.class(type_name("GroupedEnumerable", T, K), settings), i32, Item
    local Cursor = vm.class(type_name("Lookup.GetEnumerator", K, T), working)
    function Stage:iterator() return Cursor { lookup = lookup_of(self) } end
    function Cursor:current() return self.item end
    function Cursor:dispose() self.state = stage.DONE end
    Cursor.move_next = advance
  else
    Stage = stage.class("GroupByIterator", Item, release, settings, working)
    function Stage:move_next()
      if self.state == stage.OPENED then self.lookup, self.state = lookup_of(self), stage.OPENED + 1 end
      return advance(self)
    end
  end

  stage.offer(Stage, {
    get_count = function(self, only_if_cheap) return only_if_cheap and -1 or lookup_of(self).size end,
    make_array = function(self)
      local lookup = lookup_of(self)
      return lookup:fill(release == 8 and vm.array(Item)(lookup.size) or growable.array(Item, lookup.size))
    end,
    make_list = function(self)
      local lookup = lookup_of(self)
      return shortcuts.list_of(Item, lookup:fill(growable.array(Item, lookup.size)))
    end,
  })
  return Stage
end)

return {
  group_by = vm.sized(43, function(T, K, source, key_of)
    if shortcuts.is_spared(T, source) then return stage.empty(Grouping(K, T)) end
    return vm.as(Enumerable(Grouping(K, T)), GroupBy(K, T, vm.release()) { source = source, key_of = key_of })
  end),
}
