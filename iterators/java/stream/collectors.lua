-- collect, and the Collectors in everyday use. A collector is written before the stream's element type is known, which
-- VM code cannot say, so each is a method of the stream: `stream:to_set()` is `stream.collect(Collectors.toSet())`.
local vm = require "escapement.language"
local ends = require "escapement.java.stream.ends"
local strings = require "escapement.strings"
local support = require "escapement.java.support"
local type_name = require "escapement.iterators.type_name"

local any, i64, f64, func, sized = vm.any, vm.i64, vm.f64, vm.func, vm.sized
local parts, Function = support.parts, support.Function
local Longs, Doubles = vm.array(i64), vm.array(f64)

local of_references, of_numbers = {}, {}
local collectors = { of_references = of_references, of_numbers = of_numbers }

-- Of elements of T into a container of C.
local function collecting_fields(T, C, more)
  more.supply, more.accumulate, more.combine = func({}, C), func({ C, T }), any
  return more
end

local Collector = vm.generic(function(T, C)
  local Class = vm.class(type_name("CollectorImpl", T, C), collecting_fields(T, C, { finish = any, traits = any }))
  Class.Container = C
  return Class
end)

local Collect = vm.generic(function(T, C)
  local CollectSink, define = ends.sink_class("ReducingSink", T, collecting_fields(T, C, { state = C }))
  define("begin", 14, { i64 }, nil, function(self, _) self.state = self.supply() end)
  define("accept", 15, { T }, nil, function(self, item) self.accumulate(self.state, item) end)
  define("get", 5, {}, any, function(self) return self.state end)
  local fields = collecting_fields(T, C, { collector = vm.is_reference(T) and any or nil })
  return ends.op_class("ReduceOp", T, fields, 0, function(op)
    return CollectSink { supply = op.supply, accumulate = op.accumulate, combine = op.combine }
  end)
end)

local collect = sized(124, function(self, collector)
  local C = vm.typeof(collector).Container
  return vm.as(C, self:evaluate(Collect(vm.typeof(self).Element, C) {
    supply = collector.supply, accumulate = collector.accumulate, combine = collector.combine, collector = collector,
  }))
end)

-- Only a parallel stream calls a combiner, but one that wraps another is an object all the same.
local wrapping = vm.inline(function(inner)
  local wrapped = vm.as(any, inner)
  return function() return wrapped end
end)

---------------------------------------------------------------- collections

local into = sized(26, function(Interface, Class)
  return Collector(Interface.Element, Interface) {
    supply = function() return Class.new() end, accumulate = function(all, item) all:add(item) end,
  }
end)

local list_collector = vm.inline(function(T) return into(parts.interfaces.List(T), parts.array_list.ArrayList(T)) end)

of_references.collect_to_list = vm.inline(function(self)
  return collect(self, list_collector(vm.typeof(self).Element))
end)

of_references.to_set = vm.inline(function(self)
  local T = vm.typeof(self).Element
  return collect(self, into(parts.interfaces.Set(T), parts.sets.HashSet(T)))
end)

local as_function = vm.inline(function(user, T, f)
  return vm.as(Function(T, support.kept_as(user, vm.result_type(f, T))), f)
end)

of_references.to_map = vm.inline(function(self, key, value)
  local T = vm.typeof(self).Element
  local key_of, value_of = as_function("toMap", T, key), as_function("toMap", T, value)
  local K, V = vm.result_type(key_of, T), vm.result_type(value_of, T)
  local Map = parts.hash_map.HashMap(K, V)
  return vm.as(parts.interfaces.Map(K, V), collect(self, Collector(T, Map) {
    supply = function() return Map.new() end,
    accumulate = function(map, item)
      if map:put_if_absent(key_of(item), value_of(item)) ~= nil then error("to_map was given a key twice") end
    end,
  }))
end)

