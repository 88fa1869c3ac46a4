-- The operators that .NET writes with `yield`: they have no shortcuts, and the layout of any generator.
local vm = require "escapement.language"
local front = require "escapement.front"
local HashSet = require "escapement.dotnet.hash_set"
local interfaces = require "escapement.dotnet.interfaces"
local protocols = require "escapement.iterators.protocols"

local Enumerable, Predicate = protocols.Enumerable, interfaces.Predicate

-- Before .NET 10, the library was built by a compiler whose generators are copied for every traversal after the first.
-- A generator is named after the key by which it is reached, so each comes in a table, under its original's name.
local function generator(name, release, params, T, body)
  local made = vm.generator(params, Enumerable(T), body)
  front.generators[made].is_single_use = release < 10
  return { [name] = made }
end

local generated = {}

generated.zip = vm.generic(function(A, B, T, release)
  local params = { Enumerable(A), Enumerable(B), interfaces.Func(T, A, B) }
  local function ZipIterator(first, second, combine)
    for left in vm.using(first:iterator()) do
      for right in vm.using(second:iterator()) do
        while left:move_next() and right:move_next() do vm.yield(combine(left:current(), right:current())) end
      end
    end
  end
  return generator("ZipIterator", release, params, T, ZipIterator)
end)

local function TakeWhileIterator(source, holds)
  for item in vm.each(source) do
    if not holds(item) then return end
    vm.yield(item)
  end
end

local function SkipWhileIterator(source, holds)
  for cursor in vm.using(source:iterator()) do
    repeat
      if not cursor:move_next() then return end
    until not holds(cursor:current())
    repeat vm.yield(cursor:current()) until not cursor:move_next()
  end
end

for name, body in pairs { TakeWhileIterator = TakeWhileIterator, SkipWhileIterator = SkipWhileIterator } do
  generated[name] = vm.generic(function(T, release)
    return generator(name, release, { Enumerable(T), Predicate(T) }, T, body)
  end)
end

-- The comparer is always nil, and is here because it takes room.
local function set_of(items, comparer)
  assert(comparer == nil)
  return HashSet(vm.stored_result_type(interfaces.element_of, vm.typeof(items))).new(items)
end

local function ExceptIterator(source, other, comparer)
  local seen = set_of(other, comparer)
  for item in vm.each(source) do
    if seen:add(item) then vm.yield(item) end
  end
end

local function IntersectIterator(source, other, comparer)
  local wanted = set_of(other, comparer)
  for item in vm.each(source) do
    if wanted:remove(item) then vm.yield(item) end
  end
end

for name, body in pairs { ExceptIterator = ExceptIterator, IntersectIterator = IntersectIterator } do
  generated[name] = vm.generic(function(T, release)
    return generator(name, release, { Enumerable(T), Enumerable(T), vm.any }, T, body)
  end)
end

---.NET 8's. `test(T, item)` gives whether it is a `T`, and the object for `cast(T, object)`.
generated.of_type = vm.generic(function(Source, T, test, cast)
  local function OfTypeIterator(source)
    for item in vm.each(source) do
      local is_it, object = test(T, item)
      if is_it then vm.yield(cast(T, object)) end
    end
  end
  return generator("OfTypeIterator", 8, { Source }, T, OfTypeIterator)
end)

return generated
