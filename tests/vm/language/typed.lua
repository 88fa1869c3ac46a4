local vm = require "escapement"
local check = require "check"
local i32, i64, u8, f32, f64, typed, equal = vm.i32, vm.i64, vm.u8, vm.f32, vm.f64, vm.typed, check.equal

local Step = vm.func({ i32 }, i32)
local Shape = vm.interface("Shape", { area = vm.func({}, i64) })
local Square, Plot = vm.class("Square", { side = i32 }), vm.struct("Plot", { size = i32 })
Square.area = typed({ Square }, i64, function(self) return self.side * self.side end)
Plot.area = typed({ Plot }, i64, function(self) return self.size end)
Plot.grow = typed({ Plot, u8 }, nil, function(self, by) self.size = self.size + by end)

local function same(x) return x end
local as_byte, as_float = typed({ u8 }, i64, same), typed({ f64 }, f64, same)
local low_byte = typed({ i64 }, u8, same)

check.holds("arguments_and_results_convert", function(n)
  equal(as_byte(n + 256), 7)
  equal(low_byte(n + 512), 7)
  assert(vm.typeof(as_float(n)) == f64)
end)

check.returns("the_original_function_stays_untyped", 263, function(n) return same(n + 256) end)

local pick = typed({ i32 }, Shape, function(n)
  if n == 0 then return nil end
  if n % 2 == 0 then return Square { side = n } end
  return Plot { size = n }
end)
local area_of = vm.noinline(typed({ Shape }, i64, function(shape) return shape and shape:area() or -1 end))

check.holds("each_return_converts_by_itself", function(n)
  equal(area_of(pick(n)), 7)
  equal(area_of(pick(n + 1)), 64)
  equal(area_of(pick(n - 7)), -1)
  equal(area_of(Plot { size = n }), 7)
end)

local twice = typed({ Step, i32 }, i32, function(step, x) return step(step(x)) end)
check.returns("a_function_becomes_a_func", 15, function(n) return twice(function(x) return x + n end, 1) end)

check.returns("a_structs_self_acts_in_place", 15, function(n)
  local plot = Plot { size = 1 }
  plot:grow(n)
  plot:grow(n + 256)
  return plot.size
end)

local count_up = typed({ u8, i32 }, i64, function(byte, turns)
  for _ = 1, turns do byte = byte + 100 end
  return byte
end)
check.returns("a_store_to_a_parameter_converts", 700 % 256, function(n) return count_up(0, n) end)

local halve = typed({ i32 }, vm.bool, function(n) return n % 2 == 0, math.floor(n / 2) end)
check.returns("further_results_pass_through", 3, function(n)
  local is_even, half = halve(n)
  return is_even and 0 or half
end)

local factorial
factorial = typed({ i32 }, u8, function(n) return n <= 1 and 1 or n * factorial(n - 1) end)
check.returns("typed_recursion", 5040 % 256, function(n) return factorial(n) end)

vm.case("the_hosts_arguments_convert", {
  setup = function() return 263 end, run = as_byte, expect = { result = 7 },
})

check.holds("every_store_to_a_var_converts", function(n)
  local byte, zero, single = vm.var(u8, n + 256), vm.var(i32), vm.var(f32, n)
  equal(byte, 7)
  equal(zero, 0)
  for _ = 1, n do byte = byte + 100 end
  equal(byte, 707 % 256)
  single = single + 0.1
  assert(single ~= 7.1 and single == vm.as(f32, 7.1))
  local copy = byte
  copy = copy + 256
  equal(copy, 707 % 256 + 256)
end)

check.returns("a_var_holds_any_class_of_its_interface", 49 + 7, function(n)
  local shape, total = vm.var(Shape, nil), 0 -- luacheck: ignore 311
  for i = 1, 2 do
    if i == 1 then shape = Square { side = n } else shape = Plot { size = n } end
    total = total + shape:area()
  end
  return total
end)

check.returns("a_closures_store_to_a_var_converts", 207 + 200 - 256, function(n)
  local byte = vm.var(u8, n)
  local function add() byte = byte + 200 end
  add()
  add()
  return byte
end)

local Sample = vm.class("Sample", { id = i32, weight = f32, plot = Plot })
local function id_of(sample) return sample.id end
local function id_or_zero(sample) return sample and sample.id or 0 end
local function side_of(square, depth) return depth == 0 and square.side or side_of(square, depth - 1) end
local function grown(square, depth) return depth == 0 and square.side or grown(square, depth - 1) + 1 end

check.holds("a_number_has_the_width_that_it_came_from", function(n)
  local sample, bytes = Sample { id = n }, vm.array(u8)(1)
  local id, changed, declared = sample.id, sample.id, vm.var(u8, n)
  for i = id, id + 1 do
    changed, declared = sample.id, declared + 1
    assert(vm.stored_type(i) == i64)
  end
  for byte in vm.each(bytes) do assert(vm.stored_type(byte) == u8) end
  assert(vm.stored_type(id) == i32 and vm.stored_type(declared) == u8 and vm.stored_type(changed) == i64)
  assert(vm.stored_type(id + 1) == i64 and vm.stored_type(same(id)) == i64)
  assert(vm.stored_type(sample.weight) == f32 and vm.stored_type(sample.plot.size) == i32)
  assert(vm.stored_type(low_byte(n)) == u8 and vm.stored_type(vm.as(i32, n)) == i32)
  assert(vm.stored_type(n > 0 and id or sample.plot.size) == i32 and vm.stored_type(n > 0 and id or n) == i64)
  assert(vm.typeof(id) == i64)
end)

check.holds("a_result_has_the_width_of_all_its_returns", function()
  assert(vm.stored_result_type(id_of, Sample) == i32 and vm.result_type(id_of, Sample) == i64)
  assert(vm.stored_result_type(id_or_zero, Sample) == i64)
  assert(vm.stored_result_type(side_of, Square, i64) == i32 and vm.stored_result_type(grown, Square, i64) == i64)
  assert(vm.stored_result_type(same, u8) == u8 and vm.result_type(same, u8) == i64)
  assert(vm.stored_result_type(low_byte, i64) == u8)
end)
