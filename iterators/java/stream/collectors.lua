-- java.Collectors. A collector is written before the stream's element type is known, so a script holds a recipe: a
-- struct of the arguments, which allocates nothing. `recipe:build(T)` makes the JDK's collector of elements of T.
local vm = require "escapement.language"
local doubles = require "escapement.java.doubles"
local front = require "escapement.front"
local strings = require "escapement.strings"
local support = require "escapement.java.support"
local type_name = require "escapement.iterators.type_name"

local any, i32, i64, f64, func, sized, inline = vm.any, vm.i32, vm.i64, vm.f64, vm.func, vm.sized, vm.inline
local parts, Function = support.parts, support.Function

local collectors, Collectors = {}, {}

---The fields of what gathers elements of T in a container of C, and `more`.
function collectors.fields(T, C, more)
  more.supply, more.accumulate, more.combine = func({}, C), func({ C, T }), any
  return more
end

-- Without an `R`, the container is the result. Otherwise `finish` makes that from it.
local Collector = vm.generic(function(T, C, R)
  local fields = collectors.fields(T, C, { finish = R and Function(C, R) or any, traits = any })
  local Class = vm.class(type_name("CollectorImpl", T, C), fields)
  Class.Container, Class.Result, Class.finishes = C, R or C, R ~= nil
  return Class
end)

---Only a parallel stream calls a combiner, but one that wraps another is an object all the same.
local wrapping = inline(function(inner)
  local wrapped = vm.as(any, inner)
  return function() return wrapped end
end)
collectors.wrapping = wrapping

local Recipe = vm.generic(function(build, A, B, C)
  local Struct = vm.struct("Collector", { a = A, b = B, c = C })
  Struct.is_collector = true
  Struct.build = inline(function(self, T) return build(T, self.a, self.b, self.c) end)
  return Struct
end)

-- An argument that is left out is false.
local recipe = inline(function(build, a, b, c)
  return Recipe(build, vm.stored_type(a), vm.stored_type(b), vm.stored_type(c)) { a = a, b = b, c = c }
end)

local is_recipe = vm.generic(function(T) return front.declaration(T).kind == "struct" and T.is_collector == true end)

---The collector that `given` stands for, of elements of `T`.
local built = inline(function(T, given)
  if not is_recipe(vm.typeof(given)) then support.refuse("this needs a collector, from java.Collectors") end
  return given:build(T)
end)
collectors.built = built

---------------------------------------------------------------- collections

local into = sized(26, function(Interface, Class)
  return Collector(Interface.Element, Interface) {
    supply = function() return Class.new() end, accumulate = function(all, item) all:add(item) end,
  }
end)

local to_list = inline(function(T) return into(parts.interfaces.List(T), parts.array_list.ArrayList(T)) end)
local to_set = inline(function(T) return into(parts.interfaces.Set(T), parts.sets.HashSet(T)) end)
Collectors.to_list = inline(function() return recipe(to_list, false, false, false) end)
Collectors.to_set = inline(function() return recipe(to_set, false, false, false) end)

local mapping = sized(46, function(T, f, given)
  local change = support.boxing("mapping", T, f)
  local downstream = built(vm.result_type(change, T), given)
  local Downstream, accumulate = vm.typeof(downstream), downstream.accumulate
  return Collector(T, Downstream.Container, Downstream.finishes and Downstream.Result or nil) {
    supply = downstream.supply, finish = downstream.finish,
    accumulate = function(container, item) accumulate(container, change(item)) end,
  }
end)
Collectors.mapping = inline(function(f, downstream) return recipe(mapping, f, downstream, false) end)

---------------------------------------------------------------- maps

local unique_map = inline(function(T, key, value)
  local key_of, value_of = support.boxing("toMap", T, key), support.boxing("toMap", T, value)
  local K, V = vm.result_type(key_of, T), vm.result_type(value_of, T)
  local Map = parts.hash_map.HashMap(K, V)
  return Collector(T, Map) {
    supply = function() return Map.new() end,
    accumulate = function(map, item)
      local made_key, made_value = key_of(item), value_of(item)
      if made_value == nil then error("nil reference: to_map cannot take a value of nil") end
      if map:put_if_absent(made_key, made_value) ~= nil then error("to_map was given a key twice") end
    end,
  }
end)

local merged_map = inline(function(T, key, value, combine)
  local key_of, value_of = support.boxing("toMap", T, key), support.boxing("toMap", T, value)
  local K, V = vm.result_type(key_of, T), vm.result_type(value_of, T)
  if vm.arity(combine) ~= 2 then support.refuse("the third argument of to_map merges two values, so it takes two") end
  local Map, merge = parts.hash_map.HashMap(K, V), vm.as(support.Operator(V), combine)
  return Collector(T, Map) {
    supply = function() return Map.new() end,
    accumulate = function(map, item) map:merge(key_of(item), value_of(item), merge) end,
    combine = wrapping(merge),
  }
end)

Collectors.to_map = vm.overloads(
  inline(function(key, value) return recipe(unique_map, key, value, false) end),
  inline(function(key, value, merge) return recipe(merged_map, key, value, merge) end))

local key_for = inline(function(key_of, item)
  local key = key_of(item)
  if key == nil then error("nil reference: grouping_by cannot take a key of nil") end
  return key
end)

