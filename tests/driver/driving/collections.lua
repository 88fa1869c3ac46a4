local vm = require "escapement"
local fails = require "support.fails"

local Bytes = vm.array(vm.u8)
local function new_bytes(count) return Bytes(count) end
local function churn(count)
  for _ = 1, count do vm.opaque(Bytes(1008)) end
end

local rt, events = vm.runtime { nursery = "64k", heap = "32M" }, {}
rt:on_gc(function(event) events[#events + 1] = event end)
rt:call(churn, 1000)
rt:collect("full")
local stats = rt:stats()
assert(stats.bytes == 1024000 and stats.young == 15 and stats.full == 1 and stats.pause_ms.count == #events)
assert(events[1].kind == "young" and events[16].kind == "full" and events[1].before_bytes > events[1].after_bytes)

-- A callback may use the runtime, and its error reaches the caller without losing later events.
local calls = 0
rt:on_gc(function()
  calls = calls + 1
  rt:collect("young")
  if calls == 1 then error("from the callback") end
end)
fails("from the callback", rt.collect, rt, "young")
rt:call(churn, 0)
assert(calls == 2)
rt:on_gc(nil)

-- Dropped handles let go without being asked to; kept ones fill the heap, which stays usable.
for _ = 1, 200 do rt:call(new_bytes, 1000000) end
local kept = {}
fails("out of memory", function()
  for i = 1, 200 do kept[i] = rt:call(new_bytes, 1000000) end
end)
assert(#kept[1] == 1000000)
kept = nil -- luacheck: ignore
rt:collect()
assert(rt:stats().used_bytes < 3000000)

fails('takes "young" or "full"', rt.collect, rt, "old")
fails("takes a function", rt.on_gc, rt, 1)

rt:on_gc(function() rt:close() end)
assert(rt:call(function() vm.collect("young") vm.collect("young") return 5 end) == 5)
fails("closed", rt.stats, rt)
