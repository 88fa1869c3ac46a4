-- skip and take, and the stages that can narrow themselves instead of being wrapped: ranges and repetitions.
-- A window is `limit` elements from the index `from`. Windows of windows merge, and over a list they need no cursor.
local vm = require "escapement.language"
local builder = require "escapement.dotnet.linq.builder"
local interfaces = require "escapement.dotnet.interfaces"
local merged = require "escapement.dotnet.linq.merged"
local projections = require "escapement.dotnet.linq.projections"
local shortcuts = require "escapement.dotnet.linq.shortcuts"
local stage = require "escapement.dotnet.linq.stage"

local i32, sized, UNLIMITED = vm.i32, vm.sized, builder.UNLIMITED
local Enumerable, Func, ReadOnlyList = interfaces.Enumerable, interfaces.Func, interfaces.ReadOnlyList

local windows = {}

local function list_window(name, S, T, release, Selector)
  local Stage = stage.class(name, T, release,
    { source = ReadOnlyList(S), selector = Selector, from = i32, limit = i32 }, {})
  function Stage:length() return stage.window_length(self, self.source:count()) end
  Stage.move_next = stage.move_by_index
  stage.indexed(Stage, T)
  return Stage
end

windows.ListSelect = vm.generic(function(S, T, release)
  local Stage = list_window(projections.name("Select", "Window", release), S, T, release, Func(T, S))
  function Stage:at(index) return self.selector(self.source:get(self.from + index)) end
  stage.narrowing(Stage, T, stage.room_in_list, function(self, skipped, limit)
    local from = stage.shifted(self, skipped)
    return Stage { source = self.source, selector = self.selector, from = from, limit = limit }
  end)
  merged.make_origin(Stage, "Select", "Window", S, T, release)
  return Stage
end)

local ListWindow = vm.generic(function(T, release)
  local Stage = list_window(release == 8 and "ListPartition" or "IListSkipTakeIterator", T, T, release)
  function Stage:at(index) return self.source:get(self.from + index) end
  stage.as_list(Stage)
  stage.narrowing(Stage, T, stage.room_in_list, function(self, skipped, limit)
    return Stage { source = self.source, from = stage.shifted(self, skipped), limit = limit }
  end)
  stage.add_shortcuts(Stage, {
    then_select = function(self, selector)
      return windows.ListSelect(T, vm.stored_result_type(selector, T), release) {
        source = self.source, selector = selector, from = self.from, limit = self.limit,
      }
    end,
    make_list = function(self) return stage.grown_list(self, T) end,
  })
  return Stage
end)

local CursorWindow = vm.generic(function(T, release)
  local Stage = stage.class(release == 8 and "EnumerablePartition" or "IEnumerableSkipTakeIterator", T, release,
    { source = Enumerable(T), from = i32, limit = i32 }, { cursor = interfaces.Enumerator(T) })

  Stage.move_next = sized(163, function(self)
    if self.state == stage.OPENED then
      self.cursor = self.source:iterator()
      for _ = 1, self.from do
        if not self.cursor:move_next() then return stage.finish(self) end
      end
    end
    local taken = self.state - stage.OPENED
    if taken < 0 or taken >= self.limit or not self.cursor:move_next() then return stage.finish(self) end
    self.item, self.state = self.cursor:current(), self.state + 1
    return true
  end)

  function Stage:fold(step, start, extra)
    local total, taken, stop = start, -self.from, false
    for item in vm.each(self.source) do
      if taken >= 0 then total, stop = step(total, item, extra) end
      taken = taken + 1
      if stop or taken >= self.limit then break end
    end
    return total
  end

  stage.mark_as_partition(Stage)
  stage.folding(Stage, T, release, function(self) return self.limit end)
  local function room(self) return self.limit == UNLIMITED and UNLIMITED + 1 or self.limit end
  stage.narrowing(Stage, T, room, function(self, skipped, limit)
    return Stage { source = self.source, from = stage.shifted(self, skipped), limit = limit }
  end)
  stage.add_shortcuts(Stage, {
    get_count = function(self, only_if_cheap)
      if only_if_cheap then return -1 end
      if self.limit == UNLIMITED then return stage.window_length(self, shortcuts.count(self.source)) end
      return stage.count_by_folding(self)
    end,
    try_get_first = function(self)
      if release > 8 and vm.is(shortcuts.Stage, self.source) then
        return shortcuts.element_at(T, self.source, self.from)
      end
      return stage.first_by_folding(self, T)
    end,
    try_get_last = function(self)
      local is_asked = release > 8 and vm.is(shortcuts.Stage, self.source)
      local count = is_asked and shortcuts.cheap_count(self.source) or -1
      if count <= self.from then return stage.last_by_folding(self, T) end
      if self.limit == UNLIMITED then return shortcuts.last(T, self.source) end
      return shortcuts.element_at(T, self.source, self.from + stage.window_length(self, count) - 1)
    end,
  })
  return Stage
end)

