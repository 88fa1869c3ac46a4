-- Sweeps the nursery's size against pauses. A larger nursery pauses less often, and gives objects time to die
-- before they are copied; but while they do survive, each pause has more to copy.
--   escapement run nursery_sweep.lua      or      luajit nursery_sweep.lua
local vm = require "escapement"

local Message = vm.class("Message", { id = vm.i64, sent = vm.i64, size = vm.i64 })
local Messages = vm.array(Message)
local Inbox = vm.class("Inbox", { recent = Messages, count = vm.i64 })

-- Every message lives until 20,000 more have come.
local inbox = {
  setup = function() return Inbox { recent = Messages(20000) } end,
  run = function(state)
    state.recent[state.count % #state.recent] = Message { id = state.count }
    state.count = state.count + 1
  end,
}

print(("%8s %7s %10s %10s %10s %14s"):format("nursery", "pauses", "p50 ms", "max ms", "total ms", "promoted bytes"))
for _, nursery in ipairs { "64k", "256k", "1M", "4M", "16M" } do
  local row = vm.measure(inbox, { nursery = nursery, ops = 2000000, rounds = 1 })[1]
  assert(not row.error, row.error)
  local pauses = row.pause_ms
  print(("%8s %7d %10.3f %10.3f %10.3f %14d"):format(
    nursery, pauses.count, pauses.p50, pauses.max, pauses.total, row.promoted_bytes))
end
