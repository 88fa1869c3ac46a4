-- Lazy adaptors over anything that vm.each accepts. A stage only describes the work and a cursor does it, so a stage
-- can be iterated any number of times. One text serves both families, which differ in being classes or structs.
-- Cursors call vm.element exactly once for each vm.advance, because for a Java-style source that is what moves it on.
local vm = require "escapement.language"
local type_name = require "escapement.iterators.type_name"

local i64 = vm.i64

-- Never run: vm.result_type reads a source's cursor and element types off them.
local function cursor_of(source) return vm.cursor(source) end
local function element_of(source)
  local cursor = vm.cursor(source)
  return vm.element(cursor)
end

-- Inference widens an i32 to i64, but a filtered Enumerable(i32) should still be one, and fit the same variable.
local as_declared = vm.generic(function(Cursor, Inferred)
  for _, method in ipairs(getmetatable(Cursor).methods or {}) do
    if method.name == "current" then return method.result end
  end
  return Inferred
end)

-- move_next() of the adaptors that have one source and one `argument`: a function, or a count that the cursor uses up.
local steps = {}

function steps.Map(self)
  if not vm.advance(self.inner) then return false end
  self.item = self.argument(vm.element(self.inner))
  return true
end

function steps.Filter(self)
  while vm.advance(self.inner) do
    local item = vm.element(self.inner)
    if self.argument(item) then
      self.item = item
      return true
    end
  end
  return false
end

function steps.Take(self)
  if self.argument <= 0 or not vm.advance(self.inner) then return false end
  self.item = vm.element(self.inner)
  self.argument = self.argument - 1
  return true
end

function steps.Skip(self)
  while vm.advance(self.inner) do
    self.item = vm.element(self.inner)
    if self.argument <= 0 then return true end
    self.argument = self.argument - 1
  end
  return false
end

---@param kind function vm.class or vm.struct
---@param publish fun(stage: any, Item: table): any gives a new stage the type that callers see
return function(kind, publish)
  local function stage_and_cursor(name, Item, stage_fields, cursor_fields)
    cursor_fields.item = Item
    local Stage = kind(type_name(name, Item), stage_fields)
    local Cursor = kind(type_name(name .. "Cursor", Item), cursor_fields)
    function Cursor:current() return self.item end
    return Stage, Cursor
  end

  local Range, RangeCursor = stage_and_cursor("Range", i64, { first = i64, count = i64 }, { last = i64 })
  function Range:iterator() return RangeCursor { item = self.first - 1, last = self.first + self.count - 1 } end
  function RangeCursor:move_next()
    if self.item == self.last then return false end
    self.item = self.item + 1
    return true
  end
  function RangeCursor.dispose() end

  local Simple = vm.generic(function(name, Source, Inner, Argument, Item)
    local Stage, Cursor = stage_and_cursor(name, Item,
      { source = Source, argument = Argument }, { inner = Inner, argument = Argument })
    function Stage:iterator() return Cursor { inner = vm.cursor(self.source), argument = self.argument } end
    Cursor.move_next = steps[name]
    function Cursor:dispose() vm.dispose(self.inner) end
    return Stage
  end)

  local Zip = vm.generic(function(Left, LeftCursor, Right, RightCursor, F, Item)
    local Stage, Cursor = stage_and_cursor("Zip", Item,
      { left = Left, right = Right, f = F }, { left = LeftCursor, right = RightCursor, f = F })
    function Stage:iterator()
      local left = vm.cursor(self.left)
      local right = vm.cursor(self.right)
      return Cursor { left = left, right = right, f = self.f }
    end
    function Cursor:move_next()
      if not (vm.advance(self.left) and vm.advance(self.right)) then return false end
      self.item = self.f(vm.element(self.left), vm.element(self.right))
      return true
    end
    function Cursor:dispose()
      vm.dispose(self.right)
      vm.dispose(self.left)
    end
    return Stage
  end)

  local FlatMap = vm.generic(function(Source, Outer, Inner, F, Item)
    local Stage, Cursor = stage_and_cursor("FlatMap", Item,
      { source = Source, f = F }, { outer = Outer, inner = Inner, inner_is_open = vm.bool, f = F })
    function Stage:iterator() return Cursor { outer = vm.cursor(self.source), f = self.f } end
    function Cursor:close_inner()
      if self.inner_is_open then vm.dispose(self.inner) end
      self.inner_is_open = false
    end
    function Cursor:move_next()
      while not (self.inner_is_open and vm.advance(self.inner)) do
        self:close_inner()
        if not vm.advance(self.outer) then return false end
        self.inner = vm.cursor(self.f(vm.element(self.outer)))
        self.inner_is_open = true
      end
      self.item = vm.element(self.inner)
      return true
    end
    function Cursor:dispose()
      self:close_inner()
      vm.dispose(self.outer)
    end
    return Stage
  end)

  -- Without `Changed`, the stage yields the source's own elements.
  local function simple(name, source, argument, Changed)
    local Source = vm.typeof(source)
    local Inner = vm.result_type(cursor_of, Source)
    local Item = Changed or as_declared(Inner, vm.result_type(element_of, Source))
    local Stage = Simple(name, Source, Inner, vm.typeof(argument), Item)
    return publish(Stage { source = source, argument = argument }, Item)
  end

  local adaptors = {}

  ---`count` integers, from `first` up.
  ---@param first integer
  ---@param count integer
  function adaptors.range(first, count)
    if count < 0 then error("a range cannot have %d elements", count) end
    return publish(Range { first = first, count = count }, i64)
  end

  ---`f(x)` for each element `x`.
  ---@param f fun(x: any): any
  function adaptors.map(source, f)
    return simple("Map", source, f, vm.result_type(f, vm.result_type(element_of, vm.typeof(source))))
  end

  ---The elements that `keep` accepts.
  ---@param keep fun(x: any): boolean
  function adaptors.filter(source, keep) return simple("Filter", source, keep) end

  ---The first `count` elements. The source is never asked for more.
  ---@param count integer
  function adaptors.take(source, count) return simple("Take", source, count) end

  ---All but the first `count` elements.
  ---@param count integer
  function adaptors.skip(source, count) return simple("Skip", source, count) end

  ---`f(x, y)` for the elements of `left` and `right` in step, until either ends.
  ---@param f fun(x: any, y: any): any
  function adaptors.zip(left, right, f)
    local Left, Right = vm.typeof(left), vm.typeof(right)
    local Item = vm.result_type(f, vm.result_type(element_of, Left), vm.result_type(element_of, Right))
    local LeftCursor, RightCursor = vm.result_type(cursor_of, Left), vm.result_type(cursor_of, Right)
    local Stage = Zip(Left, LeftCursor, Right, RightCursor, vm.typeof(f), Item)
    return publish(Stage { left = left, right = right, f = f }, Item)
  end

  ---The elements of `f(x)`, for each element `x`.
  ---@param f fun(x: any): any returns anything that vm.each accepts
  function adaptors.flat_map(source, f)
    local Source = vm.typeof(source)
    local Part = vm.result_type(f, vm.result_type(element_of, Source))
    local Outer, Inner = vm.result_type(cursor_of, Source), vm.result_type(cursor_of, Part)
    local Item = vm.result_type(element_of, Part)
    return publish(FlatMap(Source, Outer, Inner, vm.typeof(f), Item) { source = source, f = f }, Item)
  end

  return adaptors
end
