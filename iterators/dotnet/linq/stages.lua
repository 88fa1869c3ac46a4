-- The operators that give another sequence, as a script calls them. Each does what C#'s compiler would at the call: it
-- infers the types and converts the arguments. It is always inlined, and leaves the work to the original's counterpart.
local vm = require "escapement.language"
local interfaces = require "escapement.dotnet.interfaces"
local protocols = require "escapement.iterators.protocols"
local shortcuts = require "escapement.dotnet.linq.shortcuts"
local stage = require "escapement.dotnet.linq.stage"

local i32, Enumerable, Func, Predicate = vm.i32, protocols.Enumerable, interfaces.Func, interfaces.Predicate
local sequence, selector = interfaces.sequence, interfaces.selector
local part = vm.generic(function(name) return require("escapement.dotnet.linq." .. name) end)

local stages = {}

function stages.where(source, keep)
  local items, T = sequence(source)
  return part("streaming").where(T, items, vm.as(Predicate(T), keep))
end

function stages.select(source, f)
  local items, S = sequence(source)
  local delegate, T = selector(S, f)
  return part("streaming").select(S, T, items, delegate)
end

function stages.select_many(source, f)
  local items, S = sequence(source)
  local T = vm.stored_result_type(interfaces.element_of, vm.result_type(f, S))
  return part("joining").select_many(S, T, items, vm.as(Func(Enumerable(T), S), f))
end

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

function stages.group_by(source, key_of)
  local items, T = sequence(source)
  local delegate, K = selector(T, key_of)
  return part("grouping").group_by(T, K, items, delegate)
end

for _, name in ipairs { "skip", "take" } do
  stages[name] = function(source, count)
    local items, T = sequence(source)
    return part("windows")[name](T, items, vm.as(i32, count))
  end
end

for name, original in pairs { skip_while = "SkipWhileIterator", take_while = "TakeWhileIterator" } do
  stages[name] = function(source, holds)
    local items, T = sequence(source)
    local delegate = vm.as(Predicate(T), holds)
    if shortcuts.is_spared(T, items) then return stage.empty(T) end
    return part("generated")[original](T, vm.release())[original](items, delegate)
  end
end

for name, original in pairs { except = "ExceptIterator", intersect = "IntersectIterator" } do
  stages[name] = function(source, other)
    local items, T = sequence(source)
    return part("generated")[original](T, vm.release())[original](items, interfaces.sequence_of(T, other), nil)
  end
end

for _, name in ipairs { "distinct", "reverse" } do
  stages[name] = function(source)
    local items, T = sequence(source)
    return part("reshaping")[name](T, items)
  end
end

for _, name in ipairs { "order_by", "then_by" } do
  for suffix, sign in pairs { [""] = 1, _descending = -1 } do
    stages[name .. suffix] = function(source, key_of)
      local items, T = sequence(source)
      local delegate, K = selector(T, key_of)
      return part("ordering")[name](T, K, items, delegate, sign)
    end
  end
end

for _, operator in pairs(stages) do vm.inline(operator) end

return stages
