-- The operators that give another sequence, as a script calls them. Each does what C#'s compiler would at the call: it
-- infers the types and converts the arguments. It is always inlined, and leaves the work to the original's counterpart.
local vm = require "escapement.language"
local arguments = require "escapement.dotnet.linq.arguments"
local front = require "escapement.front"
local interfaces = require "escapement.dotnet.interfaces"
local shortcuts = require "escapement.dotnet.linq.shortcuts"
local stage = require "escapement.dotnet.linq.stage"

local i32, bool = vm.i32, vm.bool
local Enumerable, Func, Predicate = interfaces.Enumerable, interfaces.Func, interfaces.Predicate
local sequence, selector, is_function = interfaces.sequence, interfaces.selector, arguments.is_function
local part = vm.generic(function(name) return require("escapement.dotnet.linq." .. name) end)

local stages = {}

-- A function with a second parameter is also given the element's index.
local indexed = vm.inline(function(original, S, Result, T, items, f)
  local delegate = vm.as(Func(Result, S, i32), f)
  if shortcuts.is_spared(S, items) then return stage.empty(T) end
  return part("generated").indexed(original, S, Result, T, vm.release())[original](items, delegate)
end)

function stages.where(source, keep)
  local items, T = sequence(source)
  if vm.arity(keep) > 1 then return indexed("WhereIterator", T, bool, T, items, keep) end
  local streaming = part "streaming"
  return streaming.where(T, items, vm.as(Predicate(T), keep), streaming.known_kind(vm.typeof(source), T))
end

function stages.select(source, f)
  local items, S = sequence(source)
  if vm.arity(f) > 1 then
    local T = vm.stored_result_type(f, S, i32)
    return indexed("SelectIterator", S, T, T, items, f)
  end
  local delegate, T = selector(S, f)
  local streaming = part "streaming"
  return streaming.select(S, T, items, delegate, streaming.known_kind(vm.typeof(source), S))
end

function stages.select_many(source, f, combine)
  local items, S = sequence(source)
  local Members = vm.arity(f) > 1 and vm.result_type(f, S, i32) or vm.result_type(f, S)
  local Member = vm.stored_result_type(interfaces.element_of, Members)
  if not arguments.is_given(vm.typeof(combine)) then
    if vm.arity(f) > 1 then return indexed("SelectManyIterator", S, Enumerable(Member), Member, items, f) end
    return part("joining").select_many(S, Member, items, vm.as(Func(Enumerable(Member), S), f))
  end
  local T = vm.stored_result_type(combine, S, Member)
  if shortcuts.is_spared(S, items) then return stage.empty(T) end
  local generator = part("generated").select_many(S, Member, T, vm.arity(f) > 1, vm.release())
  return generator.SelectManyIterator(items, f, combine)
end
vm.optional(1, stages.select_many)

function stages.concat(source, other)
  local items, T = sequence(source)
  return part("joining").concat(T, items, interfaces.sequence_of(T, other))
end

function stages.zip(source, other, f)
  local left, A = sequence(source)
  local right, B = sequence(other)
  local T = vm.stored_result_type(f, A, B)
  return part("generated").zip(A, B, T, vm.release()).ZipIterator(left, right, vm.as(Func(T, A, B), f))
end

function stages.of_type(source, T)
  local items, S = sequence(source)
  return part("reshaping").of_type(S, T, items)
end

local grouped = vm.inline(function(source, key_of, element_of, result_of, comparer)
  local items, S = sequence(source)
  local key_delegate, K = selector(S, key_of)
  local element_delegate, T = nil, S
  if arguments.is_given(vm.typeof(element_of)) then element_delegate, T = selector(S, element_of) end
  local result_delegate, Result = nil, nil
  if arguments.is_given(vm.typeof(result_of)) then
    Result = vm.stored_result_type(result_of, K, Enumerable(T))
    result_delegate = vm.as(Func(Result, K, Enumerable(T)), result_of)
  end
  return part("grouping").group_by(S, K, T, Result, items, key_delegate, element_delegate, result_delegate,
    arguments.equality(K, comparer))
end)

local refuse_order = vm.generic(function()
  front.refuse("group_by takes a key's function, then any of an element's function, a result's "
    .. "function of the key and the group, and a comparer, in that order")
end)

-- Each may be left out, so that the later ones move up.
function stages.group_by(source, key_of, element_of, result_of, comparer)
  if is_function(vm.stored_type(element_of)) and vm.arity(element_of) < 2 then
    if is_function(vm.stored_type(result_of)) then return grouped(source, key_of, element_of, result_of, comparer) end
    if arguments.is_given(vm.typeof(comparer)) then refuse_order() end
    return grouped(source, key_of, element_of, nil, result_of)
  end
  if arguments.is_given(vm.typeof(comparer)) then refuse_order() end
  if is_function(vm.stored_type(element_of)) then return grouped(source, key_of, nil, element_of, result_of) end
  if arguments.is_given(vm.typeof(result_of)) then refuse_order() end
  return grouped(source, key_of, nil, nil, element_of)
end
vm.optional(3, stages.group_by)

for _, name in ipairs { "skip", "take" } do
  stages[name] = function(source, count)
    local items, T = sequence(source)
    return part("windows")[name](T, items, vm.as(i32, count))
  end
end

for name, original in pairs { skip_while = "SkipWhileIterator", take_while = "TakeWhileIterator" } do
  stages[name] = function(source, holds)
    local items, T = sequence(source)
    if vm.arity(holds) > 1 then return indexed(original, T, bool, T, items, holds) end
    local delegate = vm.as(Predicate(T), holds)
    if shortcuts.is_spared(T, items) then return stage.empty(T) end
    return part("generated")[original](T, vm.release())[original](items, delegate)
  end
end

for name, original in pairs { except = "ExceptIterator", intersect = "IntersectIterator" } do
  stages[name] = vm.optional(1, function(source, other, comparer)
    local items, T = sequence(source)
    local others = interfaces.sequence_of(T, other)
    return part("generated")[original](T, vm.release())[original](items, others, arguments.equality(T, comparer))
  end)
end

stages.distinct = vm.optional(1, function(source, comparer)
  local items, T = sequence(source)
  return part("reshaping").distinct(T, items, arguments.equality(T, comparer))
end)

function stages.reverse(source)
  local items, T = sequence(source)
  return part("reshaping").reverse(T, items)
end

for _, name in ipairs { "order_by", "then_by" } do
  for suffix, sign in pairs { [""] = 1, _descending = -1 } do
    stages[name .. suffix] = vm.optional(1, function(source, key_of, comparer)
      local items, T = sequence(source)
      local delegate, K = selector(T, key_of)
      return part("ordering")[name](T, K, items, delegate, sign, arguments.order(K, comparer))
    end)
  end
end

for _, operator in pairs(stages) do vm.inline(operator) end

return stages
