-- The ends of a stream that gather its elements in a container: collect, and the sum and average of numbers.
local vm = require "escapement.language"
local doubles = require "escapement.java.doubles"
local collectors = require "escapement.java.stream.collectors"
local ends = require "escapement.java.stream.ends"
local support = require "escapement.java.support"

local any, i64, f64, sized, inline = vm.any, vm.i64, vm.f64, vm.sized, vm.inline
local parts, Collectors, collecting_fields = support.parts, collectors.Collectors, collectors.fields
local Longs, Doubles = vm.array(i64), vm.array(f64)

local of_references, of_numbers = {}, {}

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
  local container = vm.as(C, self:evaluate(Collect(vm.typeof(self).Element, C) {
    supply = collector.supply, accumulate = collector.accumulate, combine = collector.combine, collector = collector,
  }))
  if vm.typeof(collector).finishes then return collector.finish(container) end
  return container
end)

of_references.collect = inline(function(self, recipe)
  local result = collect(self, collectors.built(vm.typeof(self).Element, recipe))
  return vm.as(collectors.Seen(vm.typeof(result)), result)
end)

-- The collectors in everyday use are also methods of the stream.
of_references.collect_to_list = inline(function(self) return self:collect(Collectors.to_list()) end)
of_references.to_set = inline(function(self) return self:collect(Collectors.to_set()) end)
of_references.to_map = vm.overloads(
  inline(function(self, key, value) return self:collect(Collectors.to_map(key, value)) end),
  inline(function(self, key, value, merge) return self:collect(Collectors.to_map(key, value, merge)) end))
of_references.grouping_by = vm.overloads(
  inline(function(self, key) return self:collect(Collectors.grouping_by(key)) end),
  inline(function(self, key, downstream) return self:collect(Collectors.grouping_by(key, downstream)) end))
of_references.joining = vm.overloads(
  inline(function(self) return self:collect(Collectors.joining()) end),
  inline(function(self, separator) return self:collect(Collectors.joining(separator)) end),
  inline(function(self, separator, prefix, suffix)
    return self:collect(Collectors.joining(separator, prefix, suffix))
  end))

---------------------------------------------------------------- numbers

local collect_numbers = sized(25, function(self, supply, accumulate)
  local C = vm.result_type(supply)
  local op = Collect(vm.typeof(self).Element, C) {
    supply = supply, accumulate = accumulate, combine = collectors.wrapping(supply),
  }
  return vm.as(C, self:evaluate(op))
end)

local function sum_of_doubles(self)
  return doubles.sum_in(collect_numbers(self, function() return Doubles(doubles.SUM_LENGTH) end, doubles.add_to_sum))
end

of_numbers.sum = sized(11, function(self)
  if vm.typeof(self).Element == f64 then return sum_of_doubles(self) end
  return self:reduce(0, function(a, b) return a + b end)
end)

of_numbers.average = sized(50, function(self)
  local Optional = parts.optional.OptionalDouble
  if vm.typeof(self).Element == f64 then
    local count = doubles.SUM_LENGTH -- where the count is, after the sum
    local sums = collect_numbers(self, function() return Doubles(doubles.SUM_LENGTH + 1) end, function(all, number)
      doubles.add_to_sum(all, number)
      all[doubles.SUM_LENGTH] = all[doubles.SUM_LENGTH] + 1
    end)
    return sums[count] > 0 and Optional.of(doubles.sum_in(sums) / sums[count]) or Optional.empty()
  end
  local totals = collect_numbers(self, function() return Longs(2) end, function(all, number)
    all[0], all[1] = all[0] + 1, all[1] + number
  end)
  return totals[0] > 0 and Optional.of(totals[1] / totals[0]) or Optional.empty()
end)

return { of_references = of_references, of_numbers = of_numbers }
