-- What escapement.java computes with each type of element. tests/models/java checks its bytes against the JDK's.
local vm = require "escapement"
local it = require "escapement.iterators"
local java = require "escapement.java"
local check = require "check"
local equal, any, str, Integer = check.equal, vm.any, vm.string, java.Integer

local Key = vm.class("Key", { id = vm.i32 })
function Key:hash() return self.id end
function Key:equals(other) return self.id == other.id end

-- Each makes a new object for the same number, so only its value can find it again.
local MAKERS = {
  string = function(n) return "key " .. n end,
  any = function(n) return n % 2 == 0 and vm.as(any, "key " .. n) or vm.as(any, java.Long.of(1000 + n)) end,
  list = function(n) return java.singleton_list(Key { id = n }) end,
}

for name, make in pairs(MAKERS) do
  check.holds("keys_of_" .. name, function(n)
    local map = java.HashMap(vm.typeof(make(0)), Integer).new()
    for k = 0, n - 1 do map:merge(make(k % 3), Integer.of(100), Integer.sum) end
    equal(map:size(), 3)
    equal(map:get(make(0)).value, 300)
    assert(map:get(make(3)) == nil)
  end)
end

check.holds("a_stream_of_entries", function(n)
  local map = java.LinkedHashMap(str, Integer).new(16, 0.75, true)
  for k = 1, n do map:put("key " .. k, Integer.of(k)) end
  map:get("key 6")
  assert(map:entry_set():stream():skip(5):map(java.Entry(str, Integer).get_key):joining("+") == "key 7+key 6")
end)

check.holds("naming_array_list_leaves_the_plain_one_alone", function(n)
  local plain, full = it.ArrayList(Key).new(), java.ArrayList(Key).new()
  assert(vm.typeof(plain) ~= vm.typeof(full))
  full:add(Key { id = n })
  for key in vm.each(full) do full:set(0, Key { id = key.id + 1 }) end
  equal(full:get(0).id, n + 1)
end)

check.holds("a_builder_takes_characters", function(n)
  local units, text = vm.array(vm.u16) { "b" }, java.StringBuilder.new():append(("a" .. n):char_at(0))
  assert(text:append(units[0]):append(text:char_at(0)):insert(0, text:char_at(1)):append(n):to_string() == "baba7")
end)

check.holds("doubles_have_a_total_order", function(n)
  local nan, zero = java.Double.of((n - 7) / 0), java.Double.of((n - 7) / 1)
  assert(nan:equals(java.Double.of(nan.value)))
  equal(nan:compare_to(zero), 1)
  equal(java.Double.of(-zero.value):compare_to(zero), -1)
end)
