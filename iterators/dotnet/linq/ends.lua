-- The operators that run a query. As in stages.lua, each is an inlined conversion of its arguments, and a call of a
-- function that has its original's size. Most of those are one loop, made by `scan` from a step.
local vm = require "escapement.language"
local Dictionary = require "escapement.iterators.dictionary"
local equality = require "escapement.dotnet.equality"
local interfaces = require "escapement.dotnet.interfaces"
local shortcuts = require "escapement.dotnet.linq.shortcuts"

local i32, Func, Predicate, ReadOnlyList = vm.i32, interfaces.Func, interfaces.Predicate, interfaces.ReadOnlyList
local sequence, selector, Found, found = interfaces.sequence, interfaces.selector, shortcuts.Found, shortcuts.found
local is_given = interfaces.is_given
local part = vm.generic(function(name) return require("escapement.dotnet." .. name) end)

local ALWAYS, SINCE_9, NEVER = 8, 9, math.huge
local NO_ELEMENT = "the sequence has no such element"

-- A loop of `total, stop = step(T, total, element, f)`. From the release `spans` on, it indexes an array or a List.
local function scan(bytes, spans, step, keeps_cursor)
  vm.inline(step)
  return vm.sized(bytes, function(T, source, start, f)
    local total, stop = start, false -- luacheck: ignore 311
    if vm.release() >= spans then
      local items, count = shortcuts.span(T, source)
      if items then
        for index = 0, count - 1 do
          total, stop = step(T, total, items[index], f)
          if stop then break end
        end
        return total
      end
    end
    if keeps_cursor then
      for cursor in vm.using(shortcuts.open_on_the_heap(source)) do -- luacheck: ignore 512
        while not stop and cursor:move_next() do total, stop = step(T, total, cursor:current(), f) end
        return total
      end
    end
    for item in vm.each(source) do
      total, stop = step(T, total, item, f)
      if stop then break end
    end
    return total
  end)
end

local function existing(result)
  if not result.exists then error(NO_ELEMENT) end
  return result.item
end

local function selected(item, f)
  if is_given(vm.typeof(f)) then return f(item) end
  return item
end

local ends = {}

-- ---- Numbers ----

local function add(_, total, item, f) return total + selected(item, f), false end
local sum, sum_of = scan(102, ALWAYS, add), scan(112, NEVER, add)

local Total = vm.generic(function(T)
  if T.kind ~= "integer" and T.kind ~= "float" then error(("only numbers can be added up, not %s"):format(T), 0) end
  return T.kind == "float" and vm.f64 or vm.i64
end)

local function checked(T, total)
  assert(T.kind == "float" or vm.as(T, total) == total, "the sum %d is too large for the type of its elements", total)
  return vm.as(T, total)
end

function ends.sum(source, f)
  local items, T = sequence(source)
  if not is_given(vm.typeof(f)) then return checked(T, sum(T, items, vm.zero(Total(T)), nil)) end
  local delegate, R = selector(T, f)
  return checked(R, sum_of(T, items, vm.zero(Total(R)), delegate))
end

local Tally = vm.generic(function(T) return vm.struct("Tally", { total = Total(T), count = vm.i64 }) end)

local function tally(_, so_far, item, f)
  return vm.typeof(so_far) { total = so_far.total + selected(item, f), count = so_far.count + 1 }, false
end
local average, average_of = scan(170, ALWAYS, tally), scan(120, NEVER, tally)

local function mean(tallied)
  if tallied.count == 0 then error(NO_ELEMENT) end
  return tallied.total / tallied.count
end

function ends.average(source, f)
  local items, T = sequence(source)
  if not is_given(vm.typeof(f)) then return mean(average(T, items, Tally(T)(), nil)) end
  local delegate, R = selector(T, f)
  return mean(average_of(T, items, Tally(R)(), delegate))
end

-- As in .NET, nils are passed over, and a sequence of references that has nothing else gives nil.
local function best_or_nil(T, best)
  if vm.is_reference(T) then return best.item end
  return existing(best)
end

for name, sign in pairs { min = -1, max = 1 } do
  local function beats(K, key, exists, best_key)
    if vm.is_reference(K) and key == nil then return false end
    return not exists or vm.is_reference(K) and best_key == nil or sign * equality.compare(K, key, best_key) > 0
  end

  local function keep_best(_, best, item, f)
    local R = vm.typeof(best).fields.item
    local value = selected(item, f)
    return beats(R, value, best.exists, best.item) and found(R, value) or best, false
  end
  -- .NET 10 frees the cursor here only where it does not use AVX-512, so the dearer outcome is the one predicted.
  local best_number, best_value = scan(851, ALWAYS, keep_best, true), scan(109, NEVER, keep_best)

  ends[name] = function(source, f)
    local items, T = sequence(source)
    if is_given(vm.typeof(f)) then
      local delegate, R = selector(T, f)
      return best_or_nil(R, best_value(T, items, Found(R)(), delegate))
    end
    if T.kind == "integer" or T.kind == "float" then return existing(best_number(T, items, Found(T)(), nil)) end
    return best_or_nil(T, best_value(T, items, Found(T)(), nil))
  end

  local best_by_key = vm.slow_path(function(T, K, source, key_of)
    local best, best_key = Found(T)(), vm.zero(K)
    for cursor in vm.using(shortcuts.open_on_the_heap(source)) do
      while cursor:move_next() do
        local item = cursor:current()
        local key = key_of(item)
        if not best.exists or beats(K, key, true, best_key) then best, best_key = found(T, item), key end
      end
    end
    return best
  end)

  ends[name .. "_by"] = function(source, key_of)
    local items, T = sequence(source)
    local delegate, K = selector(T, key_of)
    return best_or_nil(T, best_by_key(T, K, items, delegate))
  end
