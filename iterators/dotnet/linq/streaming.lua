-- where and select. Each has a stage for each kind of source, so that an array or a List needs no cursor on the heap.
-- A select after a where merges with it into one stage, and two of a kind merge by combining their functions.
local vm = require "escapement.language"
local interfaces = require "escapement.dotnet.interfaces"
local List = require "escapement.dotnet.list"
local merged = require "escapement.dotnet.linq.merged"
local projections = require "escapement.dotnet.linq.projections"
local shortcuts = require "escapement.dotnet.linq.shortcuts"
local stage = require "escapement.dotnet.linq.stage"
local windows = require "escapement.dotnet.linq.windows"

local sized, Found, found = vm.sized, shortcuts.Found, shortcuts.found
local Enumerable, Enumerator, Func = interfaces.Enumerable, interfaces.Enumerator, interfaces.Func

-- By .NET's name for a kind of source: its type and its cursor's.
local SOURCES = {
  Array = { type = vm.array },
  List = { type = List, cursor = function(T) return List(T).Cursor end },
  IList = { type = interfaces.ReadOnlyList, cursor = Enumerator },
  IEnumerable = { type = Enumerable, cursor = Enumerator },
  Iterator = { type = Enumerable, cursor = Enumerator },
}

-- A stage from `S` to `T` with a `predicate`, a `selector` or both. The selector takes `Kept`: `S`, or a subtype of it.
local function class(operators, kind, S, Kept, T, release)
  local source, filters, projects = SOURCES[kind], operators ~= "Select", operators ~= "Where"
  local Stage = stage.class(projections.name(operators, kind, release), T, release, {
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

local function of_unknown_length(Stage, kind, S, T, release)
  if kind ~= "IEnumerable" then function Stage:source_count() return self.source:count() end end

  -- The selector runs only for the element that is wanted.
  function Stage:find(index)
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

  projections.of_unknown_length(Stage, kind, T, release)
end

local streaming = {}

streaming.WhereSelect = vm.generic(function(kind, S, Kept, T, release)
  local Stage = class("WhereSelect", kind, S, Kept, T, release)
  of_unknown_length(Stage, kind, S, T, release)
  merged.make_origin(Stage, "WhereSelect", kind, S, T, release)
  return Stage
end)

local function both(first, second)
  return function(item) return first(item) and second(item) end
end

local Where = vm.generic(function(kind, T, release)
  local Stage = class("Where", kind, T, T, T, release)
  of_unknown_length(Stage, kind, T, T, release)
  stage.add_shortcuts(Stage, {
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
  projections.over_list(Stage, kind, T, function(self, from, limit)
    return windows.ListSelect(S, T, release) {
      source = self.source, selector = self.selector, from = from, limit = limit,
    }
  end)
end

local function select_over_stage(Stage, S, T, release)
  local function projected(self, kept) return kept.exists and found(T, self.selector(kept.item)) or Found(T)() end
  local function if_stage(source) return vm.is(shortcuts.Stage, source) and source or nil end

  function Stage.cheap_count_of(_, source) return shortcuts.cheap_count(source) end
  function Stage:first_of(source) return projected(self, shortcuts.first(S, source)) end
  function Stage:last_of(source) return projected(self, shortcuts.last(S, source)) end
  function Stage.skipped(_, source, count) return if_stage(windows.skip(S, source, count)) end
  function Stage.taken(_, source, count) return if_stage(windows.take(S, source, count)) end
  projections.over_stage(Stage, T, release)
end

local Select = vm.generic(function(kind, S, T, release)
  local Stage = class("Select", kind, S, S, T, release)
  if kind == "IEnumerable" then
    of_unknown_length(Stage, kind, S, T, release)
  elseif kind == "Iterator" then
    select_over_stage(Stage, S, T, release)
  else
    select_over_list(Stage, kind, S, T, release)
  end
  merged.make_origin(Stage, "Select", kind, S, T, release)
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

---"Array" or "List" if the static type `Source` is one of `T`. The stages for other sources then need not be compiled.
streaming.known_kind = vm.generic(function(Source, T)
  return getmetatable(Source).kind == "array" and "Array" or Source == List(T) and "List" or nil
end)

streaming.where = sized(117, function(T, source, predicate, known)
  if vm.is(shortcuts.Filters(T), source) then return vm.as(shortcuts.Filters(T), source):then_where(predicate) end
  if known ~= "Array" then
    if known == "List" or vm.is(List(T), source) then return where_of("List", T, source, predicate) end
    if not vm.is(vm.array(T), source) then return where_of("IEnumerable", T, source, predicate) end
  end
  if #vm.as(vm.array(T), source) == 0 then return stage.empty(T) end
  return where_of("Array", T, source, predicate)
end)

streaming.select = sized(162, function(S, T, source, selector, known)
  if vm.is(shortcuts.Projects(S, T), source) then
    return vm.as(shortcuts.Projects(S, T), source):then_select(selector)
  end
  if known == "List" then return select_of("List", S, T, source, selector) end
  if not known then
    if vm.is(merged.Merges(S), source) then return merged.select(S, T, source, selector) end
    if vm.is(shortcuts.Partition, source) then return select_of("Iterator", S, T, source, selector) end
    if vm.is(List(S), source) then return select_of("List", S, T, source, selector) end
  end
  if known or vm.is(vm.array(S), source) then
    if #vm.as(vm.array(S), source) == 0 then return stage.empty(T) end
    return select_of("Array", S, T, source, selector)
  end
  if vm.is(interfaces.ReadOnlyList(S), source) then return select_of("IList", S, T, source, selector) end
  return select_of("IEnumerable", S, T, source, selector)
end)

return streaming
