-- C# makes a method's closure on entry, so a lambda that only a cache miss reaches costs every hit.
--   escapement explain scripts/slow_path.lua
local vm = require "escapement"
local i32, typed = vm.i32, vm.typed

local Catalog = vm.class("Catalog", { prices = vm.array(i32), markup = i32 })
local with_retry = vm.noinline(typed({ vm.func({}, i32) }, i32, function(attempt) return attempt() end))

Catalog.price = typed({ Catalog, i32 }, i32, function(self, id)
  if self.prices[id] ~= 0 then return self.prices[id] end
  self.prices[id] = with_retry(function() return id * 100 + self.markup end)
  return self.prices[id]
end)

Catalog.load = typed({ Catalog, i32 }, i32, function(self, id)
  self.prices[id] = with_retry(function() return id * 100 + self.markup end)
  return self.prices[id]
end)

Catalog.price_or_load = typed({ Catalog, i32 }, i32, function(self, id)
  if self.prices[id] ~= 0 then return self.prices[id] end
  return self:load(id)
end)

local function case(name, run, bytes)
  vm.case(name, {
    options = { model = { "jdk25", "net10" } },
    setup = function() return Catalog { prices = vm.array(i32)(16), markup = 7 } end,
    run = run,
    expect = { result = 307, bytes_per_op = bytes },
  })
end

case("lambda_in_the_method", function(catalog) return catalog:price(3) end, { jdk25 = 0, net10 = 32 })
case("lambda_in_its_own_method", function(catalog) return catalog:price_or_load(3) end, 0)
