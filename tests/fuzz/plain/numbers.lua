-- Lua 5.4's numbers on LuaJIT: an integer is an int64_t, which wraps, and a float is a Lua number.
local ffi = require "ffi"
local trap = require "trap"

ffi.cdef "double pow(double, double);"

local int64, int32 = ffi.typeof("int64_t"), ffi.typeof("int32_t")
local type, tonumber = type, tonumber
local numbers = {}

local function is_integer(x) return type(x) == "cdata" end
local function float(x) return (assert(tonumber(x), "arithmetic on something that is no number")) end

-- Both as integers, or else both as floats.
local function alike(a, b)
  if type(a) == "cdata" and type(b) == "cdata" then return a, b end
  return float(a), float(b)
end

function numbers.add(a, b) return type(a) == type(b) and a + b or float(a) + float(b) end
function numbers.sub(a, b) return type(a) == type(b) and a - b or float(a) - float(b) end
function numbers.mul(a, b) return type(a) == type(b) and a * b or float(a) * float(b) end
function numbers.div(a, b) return float(a) / float(b) end
function numbers.pow(a, b) return ffi.C.pow(float(a), float(b)) end

function numbers.mod(a, b)
  a, b = alike(a, b)
  if not is_integer(b) then return a % b end
  if b == 0 then trap("modulo") end
  local rest = a % b
  if rest ~= 0 and (rest < 0) ~= (b < 0) then return rest + b end
  return rest
end

-- Two values that compare as the integer `i` and the float `f` do, without rounding either.
local function exactly(i, f)
  if tonumber(i) ~= f then return tonumber(i), f end
  if f == 2 ^ 63 then return 0, 1 end
  return i, int64(f)
end

local function comparable(a, b)
  if is_integer(a) == is_integer(b) then return a, b end
  if is_integer(a) then return exactly(a, b) end
  b, a = exactly(b, a)
  return a, b
end

function numbers.eq(a, b) a, b = comparable(a, b); return a == b end
function numbers.lt(a, b) a, b = comparable(a, b); return a < b end
function numbers.le(a, b) a, b = comparable(a, b); return a <= b end
function numbers.gt(a, b) return numbers.lt(b, a) end
function numbers.ge(a, b) return numbers.le(b, a) end

-- The iterator of a numeric `for`.
function numbers.count(first, last, step)
  step = step or 1LL
  local value = first - step
  return function()
    value = value + step
    if step > 0 and value <= last or step < 0 and value >= last then return value end
  end
end

-- A function that gives what is left of a number once it has been stored as the C type.
function numbers.narrowing(c_type)
  local cell = ffi.new(c_type .. "[1]")
  local zero = c_type:find("int") and 0LL
  return function(x)
    cell[0] = x
    return zero and zero + cell[0] or cell[0]
  end
end

local function rounding(round)
  return function(x)
    if is_integer(x) then return x end
    x = round(x)
    return x >= -2 ^ 63 and x < 2 ^ 63 and int64(x) or trap("rounding")
  end
end

numbers.math = {
  floor = rounding(math.floor),
  ceil = rounding(math.ceil),
  sqrt = function(x) return math.sqrt(float(x)) end,
  abs = function(x) return is_integer(x) and (x < 0 and -x or x) or math.abs(x) end,
  min = function(a, b) a, b = alike(a, b); return b < a and b or a end,
  max = function(a, b) a, b = alike(a, b); return a < b and b or a end,
}

-- LuaJIT's own operations are 32 bits wide on Lua numbers, and 64 on int64_t.
numbers.bit, numbers.long_bit = { tobit = function(x) return int64(int32(x)) end }, bit
for _, name in ipairs { "band", "bor", "bxor", "lshift", "rshift", "arshift", "rol", "ror" } do
  numbers.bit[name] = function(a, b) return int64(bit[name](tonumber(int32(a)), tonumber(int32(b)))) end
end

return numbers