local function window_over(T, source, from, limit)
  if vm.is(ReadOnlyList(T), source) then
    return vm.as(Enumerable(T), ListWindow(T, vm.release()) { source = source, from = from, limit = limit })
  end
  return vm.as(Enumerable(T), CursorWindow(T, vm.release()) { source = source, from = from, limit = limit })
end

windows.skip = sized(80, function(T, source, count)
  if shortcuts.is_spared(T, source) then return stage.empty(T) end
  if count <= 0 and vm.is(shortcuts.Stage, source) then return source end
  if vm.is(shortcuts.Skips(T), source) then return vm.as(shortcuts.Skips(T), source):then_skip(count) end
  return window_over(T, source, math.max(0, count), UNLIMITED)
end)

windows.take = sized(65, function(T, source, count)
  if count <= 0 or shortcuts.is_spared(T, source) then return stage.empty(T) end
  if vm.is(shortcuts.Takes(T), source) then return vm.as(shortcuts.Takes(T), source):then_take(count) end
  return window_over(T, source, 0, count)
end)

local function own_limit(self) return self.limit end

local RangeSelect
RangeSelect = vm.generic(function(T, release)
  local Stage = stage.class(release == 8 and "SelectRangeIterator" or "RangeSelectIterator", T, release,
    { from = i32, limit = i32, selector = Func(T, i32) }, {})
  function Stage:at(index) return self.selector(self.from + index) end
  Stage.length, Stage.move_next = own_limit, stage.move_by_index
  stage.indexed(Stage, T)
  stage.narrowing(Stage, T, own_limit, function(self, skipped, limit)
    return Stage { from = self.from + skipped, limit = limit, selector = self.selector }
  end)
  stage.add_shortcuts(Stage, { then_select = function(self, selector)
    return RangeSelect(vm.stored_result_type(selector, T), release) {
      from = self.from, limit = self.limit, selector = stage.composed(self.selector, selector),
    }
  end })
  return Stage
end)

local Range = vm.generic(function(release)
  local Stage = stage.class("RangeIterator", i32, release, { from = i32, limit = i32 }, {})
  function Stage:at(index) return vm.as(i32, self.from + index) end
  Stage.length, Stage.move_next = own_limit, stage.move_by_index
  stage.indexed(Stage, i32)
  stage.as_list(Stage)
  stage.narrowing(Stage, i32, own_limit, function(self, skipped, limit)
    return Stage { from = self.from + skipped, limit = limit }
  end)
  stage.add_shortcuts(Stage, { then_select = function(self, selector)
    return RangeSelect(vm.stored_result_type(selector, i32), release) {
      from = self.from, limit = self.limit, selector = selector,
    }
  end })
  return Stage
end)

windows.range = sized(47, function(first, count)
  if count < 0 or first + count - 1 > UNLIMITED then
    error("a range of i32 cannot have %d elements from %d", count, first)
  end
  if count == 0 then return stage.empty(i32) end
  return vm.as(Enumerable(i32), Range(vm.release()) { from = first, limit = count })
end)

local Repeat = vm.generic(function(T, release)
  local Stage = stage.class("RepeatIterator", T, release, { item = T, limit = i32 }, {})
  function Stage:at() return self.item end
  Stage.length, Stage.move_next = own_limit, stage.move_by_index
  stage.indexed(Stage, T)
  stage.as_list(Stage)
  stage.narrowing(Stage, T, own_limit, function(self, _, limit)
    return Stage { item = self.item, limit = limit }
  end)
  return Stage
end)

windows.repeated = sized(27, function(T, item, count)
  if count < 0 then error("an element cannot be repeated %d times", count) end
  if count == 0 then return stage.empty(T) end
  return vm.as(Enumerable(T), Repeat(T, vm.release()) { item = item, limit = count })
end)

return windows
