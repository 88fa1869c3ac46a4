-- The smallest forms of what the JDK models missed in public reports, and their neighbours. reduced_jvm.tsv holds what
-- their twins allocate, which are in bench/peers/jvm/Reduced.java.
package.path = debug.getinfo(1, "S").source:match "^@(.-)[^/]*$" .. "../../bench/peers/jvm/?.lua;" .. package.path
local vm = require "escapement"
local java = require "escapement.java"
local shop = require "shop"

local i8, i32, i64, bool, any, String = vm.i8, vm.i32, vm.i64, vm.bool, vm.any, vm.string
local typed, var, array = vm.typed, vm.var, vm.array
local band, bor, shl, shr = bit.band, bit.bor, bit.lshift, bit.arshift
local Integer, Long, Double = java.Integer, java.Long, java.Double
local Bytes, Ints, Longs, Objects, Strings = array(i8), array(i32), array(i64), array(any), array(String)

local G = vm.statics { published = any }

local function case(name, spec) shop.case_with(name, spec.fields or {}, spec.init or function() end, spec.op) end

-- luacheck: ignore 212
local P = vm.class("P", { a = i32, b = i32 })
local H = vm.class("H", { p = P })
local Tagged = vm.class("Tagged", { tag = i32, held = any })
local S = vm.statics({ NONE = P, HELD = H, UNTAGGED = Tagged, WITH_ARRAY = Tagged }, function(s)
  s.NONE, s.WITH_ARRAY = P { a = -1 }, Tagged { held = Ints(2) }
  s.HELD, s.UNTAGGED = H { p = s.NONE }, Tagged { held = Integer.of(0) }
end)

---------------------------------------------------------------- the reports
case("double_counter", { op = function(self, i)
  local n, x = 0, Double.of(0)
  while x.value < 8 + band(i, 7) do n = n + 1; x = Double.of(x.value + 1) end
  return n
end })
case("double_sum", { op = function(self, i)
  local t = Double.of(0)
  for k = 0, 7 + band(i, 7) do t = Double.of(t.value + k) end
  return math.floor(t.value)
end })
case("double_both", { op = function(self, i)
  local t, x = Double.of(0), Double.of(0)
  while x.value < 8 + band(i, 7) do t = Double.of(t.value + x.value); x = Double.of(x.value + 1) end
  return math.floor(t.value)
end })
case("merge_nested", { op = function(self, i)
  local h = band(i, 3) == 0 and H { p = P { a = i, b = 1 } } or S.HELD
  return h.p.a
end })
case("merge_read_twice", { op = function(self, i)
  local p = band(i, 3) == 0 and S.NONE or P { a = i, b = 1 }
  if p.a < 0 then return 0 end
  return p.b
end })
case("merge_read_after_loop", { op = function(self, i)
  local p = band(i, 3) == 0 and S.NONE or P { a = i, b = 1 }
  local s = p.a
  for k = 0, band(i, 7) - 1 do s = s * 3 + k end
  return s + p.b
end })
case("merge_read_after_new", { op = function(self, i)
  local p = band(i, 3) == 0 and S.NONE or P { a = i, b = 1 }
  G.published = Ints(1)
  return p.b
end })
case("merge_two", { op = function(self, i)
  local p = band(i, 3) == 0 and S.NONE or P { a = i, b = 1 }
  local q = band(p.a, 4) == 0 and S.NONE or P { a = i, b = 2 }
  return p.b + q.b
end })
local own_hash = typed({ Objects }, i32, function(values)
  local result = var(i32, 1)
  for v in vm.each(values) do
    result = 31 * result + (v == nil and 0 or vm.is(String, v) and vm.as(String, v):hash() or vm.as(Integer, v).value)
  end
  return result
end)
case("own_objects_hash", { fields = { a = String, b = String }, init = function(self) self.a, self.b = "x", "y" end,
  op = function(self, i) return own_hash(Objects { self.a, self.b, Integer.of(band(i, 7)) }) end })
