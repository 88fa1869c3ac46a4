-- where and select. Each has a stage for each kind of source, so that an array or a List needs no cursor on the heap.
-- A select after a where merges with it into one stage, and two of a kind merge by combining their functions.
local vm = require "escapement.language"
local builder = require "escapement.dotnet.linq.builder"
local growable = require "escapement.iterators.growable"
local interfaces = require "escapement.dotnet.interfaces"
local List = require "escapement.iterators.list"
local protocols = require "escapement.iterators.protocols"
local shortcuts = require "escapement.dotnet.linq.shortcuts"
local stage = require "escapement.dotnet.linq.stage"
local windows = require "escapement.dotnet.linq.windows"

local sized, Found, found = vm.sized, shortcuts.Found, shortcuts.found
local Enumerable, Enumerator, Func = protocols.Enumerable, protocols.Enumerator, interfaces.Func

-- By .NET's name for a kind of source: its type, its cursor's, and what .NET 8 calls it if that differs.
local SOURCES = {
  Array = { type = vm.array },
  List = { type = List, cursor = function(T) return List(T).Cursor end },
  IList = { type = interfaces.ReadOnlyList, cursor = Enumerator },
  IEnumerable = { type = Enumerable, cursor = Enumerator, older_name = "Enumerable" },
  Iterator = { type = Enumerable, cursor = Enumerator, older_name = "IPartition" },
}

-- A stage from `S` to `T` with a `predicate`, a `selector` or both. The selector takes `Kept`: `S`, or a subtype of it.
local function class(operators, kind, S, Kept, T, release)
  local source, filters, projects = SOURCES[kind], operators ~= "Select", operators ~= "Where"
  local name = release == 8 and operators .. (source.older_name or kind) or kind .. operators
  local Stage = stage.class(name .. "Iterator", T, release, {
    source = source.type(S), predicate = filters and interfaces.Predicate(S) or nil,
    selector = projects and Func(T, Kept) or nil,
  }, { cursor = source.cursor and source.cursor(S) })

  function Stage:keeps(item) return not filters or self.predicate(item) end
  function Stage:project(item)
    if projects then return self.selector(vm.as(Kept, item)) end
    return item
  end
  vm.inline(Stage.keeps)
  vm.inline(Stage.project)

  local function move_in_array(self)
    while self.state >= stage.OPENED and self.state - stage.OPENED < #self.source do
      local item = self.source[self.state - stage.OPENED]
      self.state = self.state + 1
      if self:keeps(item) then
        self.item = self:project(item)
        return true
      end
    end
    return stage.finish(self)
  end

  local function move_by_cursor(self)
    if self.state == stage.OPENED then self.cursor, self.state = self.source:iterator(), stage.OPENED + 1 end
    if self.state < stage.OPENED then return false end
    while self.cursor:move_next() do
      local item = self.cursor:current()
      if self:keeps(item) then
        self.item = self:project(item)
        return true
      end
    end
    return stage.finish(self)
  end
  Stage.move_next = sized(99, kind == "Array" and move_in_array or move_by_cursor)

  function Stage:fold(step, start, extra)
    local total, stop = start, false
    for item in vm.each(self.source) do
      if self:keeps(item) then total, stop = step(total, self:project(item), extra) end
      if stop then break end
    end
    return total
  end

  return Stage
end

-- The selector runs only for the element that is wanted: the one at `index`, or with -1 the last.
local function find_and_project(self, S, T, index)
  local kept, left = Found(S)(), index
  for item in vm.each(self.source) do
    if self:keeps(item) then
      if left <= 0 then kept = found(S, item) end
      if left == 0 then break end
      left = left - 1
    end
  end
  return kept.exists and found(T, self:project(kept.item)) or Found(T)()
end

local function of_unknown_length(Stage, kind, S, T, release)
  stage.folding(Stage, T, release, kind ~= "IEnumerable" and function(self) return self.source:count() end or nil)
  if release == 8 then return end
  stage.offer(Stage, {
    try_get_last = function(self) return find_and_project(self, S, T, -1) end,
    try_get_element_at = function(self, index) return find_and_project(self, S, T, index) end,
  })
end

local streaming = {}

streaming.WhereSelect = vm.generic(function(kind, S, Kept, T, release)
  local Stage = class("WhereSelect", kind, S, Kept, T, release)
  of_unknown_length(Stage, kind, S, T, release)
  stage.offer(Stage, { then_select = function(self, selector)
    return streaming.WhereSelect(kind, S, Kept, vm.stored_result_type(selector, T), release) {
      source = self.source, predicate = self.predicate, selector = stage.composed(self.selector, selector),
    }
  end })
  return Stage
end)

local function both(first, second)
  return function(item) return first(item) and second(item) end
end

