-- What the lists share: cursors by index, sub-lists, and the methods that follow from the others.
local vm = require "escapement.language"
local collection = require "escapement.java.collection"
local interfaces = require "escapement.java.interfaces"
local spliterators = require "escapement.java.spliterators"
local support = require "escapement.java.support"
local type_name = require "escapement.iterators.type_name"

local any, bool, i32, parts = vm.any, vm.bool, vm.i32, support.parts

local list = {}

---A cursor class that counts `index` up to `size_of(self)`, and gives `element_at(self, index)`.
function list.cursor(name, T, fields, size_of, element_at)
  fields.index = i32
  local Cursor = vm.class(type_name(name, T), fields)
  local define = support.definer(Cursor)
  vm.inline(size_of)
  vm.inline(element_at)
  define("has_next", 20, {}, bool, function(self) return self.index < size_of(self) end)
  define("next", 34, {}, T, function(self)
    local index = self.index
    if index >= size_of(self) then error(support.EXHAUSTED) end
    self.index = index + 1
    return element_at(self, index)
  end)
  return Cursor
end

---The spliterator of a list that has only `get` to offer.
list.RandomAccessSpliterator = vm.generic(function(Source)
  local fields = { source = Source, abstract_list = any, version = i32 }
  return spliterators.indexed("RandomAccessSpliterator", Source.Element, fields, spliterators.SIZED,
    function(self, index) return self.source:get(index) end)
end)

list.check_range = vm.inline(function(from, to, size)
  if from < 0 or from > to or to > size then error("there is no sub-list from %d to %d", from, to) end
end)

