local vm = require "escapement"
local check = require "check"
local fails = check.fails

local Longs = vm.array(vm.i64)

local function endless(n)
  return endless(n + 1) + 1 -- trap: stack overflow
end
fails("endless_recursion", endless)

local function with_scratch(n)
  local scratch = Longs(500)
  scratch[n % 500] = n
  return with_scratch(n + 1) + scratch[n * 7 % 500] -- trap: stack overflow
end
fails("endless_recursion_with_large_frames", with_scratch)

local function depth(n) return n == 0 and 0 or 1 + depth(n - 1) end
check.returns("ten_thousand_frames_fit", 10000, function(n) return depth(9993 + n) end)
