local vm = require "escapement"
local fails = require "support.fails"

local Numbers, Thunk = vm.channel(vm.i64), vm.func({}, vm.i64)

local function doubler(rt)
  local inbox, outbox = rt:call(function() return Numbers.new(1), Numbers.new(1) end)
  rt:call(function(from, to)
    vm.spawn(function()
      while true do
        local n = from:receive()
        assert(n >= 0, "negative")
        to:send(2 * n)
      end
    end)
  end, inbox, outbox)
  return inbox, outbox
end

-- A thread lives from one call to the next, at whatever depth the C stack is.
local rt = vm.runtime {}
local inbox, outbox = doubler(rt)
inbox:send(4)
assert(outbox:receive() == 8)
rt:collect "full"
string.gsub("x", "x", function()
  inbox:send(5)
  assert(outbox:receive() == 10)
end)

-- A deadlock ends only the call. A trap ends its thread too.
fails("deadlock", function() return outbox:receive() end)
inbox:send(6)
assert(outbox:receive() == 12)
fails("negative.*in the thread spawned at", function() inbox:send(-1) end)
inbox:send(7)
fails("deadlock", function() return outbox:receive() end)

-- Optimised code cannot go on once a new class has made its assumptions false.
rt = vm.runtime { tier = "optimize", no_native = true }
inbox, outbox = doubler(rt)
inbox:send(1)
assert(outbox:receive() == 2)
rt:call(function() return vm.as(Thunk, function() return 1 end)() end)
fails("waiting in optimised code", function() inbox:send(2) end)
