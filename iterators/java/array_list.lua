-- ArrayList(T): the class of escapement.iterators, given the rest of the JDK's methods.
local vm = require "escapement.language"
local plain_list = require "escapement.iterators.array_list"
local collection = require "escapement.java.collection"
local interfaces = require "escapement.java.interfaces"
local list = require "escapement.java.list"
local spliterators = require "escapement.java.spliterators"
local support = require "escapement.java.support"

local bool, i32, func, sized, parts = vm.bool, vm.i32, vm.func, vm.sized, support.parts

local ArrayList = vm.generic(function(T)
  local List = plain_list(T)
  local define = support.definer(List)
  local with_capacity = List.new

  local grow = sized(60, function(self, least)
    self.items = support.copy(self.items, 0, self.size, math.max(least, List.next_capacity(self.items)))
  end)

  -- It is small, so it is inlined where it seldom runs, and there it makes the call of `grow` a hot one.
  local grow_by_one = sized(11, function(self) grow(self, self.size + 1) end)

  List.new = vm.inline(function(source)
    if support.overload(vm.typeof(source)) ~= "object" then return with_capacity(source) end
    -- The JDK trusts only an ArrayList not to keep the array that it hands over.
    local items = source:to_array()
    if #items == 0 then return with_capacity(0) end
    return List { items = vm.is(List, source) and items or items:clone(), size = #items }
  end)

  define("size", 5, {}, i32, function(self) return self.size end)
  define("get", 15, { i32 }, T, function(self, index)
    support.check_index(index, self.size)
    return self.items[index]
  end)
  define("set", 24, { i32, T }, T, function(self, index, item)
    local old = self:get(index)
    self.items[index] = item
    return old
  end)
  define("append", 23, { T }, bool, function(self, item)
    local size = self.size
    if size == #self.items then grow_by_one(self) end
    self.items[size] = item
    self.size, self.version = size + 1, self.version + 1
    return true
  end)
  vm.warm(List.append) -- the JVM's own start has made lists grow
  define("insert", 65, { i32, T }, nil, function(self, index, item)
    support.check_index(index, self.size + 1)
    self:append(item)
    for to = self.size - 1, index + 1, -1 do self.items[to] = self.items[to - 1] end
    self.items[index] = item
  end)
  define("ensure_capacity", 42, { i32 }, nil, function(self, least)
    if least > #self.items then grow(self, least) end
  end)
  define("insert_all", 111, { i32, interfaces.Collection(T) }, bool, function(self, index, source)
    local added, size = source:to_array(), self.size
    if size + #added > #self.items then grow(self, size + #added) end
    for from = size - 1, index, -1 do self.items[from + #added] = self.items[from] end
    for offset = 0, #added - 1 do self.items[index + offset] = added[offset] end
    self.size, self.version = size + #added, self.version + 1
    return #added > 0
  end)
  define("add_all", 6, { interfaces.Collection(T) }, bool, function(self, source)
    return self:insert_all(self.size, source)
  end)
  define("remove_range_if", 204, { i32, i32, func({ T }, bool) }, i32, function(self, from, to, is_doomed)
    local _, left = collection.sieve(self.items, from, to - from, is_doomed, false)
    local removed = to - from - left
    if removed == 0 then return 0 end
    for index = to, self.size - 1 do self.items[index - removed], self.items[index] = self.items[index], nil end
    self.size, self.version = self.size - removed, self.version + 1
    return removed
  end)
  define("remove_if", 11, { func({ T }, bool) }, bool, function(self, is_doomed)
    return self:remove_range_if(0, self.size, is_doomed) > 0
  end)
  define("sift_range", 175, { i32, i32, interfaces.Collection(T), bool }, i32, function(self, from, to, other, doomed)
    local items, size, kept = self.items, self.size, from
    for index = from, size - 1 do
      if index >= to or other:contains(items[index]) ~= doomed then items[kept], kept = items[index], kept + 1 end
    end
    for index = kept, size - 1 do items[index] = nil end
    self.size, self.version = kept, self.version + size - kept
    return size - kept
  end)
  collection.sifted(List, T, function(self, other, doomed) return self:sift_range(0, self.size, other, doomed) > 0 end)
  define("for_each", 74, { func({ T }) }, nil, function(self, action)
    local items, version = self.items, self.version
    for index = 0, self.size - 1 do
      action(items[index])
      if self.version ~= version then error(support.CHANGED) end
    end
  end)
  define("sort", 45, { parts.comparator.Comparator(T) }, nil, function(self, order)
    parts.sorting.sort(self.items, 0, self.size, order)
    self.version = self.version + 1
  end)

  local Spliterator = spliterators.indexed("ArrayListSpliterator", T, { source = List, version = i32 },
    spliterators.SIZED, function(self, index)
      if self.source.version ~= self.version then error(support.CHANGED) end
      return self.source.items[index]
    end)
  define("spliterator", 12, {}, spliterators.Spliterator(T), function(self)
    return Spliterator { source = self, fence = self.size, version = self.version }
  end)

  collection.indexed(List, T, function(self, index) return self.items[index] end)
  return list.complete(List, T)
end)

return { ArrayList = ArrayList }
