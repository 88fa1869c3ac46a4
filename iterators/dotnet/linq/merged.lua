-- A select after a select, which .NET merges into one stage from the first source's elements to the last result.
--
-- A class for each such pair of types would make a program grow with the square of its element types. So a merged stage
-- knows only the type of its own elements. It has the size of the original, but leaves all that touches the source to
-- the first stage, its origin. The origin holds each element that it has projected in a static, and the merged stage's
-- selector takes it from there at once, before any other code can run.
local vm = require "escapement.language"
local front = require "escapement.front"
local interfaces = require "escapement.dotnet.interfaces"
local projections = require "escapement.dotnet.linq.projections"
local shortcuts = require "escapement.dotnet.linq.shortcuts"
local stage = require "escapement.dotnet.linq.stage"
local type_name = require "escapement.iterators.type_name"

local any, bool, i32, i64, func = vm.any, vm.bool, vm.i32, vm.i64, vm.func
local Enumerable, Found, found = interfaces.Enumerable, shortcuts.Found, shortcuts.found

local merged = {}

-- `restore(T, x)` gives a reference a static type with no check. A cast would be tried on every stage's source.
local function restore() error("only for VM code") end
front.intrinsics[restore] = "restore"

local Held = vm.generic(function(T) return vm.statics { item = T } end)

-- ---- What a merged stage asks of its origin. Each is compiled only in a program that asks it. ----

local Origin = vm.interface("Origin", {})
local Sink = vm.interface("Sink", { accept_held = func({}, bool) }) -- true to stop
local Walk = vm.struct("Walk", { cursor = interfaces.Disposable, index = i32, version = i32, has_item = bool })

local function question(methods) return vm.interface("Origin with " .. next(methods), methods) end
local Walks = vm.interface("Walks", { start_walk = func({ any }, Walk), hold_next = func({ Walk }, Walk) })
local Indexes = vm.interface("Indexes", { length = func({}, i32), hold_at = func { i32 } })
local Drives = question { hold_each = func { any, Sink } }
local Bounds = question { source_count = func({}, i32) }
local Finds = question { hold_found = func({ i32 }, bool) }
local Counts = question { count_of_erased = func({ any }, i32) }
local FindsFirst = question { hold_first = func({ any }, bool) }
local FindsLast = question { hold_last = func({ any }, bool) }
local Skips = question { skip_erased = func({ any, i32 }, any) }
local Takes = question { take_erased = func({ any, i32 }, any) }

-- ---- Selectors ----

local Reader = vm.generic(function(T)
  return vm.interface(type_name("Reader", T), { read = func({}, T), get_origin = func({}, Origin) })
end)

-- These two stand for the closure and the delegate that combine two selectors.
local Combined = vm.generic(function(S, T)
  local Closure = vm.class(type_name("CombineSelectors", S, T), { earlier = Reader(S), last = interfaces.Func(T, S) })
  local Delegate = vm.class(type_name("Func", S, T), {
    target = Closure, origin = Origin, a = i64, b = i64, c = i64, d = i64, -- the last four only for .NET's size
  })

  function Delegate.new(origin, earlier, last)
    return Delegate { target = Closure { earlier = earlier, last = last }, origin = origin }
  end
  function Delegate:get_origin() return self.origin end
  function Delegate:read()
    local target, item = self.target, Held(S).item
    if target.earlier then item = target.earlier:read() else Held(S).item = vm.zero(S) end
    return target.last(item)
  end
  return Delegate
end)

-- The state of a fold, where the origin's loop can reach it. They are pooled, as the original has it on the stack.
local Fold = vm.generic(function(T, step, Total, Extra)
  local Class, has_extra = vm.class(type_name("Fold", T)), interfaces.is_given(Extra)
  vm.fields(Class, { reader = Reader(T), total = Total, extra = has_extra and Extra or i32, spare = Class })
  local pool = vm.statics({ spare = Class }, function(record) record.spare = Class { spare = Class() } end)

  function Class:accept_held()
    local total, stop = step(self.total, self.reader:read(), self.extra)
    self.total = total
    return stop
  end

  function Class.run(origin, source, reader, start, extra)
    local fold = pool.spare or Class()
    pool.spare, fold.reader, fold.total = fold.spare, reader, start
    if has_extra then fold.extra = extra end
    vm.as(Drives, origin):hold_each(source, fold)
    local total = fold.total
    fold.reader, fold.total, fold.extra = nil, vm.zero(Total), vm.zero(Class.fields.extra)
    fold.spare, pool.spare = pool.spare, fold
    return total
  end
  return Class
end)

-- ---- Merged stages ----

-- A stage that can be merged with says how by `merging()`. Its maker is a shared object that knows the kind of stage.
local Maker = vm.generic(function(T) return vm.interface(type_name("Maker", T), {}) end)

