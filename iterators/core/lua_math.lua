-- Those of Lua's maths functions that are more than one operation, as VM code with LuaJIT's results.
local vm = require "escapement.language"
local front = require "escapement.front"
local primitive = require "escapement.primitive"

local bits_of, from_bits, float_remainder = primitive "bits_of", primitive "from_bits", primitive "float_remainder"
local halt = primitive "halt"
local band, bor, bxor, lshift, rshift = bit.band, bit.bor, bit.bxor, bit.lshift, bit.rshift

local NAMES = "sin cos tan asin acos atan sinh cosh tanh exp log log10 atan2 pow fmod modf deg rad random randomseed"
for name in NAMES:gmatch "%S+" do front.intrinsics[math[name]] = "math." .. name end

local is_float = vm.generic(function(T) return T.kind == "float" end)
local DEGREES_A_RADIAN, RADIANS_A_DEGREE, PI, E = math.deg(1), math.rad(1), math.pi, 2.718281828459045

front["math.deg"] = vm.inline(function(x) return x * DEGREES_A_RADIAN end)
front["math.rad"] = vm.inline(function(x) return x * RADIANS_A_DEGREE end)

front["math.fmod"] = vm.inline(function(a, b)
  if is_float(vm.typeof(a + b)) then return float_remainder(a, b) end
  if b == 0 then halt("math.fmod by 0 is not a number, and no integer can hold that") end
  return vm.rem(a, b)
end)

-- The fraction has the sign of `x`, even when it is zero.
front["math.modf"] = vm.inline(function(x)
  return x < 0 and math.ceil(x) or math.floor(x), float_remainder(x, 1)
end)

---------------------------------------------------------------- Random numbers
-- LuaJIT's generator is L'Ecuyer's combination of four Tausworthe generators, with a period of 2^223: the first entry
-- of table 3 in "Tables of maximally equidistributed combined LFSR generators" (1999).

local advanced = vm.inline(function(state, k, q, s)
  return bxor(rshift(bxor(lshift(state, q), state), k - s), lshift(band(state, lshift(-1LL, 64 - k)), s))
end)

local function step(record)
  record.a, record.b = advanced(record.a, 63, 31, 18), advanced(record.b, 58, 19, 28)
  record.c, record.d = advanced(record.c, 55, 24, 7), advanced(record.d, 47, 21, 8)
  return bxor(record.a, record.b, record.c, record.d)
end

-- A state needs a bit set among its top `k`.
local function scrambled(seed, k)
  local number = seed * PI + E
  local state = vm.as(vm.i64, bits_of(number))
  return rshift(state, 64 - k) == 0 and state + lshift(1LL, 64 - k) or state, number
end

local DISCARDED_STEPS = 10
local function start(record, seed)
  local number = vm.as(vm.f64, seed)
  record.a, number = scrambled(number, 63)
  record.b, number = scrambled(number, 58)
  record.c, number = scrambled(number, 55)
  record.d = scrambled(number, 47)
  for _ = 1, DISCARDED_STEPS do step(record) end
end

local generator = vm.statics({ a = vm.i64, b = vm.i64, c = vm.i64, d = vm.i64 }, function(record) start(record, 0) end)

front["math.randomseed"] = function(seed) start(generator, seed) end

local MANTISSA, BITS_OF_ONE = 0x000fffffffffffffLL, 0x3ff0000000000000LL
front["math.random"] = vm.inline(function(first, last)
  local fraction = from_bits(bor(band(step(generator), MANTISSA), BITS_OF_ONE)) - 1
  if first == nil then return fraction end
  if last == nil then return math.floor(fraction * first) + 1 end
  return math.floor(fraction * (vm.as(vm.f64, last) - first + 1)) + first
end)
