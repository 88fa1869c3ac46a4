-- The view that `sub_list` gives of a list that can change. It keeps its root's stamp, and traps once the root has
-- changed by any other way.
local vm = require "escapement.language"
local collection = require "escapement.java.collection"
local interfaces = require "escapement.java.interfaces"
local list = require "escapement.java.list"
local spliterators = require "escapement.java.spliterators"
local support = require "escapement.java.support"
local type_name = require "escapement.iterators.type_name"

local any, bool, i32, func, parts = vm.any, vm.bool, vm.i32, vm.func, support.parts

-- A list without a version is copied on every change, so its array is its stamp.
local is_copied = vm.generic(function(Root) return Root.fields.version == nil end)

local stamp_of = vm.inline(function(root)
  if is_copied(vm.typeof(root)) then return root.items end
  return root.version
end)

local check_current = vm.inline(function(self)
  if self.version ~= stamp_of(self.root) then error("the list changed behind its sub-list") end
end)

local in_root = vm.inline(function(self, index, size)
  support.check_index(index, size)
  check_current(self)
  return self.offset + index
end)

-- Where the view starts and ends in its root.
local bounds = vm.inline(function(self)
  check_current(self)
  return self.offset, self.offset + self.length
end)

local resize = vm.sized(33, function(self, change)
  local view = self
  repeat
    view.length, view.version = view.length + change, stamp_of(view.root)
    if is_copied(vm.typeof(view.root)) then return end
    view = view.parent
  until view == nil
end)

local function define_insert_all(SubList, T)
  support.definer(SubList)("insert_all", 44, { i32, interfaces.Collection(T) }, bool, function(self, index, source)
    local at, count = in_root(self, index, self.length + 1), source:size()
    if count > 0 and self.root:insert_all(at, source) then resize(self, count) end
    return count > 0
  end)
end

-- Gives the function that makes a cursor, for a root whose `get` is quick.
local function define_by_index(SubList, T)
  local fields = { source = SubList, last = i32, version = SubList.fields.version, start = i32 }
  local function size_of(self) return self.source.length end
  local Cursor = support.cursor("SubList.Itr", T, fields, size_of, function(self, index)
    support.check_version(self.source, self.version)
    self.last = index
    return self.source:get(index)
  end)
  function Cursor:remove()
    if self.last < 0 then error(support.NOTHING_TO_REMOVE) end
    support.check_version(self.source, self.version)
    self.source:remove_at(self.last)
    self.index, self.last, self.version = self.last, -1, self.source.version
  end
  function Cursor:set(item)
    self.source:set(self.last, item)
    self.version = self.source.version
  end

  local Spliterator = spliterators.indexed("SubList.Spliterator", T, { source = SubList, version = i32 },
    spliterators.SIZED, function(self, index) return self.source:get(index) end, spliterators.bind_to_size)
  support.definer(SubList)("spliterator", 13, {}, spliterators.Spliterator(T), function(self)
    return Spliterator { source = self }
  end)
  list.indexed(SubList, T, function(self, index) return self:get(index) end)
  return function(self) return Cursor { source = self, last = -1, version = self.version } end, Cursor
end

-- Gives the function that makes a cursor over the array that a copied root has now.
local function snapshot_cursor(Root, T)
  local Cursor = vm.class(type_name("COWSubListIterator", T), { cursor = Root.Cursor, start = i32, stop = i32 })
  function Cursor:has_next() return self.cursor.index < self.stop end
  function Cursor:next()
    if not self:has_next() then error(support.EXHAUSTED) end
    return self.cursor:next()
  end
  collection.refuse_removal(Cursor)
  return function(self)
    local from, to = bounds(self)
    return Cursor { cursor = Root.Cursor { items = self.root.items, index = from }, stop = to }
  end
end

