-- What the lists share: the methods that follow from the others.
local vm = require "escapement.language"
local front = require "escapement.front"
local collection = require "escapement.java.collection"
local equality = require "escapement.java.equality"
local interfaces = require "escapement.java.interfaces"
local objects = require "escapement.java.objects"
local spliterators = require "escapement.java.spliterators"
local support = require "escapement.java.support"

local any, bool, i32, func, parts = vm.any, vm.bool, vm.i32, vm.func, support.parts

local list = {}

---The spliterator of a list that has only `get` to offer.
list.RandomAccessSpliterator = vm.generic(function(Source)
  local fields = { source = Source, abstract_list = any, version = i32 }
  return spliterators.indexed("RandomAccessSpliterator", Source.Element, fields, spliterators.SIZED,
    function(self, index) return self.source:get(index) end)
end)

list.check_range = vm.inline(function(from, to, size)
  if from < 0 or from > to or to > size then error("there is no sub-list from %d to %d", from, to) end
end)

list.sort_a_copy = vm.inline(function(self, open, order)
  local items = self:to_array()
  parts.sorting.sort(items, 0, #items, order)
  local cursor = open(self)
  for item in vm.each(items) do
    cursor:next()
    cursor:set(item)
  end
end)

---What needs no cursor, in a list whose `element_at(self, index)` is quick.
function list.indexed(Class, T, element_at)
  collection.indexed(front.role("indexed", Class), T, element_at)
  equality.of_indexed_list(Class, T, element_at)
  support.definer(Class, true)("last_index_of", 69, { T }, i32, function(self, wanted)
    local index = self:size() - 1
    while index >= 0 and not objects.equal(T, wanted, element_at(self, index)) do index = index - 1 end
    return index
  end)
end

---Completes a list, as collection.complete does. Its sub-lists are of the class `sub_lists(Class)`.
function list.complete(Class, T, open, sub_lists)
  local define = support.definer(Class, true)
  for name, overloads in pairs(interfaces.list_overloads) do Class[name] = rawget(Class, name) or overloads end
  equality.of_list(Class, T)

  for name, takes_first in pairs { index_of = true, last_index_of = false } do
    define(name, 62, { T }, i32, function(self, wanted)
      local cursor, found = open(self), -1
      for index = 0, self:size() - 1 do
        if objects.equal(T, wanted, cursor:next()) then found = index end
        if takes_first and found >= 0 then break end
      end
      return found
    end)
  end
  define("insert_all", 51, { i32, interfaces.Collection(T) }, bool, function(self, index, source)
    support.check_index(index, self:size() + 1)
    local at = index
    for item in vm.each(source) do
      self:insert(at, item)
      at = at + 1
    end
    return at > index
  end)
  define("remove_item", 76, { T }, bool, function(self, item)
    local index = self:index_of(item)
    if index >= 0 then self:remove_at(index) end
    return index >= 0
  end)
  define("clear", 10, {}, nil, function(self)
    local cursor = open(self)
    while cursor:has_next() do
      cursor:next()
      cursor:remove()
    end
  end)
  define("replace_all", 43, { func({ T }, T) }, nil, function(self, change)
    local cursor = open(self)
    while cursor:has_next() do cursor:set(change(cursor:next())) end
  end)
  define("sort_by", 66, { parts.comparator.Comparator(T) }, nil, function(self, order)
    list.sort_a_copy(self, open, order)
  end)
  define("sub_list", 20, { i32, i32 }, interfaces.List(T), function(self, from, to)
    list.check_range(from, to, self:size())
    return (sub_lists or parts.sub_list)(Class).new(self, from, to - from)
  end)
  return collection.complete(Class, T, open)
end

return list