local Where = vm.generic(function(kind, T, release)
  local Stage = class("Where", kind, T, T, T, release)
  of_unknown_length(Stage, kind, T, T, release)
  stage.offer(Stage, {
    then_where = function(self, predicate)
      return Stage { source = self.source, predicate = both(self.predicate, predicate) }
    end,
    then_select = function(self, selector)
      return streaming.WhereSelect(kind, T, T, vm.stored_result_type(selector, T), release) {
        source = self.source, predicate = self.predicate, selector = selector,
      }
    end,
  })
  return Stage
end)

local function select_over_list(Stage, kind, S, T, release)
  function Stage:length() return self.source:count() end
  function Stage:at(index) return self.selector(self.source:get(index)) end
  stage.indexed(Stage, T)

  local function window(self, from, limit)
    return vm.as(Enumerable(T), windows.ListSelect(S, T, release) {
      source = self.source, selector = self.selector, from = from, limit = limit,
    })
  end
  -- Only an array's length cannot change before the query runs.
  stage.offer(Stage, {
    then_skip = function(self, count)
      if kind == "Array" and count >= self:length() then return stage.empty(T) end
      return window(self, count, builder.UNLIMITED)
    end,
    then_take = function(self, count)
      if kind == "Array" and count >= self:length() then return vm.as(Enumerable(T), self) end
      return window(self, 0, count)
    end,
  })
end

local function put_at(index, item, array)
  array[index] = item
  return index + 1, false
end

-- It passes each question on to the stage before it.
local function select_over_stage(Stage, S, T, release)
  local function projected(self, kept) return kept.exists and found(T, self.selector(kept.item)) or Found(T)() end
  local function over(self, source)
    if not vm.is(shortcuts.Stage, source) then return stage.empty(T) end
    return vm.as(Enumerable(T), Stage { source = source, selector = self.selector })
  end

  stage.mark_as_partition(Stage)
  stage.folding(Stage, T, release)
  stage.offer(Stage, {
    get_count = function(self, only_if_cheap)
      return only_if_cheap and shortcuts.cheap_count(self.source) or stage.count_by_folding(self)
    end,
    make_array = function(self)
      local count = shortcuts.cheap_count(self.source)
      if count < 0 then return stage.array_by_folding(self, T, builder.UNLIMITED) end
      local array = growable.array(T, count)
      if count > 0 then self:fold(put_at, 0, array) end
      return array
    end,
    make_list = function(self)
      local count = shortcuts.cheap_count(self.source)
      return count == 0 and List(T).new() or stage.list_by_folding(self, T, count)
    end,
    try_get_first = function(self) return projected(self, shortcuts.first(S, self.source)) end,
    try_get_last = function(self) return projected(self, shortcuts.last(S, self.source)) end,
    then_skip = function(self, count) return over(self, windows.skip(S, self.source, count)) end,
    then_take = function(self, count) return over(self, windows.take(S, self.source, count)) end,
  })
end

local Select
Select = vm.generic(function(kind, S, T, release)
  local Stage = class("Select", kind, S, S, T, release)
  if kind == "IEnumerable" then
    of_unknown_length(Stage, kind, S, T, release)
  elseif kind == "Iterator" then
    select_over_stage(Stage, S, T, release)
  else
    select_over_list(Stage, kind, S, T, release)
  end
  stage.offer(Stage, { then_select = function(self, selector)
    return Select(kind, S, vm.stored_result_type(selector, T), release) {
      source = self.source, selector = stage.composed(self.selector, selector),
    }
  end })
  return Stage
end)

local function where_of(kind, T, source, predicate)
  local Stage = Where(kind, T, vm.release())
  return vm.as(Enumerable(T), Stage { source = vm.as(Stage.fields.source, source), predicate = predicate })
end

local function select_of(kind, S, T, source, selector)
  local Stage = Select(kind, S, T, vm.release())
  return vm.as(Enumerable(T), Stage { source = vm.as(Stage.fields.source, source), selector = selector })
end

streaming.where = sized(117, function(T, source, predicate)
  if vm.is(shortcuts.Filters(T), source) then return vm.as(shortcuts.Filters(T), source):then_where(predicate) end
  if vm.is(List(T), source) then return where_of("List", T, source, predicate) end
  if not vm.is(vm.array(T), source) then return where_of("IEnumerable", T, source, predicate) end
  if #vm.as(vm.array(T), source) == 0 then return stage.empty(T) end
  return where_of("Array", T, source, predicate)
end)

streaming.select = sized(162, function(S, T, source, selector)
  if vm.is(shortcuts.Projects(S, T), source) then
    return vm.as(shortcuts.Projects(S, T), source):then_select(selector)
  end
  if vm.is(shortcuts.Partition, source) then return select_of("Iterator", S, T, source, selector) end
  if vm.is(List(S), source) then return select_of("List", S, T, source, selector) end
  if vm.is(vm.array(S), source) then
    if #vm.as(vm.array(S), source) == 0 then return stage.empty(T) end
    return select_of("Array", S, T, source, selector)
  end
  if vm.is(interfaces.ReadOnlyList(S), source) then return select_of("IList", S, T, source, selector) end
  return select_of("IEnumerable", S, T, source, selector)
end)

return streaming
