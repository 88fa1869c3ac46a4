-- While marking is under way, the only reference to an old object is taken from where the marker has yet to look and
-- put where it has looked already. Each case moves it through another kind of place, and checks the object later.
local vm = require "escapement"

local Item = vm.class("Item")
vm.fields(Item, { value = vm.i64, twin = Item })
local Slot = vm.struct("Slot", { count = vm.i32, item = Item })
local Holder = vm.class("Holder", { item = Item, slot = Slot })
local Items, Slots, Holders = vm.array(Item), vm.array(Slot), vm.array(Holder)
local World = vm.class("World", { items = Items, slots = Slots, holders = Holders, turn = vm.i64 })
local G = vm.statics { item = Item, churn = Items }
local PLACES = 600 -- so that the arrays are scanned in pieces

local function item(value) return Item { value = value, twin = Item { value = -value } } end

local function setup()
  local world = World { items = Items(PLACES), slots = Slots(PLACES), holders = Holders(PLACES) }
  for k = 0, PLACES - 1 do
    world.items[k], world.slots[k] = item(1), Slot { item = item(1) }
    world.holders[k] = Holder { item = item(1), slot = Slot { item = item(1) } }
  end
  G.item, G.churn = item(1), Items(64)
  return world
end

-- Allocates and promotes, so that slices run and freed memory is used again.
local churn = vm.noinline(function(turn)
  for k = 0, 3 do G.churn[(4 * turn + k) % #G.churn] = item(7) end
end)

local function hiding(name, swap)
  vm.case(name, {
    setup = setup,
    run = function(world)
      local turn = world.turn
      world.turn = turn + 1
      local moved = swap(world, turn * 7 % PLACES, turn * 331 % PLACES)
      churn(turn)
      if moved.value ~= 1 or moved.twin.value ~= -1 then error("an object was lost") end
      return moved.value
    end,
  })
end

hiding("fields", function(world, a, b)
  local x, y = world.holders[a], world.holders[b]
  x.item, y.item = y.item, x.item
  return x.item
end)

hiding("arrays", function(world, a, b)
  world.items[a], world.items[b] = world.items[b], world.items[a]
  return world.items[a]
end)

hiding("structs", function(world, a, b)
  world.slots[a], world.holders[b].slot = world.holders[b].slot, world.slots[a]
  return world.slots[a].item
end)

hiding("statics", function(world, a)
  world.items[a], G.item = G.item, world.items[a]
  return G.item
end)

hiding("locals", function(world, a)
  local held = world.items[a]
  world.items[a] = nil
  churn(a)
  world.items[a] = held
  return held
end)

local take = vm.noinline(function(holder, items, a)
  holder.item, items[a] = items[a], nil
end)
hiding("stack_objects", function(world, a)
  local holder = Holder()
  take(holder, world.items, a)
  churn(a)
  world.items[a] = holder.item
  return holder.item
end)
