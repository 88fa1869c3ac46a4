-- What the stages of a query share. A stage is one object that describes a step and is also its own first cursor; a
-- second traversal makes a copy. Its `state` is FRESH, then OPENED and whatever the stage counts from there, then DONE.
--
-- A stage gets its shortcuts from one of two descriptions of its elements, neither of which disturbs `state`:
--
--     stage.folding    Stage:fold(step, total, extra) calls `total, stop = step(total, element, extra)` for each
--     stage.indexed    Stage:length() and Stage:at(index)
local vm = require "escapement.language"
local builder = require "escapement.dotnet.linq.builder"
local equality = require "escapement.dotnet.equality"
local growable = require "escapement.iterators.growable"
local List = require "escapement.dotnet.list"
local protocols = require "escapement.iterators.protocols"
local shortcuts = require "escapement.dotnet.linq.shortcuts"
local type_name = require "escapement.iterators.type_name"

local i32, Found, found = vm.i32, shortcuts.Found, shortcuts.found
local Enumerable, UNLIMITED = protocols.Enumerable, builder.UNLIMITED

local NARROW = { [vm.bool] = true, [vm.u8] = true, [vm.i8] = true, [vm.u16] = true, [vm.i16] = true }
local FRESH, OPENED, DONE = 0, 1, -1
local stage = { OPENED = OPENED, DONE = DONE }

---Gives a class the methods by which an end or a later stage avoids a traversal.
function stage.add_shortcuts(Stage, methods)
  for name, method in pairs(methods) do
    Stage[name] = vm.forces_escape(".NET never knows a stage's class for certain, so a virtual call remains", method)
  end
end

---Has `explain` call a class after its operator. The original's `name` may start with what it is specialised for, as in
---ListWhereIterator.
function stage.entitle(Class, name)
  local operator = name:gsub("^I?List", ""):gsub("^Array", ""):gsub("^I?Enumerable", ""):match "^(.-)Iterator"
  if operator and operator ~= "" then getmetatable(Class).title = ("LINQ's `%s` iterator"):format(operator) end
end

function stage.mark_as_partition(Stage) Stage.is_partition = function() end end

