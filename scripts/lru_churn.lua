-- A cache that replaces a random entry at each operation. Every new object is stored in an old array and outlives a
-- young collection: the worst case for a generational collector.
--   escapement run lru_churn.lua --ops 2000000 --rounds 10 --gc gen,boehm,boehm-incremental
--   escapement run lru_churn.lua --ops 2000000 --rounds 10 --nursery 1M     shorter pauses, and more of them
local vm = require "escapement"

local Entry = vm.class("Entry")
vm.fields(Entry, { value = vm.i64, owner = Entry })
local Slots = vm.array(Entry)
local Cache = vm.class("Cache", { slots = Slots, anchor = Entry, x = vm.i64 })

vm.case("lru_churn", {
  params = { size = 1000000 },
  setup = function(p)
    local cache = Cache { slots = Slots(p.size), anchor = Entry(), x = 1 }
    for k = 0, p.size - 1 do cache.slots[k] = Entry { value = k, owner = cache.anchor } end
    return cache
  end,
  run = function(cache)
    local x = (cache.x * 1664525 + 1013904223) % 4294967296
    local slot = bit.rshift(x, 8) % #cache.slots
    local evicted = cache.slots[slot].value
    cache.x, cache.slots[slot] = x, Entry { value = x, owner = cache.anchor }
    return evicted
  end,
})
