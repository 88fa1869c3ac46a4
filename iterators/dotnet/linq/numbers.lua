-- The ends that add elements up or compare them: sum, average, min and max, and min_by and max_by.
local vm = require "escapement.language"
local arguments = require "escapement.dotnet.linq.arguments"
local equality = require "escapement.dotnet.equality"
local interfaces = require "escapement.dotnet.interfaces"
local shortcuts = require "escapement.dotnet.linq.shortcuts"

local sequence, selector, Found, found = interfaces.sequence, interfaces.selector, shortcuts.Found, shortcuts.found
local scan, existing, ALWAYS, NEVER = shortcuts.scan, shortcuts.existing, shortcuts.ALWAYS, shortcuts.NEVER
local is_given = arguments.is_given

local numbers = {}

local selected = vm.inline(function(item, f)
  if is_given(vm.typeof(f)) then return f(item) end
  return item
end)

-- ---- Sums ----

-- C# adds up a narrower integer as an int.
local Sum = vm.generic(function(T)
  if T.kind ~= "integer" and T.kind ~= "float" then error(("only numbers can be added up, not %s"):format(T), 0) end
  return (T.kind == "float" or T == vm.i64 or T == vm.u64) and T or vm.i32
end)

local Total = vm.generic(function(T) return Sum(T).kind == "float" and vm.f64 or vm.i64 end)

-- As in .NET, every partial sum has to fit.
local plus = vm.inline(function(T, total, value)
  local sum = total + value
  if T.kind == "integer" and (T == vm.i32 and vm.as(T, sum) ~= sum or T ~= vm.i32 and (sum < total) ~= (value < 0)) then
    error("the sum is too large for the type of its elements")
  end
  return sum
end)

local function add(T, total, item, f)
  if is_given(vm.typeof(f)) then return plus(Sum(vm.stored_result_type(f, T)), total, f(item)), false end
  return plus(Sum(T), total, item), false
end
local sum, sum_of = scan(102, ALWAYS, add), scan(112, NEVER, add)

function numbers.sum(source, f)
  local items, T = sequence(source)
  if not is_given(vm.typeof(f)) then return vm.as(Sum(T), sum(T, items, vm.zero(Total(T)), nil)) end
  local delegate, R = selector(T, f)
  return vm.as(Sum(R), sum_of(T, items, vm.zero(Total(R)), delegate))
end

local Tally = vm.generic(function(T) return vm.struct("Tally", { total = Total(T), count = vm.i64 }) end)

local function tally(_, so_far, item, f)
  local Type = vm.typeof(so_far)
  return Type { total = plus(Type.fields.total, so_far.total, selected(item, f)), count = so_far.count + 1 }, false
end
local average, average_of = scan(170, ALWAYS, tally), scan(120, NEVER, tally)

local mean = vm.inline(function(T, tallied)
  local Mean = T == vm.f32 and T or vm.f64
  return existing(Found(Mean) { exists = tallied.count > 0, item = tallied.total / tallied.count })
end)

function numbers.average(source, f)
  local items, T = sequence(source)
  if not is_given(vm.typeof(f)) then return mean(T, average(T, items, Tally(T)(), nil)) end
  local delegate, R = selector(T, f)
  return mean(R, average_of(T, items, Tally(R)(), delegate))
end

-- ---- Extremes ----

-- As in .NET, nils are passed over, and a sequence of references that has nothing else gives nil.
local best_or_nil = vm.inline(function(T, best)
  if vm.is_reference(T) then return best.item end
  return existing(best)
end)

local is_number = vm.generic(function(T)
  local kind = getmetatable(T).kind
  return kind == "integer" or kind == "float"
end)

for name, sign in pairs { min = -1, max = 1 } do
  local function beats(K, key, exists, best_key, comparer)
    if vm.is_reference(K) and key == nil then return false end
    if not exists or vm.is_reference(K) and best_key == nil then return true end
    return sign * equality.compare_by(K, comparer, key, best_key) > 0
  end

  -- Nothing is less than NaN, so `min` looks no further.
  local function keep_best(_, best, item, f)
    local R = vm.typeof(best).fields.item
    local value = selected(item, f)
    local is_last = sign < 0 and is_number(R) and value ~= value
    return beats(R, value, best.exists, best.item, nil) and found(R, value) or best, is_last
  end
  -- .NET 10 frees the cursor here only where it does not use AVX-512, so the dearer outcome is the one predicted.
  local best_number, best_value = scan(851, ALWAYS, keep_best, true), scan(109, NEVER, keep_best)

  local best_by_key = vm.slow_path(function(T, K, source, key_of, comparer)
    local best, best_key = Found(T)(), vm.zero(K)
    for cursor in vm.using(shortcuts.open_cursor(source)) do
      while cursor:move_next() do
        local item = cursor:current()
        local key = selected(item, key_of)
        if not best.exists or beats(K, key, true, best_key, comparer) then best, best_key = found(T, item), key end
      end
    end
    return best
  end)

  numbers[name] = function(source, f_or_comparer)
    local items, T = sequence(source)
    if arguments.is_function(vm.stored_type(f_or_comparer)) then
      local delegate, R = selector(T, f_or_comparer)
      arguments.order(R, nil)
      return best_or_nil(R, best_value(T, items, Found(R)(), delegate))
    end
    local comparer = arguments.order(T, f_or_comparer)
    if is_given(vm.typeof(f_or_comparer)) then return best_or_nil(T, best_by_key(T, T, items, nil, comparer)) end
    if is_number(T) then return existing(best_number(T, items, Found(T)(), nil)) end
    return best_or_nil(T, best_value(T, items, Found(T)(), nil))
  end

  numbers[name .. "_by"] = function(source, key_of, comparer)
    local items, T = sequence(source)
    local delegate, K = selector(T, key_of)
    return best_or_nil(T, best_by_key(T, K, items, delegate, arguments.order(K, comparer)))
  end
end

for _, operator in pairs(numbers) do vm.optional(1, operator) end

return numbers
