-- distinct, reverse and of_type: the stages over one source that take no function.
local vm = require "escapement.language"
local array_cursors = require "escapement.iterators.array_cursor"
local Buffer = require "escapement.dotnet.buffer"
local generated = require "escapement.dotnet.linq.generated"
local growable = require "escapement.iterators.growable"
local HashSet = require "escapement.dotnet.hash_set"
local interfaces = require "escapement.dotnet.interfaces"
local List = require "escapement.dotnet.list"
local shortcuts = require "escapement.dotnet.linq.shortcuts"
local stage = require "escapement.dotnet.linq.stage"
local streaming = require "escapement.dotnet.linq.streaming"
local type_name = require "escapement.iterators.type_name"

local sized, Enumerable, Enumerator = vm.sized, interfaces.Enumerable, interfaces.Enumerator

local reshaping = {}

local Distinct = vm.generic(function(T, release)
  local FIRST_CAPACITY = 7
  local Stage = stage.class("DistinctIterator", T, release,
    { source = Enumerable(T), comparer = interfaces.EqualityComparer(T) },
    { seen = HashSet(T), cursor = Enumerator(T) })

  Stage.move_next = sized(176, function(self)
    if self.state == stage.OPENED then self.cursor, self.state = self.source:iterator(), stage.OPENED + 1 end
    if self.state < stage.OPENED then return false end
    while self.cursor:move_next() do
      if self.seen == nil then self.seen = HashSet(T).new(FIRST_CAPACITY, self.comparer) end
      self.item = self.cursor:current()
      if self.seen:add(self.item) then return true end
    end
    return stage.finish(self)
  end)

  local function as_set(self) return vm.as(Enumerable(T), HashSet(T).new(self.source, self.comparer)) end
  stage.add_shortcuts(Stage, {
    get_count = function(self, only_if_cheap) return only_if_cheap and -1 or shortcuts.count(as_set(self)) end,
    make_array = function(self)
      local set = HashSet(T).new(self.source, self.comparer)
      local array = release == 8 and vm.array(T)(set.size) or growable.array(T, set.size)
      set:copy_to(array, 0)
      return array
    end,
    make_list = function(self) return List(T).new(as_set(self)) end,
    has_item = function(self, wanted)
      if self.comparer == nil then return shortcuts.contains(T, self.source, wanted) end
      return shortcuts.contains_by(T, vm.as(Enumerable(T), self), wanted, nil)
    end,
    try_get_first = release > 8 and function(self) return shortcuts.first(T, self.source) end or nil,
  })
  return Stage
end)

reshaping.distinct = sized(32, function(T, source, comparer)
  if shortcuts.is_spared(T, source) then return stage.empty(T) end
  return vm.as(Enumerable(T), Distinct(T, vm.release()) { source = source, comparer = comparer })
end)

---An array that starts with the elements of `source`, and their number.
function reshaping.snapshot(T, source)
  if vm.release() == 8 and not vm.is(shortcuts.Stage, source) then
    local buffer = Buffer(T).of(source)
    return buffer.items, buffer.size
  end
  local array = shortcuts.to_array(T, source)
  return array, #array
end

