local vm = require "escapement"
local it = require "escapement.iterators"
local check = require "check"
local equal, i32, Integer = check.equal, vm.i32, it.Integer

local Token = vm.class("Token")
local Cell = vm.struct("Cell", { row = vm.i16, owner = Integer })

local Plain = vm.class("Plain")
local Numbered = vm.generic(function(T)
  local Class = vm.class("Numbered", { number = T }, Plain)
  function Class:hash() return self.number end
  function Class:equals(other) return self.number == other.number end
  return Class
end)

local Coarse = vm.class("Coarse", { rough = i32 })
local Fine = vm.class("Fine", { exact = i32 }, Coarse)
for Class, field in pairs { [Coarse] = "rough", [Fine] = "exact" } do
  function Class:hash() return self[field] end
  function Class:equals(other) return self[field] == other[field] end
  function Class:compare(other) return self[field] - other[field] end
end

local Sized = vm.interface("Sized", { size = vm.func({}, i32) })
local Wide, Tall = vm.class("Wide", { side = i32 }), vm.class("Tall", { side = i32 })
for _, Class in ipairs { Wide, Tall } do
  function Class:size() return self.side end
  function Class:hash() return self.side end
  function Class:equals(other) return self.side == other:size() end
  function Class:compare_to(other) return (self.side - other:size()) / 10 end
end

local function keys_as_digits(map)
  local number = 0
  for pair in vm.each(map) do number = number * 10 + pair.key end
  return number
end

local function filled(Map)
  local map = Map.new()
  for i = 1, 5 do map:set(i * 3 % 7, i) end
  return map
end

-- `a` and `same` must be one key, and `other` another.
local function tells_apart(Map, a, same, other)
  local map = Map.new()
  map:set(a, 1)
  assert(map:contains(same) and not map:contains(other))
  map:set(other, 2)
  map:set(same, 3)
  assert(map:count() == 2 and map:get(a) == 3 and map:get(other) == 2)
  assert(map:remove(same) and not map:remove(a))
end

for name, Map in pairs { dictionary = it.Dictionary, sorted_list = it.SortedList, hash_map = it.HashMap } do
  check.holds(name .. "_when_empty", function(n)
    local map = Map(i32, i32).new()
    assert(map:count() == 0 and not map:contains(n) and not map:remove(n))
    equal(keys_as_digits(map), 0)
  end)
  check.holds(name .. "_number_and_bool_keys", function(n)
    tells_apart(Map(vm.u8, i32), n, 256 + n, 8)
    tells_apart(Map(vm.i64, i32), -n, -7, 0x100000000 - n)
    tells_apart(Map(vm.f64, i32), 0, -((n - 7) / 1), 0.5)
    tells_apart(Map(vm.bool, i32), true, n > 0, false)
  end)
  check.holds(name .. "_keys_with_methods", function(n)
    tells_apart(Map(Integer, i32), Integer.of(n * 100), Integer.of(700), Integer.of(701))
  end)
end

for name, Map in pairs { dictionary = it.Dictionary, hash_map = it.HashMap } do
  check.holds(name .. "_identity_and_struct_keys", function(n)
    local token = Token()
    tells_apart(Map(Token, i32), token, token, Token())
    tells_apart(Map(Cell, i32), Cell { row = n, owner = Integer.of(700) }, Cell { row = 7, owner = Integer.of(700) },
      Cell { row = 7, owner = Integer.of(701) })
  end)
end

check.returns("dictionary_keeps_insertion_order_and_reuses_gaps", 39251, function()
  local map = filled(it.Dictionary(i32, i32))
  equal(keys_as_digits(map), 36251)
  map:remove(6)
  map:set(9, 0)
  return keys_as_digits(vm.as(it.Enumerable(it.Pair(i32, i32)), map))
end)

check.returns("sorted_list_is_in_order", 12356, function() return keys_as_digits(filled(it.SortedList(i32, i32))) end)

check.returns("read_only_dictionary_is_a_live_view", 362517, function(n)
  local map = filled(it.Dictionary(i32, i32))
  local view = it.ReadOnlyDictionary(i32, i32).of(map)
  map:set(n, 70)
  assert(view:count() == 6 and view:contains(7) and not view:contains(8) and view:get(7) == 70)
  return keys_as_digits(view)
end)

for name, Map in pairs { dictionary = it.Dictionary, sorted_list = it.SortedList, hash_map = it.HashMap } do
  check.holds(name .. "_grows_past_any_capacity", function(n)
    for capacity = 0, n, 0.5 do
      local map = Map(i32, i32).new(capacity)
      for key = 1, 20 do map:set(key, -key) end
      for key = 1, 20 do equal(map:get(key), -key) end
      equal(map:count(), 20)
    end
    equal(Map(i32, i32):new():count(), 0)
  end)
end

check.holds("a_subclass_from_a_generic_has_its_own_equals", function(n)
  local set = it.HashMap(Plain, i32).new()
  set:set(Plain(), 0)
  set:set(Numbered(i32) { number = n }, 1)
  set:set(Numbered(i32) { number = 7 }, 2)
  equal(set:count(), 2)
end)

check.holds("equals_may_take_another_class_of_its_interface", function(n)
  tells_apart(it.Dictionary(Sized, i32), Wide { side = n }, Tall { side = 7 }, Tall { side = 8 })
  tells_apart(it.SortedList(Sized, i32), Wide { side = n }, Tall { side = 7 }, Tall { side = 8 })
end)

for name, Map in pairs { dictionary = it.Dictionary, sorted_list = it.SortedList, hash_map = it.HashMap } do
  check.holds(name .. "_goes_by_an_override", function(n)
    tells_apart(Map(Coarse, i32), Fine { exact = n, rough = 1 }, Fine { exact = 7 }, Fine { exact = 8, rough = 1 })
  end)
  check.holds(name .. "_takes_nan_as_a_key", function(n)
    tells_apart(Map(vm.f64, i32), (n - 7) / 0, -((n - 7) / 0), 0)
  end)
end