local element_of = {}
local merged_element = vm.generic(function(Parts) return element_of[Parts] end)

local Merging = vm.generic(function(T)
  local Parts = vm.struct(type_name("Merging", T), {
    maker = Maker(T), origin = Origin, earlier = Reader(T), source = any, from = i32, limit = i32,
  })
  element_of[Parts] = T
  return Parts
end)

merged.Merges = vm.generic(function(T)
  return vm.interface(type_name("Stage with merging", T), { merging = func({}, Merging(T)) })
end)

local Makes = vm.generic(function(S, T)
  local signature = func({ Merging(S), interfaces.Func(T, S) }, Enumerable(T))
  return vm.interface(type_name("Maker with make", S, T), { make = signature })
end)

local Merged

-- `Room` takes as much room as the element in a List's cursor, for the stages that have one.
local makers = vm.generic(function(operators, kind, Room, release)
  local Class = vm.class(projections.name(operators, kind, release) .. " maker", {})
  function Class.make(_, parts, selector)
    local S = merged_element(vm.typeof(parts))
    local T = vm.stored_result_type(selector, S)
    local made = Merged(operators, kind, Room, T, release) {
      selector = Combined(S, T).new(parts.origin, parts.earlier, selector),
    }
    if kind == "Iterator" then made.source = parts.source else made.source = parts.origin end
    if kind == "Window" then made.from, made.limit = parts.from, parts.limit end
    return made
  end
  return vm.statics({ maker = Class }, function(record) record.maker = Class() end)
end)

local function add_walking(Stage, kind, T)
  local has_cursor = kind ~= "Array" and kind ~= "List"
  local function source_of(self) return kind == "Iterator" and self.source or nil end

  Stage.move_next = vm.sized(99, function(self)
    if self.state < stage.OPENED then return false end
    local origin, walk = vm.as(Walks, self:origin()), Walk { index = self.state - stage.OPENED - 1 }
    if self.state == stage.OPENED then
      walk = origin:start_walk(source_of(self))
      if has_cursor then self.cursor = walk.cursor elseif kind == "List" then self.cursor.version = walk.version end
    end
    if has_cursor then walk.cursor = self.cursor elseif kind == "List" then walk.version = self.cursor.version end
    walk = origin:hold_next(walk)
    if not walk.has_item then return stage.finish(self) end
    self.state = stage.OPENED + 1 + walk.index
    self.item = self.selector:read()
    return true
  end)

  function Stage:fold(step, start, extra)
    local State = Fold(T, step, vm.typeof(start), vm.typeof(extra))
    return State.run(self:origin(), source_of(self), self.selector, start, extra)
  end
end

local function add_indexing(Stage, kind, T, release)
  local function window(self, from, limit)
    return Merged("Select", "Window", any, T, release) {
      source = self.source, selector = self.selector, from = from, limit = limit,
    }
  end

  function Stage:length()
    local count = vm.as(Indexes, self.source):length()
    return kind == "Window" and stage.window_length(self, count) or count
  end
  function Stage:at(index)
    vm.as(Indexes, self.source):hold_at(kind == "Window" and self.from + index or index)
    return self.selector:read()
  end

  if kind ~= "Window" then return projections.over_list(Stage, kind, T, window) end
  Stage.move_next = stage.move_by_index
  stage.indexed(Stage, T)
  stage.narrowing(Stage, T, stage.room_in_list, function(self, skipped, limit)
    return window(self, stage.shifted(self, skipped), limit)
  end)
end

Merged = vm.generic(function(operators, kind, Room, T, release)
  local is_window, is_over_stage = kind == "Window", kind == "Iterator"
  local Cursor = kind == "List" and vm.struct("ListCursor", { list = any, index = i32, version = i32, item = Room })
    or kind ~= "Array" and not is_window and interfaces.Disposable or nil
  local Stage = stage.class(projections.name(operators, kind, release), T, release, {
    source = is_over_stage and any or Origin, selector = Reader(T), predicate = operators ~= "Select" and any or nil,
    from = is_window and i32 or nil, limit = is_window and i32 or nil,
  }, { cursor = Cursor })

  function Stage:origin()
    if is_over_stage then return self.selector:get_origin() end
    return self.source
  end

  function Stage:merging()
    local parts = Merging(T) {
      maker = makers(operators, kind, Room, release).maker, origin = self:origin(), earlier = self.selector,
    }
    if is_over_stage then parts.source = self.source end
    if is_window then parts.from, parts.limit = self.from, self.limit end
    return parts
  end

  local function read_if(self, is_held) return is_held and found(T, self.selector:read()) or Found(T)() end

  if not is_window then add_walking(Stage, kind, T) end
  if is_over_stage then
    function Stage:cheap_count_of(source) return vm.as(Counts, self:origin()):count_of_erased(source) end
    function Stage:first_of(source) return read_if(self, vm.as(FindsFirst, self:origin()):hold_first(source)) end
    function Stage:last_of(source) return read_if(self, vm.as(FindsLast, self:origin()):hold_last(source)) end
    function Stage:skipped(source, count) return vm.as(Skips, self:origin()):skip_erased(source, count) end
    function Stage:taken(source, count) return vm.as(Takes, self:origin()):take_erased(source, count) end
    projections.over_stage(Stage, T, release)
  elseif operators == "Select" and kind ~= "IEnumerable" then
    add_indexing(Stage, kind, T, release)
  else
    function Stage:source_count() return vm.as(Bounds, self.source):source_count() end
    function Stage:find(index) return read_if(self, vm.as(Finds, self.source):hold_found(index)) end
    projections.of_unknown_length(Stage, kind, T, release)
  end
  return Stage
end)

