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
function Integer:equals(other) return other ~= nil and self.value == other.value end
function Integer:compare(other) return self.value - other.value end

return Integer
