-- What Java does with a double at the edges: NaN, the two zeros, the limits of an integer, and the error of a sum.
local vm = require "escapement.language"

local NAN_HASH, SIGN_BIT = 0x7ff80000, -0x80000000 -- the high halves of NaN and -0.0, whose low halves are 0

local doubles = {}

---`Double.compare`, a total order: -0.0 comes before 0.0, and NaN comes last and equals itself.
doubles.compare = vm.sized(54, function(a, b)
  if a < b then return -1 end
  if a > b then return 1 end
  if a == 0 and b == 0 then return (1 / a > 0 and 1 or 0) - (1 / b > 0 and 1 or 0) end
  return (a ~= a and 1 or 0) - (b ~= b and 1 or 0)
end)

doubles.hash = vm.inline(function(x)
  if x ~= x then return NAN_HASH end
  if x == 0 and 1 / x < 0 then return SIGN_BIT end
  return bit.tobit(vm.hash(x))
end)

---`Math.min` and `Math.max`, which give NaN if either is.
doubles.min = vm.inline(function(a, b) return (a ~= a or b == b and doubles.compare(a, b) <= 0) and a or b end)
doubles.max = vm.inline(function(a, b) return doubles.compare(a, b) >= 0 and a or b end)

---A cast to an integer type whose greatest value is `most`: towards zero, and as far as the type goes. NaN gives 0.
doubles.truncate = vm.inline(function(x, most)
  if x ~= x then return 0 end
  if x >= most then return most end
  if x <= -most - 1 then return -most - 1 end
  return x < 0 and math.ceil(x) or math.floor(x)
end)

---Kahan's summation keeps the sum and the error so far. The JDK also keeps a plain sum, for infinities.
doubles.SUM_LENGTH = 3

function doubles.add_to_sum(sums, number)
  local corrected = number - sums[1]
  local sum = sums[0] + corrected
  sums[0], sums[1], sums[2] = sum, (sum - sums[0]) - corrected, sums[2] + number
end

function doubles.sum_in(sums)
  local sum = sums[0] - sums[1]
  return sum ~= sum and math.abs(sums[2]) == math.huge and sums[2] or sum
end

return doubles
