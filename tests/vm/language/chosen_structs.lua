-- A struct that `and` or `or` chooses is a copy, whether or not the choice is known at compile time.
local vm = require "escapement"
local check = require "check"

local V = vm.struct("V", { x = vm.i64 })
local S, C = vm.struct("S", { at = V }), vm.class("C", { at = V })
local constants = { yes = true, no = false }

function V:add(n)
  self.x = self.x + n
  return self.x
end

check.returns("from_a_variable_that_the_other_paths_have_dropped", 1, function(n)
  local s = S { at = V { x = 1 } }
  return ((n > 0 and n < 9) and s.at or (n > 9 and V { x = 2 } or V { x = 3 })).x
end)

check.returns("chosen_at_run_time", 81, function(n)
  local v, w = V { x = 1 }, V { x = 2 }
  return (n > 0 and v or w):add(n) * 10 + v.x
end)

check.returns("first_chosen_by_a_constant", 81, function(n)
  local v, w = V { x = 1 }, V { x = 2 }
  return (constants.yes and v or w):add(n) * 10 + v.x
end)

check.returns("second_chosen_by_a_constant", 92, function(n)
  local v, w = V { x = 1 }, V { x = 2 }
  return (constants.no and v or w):add(n) * 10 + w.x
end)

check.returns("field_chosen_by_a_constant", 81, function(n)
  local a, b = C { at = V { x = 1 } }, C()
  return (constants.yes and a.at or b.at):add(n) * 10 + a.at.x
end)
