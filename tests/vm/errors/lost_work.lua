-- Whatever Lua would silently drop, or fill in with nil: an argument, a write or a name.
local vm = require "escapement"
local it = require "escapement.iterators"
local net = require "escapement.dotnet"
local java = require "escapement.java"
local fails = require("check").fails

local Point, Numbers, List = vm.struct("Point", { x = vm.i32 }), vm.array(vm.i32), it.List(vm.i32)
local Sink = vm.interface("Sink", { put = vm.func { vm.string } })
local Log = vm.class("Log", { lines = vm.i32 })
function Log:put(_) self.lines = self.lines + 1 end
Log.find = vm.overloads(function(self) return self.lines end, function(_, from, to) return to - from end)
local twice = vm.typed({ vm.i32 }, vm.i32, function(x) return 2 * x end)
local helpers = { limit = 3 }

fails("surplus_for_a_type", function()
  return #Numbers(3, 9) -- error: i32[] takes at most 1 argument, and is given 2
end)
fails("surplus_for_the_library", function(n)
  List.new():add(0, n) -- error: add takes 1 argument (item), and is given 2
end)
fails("missing_for_the_library", function()
  it.List(vm.string).new():add() -- error: add takes 1 argument (item), and is given 0
end)
fails("surplus_for_a_directive", function(n)
  return vm.opaque(n, 1) -- error: vm.opaque takes 1 argument, and is given 2
end)
fails("missing_for_a_directive", function()
  return vm.as(Log).lines -- error: vm.as takes 2 arguments, and is given 1
end)
fails("surplus_for_a_typed_function", function(n)
  return twice(n, n) -- error: twice takes 1 argument (x), and is given 2
end)
fails("surplus_for_a_function_type", function(n)
  return vm.as(vm.func({ vm.i32 }, vm.i32), twice)(n, n) -- error: takes 1 argument, and is given 2
end)
fails("missing_for_an_interface", function()
  vm.as(Sink, Log()):put() -- error: put takes 1 argument, and is given 0
end)
fails("missing_for_a_string", function()
  return #("text"):substring() -- error: substring takes 1 to 2 arguments (from, to), and is given 0
end)
local Channel = vm.channel(vm.i64)
fails("missing_for_a_channel", function()
  Channel.new() -- error: new takes 1 argument (capacity), and is given 0
end)
fails("between_overloads", function(n)
  return Log():find(n) -- error: find takes 0 arguments, or 2 arguments (from, to), and is given 1
end)
fails("parameter_that_a_function_type_never_fills", function()
  vm.as(vm.func({ vm.i64 }, vm.bool), function(_, index) return index == 0 end) -- error: 'index' would be nil
end)
fails("parameter_that_the_library_never_fills", function()
  vm.spawn(function(turns) return turns == nil end):join() -- error: 'turns' would be nil
end)
fails("bound_method_that_drops_an_argument", function()
  vm.as(vm.func { vm.i32, vm.i32 }, vm.bind(List.new(), "add")) -- error: of 1 argument, and it is called with 2
end)
fails("dot_for_a_colon", function()
  List.new().add(1) -- error: 'add' is a method: call it with a colon
end)
fails("dot_for_the_colon_of_an_extension", function()
  return net.range(0, 3).sum() -- error: 'sum' is a method: call it with a colon
end)
fails("method_that_an_array_lacks", function()
  return Numbers(1):total() -- error: has no method 'total' ... clone ... order_by
end)
fails("name_that_the_library_lacks", function(n)
  if n < 0 then it.Long.of(4) end -- error: escapement.iterators has no 'Long' ... Integer
end)
fails("name_that_a_table_lacks", function(n)
  if n < 0 then return helpers.Long.of(4) end -- error: helpers has no 'Long'; it has: limit
end)
fails("field_from_a_name_that_a_table_lacks", function()
  return Point { x = helpers.limt }.x -- error: helpers has no 'limt'; it has: limit
end)

local function origin() return Point() end
fails("write_to_a_copy", function(n)
  origin().x = n -- error: 'x' of a copy of a Point
end)
fails("write_to_a_struct_that_is_being_replaced", function(n)
  local point = Point()
  point.x, point = 1, Point { x = n } -- error: 'x' of a copy of a Point
  return point.x
end)
fails("write_to_the_variable_of_a_loop", function(n)
  for point in vm.each(vm.array(Point)(n)) do point.x = 1 end -- error: 'point' is a copy of an element
end)
fails("third_number_of_a_message", function(n)
  error("%d, %d and %d", n, n, n) -- error: can show two numbers
end)
fails("box_against_a_number", function(n)
  assert(java.Integer.of(n) == n) -- error: never equals 'n' (an integer) ... 'value'
end)
fails("truth_of_a_boxed_boolean", function(n)
  if java.Boolean.of(n < 0) then return 1 end -- error: true even when it holds false
  return 0
end)
fails("call_of_a_field", function()
  return List.new():size() -- error: has no method 'size'; it has: add ... count
end)
fails("shift_past_32_bits", function(n)
  return bit.lshift(n, 40) -- error: bit.lshift is 32 bits wide ... 0LL
end)
fails("string_against_a_number", function(n)
  assert(tostring(n) ~= n) -- error: never equals 'n' (an integer) ... tonumber(s)
end)
fails("u16_that_may_be_a_character", function(n)
  local chars = vm.array(vm.u16)(1)
  local before = "" .. chars[0] -- error: this program keeps characters in those ... vm.char
  chars[0] = tostring(n):char_at(0)
  return #before
end)

local Marker = vm.interface("Marker", {})
fails("test_for_an_interface_without_methods", function()
  assert(vm.is(Marker, Log())) -- error: Marker has no methods, so every object satisfies it
end)
fails("text_or_number", function(n)
  return #(n > 0 and "many" or n) -- error: on one path ... tostring(n)
end)
