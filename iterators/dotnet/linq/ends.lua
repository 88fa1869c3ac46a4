-- The operators that run a query. As in stages.lua, each is an inlined conversion of its arguments, and a call of a
-- function that has its original's size. Most of those are one loop, made by `shortcuts.scan` from a step.
local vm = require "escapement.language"
local arguments = require "escapement.dotnet.linq.arguments"
local Dictionary = require "escapement.dotnet.dictionary"
local interfaces = require "escapement.dotnet.interfaces"
local numbers = require "escapement.dotnet.linq.numbers"
local shortcuts = require "escapement.dotnet.linq.shortcuts"

local i32, Func, Predicate, ReadOnlyList = vm.i32, interfaces.Func, interfaces.Predicate, interfaces.ReadOnlyList
local sequence, selector, Found, found = interfaces.sequence, interfaces.selector, shortcuts.Found, shortcuts.found
local is_given, is_function = arguments.is_given, arguments.is_function
local part = vm.generic(function(name) return require("escapement.dotnet." .. name) end)

local scan, existing, SINCE_9 = shortcuts.scan, shortcuts.existing, shortcuts.SINCE_9

local ends = {}

for name, operator in pairs(numbers) do ends[name] = operator end

local aggregate = scan(132, SINCE_9, function(_, total, item, f) return f(total, item), false end)

local reduce = scan(170, SINCE_9, function(T, so_far, item, f)
  if so_far.exists then return found(T, f(so_far.item, item)), false end
  return found(T, item), false
end)

local from_seed = vm.inline(function(source, seed, f)
  local items, T = sequence(source)
  local Seed = vm.stored_type(seed)
  return vm.as(Seed, aggregate(T, items, vm.as(Seed, seed), vm.as(Func(Seed, Seed, T), f)))
end)

local aggregates = vm.overloads(
  vm.inline(function(source, f)
    local items, T = sequence(source)
    return existing(reduce(T, items, Found(T)(), vm.as(Func(T, T, T), f)))
  end),
  from_seed,
  vm.inline(function(source, seed, f, finish)
    local Seed = vm.stored_type(seed)
    local delegate = selector(Seed, finish)
    return delegate(from_seed(source, vm.as(Seed, seed), f))
  end))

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

local contains = vm.overloads(
  vm.inline(function(source, wanted)
    local items, T = sequence(source)
    return shortcuts.contains(T, items, vm.as(T, wanted))
  end),
  vm.inline(function(source, wanted, comparer)
    local items, T = sequence(source)
    return shortcuts.contains_by(T, items, vm.as(T, wanted), arguments.equality(T, comparer))
  end))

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

local function only(T, so_far, item)
  if so_far.exists then error("the sequence has more than one such element") end
  return found(T, item), false
end

local single_match = scan(190, SINCE_9, function(T, so_far, item, match)
  if match(item) then return only(T, so_far, item) end
  return so_far, false
end)

local single = vm.slow_path(function(T, source)
  local so_far = Found(T)()
  if vm.is(ReadOnlyList(T), source) then
    local list = vm.as(ReadOnlyList(T), source)
    for index = 0, list:count() - 1 do so_far = only(T, so_far, list:get(index)) end
    return so_far
  end
  for item in vm.each(source) do so_far = only(T, so_far, item) end
  return so_far
end)

local function try_single(source, match)
  local items, T = sequence(source)
  if is_given(vm.typeof(match)) then return single_match(T, items, Found(T)(), vm.as(Predicate(T), match)) end
  return single(T, items)
end

local or_default = vm.inline(function(result, default)
  local T = vm.typeof(result).fields.item
  local otherwise = vm.var(T, default)
  if result.exists then return result.item end
  return otherwise
end)

local overloaded = { aggregate = aggregates, contains = contains }

for name, try in pairs { first = try_first, last = try_last, single = try_single } do
  vm.inline(try)
  ends[name] = vm.optional(1, function(source, match) return existing(try(source, match)) end)
  overloaded[name .. "_or_default"] = vm.overloads(
    vm.inline(function(source) return try(source, nil).item end),
    vm.inline(function(source, match_or_default)
      if is_function(vm.stored_type(match_or_default)) then return try(source, match_or_default).item end
      if not is_given(vm.typeof(match_or_default)) then return try(source, nil).item end
      return or_default(try(source, nil), match_or_default)
    end),
    vm.inline(function(source, match, default) return or_default(try(source, match), default) end))
end

-- ---- Collections ----

function ends.to_array(source)
  local items, T = sequence(source)
  return shortcuts.to_array(T, items)
end

function ends.to_list(source)
  local items, T = sequence(source)
  return shortcuts.to_list(T, items)
end

function ends.to_hash_set(source, comparer)
  local items, T = sequence(source)
  return part("hash_set")(T).new(items, comparer)
end

local dictionary_of_span = vm.sized(64, function(Map, items, count, key_of, value_of, comparer)
  local map = Map.new(count, comparer)
  for index = 0, count - 1 do map:add(key_of(items[index]), value_of(items[index])) end
  return map
end)

local cold_branches = vm.forces_escape("ToDictionary passes its delegates to calls on branches that are cold",
  function(_, _) end)

local to_dictionary = vm.sized(161, function(T, Map, source, key_of, value_of, comparer)
  cold_branches(key_of, value_of)
  local count = vm.release() == 8 and interfaces.collection_count(T, source) or shortcuts.cheap_count(source)
  if count == 0 then return Map.new(0, comparer) end
  local items = shortcuts.span(T, source)
  if items then return dictionary_of_span(Map, items, count, key_of, value_of, comparer) end
  local map = Map.new(math.max(0, count), comparer)
  for item in vm.each(source) do map:add(key_of(item), value_of(item)) end
  return map
end)

local function itself(item) return item end

local dictionary_of = vm.inline(function(source, key_of, value_of, comparer)
  local items, T = sequence(source)
  local key_delegate, K = selector(T, key_of)
  local value_delegate, V = itself, T
  if is_given(vm.typeof(value_of)) then value_delegate, V = selector(T, value_of) end
  return to_dictionary(T, Dictionary(K, V), items, key_delegate, value_delegate, comparer)
end)

overloaded.to_dictionary = vm.overloads(
  vm.inline(vm.optional(1, function(source, key_of, value_or_comparer)
    if is_function(vm.stored_type(value_or_comparer)) then return dictionary_of(source, key_of, value_or_comparer) end
    return dictionary_of(source, key_of, nil, value_or_comparer)
  end)),
  dictionary_of)

for _, name in ipairs { "count", "any", "to_hash_set" } do vm.optional(1, ends[name]) end
for _, operator in pairs(ends) do vm.inline(operator) end
for name, operator in pairs(overloaded) do ends[name] = operator end

return ends
