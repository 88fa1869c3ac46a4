-- Integer, after Java's: a 32-bit number as an object. Small values are shared, so only the others allocate.
local vm = require "escapement.language"

local LOWEST_CACHED, HIGHEST_CACHED = -128, 127

local Integer = vm.autobox(vm.class("Integer", { value = vm.i32 }))
local Integers = vm.array(Integer)

local shared = vm.statics({ cache = Integers }, function(record)
  record.cache = Integers(HIGHEST_CACHED - LOWEST_CACHED + 1)
  for value = LOWEST_CACHED, HIGHEST_CACHED do record.cache[value - LOWEST_CACHED] = Integer { value = value } end
end)

---The shared object for -128 to 127, and a new one for any other value.
---The assertion tells the optimiser what HotSpot knows: that the result is never nil.
---@param value integer
function Integer.of(value)
  if value >= LOWEST_CACHED and value <= HIGHEST_CACHED then return assert(shared.cache[value - LOWEST_CACHED]) end
  return Integer { value = value }
end
vm.sized(32, Integer.of)

function Integer:hash() return self.value end
function Integer:equals(other) return vm.is(Integer, other) and self.value == vm.as(Integer, other).value end

local function define(name, bytes, params, result, f) Integer[name] = vm.sized(bytes, vm.typed(params, result, f)) end

define("compare", 12, { Integer, Integer }, vm.i32, function(self, other)
  return self.value < other.value and -1 or self.value > other.value and 1 or 0
end)
Integer.compare_to, Integer.hash_code = Integer.compare, Integer.hash

for name, T in pairs { int_value = vm.i32, long_value = vm.i64, double_value = vm.f64 } do
  define(name, 5, { Integer }, T, function(self) return self.value end)
end
-- `Integer::sum` and the like, which a library is given as functions of two boxes.
define("sum", 16, { Integer, Integer }, Integer, function(a, b) return Integer.of(vm.as(vm.i32, a.value + b.value)) end)
define("min", 16, { Integer, Integer }, Integer, function(a, b) return Integer.of(math.min(a.value, b.value)) end)
define("max", 16, { Integer, Integer }, Integer, function(a, b) return Integer.of(math.max(a.value, b.value)) end)

return Integer
