-- Twins of the iteration cases in bench/peers/jvm/Cases.java. tests/models/jvm.tsv holds what real JVMs allocate.
local vm = require "escapement"
local it = require "escapement.iterators"

local Integer = it.Integer
local Ints, Integers = vm.array(vm.i32), vm.array(Integer)
local ArrayList, ImmutableList = it.ArrayList(Integer), it.ImmutableList(Integer)
local Iterable, Supplier = it.Iterable(Integer), vm.func({}, vm.i64)
local empty_iterator = it.empty_iterator(Integer)
local G = vm.statics { escaped = vm.any }

local function array_list(p)
  local list = ArrayList.new()
  for v = 0, p.size - 1 do list:add(Integer.of(v)) end
  return vm.as(Iterable, list)
end

local function list_of(p)
  local items = Integers(p.size)
  for v = 0, p.size - 1 do items[v] = Integer.of(v) end
  return vm.as(Iterable, ImmutableList.of(items))
end

local function int_array(p)
  local array = Ints(p.size)
  for v = 0, p.size - 1 do array[v] = v end
  return array
end

local function make_drain()
  return function(cursor)
    local sum = 0
    while cursor:has_next() do sum = sum + cursor:next().value end
    return sum
  end
end
local drain, drain_out_of_line = make_drain(), vm.noinline(make_drain())

local function foreach(list)
  local sum = 0
  for v in vm.each(list) do sum = sum + v.value end
  return sum
end

local function escape_static(list)
  local cursor = list:iterator()
  G.escaped = cursor
  return drain(cursor)
end

local function case(name, setup, run, size)
  vm.case(name, { setup = setup, run = run, params = { size = size or 8 } })
end

local sweep = { 4, 8, 16, 1024, 262144 }
case("foreach", array_list, foreach, sweep)
case("foreach_listof", list_of, foreach)
case("foreach_array", int_array, function(array)
  local sum = 0
  for v in vm.each(array) do sum = sum + v end
  return sum
end)
case("escape_static", array_list, escape_static, sweep)
case("escape_listof", list_of, escape_static)

case("escape_lambda", array_list, function(list)
  local cursor = list:iterator()
  local walk = vm.as(Supplier, function() return drain(cursor) end)
  G.escaped = walk
  return walk()
end)

case("arg_inlined", array_list, function(list) return drain(list:iterator()) end)
case("arg_noinline", array_list, function(list) return drain_out_of_line(list:iterator()) end)

case("lambda_no_capture", nil, function()
  local one = vm.as(Supplier, function() return 1 end)
  G.escaped = one
  return one()
end)

case("empty_iterator", nil, function()
  local cursor = empty_iterator()
  G.escaped = cursor
  return drain(cursor)
end)