-- The JDK keeps each group's container in the map, and at the end puts the group's result in its place.
local finished_groups = inline(function(T, key_of, downstream)
  local C, R = vm.typeof(downstream).Container, vm.typeof(downstream).Result
  local Map = parts.hash_map.ErasedHashMap(vm.result_type(key_of, T), collectors.Seen(R))
  local supply, accumulate, finish = downstream.supply, downstream.accumulate, downstream.finish
  return Collector(T, Map, Map) {
    supply = function() return Map.new() end,
    accumulate = function(map, item)
      accumulate(vm.as(C, map:compute_erased(key_for(key_of, item), function() return supply() end)), item)
    end,
    combine = wrapping(downstream.combine),
    finish = function(map)
      map:replace_erased(function(container) return vm.as(Map.Value, finish(vm.as(C, container))) end)
      return map
    end,
  }
end)

local groups = sized(110, function(T, key_of, downstream)
  if vm.typeof(downstream).finishes then return finished_groups(T, key_of, downstream) end
  local C = vm.typeof(downstream).Container
  local Map = parts.hash_map.HashMap(vm.result_type(key_of, T), collectors.Seen(C))
  local supply, accumulate = downstream.supply, downstream.accumulate
  return Collector(T, Map) {
    supply = function() return Map.new() end,
    accumulate = function(map, item)
      accumulate(vm.as(C, map:compute_if_absent(key_for(key_of, item), function() return supply() end)), item)
    end,
    combine = wrapping(downstream.combine),
  }
end)

---The type under which a script gets a result of type `R`: a map is a Map(K, V).
collectors.Seen = vm.generic(function(R) return R.layout and parts.interfaces.Map(R.Key, R.Value) or R end)

local grouping = inline(function(T, key, downstream)
  return groups(T, support.boxing("groupingBy", T, key), built(T, downstream))
end)
Collectors.grouping_by = vm.overloads(
  inline(function(key) return recipe(grouping, key, Collectors.to_list(), false) end),
  inline(function(key, downstream) return recipe(grouping, key, downstream, false) end))

---------------------------------------------------------------- text

local Strings = vm.array(vm.string)
local FIRST_PARTS = 8

local Joiner = vm.class("StringJoiner", {
  separator = vm.string, parts = Strings, count = i32, length = i32, prefix = vm.string, suffix = vm.string,
  if_empty = any,
})

local add_part = sized(110, function(self, given)
  local part = given or "null"
  if self.parts == nil then self.parts = Strings(FIRST_PARTS) end
  if self.count == #self.parts then self.parts = support.copy(self.parts, 0, self.count, 2 * self.count) end
  self.length = self.length + #part + (self.count > 0 and #self.separator or 0)
  self.parts[self.count], self.count = part, self.count + 1
end)

local joined = sized(110, function(self)
  local chars = strings.open(#self.prefix + self.length + #self.suffix)
  local at = strings.write(chars, 0, self.prefix)
  for index = 0, self.count - 1 do
    if index > 0 then at = strings.write(chars, at, self.separator) end
    at = strings.write(chars, at, self.parts[index])
  end
  strings.write(chars, at, self.suffix)
  return strings.close(chars)
end)

local joiner = sized(34, vm.typed({ vm.string, vm.string, vm.string }, Collector(vm.string, Joiner, vm.string),
  function(separator, prefix, suffix)
    return Collector(vm.string, Joiner, vm.string) {
      supply = function() return Joiner { separator = separator, prefix = prefix, suffix = suffix } end,
      accumulate = add_part, finish = joined,
    }
  end))

local joining = inline(function(_, separator, prefix, suffix) return joiner(separator, prefix, suffix) end)

local concatenating = inline(function(_)
  local StringBuilder = parts.string_builder.StringBuilder
  return Collector(vm.string, StringBuilder, vm.string) {
    supply = function() return StringBuilder.new() end, accumulate = function(text, part) text:append(part) end,
    finish = StringBuilder.to_string,
  }
end)

Collectors.joining = vm.overloads(
  inline(function() return recipe(concatenating, false, false, false) end),
  inline(function(separator) return recipe(joining, separator, "", "") end),
  inline(function(separator, prefix, suffix) return recipe(joining, separator, prefix, suffix) end))

---------------------------------------------------------------- numbers

for name, Number in pairs { int = i32, long = i64, double = f64 } do
  local Sums = vm.array(Number)
  local summing = sized(32, function(T, f)
    local Box, number_of = parts.boxes.of[Number], vm.as(Function(T, Number), f)
    return Collector(T, Sums, Box) {
      supply = function() return Sums(Number == f64 and doubles.SUM_LENGTH or 1) end,
      accumulate = function(sums, item)
        if Number == f64 then doubles.add_to_sum(sums, number_of(item)) else sums[0] = sums[0] + number_of(item) end
      end,
      finish = function(sums)
        if Number == f64 then return Box.of(doubles.sum_in(sums)) end
        return Box.of(sums[0])
      end,
    }
  end)
  Collectors["summing_" .. name] = inline(function(f) return recipe(summing, f, false, false) end)
end

Collectors.counting = inline(function() return Collectors.summing_long(function(_) return 1 end) end)

collectors.Collectors = front.publish("escapement.java.Collectors", Collectors)
return collectors
