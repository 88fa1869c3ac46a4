-- `equals` and `hash` of lists, sets, maps and entries. Each equals any other of its kind with the same contents,
-- whatever the two classes and their types of element are. So the other is seen as Java sees it, with its types erased.
local vm = require "escapement.language"
local objects = require "escapement.java.objects"
local protocols = require "escapement.iterators.protocols"
local support = require "escapement.java.support"

local any, bool, i32, func = vm.any, vm.bool, vm.i32, vm.func

local equality = {}

-- Interfaces are structural, so each kind has a method that only marks it.
local function mark(_) end
local Objects = protocols.Iterator(any)
local AnyList = vm.interface("List", { is_list = func {}, size = func({}, i32), iterator = func({}, Objects) })
local AnySet = vm.interface("Set", { is_set = func {}, size = func({}, i32), iterator = func({}, Objects) })
local AnyMap = vm.interface("Map", { size = func({}, i32), has_mapping = func({ any, any }, bool) })
local AnyEntry = vm.interface("Entry", { is_entry = func {}, get_key = func({}, any), get_value = func({}, any) })

local function define_both(Class, Kind, has_same_contents, hash)
  local define = support.definer(Class, true)
  vm.inline(has_same_contents)
  define("equals", 72, { any }, bool, function(self, other)
    if vm.as(any, self) == other then return true end
    return vm.is(Kind, other) and has_same_contents(self, vm.as(Kind, other))
  end)
  define("hash", 57, {}, i32, hash)
end

local can_be = vm.inline(function(T, object) return object == nil or vm.is(T, object) end)

---For a list whose `element_at(self, index)` is quick, and which so needs no cursor of its own.
function equality.of_indexed_list(List, T, element_at)
  local is_array_list = List.ensure_capacity ~= nil -- only that spares another of its class a cursor
  List.is_list = mark
  define_both(List, AnyList, function(self, other)
    local size = self:size()
    if other:size() ~= size then return false end
    if is_array_list and vm.is(List, other) then
      for index = 0, size - 1 do
        if not objects.equal(T, element_at(self, index), element_at(vm.as(List, other), index)) then return false end
      end
      return true
    end
    local cursor = other:iterator()
    for index = 0, size - 1 do
      if not objects.equal(any, vm.as(any, element_at(self, index)), cursor:next()) then return false end
    end
    return true
  end, function(self)
    local hash = vm.var(i32, 1)
    for index = 0, self:size() - 1 do hash = 31 * hash + objects.hash(T, element_at(self, index)) end
    return hash
  end)
end

function equality.of_list(List, T)
  List.is_list = mark
  define_both(List, AnyList, function(self, other)
    if other:size() ~= self:size() then return false end
    local cursor = other:iterator()
    for item in vm.each(self) do
      if not objects.equal(any, vm.as(any, item), cursor:next()) then return false end
    end
    return true
  end, function(self)
    local hash = vm.var(i32, 1)
    for item in vm.each(self) do hash = 31 * hash + objects.hash(T, item) end
    return hash
  end)
end

local function sum_of_hashes(T, source)
  local hash = vm.var(i32, 0)
  for item in vm.each(source) do hash = hash + objects.hash(T, item) end
  return hash
end
vm.inline(sum_of_hashes)

function equality.of_set(Set, T)
  Set.is_set = mark
  define_both(Set, AnySet, function(self, other)
    if other:size() ~= self:size() then return false end
    for item in vm.each(other) do
      if not (can_be(T, item) and self:contains(vm.as(T, item))) then return false end
    end
    return true
  end, function(self) return sum_of_hashes(T, self) end)
end

function equality.of_map(Map, K, Entry)
  support.definer(Map)("has_mapping", 44, { any, any }, bool, function(self, key, value)
    if not can_be(K, key) then return false end
    return objects.equal(any, value, vm.as(any, self:get(vm.as(K, key))))
      and (value ~= nil or self:contains_key(vm.as(K, key)))
  end)
  define_both(Map, AnyMap, function(self, other)
    if other:size() ~= self:size() then return false end
    for entry in vm.each(self:entry_set()) do
      if not other:has_mapping(entry:get_key(), entry:get_value()) then return false end
    end
    return true
  end, function(self) return sum_of_hashes(Entry, self:entry_set()) end)
end

function equality.of_entry(Entry, K, V)
  Entry.is_entry = mark
  define_both(Entry, AnyEntry, function(self, other)
    return objects.equal(any, vm.as(any, self:get_key()), other:get_key())
      and objects.equal(any, vm.as(any, self:get_value()), other:get_value())
  end, function(self) return bit.bxor(objects.hash(K, self:get_key()), objects.hash(V, self:get_value())) end)
end

---For a view that is equal to whatever its `source` is. `kind` is the mark that it has, if any.
function equality.of_view(View, kind)
  local define = support.definer(View)
  if kind then View[kind] = mark end
  define("equals", 24, { any }, bool, function(self, other)
    return vm.as(any, self) == other or self.source:equals(other)
  end)
  define("hash", 10, {}, i32, function(self) return self.source:hash() end)
end

return equality
