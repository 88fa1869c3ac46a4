local check = require "check"
local mix = check.mix

check.like_lua("if_chain", function(n)
  local hash = 0
  for i = 1, n do
    if i < 2 then hash = mix(hash, 1) elseif i < 4 then hash = mix(hash, 2) elseif i ~= 6 then hash = mix(hash, 3) end
  end
  return hash
end)

check.like_lua("while_and_break", function(n)
  local steps = 0
  while true do
    if n == 1 then break end
    n = n % 2 == 0 and math.floor(n / 2) or 3 * n + 1
    steps = steps + 1
  end
  return steps
end)

check.like_lua("repeat_sees_its_own_locals", function(n)
  local turns = 0
  repeat
    local square = turns * turns
    turns = turns + 1
  until square > n
  return turns
end)

check.like_lua("for_steps", function(n)
  local hash = 0
  for i = n, 1, -2 do hash = mix(hash, i) end
  for i = 1, 20, n do hash = mix(hash, i) end
  for i = 20, 1, -n do hash = mix(hash, i) end
  for i = n, 6 do hash = mix(hash, i) end
  for i = 1, n / 2 do hash = mix(hash, i) end
  return hash
end)

check.like_lua("for_over_floats", function(n)
  local sum = 0
  for x = 0.5, n, 1.25 do sum = sum + x end
  for x = n, 5, -0.5 do sum = sum + x end
  return sum
end)

check.like_lua("for_reads_its_limit_once", function(n)
  local turns = 0
  for _ = 1, n do n, turns = n + 1, turns + 1 end
  return turns * 100 + n
end)

check.like_lua("assigning_the_loop_variable_does_not_steer_the_loop", function(n)
  local hash = 0
  for i = 1, n do
    i = i * 2
    hash = mix(hash, i)
  end
  return hash
end)

check.returns("for_ends_at_the_largest_integer", 3, function(n)
  local largest, turns = 9223372036854775807LL - 7 + n, 0
  for _ = largest - 2, largest do turns = turns + 1 end
  return turns
end)

check.like_lua("break_leaves_the_inner_loop", function(n)
  local hash = 0
  for i = 1, n do
    for j = 1, n do
      if j > i then break end
      hash = mix(hash, i * j)
    end
  end
  return hash
end)

check.like_lua("goto_continue", function(n)
  local hash = 0
  for i = 1, n do
    if i % 3 == 0 then goto continue end
    hash = mix(hash, i)
    ::continue::
  end
  return hash
end)

check.like_lua("variables_rotate_round_a_loop", function(n)
  local a, b, c = 1, 2, 3
  for _ = 1, n do a, b, c = b, c, a end
  return a * 100 + b * 10 + c
end)

check.like_lua("zero_is_true", function(n)
  local zero = n - 7
  return (zero and 1 or 2) + (not zero and 10 or 20) + (zero or 100)
end)

check.like_lua("logic_as_values", function(n)
  local hash = 0
  for i = 0, n do
    local odd, big = i % 2 == 1, i > 3
    local both, either, neither = odd and big, odd or big, not (odd or big)
    hash = mix(hash, (both and 1 or 0) + (either and 2 or 0) + (neither and 4 or 0) + (odd == big and 8 or 0))
  end
  return hash
end)

check.like_lua("logic_short_circuits", function(n)
  local trace = 0
  local function note(digit, answer)
    trace = trace * 10 + digit
    return answer
  end
  if note(1, n < 0) and note(2, true) or note(3, n > 0) or note(4, true) then note(5) end
  return trace
end)

check.like_lua("a_dead_variable_may_hold_two_types", function(n)
  local scratch, total
  if n > 3 then
    scratch = true
    total = scratch and 1 or 2
  else
    scratch = 5
    total = scratch
  end
  return total
end)

for name, resume in pairs { always = true, never = false } do
  check.like_lua("goto_into_a_loop_" .. name, function(n)
    local turns = 0
    if resume then goto test end
    ::body::
    turns = turns + 1
    ::test::
    if turns < n then goto body end
    return turns
  end)

  check.like_lua("loop_with_three_ways_in_" .. name, function(n)
    local sum, turns = 0, 0
    if resume then goto third end
    if n > 3 then goto second end
    ::first::
    sum = sum + 0.5
    ::second::
    turns = turns + 1
    if turns % 3 == 0 then goto first end
    ::third::
    sum = sum + turns
    if turns < 10 * n then
      if turns % 2 == 0 then goto first end
      goto second
    end
    return sum
  end)
end
