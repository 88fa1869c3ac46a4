-- Lists whose length never changes: List.of and List.copyOf, Collections.emptyList and singletonList, Arrays.asList.
local vm = require "escapement.language"
local collection = require "escapement.java.collection"
local interfaces = require "escapement.java.interfaces"
local list = require "escapement.java.list"
local protocols = require "escapement.iterators.protocols"
local spliterators = require "escapement.java.spliterators"
local support = require "escapement.java.support"
local type_name = require "escapement.iterators.type_name"

local any, bool, i32, i64, sized, parts = vm.any, vm.bool, vm.i32, vm.i64, vm.sized, support.parts
local List = interfaces.List

local fixed = {}

-- A list that inherits from AbstractList refuses only these, so it allows a `remove` or a `clear` that finds nothing.
local SINGLE_CHANGES = { "append", "insert", "set", "remove_at" }

-- Completes a list that has `size` and `get`.
local function complete(Class, T, refused, open, sub_lists)
  Class.Element = T
  support.definer(Class, true)("spliterator", 23, {}, spliterators.Spliterator(T), function(self)
    return list.RandomAccessSpliterator(Class) { source = self, fence = self:size() }
  end)
  collection.refuse_changes(Class, List(T), refused)
  list.indexed(Class, T, function(self, index) return self:get(index) end)
  return list.complete(Class, T, open, sub_lists)
end

local SingletonSpliterator = vm.generic(function(T)
  local advance = vm.inline(function(self, target)
    if self.left == 0 then return false end
    self.left = 0
    spliterators.give(target, self.item)
    return true
  end)
  return spliterators.class("SingletonSpliterator", T, { item = T, left = i64 },
    spliterators.SIZED + spliterators.DISTINCT,
    { size = function(self) return self.left end, rest = advance, next = advance })
end)

---------------------------------------------------------------- List.of

-- One cursor class serves them all, so its call of `get` is virtual.
local ListItr = vm.generic(function(T)
  local function element_at(self, index) return self.source:get(index) end
  return collection.refuse_removal(support.immutable_cursor("ImmutableCollections.ListItr", T, List(T), element_at))
end)

local ImmutableSubList, ListN

local function complete_immutable(Class, T)
  local function open(self) return ListItr(T) { source = self, size = self:size() } end
  complete(Class, T, collection.CHANGES, open, vm.generic(function() return ImmutableSubList(T) end))
  -- A list that cannot hold nil cannot be asked for it either.
  for _, name in ipairs { "index_of", "last_index_of" } do
    local search = vm.inline(Class[name])
    support.definer(Class)(name, 71, { T }, i32, function(self, wanted)
      if wanted == nil and not self:takes_nil() then error("nil reference: this list cannot be searched for nil") end
      return search(self, wanted)
    end)
  end
  return Class
end

ImmutableSubList = vm.generic(function(T)
  local SubList = vm.class(type_name("ImmutableCollections.SubList", T), { root = List(T), offset = i32, length = i32 })
  local define = support.definer(SubList)
  function SubList:takes_nil() return vm.is(ListN(T), self.root) and vm.as(ListN(T), self.root).allows_nil end
  define("sub_list", 18, { i32, i32 }, List(T), function(self, from, to)
    list.check_range(from, to, self.length)
    return SubList { root = self.root, offset = self.offset + from, length = to - from }
  end)
  SubList.new = vm.inline(function(root, offset, length)
    return SubList { root = root, offset = offset, length = length }
  end)
  define("size", 5, {}, i32, function(self) return self.length end)
  define("get", 23, { i32 }, T, function(self, index)
    support.check_index(index, self.length)
    return self.root:get(self.offset + index)
  end)
  return complete_immutable(SubList, T)
end)

