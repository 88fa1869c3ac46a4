local vm = require "escapement"
local check = require "check"

local G = vm.statics { trace = vm.i64 }
local function note(digit) G.trace = G.trace * 10 + digit end

-- Yields 1 to `count`, and notes `tag` when disposed.
local Upto = vm.struct("Upto", { count = vm.i32, tag = vm.i32, at = vm.i32 })
function Upto:iterator() return self end
function Upto:move_next()
  self.at = self.at + 1
  return self.at <= self.count
end
function Upto:current() return self.at end
function Upto:dispose() note(self.tag) end
local function upto(count, tag) return Upto { count = count, tag = tag } end

local function traces(name, trace, body)
  check.returns(name, trace, function(n)
    G.trace = 0
    body(n)
    return G.trace
  end)
end

traces("dispose_at_the_end", 1239, function()
  for x in vm.each(upto(3, 9)) do note(x) end
end)

traces("dispose_of_an_empty_source", 9, function(n)
  for x in vm.each(upto(n - 7, 9)) do note(x) end
end)

traces("dispose_on_break", 1295, function(n)
  for x in vm.each(upto(n, 9)) do
    if x == 3 then break end
    note(x)
  end
  note(5)
end)

traces("dispose_of_each_inner_loop", 182189, function(n)
  for x in vm.each(upto(2, 9)) do
    for y in vm.each(upto(n, 8)) do
      if y > x then break end
      note(x - y + 1)
    end
  end
end)

local function find_pair(n)
  for x in vm.each(upto(n, 9)) do
    for y in vm.each(upto(n, 8)) do
      if x + y == 3 then return note(y) end
    end
  end
end
traces("dispose_innermost_first_after_a_tail_call", 289, find_pair)

local function trace_inside(n)
  for x in vm.each(upto(n, 9)) do
    note(x)
    if x == 2 then return G.trace end
  end
  return 0
end
traces("a_return_has_its_values_before_dispose", 1292, function(n) note(trace_inside(n) - 10) end)

traces("dispose_on_goto", 1895, function(n)
  for x in vm.each(upto(n, 9)) do
    for y in vm.each(upto(n, 8)) do
      if y == 2 then goto done end
      note(x)
    end
  end
  ::done::
  note(5)
end)

traces("no_dispose_on_continue", 139, function()
  for x in vm.each(upto(3, 9)) do
    if x == 2 then goto continue end
    note(x)
    ::continue::
  end
end)

local function first_captured(n)
  for x in vm.each(upto(n, 9)) do
    local function doubled() return x * 2 end
    if x == 2 then return doubled() end
  end
  return 0
end
traces("dispose_on_a_return_that_closes_captures", 94, function(n) note(first_captured(n)) end)

local Box = vm.class("Box", { value = vm.i32 })
local Gappy = vm.class("Gappy", { left = vm.i32 })
function Gappy:iterator() return self end
function Gappy:has_next() return self.left > 0 end
function Gappy:next()
  self.left = self.left - 1
  return self.left % 2 == 1 and Box { value = self.left } or nil
end

traces("java_protocol_with_nil_elements", 3919, function()
  for box in vm.each(Gappy { left = 4 }) do note(box and box.value or 9) end
end)

local Ints = vm.array(vm.i32)
traces("an_array_is_read_as_the_loop_goes", 123, function()
  local cells = Ints(3)
  cells[0] = 1
  for x in vm.each(cells) do
    note(x)
    if x < 3 then cells[x] = x + 1 end
  end
end)

traces("the_source_is_evaluated_once", 111, function()
  local cells = Ints(3)
  for x in vm.each(cells) do
    cells = Ints(1)
    note(x + #cells)
  end
end)

local Plain = vm.interface("Plain", { move_next = vm.func({}, vm.bool), current = vm.func({}, vm.i32) })
local Source = vm.interface("Source", { iterator = vm.func({}, Plain) })
traces("the_static_type_decides_whether_to_dispose", 12, function()
  for x in vm.each(vm.as(Source, upto(2, 9))) do note(x) end
end)

traces("stepping_a_cursor_by_hand", 12900, function()
  local cursor, over_array = vm.cursor(upto(2, 9)), vm.cursor(Ints(2))
  while vm.advance(cursor) do note(vm.element(cursor)) end
  vm.dispose(cursor)
  while vm.advance(over_array) do note(vm.element(over_array)) end
  vm.dispose(over_array)
end)