-- A root with operations on a range does each in one pass, where any other goes through cursors.
local function define_ranges(SubList, T, Root)
  local define = support.definer(SubList)
  define_insert_all(SubList, T)
  define("clear", 35, {}, nil, function(self)
    self.root:remove_range(bounds(self))
    resize(self, -self.length)
  end)
  define("remove_if", 53, { func({ T }, bool) }, bool, function(self, is_doomed)
    local from, to = bounds(self)
    local removed = self.root:remove_range_if(from, to, is_doomed)
    resize(self, -removed)
    return removed > 0
  end)
  collection.sifted(SubList, T, function(self, other, doomed)
    local from, to = bounds(self)
    local removed = self.root:sift_range(from, to, other, doomed)
    resize(self, -removed)
    return removed > 0
  end)
  define("replace_all", 22, { func({ T }, T) }, nil, function(self, change)
    local from, to = bounds(self)
    self.root:replace_range(from, to, change)
    resize(self, 0)
  end)

  local by_index = define_by_index(SubList, T)
  local open = vm.inline(is_copied(Root) and snapshot_cursor(Root, T) or by_index)
  define("sort_by", 31, { parts.comparator.Comparator(T) }, nil, function(self, order)
    if vm.release() < 25 and not is_copied(Root) then return list.sort_a_copy(self, open, order) end
    local from, to = bounds(self)
    self.root:sort_range(from, to, order)
    resize(self, 0)
  end)
  return open
end

local function define_nested(SubList, T)
  local open, Cursor = define_by_index(SubList, T)
  local Outer = vm.class(type_name("AbstractList.SubList.Itr", T), { cursor = Cursor, source = any, start = i32 })
  function Outer:has_next() return self.cursor:has_next() end
  function Outer:next() return self.cursor:next() end
  function Outer:remove() self.cursor:remove() end
  support.definer(SubList)("iterator", 19, {}, interfaces.Iterator(T), function(self)
    return Outer { cursor = open(self) }
  end)
  return open
end

-- A linked root is walked by a cursor of its own, since each `get` would start again from an end.
local function define_walked(SubList, T, Root)
  local Cursor = vm.class(type_name("AbstractList.SubList.Itr", T), {
    cursor = Root.Cursor, source = SubList, start = i32,
  })
  function Cursor:has_next() return self.cursor.index < self.source.offset + self.source.length end
  function Cursor:next()
    if not self:has_next() then error(support.EXHAUSTED) end
    return self.cursor:next()
  end
  function Cursor:remove()
    self.cursor:remove()
    resize(self.source, -1)
  end
  function Cursor:set(item) self.cursor:set(item) end
  define_insert_all(SubList, T)
  support.definer(SubList)("clear", 35, {}, nil, function(self)
    local cursor = self.root:cursor_at((bounds(self)))
    for _ = 1, self.length do
      cursor:next()
      cursor:remove()
    end
    resize(self, -self.length)
  end)
  return function(self) return Cursor { cursor = self.root:cursor_at((bounds(self))), source = self } end
end

---A view of `length` elements of a `Root`, from `offset` on.
return vm.generic(function(Root)
  local T, SubList = Root.Element, vm.class(type_name("SubList", Root))
  local fields = { root = Root, offset = i32, length = i32, version = Root.fields.version or Root.fields.items }
  if not is_copied(Root) then fields.parent = SubList end
  local define = support.definer(vm.fields(SubList, fields))

  SubList.new = vm.inline(function(root, offset, length)
    return SubList { root = root, offset = offset, length = length, version = stamp_of(root) }
  end)

  define("size", 9, {}, i32, function(self)
    check_current(self)
    return self.length
  end)
  define("get", 27, { i32 }, T, function(self, index) return self.root:get(in_root(self, index, self.length)) end)
  define("set", 44, { i32, T }, T, function(self, index, item)
    local old = self.root:set(in_root(self, index, self.length), item)
    if is_copied(Root) then resize(self, 0) end
    return old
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
  define("sub_list", 20, { i32, i32 }, interfaces.List(T), function(self, from, to)
    list.check_range(from, to, self:size())
    local view = SubList.new(self.root, self.offset + from, to - from)
    if not is_copied(Root) then view.parent = self end
    return view
  end)

  local define_rest = Root.remove_range and define_ranges or Root.cursor_at and define_walked or define_nested
  local open = vm.inline(define_rest(SubList, T, Root))
  if not is_copied(Root) then
    define("remove_item", 67, { T }, bool, function(self, item) return collection.remove_by(open(self), T, item) end)
  end
  return list.complete(SubList, T, open)
end)