case("clone_of_fresh", { op = function(self, i)
  local b = Bytes(8)
  for k = 0, 7 do b[k] = shr(i, k) end
  G.published = b:clone()
  return i
end })
local check = typed({ bool, String }, nil, function(ok, message) if not ok then error(message) end end)
case("unused_char_message", { op = function(self, i)
  check(i >= 0, "not a hex digit: " .. vm.as(String, "abcdefgh"):substring(band(i, 7), band(i, 7) + 1))
  return i
end })
case("unused_int_message", { op = function(self, i) check(i >= 0, "not a hex digit: " .. i); return i end })
local verify = typed({ bool, Objects }, nil, function(ok, args) if not ok then G.published = args end end)
case("unused_box_in_varargs", { op = function(self, i) verify(i >= 0, Objects { Integer.of(i) }); return i end })
local Bits = vm.class("Bits", { words = Longs, in_use = i32, sticky = bool })
case("own_bits", { fields = { n = i32 }, init = function(self) self.n = 256 end, op = function(self, i)
  local b, k = Bits { words = Longs(shr(self.n - 1, 6) + 1) }, band(i, 255)
  b.words[shr(k, 6)] = bor(b.words[shr(k, 6)] + 0LL, shl(1LL, band(k, 63)))
  return band(b.words[0], 128) ~= 0 and 1 or 0
end })
case("merge_then_check", { fields = { data = Ints }, init = function(self) self.data = Ints(8) end,
  op = function(self, i)
  local p = band(i, 3) == 0 and S.NONE or P { a = band(i, 7), b = 1 }
  if p.a < 0 then return 0 end
  return self.data[p.a] + p.b
end })
case("merge_two_returns", { op = function(self, i)
  local p = band(i, 3) == 0 and S.NONE or P { a = i, b = 1 }
  if p.a < 0 then return 0 end
  local q = band(i, 4) == 0 and S.NONE or P { a = i, b = 2 }
  G.published = P { a = p.b, b = q.a < 0 and 0 or q.b }
  return i
end })
local limited = function(self) self.limit = 2048 end
case("box_in_varargs_loop", { fields = { limit = i32 }, init = limited, op = function(self, i)
  local s = 0
  for k = 0, 7 do verify(i + k < self.limit, Objects { Integer.of(i + k) }); s = s + k end
  return s
end })
case("box_in_varargs_unproven", { fields = { limit = i32 }, init = limited, op = function(self, i)
  verify(i < self.limit, Objects { Integer.of(i) })
  return i
end })
case("integer_counter", { op = function(self, i)
  local n, x = 0, Integer.of(1000)
  while x.value < 1008 + band(i, 7) do n = n + 1; x = Integer.of(x.value + 1) end
  return n
end })
local lengths = typed({ Strings }, i32, function(all)
  local n = var(i32, 0)
  for s in vm.each(all) do n = n + #s end
  return n
end)
local hashes = typed({ Strings }, i32, function(all)
  local n = var(i32, 0)
  for s in vm.each(all) do n = n + s:hash() end
  return n
end)
local two, xy = { a = String, b = String }, function(self) self.a, self.b = "x", "y" end
case("varargs_of_two", { fields = two, init = xy, op = function(self, i)
  return lengths(Strings { self.a, self.b })
end })
case("varargs_of_three", { fields = two, init = xy, op = function(self, i)
  return lengths(Strings { self.a, self.b, self.a })
end })
case("varargs_of_three_hashes", { fields = two, init = xy, op = function(self, i)
  return hashes(Strings { self.a, self.b, self.a })
end })
case("merge_read_in_new", { op = function(self, i)
  local p = band(i, 3) == 0 and S.NONE or P { a = i, b = 1 }
  G.published = P { a = p.b }
  return i
end })
case("merge_read_before_new", { op = function(self, i)
  local p = band(i, 3) == 0 and S.NONE or P { a = i, b = 1 }
  local b = p.b
  G.published = P { a = b }
  return i
end })
case("merge_tested_then_new", { op = function(self, i)
  local p = band(i, 3) == 0 and S.NONE or P { a = i, b = 1 }
  if p.a < 0 then return 0 end
  G.published = P { a = p.b }
  return i
end })
case("two_boxes_in_varargs", { fields = { limit = i32 }, init = limited, op = function(self, i)
  verify(i < self.limit, Objects { Integer.of(i), Integer.of(self.limit) })
  return i
end })
case("box_then_array_read", { fields = { data = Ints }, init = function(self) self.data = Ints(2048) end,
  op = function(self, i)
  verify(i < #self.data, Objects { Integer.of(i) })
  return self.data[i]
end })

---------------------------------------------------------------- their neighbours
local function neighbour(name, op)
  shop.case_with(name, { a = String, b = String, c = String, limit = i32, data = Ints }, function(self)
    self.a, self.b, self.c, self.limit, self.data = "x", "y", "z", 2048, Ints(8)
  end, op)
end

local noise = vm.noinline(typed({ i32 }, i64, function(i) return i end))
local noises = typed({ Ints }, i64, function(all)
  local n = 0
  for v in vm.each(all) do n = n + noise(v) end
  return n
end)
local matches = typed({ String, Strings }, i64, function(wanted, all)
  local n = 0
  for s in vm.each(all) do
    if wanted:equals(s) then n = n + 1 end
  end
  return n
end)
local bit_counts = typed({ Ints }, i64, function(all)
  local n = 0
  for v in vm.each(all) do
    local rest = var(i32, v)
    while rest ~= 0 do n, rest = n + band(rest, 1), shr(rest, 1) end
  end
  return n
end)
local initials = typed({ Strings }, i64, function(all)
  local n = 0
  for s in vm.each(all) do n = n + s:char_at(0) end
  return n
end)
local pair = typed({ i32 }, P, function(n) return P { a = n } end)
local swapped = typed({ P }, P, function(p) return P { a = p.b, b = p.a } end)

---------------------------------------------------------------- boxes in loops
neighbour("long_counter", function(_, i)
  local n, x = 0, Long.of(1000)
  while x.value < 1008 + band(i, 7) do n, x = n + 1, Long.of(x.value + 1) end
  return n
end)
neighbour("counter_downwards", function(_, i)
  local n, x = 0, Integer.of(1008 + band(i, 7))
  while x.value > 1000 do n, x = n + 1, Integer.of(x.value - 1) end
  return n
end)
neighbour("counter_plus_equals", function(_, i)
  local n, x = 0, Integer.of(1000)
  while x.value < 1008 + band(i, 7) do
    local sum = x.value + 1
    n, x = n + 1, Integer.of(sum)
  end
  return n
end)
neighbour("counter_by_twos", function(_, i)
  local n, x = 0, Integer.of(1000)
  while x.value < 1016 + band(i, 7) do n, x = n + 1, Integer.of(x.value + 2) end
  return n
end)
neighbour("counter_by_halves", function(_, i)
  local n, x = 0, Double.of(0)
  while x.value < 4 + band(i, 3) do n, x = n + 1, Double.of(x.value + 0.5) end
  return n
end)
neighbour("box_halved_until_small", function(_, i)
  local n, x = 0, Long.of(100000 + i)
  while x.value > 1000 do n, x = n + 1, Long.of(shr(x.value, 1)) end
  return n
end)
neighbour("box_counts_turns", function(_, i)
  local n = Integer.of(1000)
  for _ = 0, 7 + band(i, 7) do n = Integer.of(n.value + 1) end
  return n.value
end)
neighbour("box_counts_some_turns", function(_, i)
  local n = Integer.of(1000)
  for k = 0, 7 + band(i, 7) do
    if band(k, 1) == 0 then n = Integer.of(n.value + 1) end
  end
  return n.value
end)
neighbour("box_sums_some_turns", function(_, i)
  local t = Double.of(0)
  for k = 0, 7 + band(i, 7) do
    if band(k, 1) == 0 then t = Double.of(t.value + k) end
  end
  return math.floor(t.value)
end)
neighbour("integer_sum", function(_, i)
  local t = Integer.of(1000)
  for k = 0, 7 + band(i, 7) do t = Integer.of(t.value + k) end
  return t.value
end)
neighbour("long_sum", function(_, i)
  local t = Long.of(1000)
  for k = 0, 7 + band(i, 7) do t = Long.of(t.value + k) end
  return t.value
end)
neighbour("long_sum_of_an_array", function(self, _)
  local t = Long.of(1000)
  for v in vm.each(self.data) do t = Long.of(t.value + v) end
  return t.value
end)
neighbour("double_sum_of_an_array", function(self, _)
  local t = Double.of(0)
  for v in vm.each(self.data) do t = Double.of(t.value + v) end
  return math.floor(t.value)
end)
neighbour("two_box_sums", function(_, i)
  local s, t = Double.of(0), Double.of(0)
  for k = 0, 7 + band(i, 7) do
    s = Double.of(s.value + k)
    t = Double.of(t.value + i)
  end
  return math.floor(s.value + t.value)
end)
neighbour("box_sum_after_new", function(_, i)
  local t = Double.of(0)
  for k = 0, 7 + band(i, 7) do
    G.published = P { a = k }
    t = Double.of(t.value + k)
  end
  return math.floor(t.value)
end)
neighbour("box_sum_before_new", function(_, i)
  local t = Double.of(0)
  for k = 0, 7 + band(i, 7) do
    t = Double.of(t.value + k)
    G.published = P { a = k }
  end
  return math.floor(t.value)
end)
neighbour("box_sum_with_a_cold_branch", function(self, i)
  local t = Double.of(0)
  for k = 0, 7 + band(i, 7) do
    if k == self.limit then G.published = self.a end
    t = Double.of(t.value + k)
  end
  return math.floor(t.value)
end)
neighbour("box_sum_read_after_new", function(_, i)
  local t = Double.of(0)
  for k = 0, 7 + band(i, 7) do t = Double.of(t.value + k) end
  G.published = Ints(1)
  return math.floor(t.value)
end)
neighbour("box_incremented_once", function(_, i)
  local n = Integer.of(i)
  n = Integer.of(n.value + 1)
  return n.value
end)

---------------------------------------------------------------- arrays that a loop walks
neighbour("varargs_of_one_hash", function(self, _) return hashes(Strings { self.a }) end)
neighbour("varargs_of_two_hashes", function(self, _) return hashes(Strings { self.a, self.b }) end)
neighbour("varargs_of_two_calls", function(_, i) return noises(Ints { i, 1 }) end)
neighbour("varargs_of_three_calls", function(_, i) return noises(Ints { i, 1, 2 }) end)
neighbour("varargs_of_two_equals", function(self, _) return matches(self.a, Strings { self.b, self.c }) end)
neighbour("varargs_of_three_equals", function(self, _) return matches(self.a, Strings { self.b, self.c, self.b }) end)
neighbour("varargs_of_two_loops", function(_, i) return bit_counts(Ints { i, 5 }) end)
neighbour("varargs_of_three_loops", function(_, i) return bit_counts(Ints { i, 5, 9 }) end)
neighbour("varargs_of_three_boxes", function(_, i)
  return own_hash(Objects { Integer.of(band(i, 7)), Integer.of(1), Integer.of(2) })
end)
neighbour("own_hash_of_two", function(self, i) return own_hash(Objects { self.a, Integer.of(band(i, 7)) }) end)
neighbour("varargs_of_three_initials", function(self, _) return initials(Strings { self.a, self.b, self.c }) end)

---------------------------------------------------------------- clones
neighbour("clone_of_literal_3", function(_, i)
  G.published = Ints { i, 1, 2 }:clone()
  return i
end)
neighbour("clone_of_literal_8", function(_, i)
  G.published = Ints { i, 1, 2, 3, 4, 5, 6, 7 }:clone()
  return i
end)
neighbour("clone_of_literal_9", function(_, i)
  G.published = Ints { i, 1, 2, 3, 4, 5, 6, 7, 8 }:clone()
  return i
end)
neighbour("clone_of_filled_3", function(_, i)
  local v = Ints(3)
  for k = 0, 2 do v[k] = shr(i, k) end
  G.published = v:clone()
  return i
end)
neighbour("clone_of_filled_4", function(_, i)
  local v = Ints(4)
  for k = 0, 3 do v[k] = shr(i, k) end
  G.published = v:clone()
  return i
end)
neighbour("clone_of_filled_16", function(_, i)
  local v = Ints(16)
  for k = 0, 15 do v[k] = shr(i, k) end
  G.published = v:clone()
  return i
end)
neighbour("clone_of_filled_is_read", function(_, i)
  local v = Ints(8)
  for k = 0, 7 do v[k] = shr(i, k) end
  return v:clone()[2]
end)
neighbour("clone_of_12_is_read", function(_, i) return Ints { i, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11 }:clone()[0] end)
neighbour("clone_of_3_bytes", function(_, i)
  G.published = Bytes { i, 1, 2 }:clone()
  return i
end)
neighbour("clone_of_3_references", function(self, i)
  G.published = Strings { self.a, self.b, self.c }:clone()
  return i
end)
neighbour("filled_then_copied_by_a_loop", function(_, i)
  local v = Ints(8)
  for k = 0, 7 do v[k] = shr(i, k) end
  local w = Ints(8)
  for k = 0, 7 do w[k] = v[k] end
  G.published = w
  return i
end)
neighbour("filled_then_read", function(_, i)
  local v = Ints(8)
  for k = 0, 7 do v[k] = shr(i, k) end
  return v[2] + v[7]
end)
neighbour("filled_then_read_after_a_call", function(_, i)
  local v = Ints(8)
  for k = 0, 7 do v[k] = shr(i, k) end
  return noise(i) + v[2]
end)
neighbour("filled_then_read_after_new", function(_, i)
  local v = Ints(8)
  for k = 0, 7 do v[k] = shr(i, k) end
  G.published = P { a = i }
  return v[2]
end)
neighbour("filled_3_then_read_after_a_call", function(_, i)
  local v = Ints(3)
  for k = 0, 2 do v[k] = shr(i, k) end
  return noise(i) + v[2]
end)
neighbour("filled_4_then_read_after_a_call", function(_, i)
  local v = Ints(4)
  for k = 0, 3 do v[k] = shr(i, k) end
  return noise(i) + v[2]
end)

---------------------------------------------------------------- merges
neighbour("merge_of_two_holders", function(_, i)
  local h = band(i, 3) == 0 and H { p = P { a = i, b = 1 } } or H { p = S.NONE }
  return h.p.a
end)
neighbour("merge_of_holder_and_null", function(_, i)
  local h = band(i, 3) == 0 and H { p = P { a = i, b = 1 } } or nil
  return h == nil and 0 or h.p.a
end)
neighbour("merge_holds_an_unread_object", function(_, i)
  local t = band(i, 3) == 0 and Tagged { tag = i, held = P { a = i, b = 1 } } or S.UNTAGGED
  return t.tag
end)
neighbour("merge_holds_an_earlier_object", function(_, i)
  local p = P { a = i, b = 1 }
  local h = band(i, 3) == 0 and H { p = p } or S.HELD
  return h.p.a + p.b
end)
neighbour("merge_holds_a_box", function(_, i)
  local t = band(i, 3) == 0 and Tagged { tag = i, held = Integer.of(1000 + i) } or S.UNTAGGED
  return vm.as(Integer, t.held).value
end)
neighbour("merge_read_in_new_of_another_class", function(_, i)
  local p = band(i, 3) == 0 and S.NONE or P { a = i, b = 1 }
  G.published = Tagged { tag = p.b }
  return i
end)
neighbour("merge_read_in_a_literal", function(_, i)
  local p = band(i, 3) == 0 and S.NONE or P { a = i, b = 1 }
  G.published = Ints { p.b }
  return i
end)
neighbour("merge_read_in_a_local_new", function(_, i)
  local p = band(i, 3) == 0 and S.NONE or P { a = i, b = 1 }
  local q = P { a = p.b, b = p.a }
  return q.a + q.b
end)
neighbour("merge_read_after_new_of_its_class", function(_, i)
  local p = band(i, 3) == 0 and S.NONE or P { a = i, b = 1 }
  G.published = P { a = i }
  return p.b
end)
neighbour("merge_read_after_new_of_another_class", function(_, i)
  local p = band(i, 3) == 0 and S.NONE or P { a = i, b = 1 }
  G.published = Tagged { tag = i }
  return p.b
end)
neighbour("merge_read_for_a_factory", function(_, i)
  local p = band(i, 3) == 0 and S.NONE or P { a = i, b = 1 }
  G.published = pair(p.b)
  return i
end)
neighbour("merge_read_in_a_method", function(_, i)
  local p = band(i, 3) == 0 and S.NONE or P { a = i, b = 1 }
  G.published = swapped(p)
  return i
end)
neighbour("merge_of_two_fresh_read_in_new", function(_, i)
  local p = band(i, 3) == 0 and P { a = 1, b = i } or P { a = i, b = 1 }
  G.published = P { a = p.b }
  return i
end)

---------------------------------------------------------------- lambdas that a loop calls
local Step = vm.func({ i32 }, i32)
local lowered = typed({ i32 }, Step, function(by) return function(n) return n - by end end)
neighbour("factory_lambda_in_a_while", function(_, i)
  local step, left, n = lowered(1 + band(i, 7)), 100, 0
  while left > 0 do left, n = step(left), n + 1 end
  return n
end)
neighbour("factory_lambda_in_a_for", function(_, i)
  local step, left = lowered(1 + band(i, 7)), 100
  for _ = 0, 7 + band(i, 7) do left = step(left) end
  return left
end)
neighbour("local_lambda_in_a_while", function(_, i)
  local by, left, n = 1 + band(i, 7), 100, 0
  local step = vm.as(Step, function(v) return v - by end)
  while left > 0 do left, n = step(left), n + 1 end
  return n
end)

---------------------------------------------------------------- second cases
neighbour("varargs_of_one_call", function(_, i)
  return noises(Ints { i })
end)
neighbour("box_keeps_the_largest", function(_, i)
  local best = Double.of(0)
  for k = 0, 7 + band(i, 7) do
    if band(k * 5, 7) > best.value then best = Double.of(band(k * 5, 7)) end
  end
  return math.floor(best.value)
end)
neighbour("box_sum_in_nested_loops", function(_, i)
  local t = Double.of(0)
  for _ = 0, 1 + band(i, 3) do
    for m = 0, 1 + band(i, 1) do t = Double.of(t.value + m) end
  end
  return math.floor(t.value)
end)
neighbour("box_sum_in_a_while", function(_, i)
  local t, left = Long.of(1000), 1024 + i
  while left ~= 0 do t, left = Long.of(t.value + left), shr(left, 1) end
  return t.value
end)
neighbour("merge_holds_an_array", function(_, i)
  local t = band(i, 3) == 0 and Tagged { tag = i, held = Ints { i, 1 } } or S.WITH_ARRAY
  return vm.as(Ints, t.held)[0]
end)
neighbour("filled_then_summed", function(_, i)
  local v, sum = Ints(8), 0
  for k = 0, 7 do v[k] = shr(i, k) end
  for x in vm.each(v) do sum = sum + x end
  return sum
end)