local List12 = vm.generic(function(T)
  local Class = vm.class(type_name("List12", T), { first = T, second = T })
  local define = support.definer(Class)
  function Class.takes_nil(_) return false end
  define("size", 16, {}, i32, function(self) return self.second == nil and 1 or 2 end)
  define("get", 35, { i32 }, T, function(self, index)
    support.check_index(index, self:size())
    return index == 0 and self.first or self.second
  end)
  define("spliterator", 23, {}, spliterators.Spliterator(T), function(self)
    if vm.release() >= 25 and self.second == nil then return SingletonSpliterator(T) { item = self.first, left = 1 } end
    return list.RandomAccessSpliterator(Class) { source = self, fence = self:size() }
  end)
  define("for_each", 31, { vm.func({ T }) }, nil, function(self, action)
    if vm.release() >= 25 then
      action(self.first)
      if self.second ~= nil then action(self.second) end
    else
      for item in vm.each(self) do action(item) end
    end
  end)
  return complete_immutable(Class, T)
end)

ListN = vm.generic(function(T)
  local Class = vm.class(type_name("ListN", T), { items = vm.array(T), allows_nil = bool })
  local define = support.definer(Class)
  function Class:takes_nil() return self.allows_nil end
  define("size", 6, {}, i32, function(self) return #self.items end)
  define("get", 7, { i32 }, T, function(self, index) return self.items[index] end)
  return complete_immutable(Class, T)
end)

local no_elements = vm.generic(function(T, allows_nil)
  return support.singleton(ListN(T), function() return ListN(T) { items = vm.array(T)(0), allows_nil = allows_nil } end)
end)

---The list that a stream's `to_list` gives, which keeps `items` and may hold nil.
fixed.adopt = sized(42, function(items)
  local T = vm.typeof(items).element
  if #items == 0 then return vm.as(List(T), no_elements(T, true).instance) end
  return vm.as(List(T), ListN(T) { items = items, allows_nil = true })
end)

local present = vm.inline(function(item)
  if item == nil then error("list_of and copy_of cannot take nil") end
  return item
end)

-- List.of takes up to ten elements without an array of the caller's. Ours always has one, so it reads that many by
-- constant indexes, which lets the optimiser remove a literal.
local copy_first_ten = vm.inline(function(from, to)
  local count = #from
  to[0], to[1], to[2] = present(from[0]), present(from[1]), present(from[2])
  if count > 3 then to[3] = present(from[3]) end
  if count > 4 then to[4] = present(from[4]) end
  if count > 5 then to[5] = present(from[5]) end
  if count > 6 then to[6] = present(from[6]) end
  if count > 7 then to[7] = present(from[7]) end
  if count > 8 then to[8] = present(from[8]) end
  if count > 9 then to[9] = present(from[9]) end
end)

fixed.list_of = sized(20, function(array)
  local T, count = support.references("List.of", vm.typeof(array).element), #array
  if count == 0 then return vm.as(List(T), no_elements(T, false).instance) end
  if count == 1 then return vm.as(List(T), List12(T) { first = present(array[0]) }) end
  if count == 2 then return vm.as(List(T), List12(T) { first = present(array[0]), second = present(array[1]) }) end
  local items = vm.typeof(array)(count)
  copy_first_ten(array, items)
  if count > 10 then
    for index = 10, count - 1 do items[index] = present(array[index]) end
  end
  return vm.as(List(T), ListN(T) { items = items })
end)

fixed.copy_of = sized(54, function(source)
  local T, object = vm.typeof(source).Element, vm.as(any, source)
  if vm.is(List12(T), object) then return vm.as(List(T), vm.as(List12(T), object)) end
  if vm.is(ListN(T), object) and not vm.as(ListN(T), object).allows_nil then
    return vm.as(List(T), vm.as(ListN(T), object))
  end
  if source:is_empty() then return vm.as(List(T), no_elements(T, false).instance) end
  return fixed.list_of(source:to_array())
end)

---------------------------------------------------------------- Collections and Arrays

local SingletonCursor = vm.generic(function(T)
  local Cursor = vm.class(type_name("SingletonIterator", T), { item = T, is_used = bool })
  local define = support.definer(Cursor)
  define("has_next", 5, {}, bool, function(self) return not self.is_used end)
  define("next", 25, {}, T, function(self)
    if self.is_used then error(support.EXHAUSTED) end
    self.is_used = true
    return self.item
  end)
  return collection.refuse_removal(Cursor)
end)

local empty = vm.generic(function(T)
  local Class = vm.class(type_name("EmptyList", T), { version = i32 })
  local define, no_cursor = support.definer(Class), protocols.empty_iterator(T)
  define("size", 2, {}, i32, function(_) return 0 end)
  define("get", 27, { i32 }, T, function(_, index) error("index %d is outside an empty list", index) end)
  define("iterator", 4, {}, interfaces.Iterator(T), function(_) return no_cursor() end)
  define("spliterator", 4, {}, spliterators.Spliterator(T), function(_) return spliterators.empty(T).instance end)
  define("remove_if", 7, { vm.func({ T }, bool) }, bool, function(_, _) return false end)
  collection.sifted(Class, T, function(_, _, _) return false end)
  Class.sort_by, Class.replace_all, Class.clear = function(_, _) end, function(_, _) end, function(_) end
  return support.singleton(complete(Class, T, SINGLE_CHANGES), Class)
end)

fixed.empty_list = sized(4, function(T) return vm.as(List(T), empty(support.references("emptyList", T)).instance) end)

local SingletonList = vm.generic(function(T)
  local Class = vm.class(type_name("SingletonList", T), { item = T, version = i32 })
  local define = support.definer(Class)
  define("size", 2, {}, i32, function(_) return 1 end)
  define("get", 41, { i32 }, T, function(self, index)
    support.check_index(index, 1)
    return self.item
  end)
  define("for_each", 11, { vm.func({ T }) }, nil, function(self, action) action(self.item) end)
  define("spliterator", 8, {}, spliterators.Spliterator(T), function(self)
    return SingletonSpliterator(T) { item = self.item, left = 1 }
  end)
  define("to_array_in", 70, { vm.array(T) }, vm.array(T), collection.to_array_by_cursor)
  Class.sort_by = function(_, _) end
  collection.refuse_changes(Class, List(T), { "remove_if", "replace_all" })
  return complete(Class, T, SINGLE_CHANGES, function(self) return SingletonCursor(T) { item = self.item } end)
end)

fixed.singleton_list = sized(9, function(item)
  local T = support.kept_as("singletonList", vm.typeof(item))
  return vm.as(List(T), SingletonList(T) { item = item })
end)

local ArrayView = vm.generic(function(T)
  local Class = vm.class(type_name("Arrays.ArrayList", T), { items = vm.array(T), version = i32 })
  local define = support.definer(Class)
  local function element_at(self, index) return self.items[index] end
  local Cursor = collection.refuse_removal(support.cursor("Arrays.ArrayItr", T, { items = vm.array(T) },
    function(self) return #self.items end, element_at))

  define("size", 6, {}, i32, function(self) return #self.items end)
  define("get", 7, { i32 }, T, element_at)
  define("set", 16, { i32, T }, T, function(self, index, item)
    local old = self.items[index]
    self.items[index] = item
    return old
  end)
  define("sort_by", 9, { parts.comparator.Comparator(T) }, nil, function(self, order)
    parts.sorting.sort(self.items, 0, #self.items, order)
  end)
  define("spliterator", 10, {}, spliterators.Spliterator(T), function(self)
    return spliterators.OfArray(T) { items = self.items, fence = #self.items }
  end)
  define("replace_all", 37, { vm.func({ T }, T) }, nil, function(self, change)
    for index = 0, #self.items - 1 do self.items[index] = change(self.items[index]) end
  end)
  define("for_each", 74, { vm.func({ T }) }, nil, function(self, action)
    for item in vm.each(self.items) do action(item) end
  end)
  return complete(Class, T, SINGLE_CHANGES, function(self) return Cursor { items = self.items } end)
end)

fixed.as_list = sized(9, function(array)
  local T = support.references("Arrays.asList", vm.typeof(array).element)
  return vm.as(List(T), ArrayView(T) { items = assert(array) })
end)

return fixed
