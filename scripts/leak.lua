-- Finding a leak: docs/lessons/leak.md.
-- Each operation opens a window and closes the oldest. A window listens to the clock for as long as it is open.
local vm = require "escapement"
local it = require "escapement.iterators"

local Listener = vm.func({ vm.i64 })
local Window = vm.class("Window", { shown = vm.i64, pixels = vm.array(vm.i64), on_tick = Listener })
local Desktop = vm.class("Desktop", { opened = vm.i64, windows = vm.array(Window), listeners = it.List(Listener) })

local function open(desktop)
  local window = Window { pixels = vm.array(vm.i64)(10) }
  window.on_tick = function(time) window.shown = time end
  desktop.listeners:add(window.on_tick)
  return window
end

local function stop_listening(listeners, listener)
  for i = 0, listeners:count() - 1 do
    if listeners:get(i) == listener then return listeners:remove_at(i) end
  end
end

vm.case("windows", {
  params = { forgets = { false, true } },
  options = { ops = 20000, rounds = 5 },
  setup = function() return Desktop { windows = vm.array(Window)(100), listeners = it.List(Listener).new() } end,
  run = function(desktop, p)
    local slot = desktop.opened % #desktop.windows
    local oldest = desktop.windows[slot]
    if oldest and not p.forgets then stop_listening(desktop.listeners, oldest.on_tick) end
    desktop.windows[slot] = open(desktop)
    desktop.opened = desktop.opened + 1
  end,
  expect = function(p) return { max_growth_per_op = p.forgets and 152 or 0 } end,
})