end

local aggregate = scan(132, SINCE_9, function(_, total, item, f) return f(total, item), false end)

function ends.aggregate(source, seed, f)
  local items, T = sequence(source)
  local Seed = vm.stored_type(seed)
  return vm.as(Seed, aggregate(T, items, seed, vm.as(Func(Seed, Seed, T), f)))
end

-- ---- Tests and counts ----

local count_if = scan(141, SINCE_9, function(_, count, item, match)
  return match(item) and count + 1 or count, false
end)

function ends.count_if(source, match)
  local items, T = sequence(source)
  return vm.as(i32, count_if(T, items, 0, vm.as(Predicate(T), match)))
end

function ends.count(source, match)
  if is_given(vm.typeof(match)) then return ends.count_if(source, match) end
  return shortcuts.count((sequence(source)))
end

local any_match = scan(139, SINCE_9, function(_, _, item, match)
  local matches = match(item)
  return matches, matches
end)

local all_match = scan(139, SINCE_9, function(_, _, item, match)
  local matches = match(item)
  return matches, not matches
end)

local has_elements = vm.sized(129, function(T, source)
  local count = shortcuts.cheap_count(source)
  if count >= 0 then return count > 0 end
  if vm.release() > 8 and vm.is(shortcuts.Stage, source) then return shortcuts.first(T, source).exists end
  for _ in vm.each(source) do return true end -- luacheck: ignore 512
  return false
end)

function ends.any(source, match)
  local items, T = sequence(source)
  if is_given(vm.typeof(match)) then return any_match(T, items, false, vm.as(Predicate(T), match)) end
  return has_elements(T, items)
end

function ends.all(source, match)
  local items, T = sequence(source)
  return all_match(T, items, true, vm.as(Predicate(T), match))
end

function ends.contains(source, wanted)
  local items, T = sequence(source)
  return shortcuts.contains(T, items, vm.as(T, wanted))
end

-- ---- Single elements ----

local first_match = scan(158, SINCE_9, function(T, none, item, match)
  if match(item) then return found(T, item), true end
  return none, false
end)

local last_match = vm.slow_path(function(T, source, match)
  local ordering = part("linq.ordering")
  if vm.is(ordering.Ordering(T), source) then
    return ordering.extreme(T, vm.as(ordering.Ordering(T), source), true, match)
  end
  local last = Found(T)()
  if vm.is(ReadOnlyList(T), source) then
    local list = vm.as(ReadOnlyList(T), source)
    for index = list:count() - 1, 0, -1 do
      local item = list:get(index)
      if match(item) then return found(T, item) end
    end
    return last
  end
  for item in vm.each(source) do
    if match(item) then last = found(T, item) end
  end
  return last
end)

local function try_first(source, match)
  local items, T = sequence(source)
  if is_given(vm.typeof(match)) then return first_match(T, items, Found(T)(), vm.as(Predicate(T), match)) end
  return shortcuts.first(T, items)
end

local function try_last(source, match)
  local items, T = sequence(source)
  if is_given(vm.typeof(match)) then return last_match(T, items, vm.as(Predicate(T), match)) end
  return shortcuts.last(T, items)
end

function ends.first(source, match) return existing(try_first(source, match)) end
function ends.first_or_default(source, match) return try_first(source, match).item end
function ends.last(source, match) return existing(try_last(source, match)) end
function ends.last_or_default(source, match) return try_last(source, match).item end

-- ---- Collections ----

function ends.to_array(source)
  local items, T = sequence(source)
  return shortcuts.to_array(T, items)
end

function ends.to_list(source)
  local items, T = sequence(source)
  return shortcuts.to_list(T, items)
end

function ends.to_hash_set(source)
  local items, T = sequence(source)
  return part("hash_set")(T).new(items)
end

local dictionary_of_span = vm.sized(64, function(Map, items, count, key_of, value_of)
  local map = Map.new(count)
  for index = 0, count - 1 do map:add(key_of(items[index]), value_of(items[index])) end
  return map
end)

-- The original has a branch for each kind of source, and its delegates escape through the calls in the cold ones.
local leave_on_the_heap = vm.slow_path(function(_, _) end)

local to_dictionary = vm.sized(161, function(T, Map, source, key_of, value_of)
  leave_on_the_heap(key_of, value_of)
  local count = vm.release() == 8 and interfaces.collection_count(T, source) or shortcuts.cheap_count(source)
  if count == 0 then return Map.new() end
  local items = shortcuts.span(T, source)
  if items then return dictionary_of_span(Map, items, count, key_of, value_of) end
  local map = Map.new(math.max(0, count))
  for item in vm.each(source) do map:add(key_of(item), value_of(item)) end
  return map
end)

local function itself(item) return item end

function ends.to_dictionary(source, key_of, value_of)
  local items, T = sequence(source)
  local key_delegate, K = selector(T, key_of)
  if not is_given(vm.typeof(value_of)) then return to_dictionary(T, Dictionary(K, T), items, key_delegate, itself) end
  local value_delegate, V = selector(T, value_of)
  return to_dictionary(T, Dictionary(K, V), items, key_delegate, value_delegate)
end

for _, helper in ipairs { existing, selected, checked, mean, best_or_nil, try_first, try_last } do vm.inline(helper) end
for name in ("sum average min max count any first last first_or_default last_or_default to_dictionary"):gmatch "%S+" do
  vm.optional(1, ends[name])
end
for _, operator in pairs(ends) do vm.inline(operator) end

return ends
