-- Boolean, Integer, Long and Double: a number as an object. `of` is Java's valueOf, which autoboxing calls.
local vm = require "escapement.language"
local Integer = require "escapement.iterators.integer"
local support = require "escapement.java.support"

local bool, i32, i64, f64, sized, typed = vm.bool, vm.i32, vm.i64, vm.f64, vm.sized, vm.typed
local LOWEST_CACHED, HIGHEST_CACHED = -128, 127

local Boolean = vm.class("Boolean", { value = bool })
local truths = vm.statics({ yes = Boolean, no = Boolean }, function(record)
  record.yes, record.no = Boolean { value = true }, Boolean()
end)
Boolean.of = sized(14, typed({ bool }, Boolean, function(value) return value and truths.yes or truths.no end))
function Boolean:hash() return self.value and 1231 or 1237 end
function Boolean:compare(other) return (self.value and 1 or 0) - (other.value and 1 or 0) end

local Long = vm.autobox(vm.class("Long", { value = i64 }))
local Longs = vm.array(Long)
local longs = vm.statics({ cache = Longs }, function(record)
  record.cache = Longs(HIGHEST_CACHED - LOWEST_CACHED + 1)
  for value = LOWEST_CACHED, HIGHEST_CACHED do record.cache[value - LOWEST_CACHED] = Long { value = value } end
end)
Long.of = sized(40, typed({ i64 }, Long, function(value)
  if value >= LOWEST_CACHED and value <= HIGHEST_CACHED then return assert(longs.cache[value - LOWEST_CACHED]) end
  return Long { value = value }
end))
function Long:hash() return vm.as(i32, bit.bxor(self.value + 0LL, bit.rshift(self.value + 0LL, 32))) end

local Double = vm.autobox(vm.class("Double", { value = f64 }))
Double.of = sized(9, typed({ f64 }, Double, function(value) return Double { value = value } end))
function Double:hash() return self.value == self.value and vm.as(i32, vm.hash(self.value)) or 0 end

for _, Box in ipairs { Boolean, Long } do
  support.definer(Box)("equals", 29, { Box }, bool, function(self, other)
    return other ~= nil and self.value == other.value
  end)
end
support.definer(Long)("compare", 12, { Long }, i32, function(self, other)
  return self.value < other.value and -1 or self.value > other.value and 1 or 0
end)

-- The order is total: -0.0 comes before 0.0, and NaN comes last and equals itself.
support.definer(Double)("compare", 12, { Double }, i32, function(self, other)
  local a, b = self.value, other.value
  if a == 0 and b == 0 then a, b = 1 / a, 1 / b end
  return a < b and -1 or a > b and 1 or (a ~= a and 1 or 0) - (b ~= b and 1 or 0)
end)
support.definer(Double)("equals", 32, { Double }, bool, function(self, other)
  return other ~= nil and self:compare(other) == 0
end)

local truncated = vm.inline(function(x) return x < 0 and math.ceil(x) or math.floor(x) end)

Boolean.boolean_value = sized(5, function(self) return self.value end)
for _, Box in ipairs { Integer, Long, Double } do
  local define = support.definer(Box)
  for name, T in pairs { int_value = i32, long_value = i64, double_value = f64 } do
    local truncates = Box == Double and T ~= f64
    define(name, 5, {}, T, function(self)
      if truncates then return truncated(self.value) end
      return self.value
    end)
  end
  -- `Integer::sum` and the like, which the library is given as functions of two boxes.
  define("sum", 16, { Box }, Box, function(a, b) return Box.of(a.value + b.value) end)
  define("min", 16, { Box }, Box, function(a, b) return Box.of(math.min(a.value, b.value)) end)
  define("max", 16, { Box }, Box, function(a, b) return Box.of(math.max(a.value, b.value)) end)
end
for _, Box in ipairs { Boolean, Integer, Long, Double } do Box.compare_to, Box.hash_code = Box.compare, Box.hash end

return {
  Boolean = Boolean, Integer = Integer, Long = Long, Double = Double,
  of = { [i32] = Integer, [i64] = Long, [f64] = Double },
}