local grouping = sized(110, function(T, key_of, downstream)
  local Map = parts.hash_map.HashMap(vm.result_type(key_of, T), vm.typeof(downstream).Container)
  local supply, accumulate = downstream.supply, downstream.accumulate
  return Collector(T, Map) {
    supply = function() return Map.new() end,
    accumulate = function(map, item)
      local key = key_of(item)
      if key == nil then error("nil reference: grouping_by cannot take a key of nil") end
      accumulate(map:compute_if_absent(key, function() return supply() end), item)
    end,
    combine = wrapping(downstream.combine),
  }
end)

of_references.grouping_by = vm.inline(function(self, key)
  local T = vm.typeof(self).Element
  local key_of = as_function("groupingBy", T, key)
  local groups = collect(self, grouping(T, key_of, list_collector(T)))
  return vm.as(parts.interfaces.Map(vm.result_type(key_of, T), parts.interfaces.List(T)), groups)
end)

---------------------------------------------------------------- text

local Strings = vm.array(vm.string)
local FIRST_PARTS = 8

local Joiner = vm.class("StringJoiner", {
  separator = vm.string, parts = Strings, count = vm.i32, length = vm.i32, prefix = any, suffix = any, if_empty = any,
})

local add_part = sized(99, function(self, part)
  if self.parts == nil then self.parts = Strings(FIRST_PARTS) end
  if self.count == #self.parts then self.parts = support.copy(self.parts, 0, self.count, 2 * self.count) end
  self.length = self.length + #part + (self.count > 0 and #self.separator or 0)
  self.parts[self.count], self.count = part, self.count + 1
end)

local joined = sized(110, function(self)
  local chars, at = strings.open(self.length), 0
  for index = 0, self.count - 1 do
    if index > 0 then at = strings.write(chars, at, self.separator) end
    at = strings.write(chars, at, self.parts[index])
  end
  return strings.close(chars)
end)

local joining = sized(33, vm.typed({ vm.string, vm.string, vm.string }, Collector(vm.string, Joiner),
  function(separator, prefix, suffix)
    return Collector(vm.string, Joiner) {
      supply = function() return Joiner { separator = separator, prefix = prefix, suffix = suffix } end,
      accumulate = add_part,
    }
  end))

of_references.joining = vm.inline(function(self, separator)
  return joined(collect(self, joining(separator, "", "")))
end)

---------------------------------------------------------------- numbers

local collect_numbers = sized(25, function(self, supply, accumulate)
  local C = vm.result_type(supply)
  local op = Collect(vm.typeof(self).Element, C) {
    supply = supply, accumulate = accumulate, combine = wrapping(supply),
  }
  return vm.as(C, self:evaluate(op))
end)

-- Kahan's summation: the sum, the error so far, and any count. The JDK also keeps a plain sum, for infinities.
local function add_compensated(sums, number)
  local corrected = number - sums[1]
  local sum = sums[0] + corrected
  sums[0], sums[1], sums[2] = sum, (sum - sums[0]) - corrected, sums[2] + number
end

local function compensated(sums)
  local sum = sums[0] - sums[1]
  return sum ~= sum and sums[2] or sum
end

function collectors.sum_of_doubles(self)
  return compensated(collect_numbers(self, function() return Doubles(3) end, add_compensated))
end

of_numbers.average = sized(50, function(self)
  local Optional = parts.optional.OptionalDouble
  if vm.typeof(self).Element == f64 then
    local sums = collect_numbers(self, function() return Doubles(4) end, function(all, number)
      add_compensated(all, number)
      all[3] = all[3] + 1
    end)
    return sums[3] > 0 and Optional.of(compensated(sums) / sums[3]) or Optional.empty()
  end
  local totals = collect_numbers(self, function() return Longs(2) end, function(all, number)
    all[0], all[1] = all[0] + 1, all[1] + number
  end)
  return totals[0] > 0 and Optional.of(totals[1] / totals[0]) or Optional.empty()
end)

return collectors