local sort_a_copy = vm.inline(function(self, open, order)
  local items = self:to_array()
  parts.sorting.sort(items, 0, #items, order)
  local cursor = open(self)
  for item in vm.each(items) do
    cursor:next()
    cursor:set(item)
  end
end)

---Completes a list, as collection.complete does. Its sub-lists are of the class `sub_lists(Class)`.
function list.complete(Class, T, open, sub_lists)
  local define = support.definer(Class, true)
  Class.add, Class.remove = interfaces.list_overloads.add, interfaces.list_overloads.remove

  define("remove_item", 76, { T }, bool, function(self, item)
    local index = self:index_of(item)
    if index >= 0 then self:remove_at(index) end
    return index >= 0
  end)
  define("sort", 66, { parts.comparator.Comparator(T) }, nil, function(self, order)
    sort_a_copy(self, open, order)
  end)
  define("sub_list", 20, { i32, i32 }, interfaces.List(T), function(self, from, to)
    list.check_range(from, to, self:size())
    return (sub_lists or list.SubList)(Class).new(self, from, to - from)
  end)
  return collection.complete(Class, T, open)
end

local has_version = vm.generic(function(Root) return Root.fields.version ~= nil end)
local version_of = vm.inline(function(root) return has_version(vm.typeof(root)) and root.version or 0 end)

local function sub_list_cursor(SubList, T)
  local Cursor = list.cursor("SubList.Itr", T, { source = SubList, last = i32, version = i32, start = i32 },
    function(self) return self.source.length end,
    function(self, index)
      self.last = index
      return self.source:get(index)
    end)
  function Cursor:remove()
    if self.last < 0 then error(support.NOTHING_TO_REMOVE) end
    self.source:remove_at(self.last)
    self.index, self.last = self.last, -1
  end
  function Cursor:set(item) self.source:set(self.last, item) end
  return Cursor
end

-- An ArrayList's sub-list works on the root's array, where any other goes through cursors.
local function define_ranges(SubList, T, resize, open)
  local define = support.definer(SubList)
  define("add_all", 44, { interfaces.Collection(T) }, bool, function(self, source)
    local count = source:size()
    if count > 0 and self.root:insert_all(self.offset + self.length, source) then resize(self, count) end
    return count > 0
  end)
  define("remove_if", 53, { vm.func({ T }, bool) }, bool, function(self, is_doomed)
    local removed = self.root:remove_range_if(self.offset, self.offset + self.length, is_doomed)
    resize(self, -removed)
    return removed > 0
  end)
  collection.sifted(SubList, T, function(self, other, doomed)
    local removed = self.root:sift_range(self.offset, self.offset + self.length, other, doomed)
    resize(self, -removed)
    return removed > 0
  end)
  define("sort", 31, { parts.comparator.Comparator(T) }, nil, function(self, order)
    if vm.release() < 25 then return sort_a_copy(self, open, order) end
    parts.sorting.sort(self.root.items, self.offset, self.offset + self.length, order)
  end)
end

local function define_nested_iterator(SubList, Cursor, T)
  local Outer = vm.class(type_name("AbstractList.SubList.Itr", T), { cursor = Cursor, source = any, start = i32 })
  function Outer:has_next() return self.cursor:has_next() end
  function Outer:next() return self.cursor:next() end
  function Outer:remove() self.cursor:remove() end
  support.definer(SubList)("iterator", 19, {}, interfaces.Iterator(T), function(self)
    return Outer { cursor = Cursor { source = self, last = -1 } }
  end)
end

---A view of `length` elements of a `Root`, from `offset` on.
list.SubList = vm.generic(function(Root)
  local T, SubList = Root.Element, vm.class(type_name("SubList", Root))
  vm.fields(SubList, { root = Root, parent = SubList, offset = i32, length = i32, version = i32 })
  local define, Cursor = support.definer(SubList), sub_list_cursor(SubList, T)

  SubList.new = vm.inline(function(root, offset, length, parent)
    return SubList { root = root, parent = parent, offset = offset, length = length, version = version_of(root) }
  end)

  local in_root = vm.inline(function(self, index, size)
    support.check_index(index, size)
    if self.version ~= version_of(self.root) then error("the list changed behind its sub-list") end
    return self.offset + index
  end)

  local resize = vm.sized(33, function(self, change)
    local view = self
    repeat
      view.length, view.version = view.length + change, version_of(view.root)
      view = view.parent
    until view == nil
  end)

  define("size", 9, {}, i32, function(self) return self.length end)
  define("get", 27, { i32 }, T, function(self, index) return self.root:get(in_root(self, index, self.length)) end)
  define("set", 44, { i32, T }, T, function(self, index, item)
    return self.root:set(in_root(self, index, self.length), item)
  end)
  define("insert", 29, { i32, T }, nil, function(self, index, item)
    self.root:insert(in_root(self, index, self.length + 1), item)
    resize(self, 1)
  end)
  define("append", 11, { T }, bool, function(self, item)
    self:insert(self.length, item)
    return true
  end)
  define("remove_at", 34, { i32 }, T, function(self, index)
    local item = self.root:remove_at(in_root(self, index, self.length))
    resize(self, -1)
    return item
  end)
  define("remove_item", 67, { T }, bool, function(self, item)
    return collection.remove_by(Cursor { source = self, last = -1 }, T, item)
  end)
  define("clear", 10, {}, nil, function(self)
    for index = self.length - 1, 0, -1 do self:remove_at(index) end
  end)
  define("sub_list", 20, { i32, i32 }, interfaces.List(T), function(self, from, to)
    list.check_range(from, to, self.length)
    return SubList.new(self.root, self.offset + from, to - from, self)
  end)

  local Spliterator = spliterators.indexed("SubList.Spliterator", T, { source = SubList, version = i32 },
    spliterators.SIZED, function(self, index) return self.source:get(index) end)
  define("spliterator", 13, {}, spliterators.Spliterator(T), function(self)
    return Spliterator { source = self, fence = self.length }
  end)

  collection.indexed(SubList, T, function(self, index) return self:get(index) end)
  local function open(self) return Cursor { source = self, last = -1 } end
  if Root.insert_all then define_ranges(SubList, T, resize, open) else define_nested_iterator(SubList, Cursor, T) end
  return list.complete(SubList, T, open)
end)

return list
