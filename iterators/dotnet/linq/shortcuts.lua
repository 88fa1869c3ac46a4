-- What LINQ asks of a sequence before it resorts to a cursor: whether it is a stage that has a quicker way to an
-- answer, a list, or a collection. A stage has a shortcut by having the method that the interface below names.
local vm = require "escapement.language"
local builder = require "escapement.dotnet.linq.builder"
local equality = require "escapement.dotnet.equality"
local growable = require "escapement.iterators.growable"
local interfaces = require "escapement.dotnet.interfaces"
local List = require "escapement.dotnet.list"
local type_name = require "escapement.iterators.type_name"

local i32, bool, func, sized = vm.i32, vm.bool, vm.func, vm.sized
local ReadOnlyList = interfaces.ReadOnlyList

local shortcuts = {}

---An element, or that there is none.
local Found = vm.generic(function(T) return vm.struct(type_name("Found", T), { exists = bool, item = T }) end)
shortcuts.Found = Found

function shortcuts.found(T, item) return Found(T) { exists = true, item = item } end
vm.inline(shortcuts.found)

local function offering(method, signature)
  return vm.generic(function(T, R)
    return vm.interface(type_name("Stage with " .. method, T), { [method] = signature(T, R) })
  end)
end

-- Every stage has `get_count(only_if_cheap)`, which gives -1 if it would have to do the work.
shortcuts.Stage = vm.interface("Stage", { get_count = func({ bool }, i32) })
---A stage that is worth asking for a part of its elements: any from .NET 9 on, and before that an IPartition.
shortcuts.Partition = vm.interface("Partition", { is_partition = func {} })

shortcuts.Filters = offering("then_where", function(T)
  return func({ interfaces.Predicate(T) }, interfaces.Enumerable(T))
end)
shortcuts.Projects = offering("then_select", function(T, R)
  return func({ interfaces.Func(R, T) }, interfaces.Enumerable(R))
end)
shortcuts.Skips = offering("then_skip", function(T) return func({ i32 }, interfaces.Enumerable(T)) end)
shortcuts.Takes = offering("then_take", function(T) return func({ i32 }, interfaces.Enumerable(T)) end)
local MakesArray = offering("make_array", function(T) return func({}, vm.array(T)) end)
local MakesList = offering("make_list", function(T) return func({}, List(T)) end)
local FindsFirst = offering("try_get_first", function(T) return func({}, Found(T)) end)
local FindsLast = offering("try_get_last", function(T) return func({}, Found(T)) end)
local FindsAt = offering("try_get_element_at", function(T) return func({ i32 }, Found(T)) end)
local Searches = offering("has_item", function(T) return func({ T }, bool) end)

local Stage = shortcuts.Stage
local Counted = vm.interface("Counted", { count = func({}, i32) })
local Searchable = offering("contains", function(T) return func({ T }, bool) end)

---The array behind an array or a List, and how much of it is in use. Nil for any other sequence.
function shortcuts.span(T, source)
  if vm.is(vm.array(T), source) then return vm.as(vm.array(T), source), #vm.as(vm.array(T), source) end
  if vm.is(List(T), source) then return vm.as(List(T), source).items, vm.as(List(T), source).size end
  return nil, 0
end
vm.inline(shortcuts.span)

---A cursor for an original that has several loops over it.
shortcuts.open_cursor = vm.forces_escape(".NET does not copy the several loops of this operator for a guessed class",
  function(source) return source:iterator() end)

---Whether a stage over `source` is spared. .NET 8 makes most stages regardless.
function shortcuts.is_spared(T, source)
  return vm.release() > 8 and vm.is(vm.array(T), source) and #vm.as(vm.array(T), source) == 0
end
vm.inline(shortcuts.is_spared)

---The number of elements, or -1 if it takes a cursor to tell.
shortcuts.cheap_count = sized(82, function(source)
  if vm.is(Counted, source) then return vm.as(Counted, source):count() end
  if vm.is(Stage, source) then return vm.as(Stage, source):get_count(true) end
  return vm.as(i32, -1)
end)

shortcuts.count = sized(107, function(source)
  if vm.is(Counted, source) then return vm.as(Counted, source):count() end
  if vm.is(Stage, source) then return vm.as(Stage, source):get_count(false) end
  local count = vm.var(i32, 0)
  for _ in vm.each(source) do count = count + 1 end
  return count
end)

local array_by_cursor = vm.slow_path(function(T, source)
  local items = builder.new(T, builder.UNLIMITED)
  for item in vm.each(source) do items:add(item) end
  return items:to_array()
end)

shortcuts.to_array = sized(48, function(T, source)
  if vm.is(MakesArray(T), source) then return vm.as(MakesArray(T), source):make_array() end
  local count = interfaces.collection_count(T, source)
  if count < 0 then return array_by_cursor(T, source) end
  local array = growable.array(T, count)
  interfaces.copy_collection(T, source, array, 0)
  return array
end)

