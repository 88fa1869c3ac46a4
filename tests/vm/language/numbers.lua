local vm = require "escapement"
local check = require "check"
local equal, mix = check.equal, check.mix

check.like_lua("arithmetic", function(n) return (n + 3) * (n - 10) - -n + (100 - n) * 2 end)
check.like_lua("division_gives_a_float", function(n) return n / 2 + 1 / (n + 1) end)
check.like_lua("power_gives_a_float", function(n) return n ^ 2 + 2 ^ -n + (n + 2) ^ 0.5 end)
check.like_lua("integer_meets_float", function(n) return n * 0.5 + (n - 0.25) end)

check.like_lua("modulo_floors", function(n)
  local hash = 0
  for a = -n, n do hash = mix(mix(mix(mix(hash, a % 3), a % -3), a % (n - 3)), a % (3 - n)) end
  return hash
end)

check.like_lua("float_modulo_floors", function(n)
  return (n + 0.5) % 2 + (-n - 0.5) % 2 * 10 + (n + 0.5) % -2 * 100 + n % 2.5 * 1000
end)

check.like_lua("comparisons", function(n)
  local hash = 0
  for a = n - 1, n + 1 do
    hash = mix(hash, (a < n and 1 or 0) + (a <= n and 2 or 0) + (a > n and 4 or 0) + (a >= n and 8 or 0))
    hash = mix(hash, (a == n and 1 or 0) + (a ~= 7 and 2 or 0) + (a < 7.5 and 4 or 0) + (a == n / 1 and 8 or 0))
  end
  return hash
end)

check.like_lua("nan_is_unordered", function(n)
  local nan, hash = (n - n) / (n - n), 0
  if nan < n then hash = hash + 1 end
  if nan >= n then hash = hash + 2 end
  if not (nan > n) then hash = hash + 4 end -- luacheck: ignore 581
  if not (nan <= n) then hash = hash + 8 end -- luacheck: ignore 581
  if nan == nan then hash = hash + 16 end
  if nan ~= nan then hash = hash + 32 end
  return hash
end)

check.like_lua("math_library", function(n)
  local hash = mix(mix(math.floor(n / 2), math.floor(-n / 2)), math.ceil(n / 2) * math.ceil(-n / 2))
  hash = mix(mix(hash, math.abs(-n)), math.min(n, 3, 5) + math.max(n, 3, 9) + math.floor(n))
  return hash + math.sqrt(n + 9) + math.abs(-n / 4) + math.min(n, 0.5) + math.max(n / 8, 0)
end)

check.like_lua("bit_logic", function(n)
  local big = n * 0x12345678
  local hash = mix(mix(bit.band(big, -n), bit.bor(big, n, 64)), bit.bxor(big, -1, n))
  return mix(mix(mix(hash, bit.bnot(big)), bit.tobit(big)), bit.bswap(big))
end)

check.like_lua("bit_shifts_use_five_bits_of_the_count", function(n)
  local hash, word = 0, -n * 1234567
  for by = -1, 34, 5 do
    hash = mix(mix(mix(hash, bit.lshift(word, by)), bit.rshift(word, by)), bit.arshift(word, by))
    hash = mix(mix(hash, bit.rol(word, by)), bit.ror(word, by))
  end
  return mix(hash, bit.rshift(word, n - 7))
end)

check.holds("division_by_zero_is_infinite", function(n)
  assert(n / (n - 7) == math.huge and -n / (n - 7) == -math.huge)
end)

check.holds("integers_wrap", function(n)
  local largest = 9223372036854775807LL - 7 + n
  assert(largest + 1 < 0)
  equal(largest + 1, -largest - 1)
  equal(largest * 2, -2)
  equal((largest + 1) % (6 - n), 0)
  equal(math.abs(largest + 1), largest + 1)
end)

check.holds("integers_are_exact_past_two_to_the_53", function(n)
  equal((9007199254740992LL + n) % 10, 9)
  equal(math.floor(9007199254740992LL + n) % 10, 9)
end)

local Widths = vm.class("Widths", { byte = vm.u8, short = vm.i16, int = vm.i32, single = vm.f32, double = vm.f64 })

check.holds("fields_truncate", function(n)
  local widths = Widths { byte = -n, short = 32761 + n, int = 0x100000000 + n, single = n / 10, double = n }
  equal(widths.byte, 249)
  equal(widths.short, -32768)
  equal(widths.int, 7)
  assert(widths.single ~= 0.7 and math.abs(widths.single - 0.7) < 1e-7)
  assert(widths.double / 2 == 3.5)
  widths.byte = widths.byte + n
  equal(widths.byte, 0)
end)

local Narrow = vm.func({ vm.u8 }, vm.i16)
check.returns("typed_parameters_and_results_truncate", 7000 * 10 - 65536, function(n)
  return vm.as(Narrow, function(byte) return byte * 10000 end)(256 + n)
end)

check.holds("conversions_between_numbers", function(n)
  equal(vm.as(vm.u8, -n), 249)
  equal(vm.as(vm.i32, 0x7fffffff + n), -0x80000000 + 6)
  assert(vm.as(vm.f64, n) * 1e300 > 6e300)
end)

check.returns("an_integer_variable_that_meets_a_float_becomes_one", 3.5, function(n)
  local sum = 0
  for _ = 1, n do sum = sum + 0.5 end
  return sum
end)
