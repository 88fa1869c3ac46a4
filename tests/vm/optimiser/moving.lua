-- References that a moving collector must find and update, wherever the optimiser has put them.
local vm = require "escapement"
local check = require "check"
local every_turn = check.every_turn

local Cell = vm.class("Cell")
vm.fields(Cell, { value = vm.i64, link = Cell })
local Slot = vm.struct("Slot", { count = vm.i32, cell = Cell })
local Owner, Slots, Cells = vm.class("Owner", { slot = Slot }), vm.array(Slot), vm.array(Cell)
local G = vm.statics { sink = vm.any, slot = Slot }

local function itself(t) return t end
local function doubled(t) return 2 * t end

-- Now and then only, since a collection by Boehm takes far longer than the rest of a turn.
local function collect(t)
  if t % 64 == 0 then vm.collect("full") elseif t % 16 == 0 then vm.collect("young") end
end

-- An object that is on the heap whatever the optimiser knows, and that no static keeps alive.
local on_heap = vm.noinline(function(object)
  G.sink = object
  G.sink = nil
  return vm.opaque(object)
end)
local function young(value) return on_heap(Cell { value = value }) end

local read_after_collecting = vm.noinline(function(holder, t)
  collect(t)
  return holder.link.value
end)
every_turn("a_stack_object_points_at_a_young_one", itself, function(t)
  return read_after_collecting(Cell { link = young(t) }, t)
end)

local fill = vm.noinline(function(holder, t) holder.link = young(t) end)
every_turn("a_callee_stores_into_a_stack_object", itself, function(t)
  local holder = Cell()
  fill(holder, t)
  collect(t)
  return holder.link.value
end)

every_turn("a_stack_array_points_at_young_objects", function(t) return t + t % 3 end, function(t)
  local cells = Cells(3)
  for i = 0, 2 do cells[i] = young(t + i) end
  collect(t)
  return cells[t % 3].value
end)

every_turn("removed_objects_and_structs_point_at_young_ones", doubled, function(t)
  local holder, slot = Cell { link = young(t) }, Slot { cell = young(t) }
  collect(t)
  return holder.link.value + slot.cell.value
end)

local function refill(self, t)
  self.count = 0
  collect(t)
  self.cell = young(t)
  collect(t)
  self.count = self.count + t
end
Slot.refill = refill
Slot.refill_out_of_line = vm.noinline(function(self, t) self:refill(t) end)

every_turn("a_struct_method_runs_while_its_owner_moves", doubled, function(t)
  local owner = on_heap(Owner())
  owner.slot:refill_out_of_line(t)
  return owner.slot.count + owner.slot.cell.value
end)

every_turn("a_struct_method_runs_while_its_array_moves", doubled, function(t)
  local slots = on_heap(Slots(3))
  slots[t % 3]:refill(t)
  return slots[t % 3].count + slots[t % 3].cell.value
end)

every_turn("a_struct_method_on_a_local_and_a_static", doubled, function(t)
  local slot = Slot()
  slot:refill_out_of_line(t)
  G.slot:refill_out_of_line(t)
  return slot.cell.value + G.slot.cell.value
end)

every_turn("the_owner_moves_while_a_stored_value_is_computed", itself, function(t)
  local owner = on_heap(Owner())
  owner.slot.count = read_after_collecting(Cell { link = young(t) }, t)
  return owner.slot.count
end)

local old = vm.statics({ cell = Cell, owner = Owner, slots = Slots, cells = Cells }, function(record)
  record.cell, record.owner, record.slots, record.cells = Cell(), Owner(), Slots(100), Cells(1000)
  vm.collect("full")
end)

every_turn("old_objects_point_at_young_ones", function(t) return 4 * t end, function(t)
  old.cell.link, old.cells[t * 37 % 1000] = Cell { value = t }, Cell { value = t }
  old.slots[t % 100] = Slot { cell = Cell { value = t } }
  old.owner.slot:refill_out_of_line(t)
  return old.cell.link.value + old.cells[t * 37 % 1000].value
    + old.slots[t % 100].cell.value + old.owner.slot.cell.value
end)

local two_results = vm.noinline(function(t) return young(t), Slot { cell = young(t) } end)
every_turn("results_and_pending_arguments_are_roots", doubled, function(t)
  local cell, slot = two_results(t)
  return (function(a, b) return a.value + b.cell.value end)(cell, slot, collect(t))
end)

local function descend(depth, t)
  local mine = Cell { link = young(t) }
  if depth == 0 then return read_after_collecting(mine, t) end
  return descend(depth - 1, t) + read_after_collecting(mine, 1)
end
every_turn("every_frame_of_a_recursion_has_roots", function(t) return 4 * t end, function(t) return descend(3, t) end)

local Thunk = vm.func({}, vm.i64)
every_turn("a_closure_moves_while_it_runs", doubled, function(t)
  local cell = young(t)
  return on_heap(vm.as(Thunk, function()
    collect(t)
    cell = young(cell.value + t)
    collect(t)
    return cell.value
  end))()
end)
