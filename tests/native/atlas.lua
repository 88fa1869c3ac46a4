-- Many calls link fresh objects into a structure that ends up in a static. Inlining them would free nothing.
local vm = require "escapement"

local Town = vm.class("Town")
local Towns = vm.array(Town)
local Bag = vm.class("Bag", { items = Towns, count = vm.i32 })
vm.fields(Town, { id = vm.i32, from = Bag, to = Bag })
local Atlas = vm.class("Atlas", { towns = Bag, roads = vm.i32 })
local G = vm.statics { atlas = Atlas }

local function bag() return Bag { items = Towns(1) } end
function Bag:reserve(count)
  if count <= #self.items then return end
  local larger = Towns(2 * count)
  for i = 0, #self.items - 1 do larger[i] = self.items[i] end
  self.items = larger
end
function Bag:add(town)
  self:reserve(self.count + 1)
  self.items[self.count] = town
  self.count = self.count + 1
end

function Atlas:town(id)
  self.towns:reserve(id + 1)
  local town = self.towns.items[id]
  if not town then
    town = Town { id = id, from = bag(), to = bag() }
    self.towns.items[id] = town
  end
  return town
end
function Atlas:road(a, b)
  local from, to = self:town(a), self:town(b)
  from.to:add(to)
  to.from:add(from)
  self.roads = self.roads + 1
end
function Atlas:square(at)
  self:road(at, at + 1); self:road(at + 1, at + 2); self:road(at + 2, at + 3); self:road(at + 3, at)
  return at + 3
end
function Atlas:district(at)
  local last = self:square(self:square(self:square(at)))
  self:road(last, at)
  return last
end

vm.case("atlas", {
  run = function()
    local atlas, at = Atlas { towns = bag() }, 0
    for _ = 1, 5 do
      for _ = 1, 10 do at = atlas:district(atlas:square(at)) end
      at = atlas:district(at)
    end
    G.atlas = atlas
    return atlas.roads
  end,
  expect = { result = 915 },
})
