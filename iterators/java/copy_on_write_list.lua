-- CopyOnWriteArrayList(T): every change makes a new array, and a cursor keeps the one that it started with.
local vm = require "escapement.language"
local bulk = require "escapement.bulk"
local collection = require "escapement.java.collection"
local interfaces = require "escapement.java.interfaces"
local list = require "escapement.java.list"
local spliterators = require "escapement.java.spliterators"
local support = require "escapement.java.support"
local type_name = require "escapement.iterators.type_name"

local bool, i32, func, parts = vm.bool, vm.i32, vm.func, support.parts
local Lock = vm.class("Object", {})

local CopyOnWriteArrayList = vm.generic(function(T)
  local Items = vm.array(T)
  local List = vm.class(type_name("CopyOnWriteArrayList", T), { lock = Lock, items = Items })
  local define, empty = support.definer(List), support.singleton(Items, function() return Items(0) end)

  -- JDK 21 makes each empty array anew.
  local no_items = vm.inline(function() return vm.release() < 25 and Items(0) or empty.instance end)

  -- An array of the source's elements that nobody will change.
  local snapshot_of = vm.inline(function(source)
    if vm.is(List, source) then return vm.as(List, vm.as(vm.any, source)).items end
    if vm.release() >= 25 and source:is_empty() then return empty.instance end
    local items = source:to_array()
    return vm.is(parts.array_list.ArrayList(T), source) and items or items:clone()
  end)

  List.new = vm.optional(1, vm.inline(function(source)
    if support.overload(vm.typeof(source)) == "absent" then return List { lock = Lock(), items = no_items() } end
    return List { lock = Lock(), items = snapshot_of(source) }
  end))

  define("size", 6, {}, i32, function(self) return #self.items end)
  define("get", 9, { i32 }, T, function(self, index) return self.items[index] end)
  define("set", 60, { i32, T }, T, function(self, index, item)
    local old = self.items[index]
    if old ~= item then
      local items = self.items:clone()
      items[index], self.items = item, items
    end
    return old
  end)
  define("insert", 123, { i32, T }, nil, function(self, index, item)
    local old = self.items
    support.check_index(index, #old + 1)
    local items = support.copy(old, 0, index, #old + 1)
    bulk.copy(old, index, items, index + 1, #old - index)
    items[index], self.items = item, items
  end)
  define("append", 46, { T }, bool, function(self, item)
    self:insert(#self.items, item)
    return true
  end)
  define("add_if_absent", 31, { T }, bool, function(self, item)
    return not self:contains(item) and self:append(item)
  end)
  define("insert_all", 126, { i32, interfaces.Collection(T) }, bool, function(self, index, source)
    local old, is_kin = self.items, vm.is(List, source)
    support.check_index(index, #old + 1)
    local added = is_kin and vm.as(List, source).items or source:to_array()
    if #added == 0 then return false end
    if #old == 0 and (is_kin or vm.is(parts.array_list.ArrayList(T), source)) then
      self.items = added
      return true
    end
    local items = support.copy(old, 0, index, #old + #added)
    bulk.copy(added, 0, items, index, #added)
    bulk.copy(old, index, items, index + #added, #old - index)
    self.items = items
    return true
  end)
  define("remove_at", 111, { i32 }, T, function(self, index)
    local old = self.items
    local item, items = old[index], #old == 1 and no_items() or support.copy(old, 0, index, #old - 1)
    bulk.copy(old, index + 1, items, index, #items - index)
    self.items = items
    return item
  end)
  define("remove_range", 109, { i32, i32 }, nil, function(self, from, to)
    local old = self.items
    self.items = support.copy(old, 0, from, #old - (to - from))
    bulk.copy(old, to, self.items, from, #old - to)
  end)
  define("remove_range_if", 214, { i32, i32, func({ T }, bool) }, i32, function(self, from, to, is_doomed)
    local old = self.items
    local items = collection.sieve(old, from, to - from, is_doomed, true)
    if self.items ~= old then error(support.CHANGED) end
    if items ~= old then bulk.copy(old, to, items, to - (#old - #items), #old - to) end
    self.items = items
    return #old - #items
  end)
  List.sift_range = vm.inline(function(self, from, to, other, doomed)
    return self:remove_range_if(from, to, function(item) return other:contains(item) == doomed end)
  end)
  define("replace_range", 51, { i32, i32, func({ T }, T) }, nil, function(self, from, to, change)
    local items = self.items:clone()
    for index = from, to - 1 do items[index] = change(items[index]) end
    self.items = items
  end)
  List.sort_range = vm.inline(function(self, from, to, order)
    local items = self.items:clone()
    parts.sorting.sort(items, from, to, order)
    self.items = items
  end)
  define("remove_if", 11, { func({ T }, bool) }, bool, function(self, is_doomed)
    return self:remove_range_if(0, #self.items, is_doomed) > 0
  end)
  define("replace_all", 29, { func({ T }, T) }, nil, function(self, change)
    self:replace_range(0, #self.items, change)
  end)
  collection.sifted(List, T, collection.sift_by_remove_if)
  define("clear", 25, {}, nil, function(self) self.items = no_items() end)
  define("sort_by", 29, { parts.comparator.Comparator(T) }, nil, function(self, order)
    self:sort_range(0, #self.items, order)
  end)
  define("for_each", 47, { func({ T }) }, nil, function(self, action)
    for item in vm.each(self.items) do action(item) end
  end)
  define("spliterator", 11, {}, spliterators.Spliterator(T), function(self)
    return spliterators.OfArray(T) { items = self.items, fence = #self.items }
  end)

  local Cursor = collection.refuse_removal(support.cursor("COWIterator", T, { items = Items },
    function(self) return #self.items end, function(self, index) return self.items[index] end))

  List.Cursor = Cursor
  list.indexed(List, T, collection.in_items)
  return list.complete(List, T, function(self) return Cursor { items = self.items } end)
end)

return { CopyOnWriteArrayList = CopyOnWriteArrayList }