shortcuts.to_list = sized(41, function(T, source)
  if vm.is(MakesList(T), source) then return vm.as(MakesList(T), source):make_list() end
  return List(T).new(source)
end)

---A list that takes over `array`.
function shortcuts.list_of(T, array) return List(T) { items = array, size = #array } end

shortcuts.first = sized(113, function(T, source)
  if vm.is(FindsFirst(T), source) then return vm.as(FindsFirst(T), source):try_get_first() end
  if vm.is(ReadOnlyList(T), source) then
    local list = vm.as(ReadOnlyList(T), source)
    return list:count() > 0 and shortcuts.found(T, list:get(0)) or Found(T)()
  end
  -- .NET 10 was measured to free this cursor only if the elements are values, whose code is not shared between types.
  if vm.is_reference(T) then
    for cursor in vm.using(shortcuts.open_cursor(source)) do -- luacheck: ignore 512
      return cursor:move_next() and shortcuts.found(T, cursor:current()) or Found(T)()
    end
  end
  for item in vm.each(source) do return shortcuts.found(T, item) end -- luacheck: ignore 512
  return Found(T)()
end)

shortcuts.last = sized(131, function(T, source)
  if vm.is(FindsLast(T), source) then return vm.as(FindsLast(T), source):try_get_last() end
  if vm.is(ReadOnlyList(T), source) then
    local list = vm.as(ReadOnlyList(T), source)
    return list:count() > 0 and shortcuts.found(T, list:get(list:count() - 1)) or Found(T)()
  end
  local last = Found(T)()
  for cursor in vm.using(shortcuts.open_cursor(source)) do
    while cursor:move_next() do last = shortcuts.found(T, cursor:current()) end
  end
  return last
end)

shortcuts.element_at = vm.slow_path(function(T, source, index)
  if index == 0 then return shortcuts.first(T, source) end
  if vm.is(ReadOnlyList(T), source) then
    local list = vm.as(ReadOnlyList(T), source)
    return index < list:count() and shortcuts.found(T, list:get(index)) or Found(T)()
  end
  if vm.is(FindsAt(T), source) then return vm.as(FindsAt(T), source):try_get_element_at(index) end
  local left = index
  for item in vm.each(source) do
    if left == 0 then return shortcuts.found(T, item) end
    left = left - 1
  end
  return Found(T)()
end)

shortcuts.contains_by = sized(137, function(T, source, wanted, comparer)
  local items, count = shortcuts.span(T, source)
  if vm.release() > 8 and items then
    for index = 0, count - 1 do
      if equality.equal_by(T, comparer, items[index], wanted) then return true end
    end
    return false
  end
  for item in vm.each(source) do
    if equality.equal_by(T, comparer, item, wanted) then return true end
  end
  return false
end)

---A collection answers for itself, and so by its own comparer.
shortcuts.contains = sized(137, function(T, source, wanted)
  local is_list = vm.is(ReadOnlyList(T), source)
  if (is_list or vm.release() >= 10) and vm.is(Searches(T), source) then
    return vm.as(Searches(T), source):has_item(wanted)
  end
  if (is_list or vm.is(interfaces.Collection(T), source)) and vm.is(Searchable(T), source) then
    return vm.as(Searchable(T), source):contains(wanted)
  end
  if is_list then
    local list = vm.as(ReadOnlyList(T), source)
    for index = 0, list:count() - 1 do
      if equality.equal_in_array(T, list:get(index), wanted) then return true end
    end
    return false
  end
  for item in vm.each(source) do
    if equality.equal(T, item, wanted) then return true end
  end
  return false
end)

---A loop of `total, stop = step(T, total, element, f)`. From the release `spans` on, it indexes an array or a List.
function shortcuts.scan(bytes, spans, step, keeps_cursor)
  vm.inline(step)
  return sized(bytes, function(T, source, start, f)
    local total, stop = start, false -- luacheck: ignore 311
    if vm.release() >= spans then
      local items, count = shortcuts.span(T, source)
      if items then
        for index = 0, count - 1 do
          total, stop = step(T, total, items[index], f)
          if stop then break end
        end
        return total
      end
    end
    if keeps_cursor then
      for cursor in vm.using(shortcuts.open_cursor(source)) do -- luacheck: ignore 512
        while not stop and cursor:move_next() do total, stop = step(T, total, cursor:current(), f) end
        return total
      end
    end
    for item in vm.each(source) do
      total, stop = step(T, total, item, f)
      if stop then break end
    end
    return total
  end)
end

function shortcuts.existing(result)
  if not result.exists then error("the sequence has no such element") end
  return result.item
end
vm.inline(shortcuts.existing)

shortcuts.ALWAYS, shortcuts.SINCE_9, shortcuts.NEVER = 8, 9, math.huge

return shortcuts