---`source`, which satisfies Merges(S), followed by `selector`.
merged.select = vm.slow_path(function(S, T, source, selector)
  local parts = vm.as(merged.Merges(S), source):merging()
  return vm.as(Makes(S, T), parts.maker):make(parts, selector)
end)

-- ---- Origins ----

local WORD = 8
local BYTES = { bool = 1, u8 = 1, i8 = 1, u16 = 2, i16 = 2, char = 2, i32 = 4, f32 = 4 }

local Words = vm.generic(function(count)
  local fields = {}
  for number = 1, count do fields["word" .. number] = i64 end
  return vm.struct("Words", fields)
end)

-- A type that takes as many words as `T`, and that many types share.
local function room_for(T)
  if getmetatable(T).kind ~= "struct" then return Words(1) end
  local bytes = 0
  for _, field in ipairs(getmetatable(T).fields or {}) do
    if getmetatable(field.type).kind == "struct" then return T end
    bytes = bytes + (BYTES[tostring(field.type)] or WORD)
  end
  return Words(math.max(1, math.ceil(bytes / WORD)))
end

local function add_walk_of_origin(Stage, kind, S, T, source_of)
  local Cursor = Stage.fields.cursor

  function Stage:start_walk(source)
    if kind == "Array" then return Walk() end
    if kind == "List" then return Walk { version = self.source.version } end
    return Walk { cursor = source_of(self, source):iterator() }
  end

  local function resume(self, walk)
    if kind == "List" then return Cursor { list = self.source, index = walk.index, version = walk.version } end
    return restore(interfaces.Enumerator(S), walk.cursor)
  end

  function Stage:hold_next(walk)
    if kind == "Array" then
      for index = walk.index, #self.source - 1 do
        if self:hold_if_kept(self.source[index]) then return Walk { index = index + 1, has_item = true } end
      end
      return Walk()
    end
    local cursor = resume(self, walk)
    while cursor:move_next() do
      if self:hold_if_kept(cursor:current()) then
        return Walk { index = kind == "List" and cursor.index or 0, has_item = true }
      end
    end
    return Walk()
  end

  function Stage:hold_if_kept(item)
    if not self:keeps(item) then return false end
    Held(T).item = self:project(item)
    return true
  end

  function Stage:hold_each(source, sink)
    for item in vm.each(source_of(self, source)) do
      if self:hold_if_kept(item) and sink:accept_held() then return end
    end
  end
end

---Lets selects merge with a class that projects `S` to `T`, and has the methods of its family in projections.lua.
function merged.make_origin(Stage, operators, kind, S, T, release)
  local Room = kind == "List" and room_for(S) or any

  function Stage:merging()
    local parts = Merging(T) { maker = makers(operators, kind, Room, release).maker, origin = self }
    if kind == "Iterator" then parts.source = restore(any, self.source) end
    if kind == "Window" then parts.limit = self.limit end
    return parts
  end

  local function hold(result)
    Held(T).item = result.item
    return result.exists
  end
  if Stage.at then function Stage:hold_at(index) Held(T).item = self:at(index) end end
  if Stage.find then function Stage:hold_found(index) return hold(self:find(index)) end end

  -- Over another stage, a skip or a take gives the merged stage a source that its origin lacks.
  local function source_of(self, source)
    if kind == "Iterator" then return restore(Enumerable(S), source) end
    return self.source
  end
  if kind ~= "Window" then add_walk_of_origin(Stage, kind, S, T, source_of) end
  if kind ~= "Iterator" then return end
  function Stage:count_of_erased(source) return self:cheap_count_of(source_of(self, source)) end
  function Stage:hold_first(source) return hold(self:first_of(source_of(self, source))) end
  function Stage:hold_last(source) return hold(self:last_of(source_of(self, source))) end
  function Stage:skip_erased(source, count) return restore(any, self:skipped(source_of(self, source), count)) end
  function Stage:take_erased(source, count) return restore(any, self:taken(source_of(self, source), count)) end
end

return merged
