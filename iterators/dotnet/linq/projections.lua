-- The shortcuts of a stage that has a selector, in three families by what is known of its source. They serve both the
-- first stage over a source (streaming.lua, windows.lua) and those that later selects merge into (merged.lua).
local vm = require "escapement.language"
local builder = require "escapement.dotnet.linq.builder"
local growable = require "escapement.iterators.growable"
local List = require "escapement.dotnet.list"
local protocols = require "escapement.iterators.protocols"
local stage = require "escapement.dotnet.linq.stage"

local Enumerable = protocols.Enumerable

local projections = {}

-- What .NET 8 calls a kind of source, where that differs.
local OLDER_NAMES = { IEnumerable = "Enumerable", Iterator = "IPartition" }

---The original's name for a stage that does `operators` over this `kind` of source.
function projections.name(operators, kind, release)
  if kind == "Window" then return release == 8 and "SelectListPartitionIterator" or "IListSkipTakeSelectIterator" end
  return (release == 8 and operators .. (OLDER_NAMES[kind] or kind) or kind .. operators) .. "Iterator"
end

---For a class with `fold`, `source_count`, and `find(index)`, where -1 is the last element's.
function projections.of_unknown_length(Stage, kind, T, release)
  stage.folding(Stage, T, release, kind ~= "IEnumerable" and function(self) return self:source_count() end or nil)
  if release == 8 then return end
  stage.add_shortcuts(Stage, {
    try_get_last = function(self) return self:find(-1) end,
    try_get_element_at = function(self, index) return self:find(index) end,
  })
end

---For a class with `length` and `at`. `window(stage, from, limit)` makes a stage over a part of its list.
function projections.over_list(Stage, kind, T, window)
  stage.indexed(Stage, T)
  -- Only an array's length cannot change before the query runs.
  stage.add_shortcuts(Stage, {
    then_skip = function(self, count)
      if kind == "Array" and count >= self:length() then return stage.empty(T) end
      return vm.as(Enumerable(T), window(self, count, builder.UNLIMITED))
    end,
    then_take = function(self, count)
      if kind == "Array" and count >= self:length() then return vm.as(Enumerable(T), self) end
      return vm.as(Enumerable(T), window(self, 0, count))
    end,
  })
end

local function put_at(index, item, array)
  array[index] = item
  return index + 1, false
end

---For a class that passes each question on to the stage before it. Besides `fold`, it has methods that take its source:
---`cheap_count_of`, `first_of` and `last_of`; and with a count `skipped` and `taken`, which give nil for no stage.
function projections.over_stage(Stage, T, release)
  local function over(self, source)
    if source == nil then return stage.empty(T) end
    return vm.as(Enumerable(T), Stage { source = source, selector = self.selector })
  end

  stage.mark_as_partition(Stage)
  stage.folding(Stage, T, release)
  stage.add_shortcuts(Stage, {
    get_count = function(self, only_if_cheap)
      return only_if_cheap and self:cheap_count_of(self.source) or stage.count_by_folding(self)
    end,
    make_array = function(self)
      local count = self:cheap_count_of(self.source)
      if count < 0 then return stage.array_by_folding(self, T, builder.UNLIMITED) end
      local array = growable.array(T, count)
      if count > 0 then self:fold(put_at, 0, array) end
      return array
    end,
    make_list = function(self)
      local count = self:cheap_count_of(self.source)
      return count == 0 and List(T).new() or stage.list_by_folding(self, T, count)
    end,
    try_get_first = function(self) return self:first_of(self.source) end,
    try_get_last = function(self) return self:last_of(self.source) end,
    then_skip = function(self, count) return over(self, self:skipped(self.source, count)) end,
    then_take = function(self, count) return over(self, self:taken(self.source, count)) end,
  })
end

return projections
