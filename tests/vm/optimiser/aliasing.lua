-- Two names for one object, which an optimiser must not take for two objects, nor the reverse.
local vm = require "escapement"
local check = require "check"
local every_turn = check.every_turn

local Cell = vm.class("Cell")
vm.fields(Cell, { value = vm.i64, byte = vm.u8, link = Cell })
local Ints, Cells = vm.array(vm.i64), vm.array(Cell)
local G = vm.statics { cell = Cell }

every_turn("a_write_through_a_merged_name", function(t) return t % 2 == 0 and t * 10 + 2 or 10 + t end, function(t)
  local a, b = Cell { value = 1 }, Cell { value = 2 }
  local chosen = t % 2 == 0 and a or b
  chosen.value = t
  return a.value * 10 + b.value
end)

every_turn("a_read_through_a_merged_name_sees_later_writes", function(t) return t % 2 == 0 and t or 2 end, function(t)
  local a = Cell { value = 1 }
  local chosen = t % 2 == 0 and a or Cell { value = 2 }
  a.value = t
  return chosen.value
end)

every_turn("a_merge_with_a_heap_object", function(t) return t % 3 == 0 and t or 0 end, function(t)
  G.cell = Cell()
  local chosen = t % 3 == 0 and G.cell or Cell()
  chosen.value = t
  return G.cell.value
end)

every_turn("identity_after_a_merge", function(t) return t % 3 end, function(t)
  local a, b, chosen = Cell(), Cell(), nil
  if t % 3 == 1 then chosen = a elseif t % 3 == 2 then chosen = b end
  return (chosen == a and 1 or 0) + (chosen == b and 2 or 0) + (a == b and 4 or 0)
end)

every_turn("objects_of_successive_turns_are_distinct", function(t) return 3 * t + 6 end, function(t)
  local previous, sum = Cell { value = t }, 0
  for i = 1, 4 do
    local latest = Cell { value = t + i }
    assert(latest ~= previous)
    if i > 1 then sum = sum + previous.value end
    previous = latest
  end
  return sum
end)

every_turn("an_object_kept_from_an_early_turn", function(t) return t % 4 * 10 + 3 end, function(t)
  local holder, last = Cell(), nil
  for i = 0, 3 do
    last = Cell { value = i }
    if i == t % 4 then holder.link = last end
  end
  return holder.link.value * 10 + last.value
end)

every_turn("objects_swap_round_a_loop", function(t) return t % 2 == 0 and 21 or 22 end, function(t)
  local a, b = Cell(), Cell()
  local x, y = a, b
  for _ = 1, 3 + t % 2 do
    x.value = x.value + 1
    x, y = y, x
  end
  return a.value * 10 + b.value
end)

every_turn("a_local_cycle", function(t) return t + 1 end, function(t)
  local a = Cell { value = t }
  a.link = Cell { link = a }
  a.link.link.link.link.value = a.value + 1
  return a.value
end)

local bump_both = vm.noinline(function(a, b)
  local before = a.value
  b.value = before + 1
  return a.value - before
end)
every_turn("arguments_that_may_be_one_object", function(t) return t % 2 end, function(t)
  local a = Cell()
  return bump_both(a, t % 2 == 1 and a or Cell())
end)

local pass_through = vm.noinline(function(cell) return cell.link or cell end)
every_turn("a_callee_returns_what_it_was_given", function(t) return 2 * t end, function(t)
  local alone, inner = Cell(), Cell()
  pass_through(alone).value = t
  pass_through(Cell { link = inner }).value = t
  return alone.value + inner.value
end)

every_turn("a_variable_index_meets_a_constant_one", function(t) return t % 4 == 2 and t or 5 end, function(t)
  local ints = Ints(4)
  ints[2] = 5
  ints[t % 4] = t
  return ints[2]
end)

every_turn("an_object_reached_through_a_local_array", function(t) return t % 2 * t end, function(t)
  local cells, second = Cells(2), Cell()
  cells[0], cells[1] = Cell(), second
  cells[t % 2].value = t
  return second.value
end)

every_turn("a_removed_field_still_truncates", function(t) return t * 5 % 256 end, function(t)
  return Cell { byte = t * 5 }.byte
end)

local total = vm.noinline(function(ints) return ints[0] + ints[1] + ints[2] end)
every_turn("an_array_made_in_a_loop_starts_at_zero", function(t) return 3 * t end, function(t)
  local sum = 0
  for i = 0, 2 do
    local ints = Ints(3 + t % 2 * 1000)
    ints[i] = t
    sum = sum + total(ints)
  end
  return sum
end)

every_turn("a_loop_changes_its_own_bound", function(t) return t % 5 + 1 end, function(t)
  G.cell = Cell { value = 100 }
  local seen, alias, turns = G.cell, vm.opaque(G.cell), 0
  while turns < seen.value do
    if turns == t % 5 then alias.value = 0 end
    turns = turns + 1
  end
  return turns
end)

every_turn("a_check_stays_behind_its_guard", function(t) return t % 2 * 3 end, function(t)
  local ints, sum = vm.opaque(Ints(t % 2)), 0
  local cell = vm.opaque(t % 2 == 1 and Cell { value = 1 } or nil)
  for _ = 1, t % 2 * 3 do sum = sum + cell.value + ints[0] + 1 % #ints end
  return sum
end)
