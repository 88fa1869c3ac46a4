local vm = require "escapement"
local check = require "check"

local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end
check.like_lua("recursion", fibonacci)

local is_odd
local function is_even(n) return n == 0 or is_odd(n - 1) end
function is_odd(n) return n ~= 0 and is_even(n - 1) end
check.like_lua("mutual_recursion", function(n) return (is_even(n) and 1 or 2) + (is_odd(n) and 10 or 20) end)

local function halve(n, times)
  if times == 0 then return n end
  return halve(n, times - 1) / 2
end
check.like_lua("a_recursive_result_widens_to_float", function(n) return halve(n, 3) end)

local function divide(a, b) return math.floor(a / b), a % b end
local function digits(a, b, c) return a * 100 + b * 10 + (c or 9) end

check.like_lua("multiple_results", function(n)
  local quotient, remainder, absent = divide(n, 2)
  return digits(quotient, remainder, absent)
end)
check.like_lua("only_the_last_call_spreads", function(n) return digits(divide(n, 2), divide(n, 4)) end)
check.like_lua("parentheses_keep_one_result", function(n) return digits(1, (divide(n, 4))) end)

local function prefixed(n) return 5, divide(n, 4) end
local function forwarded(n) return prefixed(n) end
check.like_lua("results_pass_through_returns", function(n) return digits(forwarded(n)) end)
check.like_lua("surplus_arguments_are_dropped", function(n) return digits(n, 2, 3, 4, 5) end)

local function twice(x) return x + x end
check.like_lua("one_function_at_two_types", function(n) return twice(n) % 4 + twice(n / 4) end)

local function apply(f, x) return f(f(x)) end
check.like_lua("functions_as_arguments", function(n) return apply(twice, n) + apply(function(x) return -x end, n) end)

local function weigh(a, b, c, d, e, f, g, h, i, j) return a - b + c * d - e + f * g - h + i * j end
local weigh_out_of_line = vm.noinline(function(a, b, c, d, e, f, g, h, i, j)
  return weigh(j, i, h, g, f, e, d, c, b, a), a, b
end)
check.like_lua("many_arguments_and_results", function(n)
  local weight, first, second = weigh_out_of_line(n, 0.5, 3, n / 4, 5, 6, 7.5, 8, n, 10)
  return weight + first * second
end)

local settings = { scale = 2, nested = { 10, 20, offset = 0.5 }, helper = twice, enabled = false }
check.returns("constants_are_read_when_the_script_has_ended", 3 * 7 + 20 + 0.5 + 14, function(n)
  if settings.enabled or settings.absent then return 0 end
  return settings.scale * n + settings.nested[2] + settings.nested.offset + settings.helper(n)
end)
settings.scale = 3

local function scaled_by(factor) return function(x) return x * factor end end
local double, triple = scaled_by(2), scaled_by(3)
check.like_lua("one_prototype_with_two_sets_of_constants", function(n) return double(n) * 100 + triple(n) end)

vm.case("parameters_are_constants", {
  params = { size = { 2, 3 }, mode = { "sum", "product" } },
  setup = function(p) return p.size + 1 end,
  run = function(state, p) return p.mode == "sum" and state + p.size or state * p.size end,
  expect = function(p) return { result = p.mode == "sum" and 2 * p.size + 1 or p.size * (p.size + 1) } end,
})

local forced = vm.inline(function(x) return x + 1 end)
check.returns("directives_keep_the_meaning", 9, function(n) return forced(vm.opaque(n)) + vm.opaque(1) end)
