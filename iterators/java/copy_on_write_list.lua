-- CopyOnWriteArrayList(T): every change makes a new array, and a cursor keeps the one that it started with.
local vm = require "escapement.language"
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

  List.new = vm.inline(function(source)
    if support.overload(vm.typeof(source)) == "absent" then return List { lock = Lock(), items = no_items() } end
    return List { lock = Lock(), items = snapshot_of(source) }
  end)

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
    for from = index, #old - 1 do items[from + 1] = old[from] end
    items[index], self.items = item, items
  end)
  define("append", 46, { T }, bool, function(self, item)
    self:insert(#self.items, item)
    return true
  end)
  define("add_if_absent", 31, { T }, bool, function(self, item)
    return not self:contains(item) and self:append(item)
  end)
  define("add_all", 126, { interfaces.Collection(T) }, bool, function(self, source)
    local old, is_kin = self.items, vm.is(List, source)
    local added = is_kin and vm.as(List, source).items or source:to_array()
    if #added == 0 then return false end
    if #old == 0 and (is_kin or vm.is(parts.array_list.ArrayList(T), source)) then
      self.items = added
    else
      self.items = support.copy(old, 0, #old, #old + #added)
      for index = 0, #added - 1 do self.items[#old + index] = added[index] end
    end
    return true
  end)
  define("remove_at", 111, { i32 }, T, function(self, index)
    local old = self.items
    local item, items = old[index], #old == 1 and no_items() or support.copy(old, 0, index, #old - 1)
    for to = index, #items - 1 do items[to] = old[to + 1] end
    self.items = items
    return item
  end)
  define("remove_if", 214, { func({ T }, bool) }, bool, function(self, is_doomed)
    local old = self.items
    self.items = collection.sieve(old, 0, #old, is_doomed, true)
    return self.items ~= old
  end)
  collection.sifted(List, T, collection.sift_by_remove_if)
  define("clear", 25, {}, nil, function(self) self.items = no_items() end)
  define("sort", 29, { parts.comparator.Comparator(T) }, nil, function(self, order)
    local items = self.items:clone()
    parts.sorting.sort(items, 0, #items, order)
    self.items = items
  end)
  define("for_each", 47, { func({ T }) }, nil, function(self, action)
    for item in vm.each(self.items) do action(item) end
  end)
  define("spliterator", 11, {}, spliterators.Spliterator(T), function(self)
    return spliterators.OfArray(T) { items = self.items, fence = #self.items }
  end)

  local Cursor = list.cursor("COWIterator", T, { items = Items },
    function(self) return #self.items end, function(self, index) return self.items[index] end)

  collection.indexed(List, T, function(self, index) return self.items[index] end)
  return list.complete(List, T, function(self) return Cursor { items = self.items } end)
end)

return { CopyOnWriteArrayList = CopyOnWriteArrayList }
