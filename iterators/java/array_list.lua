-- ArrayList(T): an array that grows by half. Slots from `length` on are nil, so they keep nothing alive.
local vm = require "escapement.language"
local bulk = require "escapement.bulk"
local collection = require "escapement.java.collection"
local interfaces = require "escapement.java.interfaces"
local list = require "escapement.java.list"
local spliterators = require "escapement.java.spliterators"
local support = require "escapement.java.support"
local type_name = require "escapement.iterators.type_name"

local bool, i32, func, sized, parts = vm.bool, vm.i32, vm.func, vm.sized, support.parts
local DEFAULT_CAPACITY = 10

local function cursor_class(List, T)
  local Cursor = vm.class(type_name("ArrayListCursor", T), { source = List, index = i32, last = i32, version = i32 })
  local define = support.definer(Cursor)
  define("has_next", 20, {}, bool, function(self) return self.index ~= self.source.length end)
  define("next", 66, {}, T, function(self)
    local source, index = self.source, self.index
    support.check_version(source, self.version)
    if index >= source.length then error(support.EXHAUSTED) end
    local item = source.items[index]
    self.index, self.last = index + 1, index
    return item
  end)
  define("remove", 68, {}, nil, function(self)
    if self.last < 0 then error(support.NOTHING_TO_REMOVE) end
    support.check_version(self.source, self.version)
    self.source:remove_at(self.last)
    self.index, self.last, self.version = self.last, -1, self.source.version
  end)
  return Cursor
end

-- The slots from `from` up to `to` are nil already.
local close_gap = vm.inline(function(self, from, to)
  local items, left = self.items, self.length - (to - from)
  if to < self.length then
    bulk.copy(items, to, items, from, self.length - to)
    bulk.fill(items, left, to - from)
  end
  self.length, self.version = left, self.version + 1
end)

-- What a list and its sub-lists do to the elements from `from` up to `to`.
local function define_ranges(List, T)
  local define = support.definer(List)
  define("remove_range", 60, { i32, i32 }, nil, function(self, from, to)
    bulk.fill(self.items, from, to - from)
    close_gap(self, from, to)
  end)
  define("remove_range_if", 204, { i32, i32, func({ T }, bool) }, i32, function(self, from, to, is_doomed)
    local version = self.version
    local _, left = collection.sieve(self.items, from, to - from, is_doomed, false)
    support.check_version(self, version)
    if from + left < to then close_gap(self, from + left, to) end
    return to - from - left
  end)
  define("sift_range", 184, { i32, i32, interfaces.Collection(T), bool }, i32, function(self, from, to, other, doomed)
    local items, kept = self.items, from
    for index = from, to - 1 do
      if other:contains(items[index]) ~= doomed then items[kept], kept = items[index], kept + 1 end
    end
    if kept < to then self:remove_range(kept, to) end
    return to - kept
  end)
  define("replace_range", 71, { i32, i32, func({ T }, T) }, nil, function(self, from, to, change)
    local items, version = self.items, self.version
    for index = from, to - 1 do
      items[index] = change(items[index])
      support.check_version(self, version)
    end
  end)
  List.sort_range = vm.inline(function(self, from, to, order)
    local version = self.version
    parts.sorting.sort(self.items, from, to, order)
    support.check_version(self, version)
  end)
end

