-- Corners of ordinary Lua in which it is easy to give another result than LuaJIT's.
local check = require "check"
local like_lua, mix = check.like_lua, check.mix

local function text_thrown_by(f, ...)
  local ok, message = pcall(f, ...)
  if ok then return 0 end
  local hash = 1
  for i = 1, #message do hash = mix(hash, message:byte(i)) end
  return hash
end

like_lua("assert_names_its_line", function(n)
  local with_message = text_thrown_by(function() assert(n < 0, "negative") end)
  return mix(with_message, text_thrown_by(function() assert(n < 0) end))
end)

local function required(x) return assert(x, "missing") end
local function refused() return error("refused") end
local function relayed(x) return required(x) end

like_lua("a_tail_call_names_the_line_of_the_call_that_it_replaces", function(n)
  local hash = text_thrown_by(function() required(n < 0) end)
  hash = mix(hash, text_thrown_by(function() relayed(n < 0) end))
  hash = mix(hash, text_thrown_by(function() refused() end))
  return mix(hash, text_thrown_by(relayed, n < 0))
end)

local function failing(depth)
  return coroutine.wrap(function()
    if depth == 0 then error("bottom", 0) end
    for x in failing(depth - 1) do coroutine.yield(x) end
    coroutine.yield(depth)
  end)
end

like_lua("each_coroutine_adds_the_line_that_resumed_it", function(n)
  local hash = text_thrown_by(function() failing(n)() end)
  return mix(hash, text_thrown_by(failing(0)))
end)

like_lua("keys_stay_plain_numbers", function(n)
  local set, keys = { [-n] = true }, {}
  for key in pairs(set) do keys[#keys + 1] = key end
  return #table.concat(keys) + 10 * #type((next(set))) + 100 * bit.rshift(keys[1], 28)
end)

like_lua("unpack_gives_as_many_as_it_is_asked_for", function(n) return select("#", unpack({ n }, 1, 3)) end)

like_lua("pairs_outside_a_loop_gives_next", function(n)
  local function entries(t) return pairs(t) end
  local step, state, control = pairs { [100] = n }
  local key, value = step(state, control)
  for k, v in entries { [-3] = n } do value = mix(value, k * v) end
  return mix(key, value) + (control == nil and 1 or 0)
end)

like_lua("a_walk_may_assign_to_every_key", function(n)
  local sparse, sum = {}, 0
  for i = -3, 60, n do sparse[i] = i end
  for key, value in pairs(sparse) do sparse[key] = value + 1 end
  for key, value in pairs(sparse) do sum = sum + key * value end
  return sum
end)

like_lua("a_walk_may_take_the_length", function(n)
  local list, sum = { [-1] = n }, 0
  list[17], list[16] = 17, 16
  for i = 1, 15 do list[i] = i end
  for key, value in pairs(list) do sum = sum + key * value + (key < 1 and #list or 0) end
  for last = 17, 40 do
    local other = { [-2] = n, [-1] = n }
    for i = last, 1, -1 do other[i] = i end
    for key, value in pairs(other) do sum = sum + key * value + (key < 1 and #other or 0) end
  end
  return sum
end)

like_lua("the_later_of_two_equal_keys_wins", function(n) return ({ [n - 6] = 5, [1] = n })[1] end)

like_lua("a_format_keeps_the_sign_of_zero", function(n) return #string.format("%.1f %g", -0.5 * (n - 7), n) end)

like_lua("each_evaluation_makes_another_function", function(n)
  local function make() return function() return 1 end end
  local function other() return function() return 2 end end
  local kept, seen, count = make(), {}, 0
  for _ = 1, n do seen[other()] = true end
  for f in pairs(seen) do count = count + f() end
  local same = kept
  return count + (make() == kept and 100 or 0) + (same == kept and 1000 or 0)
end)