local Reverse = vm.generic(function(T, release)
  local Stage = stage.class("ReverseIterator", T, release, { source = Enumerable(T) }, { items = vm.array(T) })

  -- Once it has the elements, `state` counts down to LAST.
  local LAST = stage.OPENED + 1
  Stage.move_next = sized(114, function(self)
    if self.state == stage.OPENED then
      local items, count = reshaping.snapshot(T, self.source)
      self.items, self.state = items, LAST + count
    end
    if self.state <= LAST then return stage.finish(self) end
    self.state = self.state - 1
    self.item = self.items[self.state - LAST]
    return true
  end)

  stage.add_shortcuts(Stage, {
    get_count = function(self, only_if_cheap)
      return only_if_cheap and shortcuts.cheap_count(self.source) or shortcuts.count(self.source)
    end,
    make_array = function(self)
      local array = shortcuts.to_array(T, self.source)
      growable.reverse(array, #array)
      return array
    end,
    make_list = function(self)
      local list = shortcuts.to_list(T, self.source)
      list:reverse()
      return list
    end,
    has_item = function(self, wanted) return shortcuts.contains(T, self.source, wanted) end,
  })
  if release == 8 then return Stage end
  stage.add_shortcuts(Stage, {
    try_get_first = function(self) return shortcuts.last(T, self.source) end,
    try_get_last = function(self) return shortcuts.first(T, self.source) end,
    try_get_element_at = function(self, index)
      local items, count = shortcuts.span(T, self.source)
      if items == nil then items, count = reshaping.snapshot(T, self.source) end
      return index < count and shortcuts.found(T, items[count - 1 - index]) or shortcuts.Found(T)()
    end,
  })
  return Stage
end)

reshaping.reverse = sized(31, function(T, source)
  if shortcuts.is_spared(T, source) then return stage.empty(T) end
  return vm.as(Enumerable(T), Reverse(T, vm.release()) { source = source })
end)

-- of_type sees its source as a plain IEnumerable. Through that, even an empty array makes a cursor, and each number or
-- struct is boxed.
local Untyped = vm.generic(function(S)
  local Array, Wrapper = vm.array(S), vm.struct(type_name("Untyped", S), { items = Enumerable(S) })
  function Wrapper:iterator()
    if not vm.is(Array, self.items) or #vm.as(Array, self.items) > 0 then return self.items:iterator() end
    return vm.as(Enumerator(S), array_cursors(Array).Cursor { array = vm.as(Array, self.items) })
  end
  return Wrapper
end)

local function test(T, item)
  if vm.is_reference(vm.typeof(item)) then return vm.is(T, vm.as(vm.any, item)), vm.as(vm.any, item) end
  local box = vm.box(vm.stored_type(item), item)
  return vm.is(T, box), box
end

local function cast(T, object)
  if vm.is_reference(T) then return vm.as(T, object) end
  return vm.unbox(T, object)
end

local OfType = vm.generic(function(S, T, release)
  local Stage = stage.class("OfTypeIterator", T, release, { source = Untyped(S) }, { cursor = Enumerator(S) })

  Stage.move_next = sized(100, function(self)
    if self.state == stage.OPENED then self.cursor, self.state = self.source:iterator(), stage.OPENED + 1 end
    if self.state < stage.OPENED then return false end
    while self.cursor:move_next() do
      local is_it, object = test(T, self.cursor:current())
      if is_it then
        self.item = cast(T, object)
        return true
      end
    end
    return stage.finish(self)
  end)

  function Stage:fold(step, start, extra)
    local total, stop = start, false
    for item in vm.each(self.source) do
      local is_it, object = test(T, item)
      if is_it then total, stop = step(total, cast(T, object), extra) end
      if stop then break end
    end
    return total
  end
  stage.folding(Stage, T, release)

  if not (vm.is_reference(S) and vm.is_reference(T)) then return Stage end
  local function is_kept(item) return (test(T, item)) end
  stage.add_shortcuts(Stage, { then_select = function(self, selector)
    local items, R = self.source.items, vm.stored_result_type(selector, T)
    if vm.is(vm.array(S), items) then
      return vm.as(Enumerable(R), streaming.WhereSelect("Array", S, T, R, release) {
        source = vm.as(vm.array(S), items), predicate = is_kept, selector = selector,
      })
    end
    return vm.as(Enumerable(R), streaming.WhereSelect("IEnumerable", S, T, R, release) {
      source = items, predicate = is_kept, selector = selector,
    })
  end })
  return Stage
end)

reshaping.of_type = sized(45, function(S, T, source)
  local objects = Untyped(S) { items = source }
  if vm.release() == 8 then return generated.of_type(Untyped(S), T, test, cast).OfTypeIterator(objects) end
  if S == T and not vm.is_reference(T) then return source end
  return vm.as(Enumerable(T), OfType(S, T, vm.release()) { source = objects })
end)

return reshaping