local ArrayList = vm.generic(function(T)
  local Items = vm.array(T)
  local List = vm.class(type_name("ArrayList", T), { items = Items, length = i32, version = i32 })
  local define, Cursor = support.definer(List), cursor_class(List, T)
  define_ranges(List, T)

  -- A list that was given no capacity starts on an empty array of its own kind, and only that one grows straight to 10.
  local empty = vm.statics({ unsized = Items, sized = Items }, function(record)
    record.unsized, record.sized = Items(0), Items(0)
  end)

  local grow = sized(60, function(self, least)
    local items = self.items
    local preferred = items == empty.unsized and DEFAULT_CAPACITY or #items + bit.rshift(#items, 1)
    self.items = support.copy(items, 0, self.length, math.max(least, preferred))
  end)

  -- It is small, so it is inlined where it seldom runs, and there it makes the call of `grow` a hot one.
  local grow_by_one = sized(11, function(self) grow(self, self.length + 1) end)

  ---With nothing, a capacity, or a collection to copy.
  List.new = vm.optional(1, vm.inline(function(source)
    local overload = support.overload(vm.typeof(source))
    if overload == "absent" then return List { items = empty.unsized } end
    if overload == "number" then
      support.check_capacity(source)
      if source == 0 then return List { items = empty.sized } end
      return List { items = Items(source) }
    end
    -- The JDK trusts only an ArrayList not to keep the array that it hands over.
    local items = source:to_array()
    if #items == 0 then return List { items = empty.sized } end
    return List { items = vm.is(List, source) and items or items:clone(), length = #items }
  end))

  define("size", 5, {}, i32, function(self) return self.length end)
  define("get", 15, { i32 }, T, function(self, index)
    support.check_index(index, self.length)
    return self.items[index]
  end)
  define("set", 24, { i32, T }, T, function(self, index, item)
    local old = self:get(index)
    self.items[index] = item
    return old
  end)
  define("append", 23, { T }, bool, function(self, item)
    local length = self.length
    if length == #self.items then grow_by_one(self) end
    self.items[length] = item
    self.length, self.version = length + 1, self.version + 1
    return true
  end)
  vm.warm(List.append) -- the JVM's own start has made lists grow
  define("insert", 65, { i32, T }, nil, function(self, index, item)
    support.check_index(index, self.length + 1)
    self:append(item)
    bulk.copy(self.items, index, self.items, index + 1, self.length - 1 - index)
    self.items[index] = item
  end)
  define("remove_at", 26, { i32 }, T, function(self, index)
    local item, last = self:get(index), self.length - 1
    if index < last then bulk.copy(self.items, index + 1, self.items, index, last - index) end
    self.items[last], self.length, self.version = nil, last, self.version + 1
    return item
  end)
  define("clear", 40, {}, nil, function(self)
    bulk.fill(self.items, 0, self.length)
    self.length, self.version = 0, self.version + 1
  end)
  define("ensure_capacity", 42, { i32 }, nil, function(self, least)
    if least <= (self.items == empty.unsized and DEFAULT_CAPACITY or #self.items) then return end
    grow(self, least)
    self.version = self.version + 1
  end)
  define("insert_all", 111, { i32, interfaces.Collection(T) }, bool, function(self, index, source)
    support.check_index(index, self.length + 1)
    local added, length = source:to_array(), self.length
    if length + #added > #self.items then grow(self, length + #added) end
    bulk.copy(self.items, index, self.items, index + #added, length - index)
    bulk.copy(added, 0, self.items, index, #added)
    self.length, self.version = length + #added, self.version + 1
    return #added > 0
  end)
  define("remove_if", 11, { func({ T }, bool) }, bool, function(self, is_doomed)
    return self:remove_range_if(0, self.length, is_doomed) > 0
  end)
  collection.sifted(List, T, function(self, other, doomed)
    return self:sift_range(0, self.length, other, doomed) > 0
  end)
  define("replace_all", 21, { func({ T }, T) }, nil, function(self, change)
    self:replace_range(0, self.length, change)
    self.version = self.version + 1
  end)
  define("for_each", 74, { func({ T }) }, nil, function(self, action)
    local items, version = self.items, self.version
    for index = 0, self.length - 1 do
      action(items[index])
      support.check_version(self, version)
    end
  end)
  define("sort_by", 45, { parts.comparator.Comparator(T) }, nil, function(self, order)
    self:sort_range(0, self.length, order)
    self.version = self.version + 1
  end)

  local Spliterator = spliterators.versioned("ArrayListSpliterator", T, { source = List })
  define("spliterator", 12, {}, spliterators.Spliterator(T), function(self) return Spliterator { source = self } end)

  list.indexed(List, T, collection.in_items)
  return list.complete(List, T, function(self) return Cursor { source = self, last = -1, version = self.version } end)
end)

return { ArrayList = ArrayList }