-- VM code cannot loop over the names of fields, so the function is written out.
local function cloner(Stage, Enumerator, settings)
  local copied = {}
  for name in pairs(settings) do copied[#copied + 1] = ("%s = original.%s"):format(name, name) end
  table.sort(copied)
  local text = [[
    local vm, Stage, Enumerator = ...
    local function clone(original) return vm.as(Enumerator, Stage { state = %d, %s }) end
    return clone]]
  local chunk = assert(loadstring(text:format(OPENED, table.concat(copied, ", ")), "@escapement/dotnet/linq/clone"))
  return vm.slow_path(chunk(vm, Stage, Enumerator))
end

---A stage of `T` that lacks only `move_next`. A copy gets its `settings`, and not its `working` fields, of which
---`cursor` and `inner` are disposed of with it.
function stage.class(name, T, release, settings, working)
  local fields = { thread = i32, state = i32, item = T } -- `thread` is only for .NET's size
  for field, Type in pairs(settings) do
    fields[field] = Type
    -- The originals' base class ends with the element. If that is narrow, no int fills the gap before a reference.
    if NARROW[T] and vm.is_reference(Type) then fields.gap = i32 end
  end
  for field, Type in pairs(working) do fields[field] = Type end
  local Stage, Enumerator = vm.class(type_name(name, T), fields), protocols.Enumerator(T)
  local clone = cloner(Stage, Enumerator, settings)
  stage.entitle(Stage, name)

  Stage.iterator = vm.sized(38, function(self)
    if self.state ~= FRESH then return clone(self) end
    self.state = OPENED
    return vm.as(Enumerator, self)
  end)

  function Stage:current() return self.item end

  local has_cursor, has_inner = working.cursor and working.cursor.kind == "interface", working.inner ~= nil
  function Stage:dispose()
    if has_inner and self.inner then self.inner:dispose() end
    if has_cursor and self.cursor then self.cursor:dispose() end
    if has_inner then self.inner = nil end
    if has_cursor then self.cursor = nil end
    self.state = DONE
  end

  if release > 8 then stage.mark_as_partition(Stage) end
  return Stage
end

---Ends a traversal, for `return stage.finish(self)` in `move_next`.
function stage.finish(self)
  self:dispose()
  return false
end
vm.inline(stage.finish)

local function count_one(count) return count + 1, false end
local function take_first(none, item) return found(vm.typeof(none).fields.item, item), true end
local function take_last(last, item) return found(vm.typeof(last).fields.item, item), false end

local function add_to(items, item)
  items:add(item)
  return items, false
end

local function is_equal(_, item, wanted)
  local is_it = equality.equal(vm.typeof(wanted).fields.item, item, wanted.item)
  return is_it, is_it
end

function stage.count_by_folding(self) return self:fold(count_one, 0) end
function stage.array_by_folding(self, T, limit) return self:fold(add_to, builder.new(T, limit)):to_array() end
function stage.first_by_folding(self, T) return self:fold(take_first, Found(T)()) end
function stage.last_by_folding(self, T) return self:fold(take_last, Found(T)()) end

---`count` is the number of elements, or -1 if that is not known.
function stage.list_by_folding(self, T, count)
  if count >= 0 or vm.release() == 8 then return self:fold(add_to, List(T).new(math.max(0, count))) end
  return shortcuts.list_of(T, stage.array_by_folding(self, T, UNLIMITED))
end

---Gives the usual shortcuts to a class that has `fold`. `limit_of(stage)` is the most elements that it can have.
function stage.folding(Stage, T, release, limit_of)
  stage.add_shortcuts(Stage, {
    get_count = function(self, only_if_cheap) return only_if_cheap and -1 or stage.count_by_folding(self) end,
    make_array = function(self)
      return stage.array_by_folding(self, T, limit_of and limit_of(self) or UNLIMITED)
    end,
    make_list = function(self) return stage.list_by_folding(self, T, -1) end,
    has_item = function(self, wanted) return self:fold(is_equal, false, found(T, wanted)) end,
  })
  if release == 8 and not Stage.is_partition then return end
  stage.add_shortcuts(Stage, {
    try_get_first = function(self) return stage.first_by_folding(self, T) end,
    try_get_last = function(self) return stage.last_by_folding(self, T) end,
  })
end

local function to_array(self, T)
  local array = growable.array(T, self:length())
  for index = 0, #array - 1 do array[index] = self:at(index) end
  return array
end

---A list of the elements of a class that has `length` and `at`. From .NET 9 on, it has room for at least four.
function stage.grown_list(self, T)
  local list = List(T).new(vm.release() == 8 and self:length() or 0)
  list:ensure_capacity(self:length())
  for index = 0, self:length() - 1 do list:add(self:at(index)) end
  return list
end

---Gives the usual shortcuts to a class that has `length` and `at`.
function stage.indexed(Stage, T)
  stage.mark_as_partition(Stage)
  stage.add_shortcuts(Stage, {
    get_count = function(self, only_if_cheap)
      -- A selector may have effects, so a full count runs it.
      if vm.typeof(self).fields.selector and not only_if_cheap then
        for index = 0, self:length() - 1 do self:at(index) end
      end
      return self:length()
    end,
    make_array = function(self) return to_array(self, T) end,
    make_list = function(self) return shortcuts.list_of(T, to_array(self, T)) end,
    try_get_first = function(self) return self:length() > 0 and found(T, self:at(0)) or Found(T)() end,
    try_get_last = function(self) return self:length() > 0 and found(T, self:at(self:length() - 1)) or Found(T)() end,
    has_item = function(self, wanted)
      for index = 0, self:length() - 1 do
        if equality.equal(T, self:at(index), wanted) then return true end
      end
      return false
    end,
  })
end

---`move_next` for a class that has `length` and `at`.
function stage.move_by_index(self)
  local index = self.state - OPENED
  if index < 0 or index >= self:length() then return stage.finish(self) end
  self.item, self.state = self:at(index), self.state + 1
  return true
end

---Makes a class that has `length` and `at` a list, as other operators see it.
function stage.as_list(Stage)
  function Stage:count() return self:length() end
  function Stage:get(index)
    if index < 0 or index >= self:length() then error("index %d is outside %d elements", index, self:length()) end
    return self:at(index)
  end
end

local EmptyPartition = vm.generic(function(T)
  local Empty = vm.class(type_name("EmptyPartition", T), {})
  local shared = vm.statics({ empty = Empty }, function(record) record.empty = Empty() end)
  function Empty.length() return 0 end
  function Empty.at() return vm.zero(T) end
  function Empty:iterator() return self end
  function Empty.move_next() return false end
  function Empty.dispose() end
  function Empty:then_skip() return vm.as(Enumerable(T), self) end
  function Empty.then_select(_, selector) return stage.empty(vm.stored_result_type(selector, T)) end
  Empty.current, Empty.then_take = Empty.at, Empty.then_skip
  stage.indexed(Empty, T)
  stage.as_list(Empty)
  return shared
end)

---The shared Enumerable(T) with no elements.
function stage.empty(T)
  if vm.release() == 8 then return vm.as(Enumerable(T), EmptyPartition(T).empty) end
  return vm.as(Enumerable(T), growable.empty(T).array)
end

---Gives skip and take to a class with a `limit`. `narrowed(stage, skipped, limit)` makes the new stage. A take makes
---none if it is of `room(stage)` elements or more.
function stage.narrowing(Stage, T, room, narrowed)
  stage.add_shortcuts(Stage, {
    then_skip = function(self, count)
      if count >= self.limit then return stage.empty(T) end
      return vm.as(Enumerable(T), narrowed(self, count, self.limit == UNLIMITED and UNLIMITED or self.limit - count))
    end,
    then_take = function(self, count)
      if count >= room(self) then return vm.as(Enumerable(T), self) end
      return vm.as(Enumerable(T), narrowed(self, 0, count))
    end,
  })
end

---A window over a list that has no limit ends at the largest index.
function stage.room_in_list(window) return window.limit == UNLIMITED and UNLIMITED - window.from + 1 or window.limit end

---How many of `count` elements fall in the window.
function stage.window_length(window, count) return math.max(0, math.min(count - window.from, window.limit)) end

function stage.shifted(window, skipped) return math.min(window.from + skipped, UNLIMITED) end

---A selector that does what `first` and then `second` do. That takes a closure and a delegate.
function stage.composed(first, second)
  return function(item) return second(first(item)) end
end

return stage
