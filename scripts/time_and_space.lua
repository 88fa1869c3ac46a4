-- Time against space: docs/lessons/time-and-space.md.
-- A table of records, of which each operation replaces one at random. What is alive never changes in size.
local vm = require "escapement"

local Record = vm.class("Record", { key = vm.i64, values = vm.array(vm.i64) })
local Store = vm.class("Store", { seed = vm.i64, records = vm.array(Record) })

local function record(key) return Record { key = key, values = vm.array(vm.i64)(8) } end

vm.case("replace", {
  params = { records = 50000 },
  setup = function(p)
    local store = Store { seed = 1, records = vm.array(Record)(p.records) }
    for i = 0, p.records - 1 do store.records[i] = record(i) end
    return store
  end,
  run = function(store)
    store.seed = store.seed * 48271 % 2147483647
    store.records[store.seed % #store.records] = record(store.seed)
  end,
  expect = { max_bytes = 104 },
})
