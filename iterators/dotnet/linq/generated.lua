-- The operators that .NET writes with `yield`: they have no shortcuts, and the layout of any generator.
local vm = require "escapement.language"
local front = require "escapement.front"
local HashSet = require "escapement.dotnet.hash_set"
local interfaces = require "escapement.dotnet.interfaces"
local stage = require "escapement.dotnet.linq.stage"

local i32, Enumerable, Func, Predicate = vm.i32, interfaces.Enumerable, interfaces.Func, interfaces.Predicate

-- Before .NET 10, the library was built by a compiler whose generators are copied for every traversal after the first.
-- A generator is named after the key by which it is reached, so each comes in a table, under its original's name.
local function generator(name, release, params, T, body)
  local made = vm.generator(params, Enumerable(T), body)
  front.generators[made].is_single_use = release < 10
  stage.entitle(front.generators[made].class, name)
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

-- ---- With an index, or a selector of results ----

local indexed = {}

function indexed.WhereIterator(source, keep)
  local index = vm.var(i32, -1)
  for item in vm.each(source) do
    index = index + 1
    if keep(item, index) then vm.yield(item) end
  end
end

function indexed.SelectIterator(source, selector)
  local index = vm.var(i32, -1)
  for item in vm.each(source) do
    index = index + 1
    vm.yield(selector(item, index))
  end
end

function indexed.SelectManyIterator(source, selector)
  local index = vm.var(i32, -1)
  for item in vm.each(source) do
    index = index + 1
    for member in vm.each(selector(item, index)) do vm.yield(member) end
  end
end

function indexed.TakeWhileIterator(source, holds)
  local index = vm.var(i32, -1)
  for item in vm.each(source) do
    index = index + 1
    if not holds(item, index) then return end
    vm.yield(item)
  end
end

function indexed.SkipWhileIterator(source, holds)
  for cursor in vm.using(source:iterator()) do
    local index = vm.var(i32, -1)
    repeat
      if not cursor:move_next() then return end
      index = index + 1
    until not holds(cursor:current(), index)
    repeat vm.yield(cursor:current()) until not cursor:move_next()
  end
end

---The operator whose original is `name`, from `S` to `T`. Its function takes an element and its index to a `Result`.
generated.indexed = vm.generic(function(name, S, Result, T, release)
  return generator(name, release, { Enumerable(S), Func(Result, S, i32) }, T, indexed[name])
end)

local function with_results(source, members_of, combine)
  for item in vm.each(source) do
    for member in vm.each(members_of(item)) do vm.yield(combine(item, member)) end
  end
end

local function with_index_and_results(source, members_of, combine)
  local index = vm.var(i32, -1)
  for item in vm.each(source) do
    index = index + 1
    for member in vm.each(members_of(item, index)) do vm.yield(combine(item, member)) end
  end
end

generated.select_many = vm.generic(function(S, Member, T, has_index, release)
  local Members = has_index and Func(Enumerable(Member), S, i32) or Func(Enumerable(Member), S)
  return generator("SelectManyIterator", release, { Enumerable(S), Members, Func(T, S, Member) }, T,
    has_index and with_index_and_results or with_results)
end)

-- ---- Sets ----

local function set_of(items, comparer)
  return HashSet(vm.stored_result_type(interfaces.element_of, vm.typeof(items))).new(items, comparer)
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
    return generator(name, release, { Enumerable(T), Enumerable(T), interfaces.EqualityComparer(T) }, T, body)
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
