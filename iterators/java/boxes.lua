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
function Double:hash() return vm.as(i32, vm.hash(self.value)) end

for _, Box in ipairs { Boolean, Long, Double } do
  support.definer(Box)("equals", 29, { Box }, bool, function(self, other)
    return other ~= nil and self.value == other.value
  end)
end
for _, Box in ipairs { Long, Double } do
  support.definer(Box)("compare", 12, { Box }, i32, function(self, other)
    return self.value < other.value and -1 or self.value > other.value and 1 or 0
  end)
end
for name, Box in pairs { boolean_value = Boolean, int_value = Integer, long_value = Long, double_value = Double } do
  Box[name] = sized(5, function(self) return self.value end)
  Box.compare_to, Box.hash_code = Box.compare, Box.hash
end

return {
  Boolean = Boolean, Integer = Integer, Long = Long, Double = Double,
  of = { [i32] = Integer, [i64] = Long, [f64] = Double },
}
