-- The threads and channels of docs/threads.md, on coroutines. The main thread runs the others while it waits.
local generators = require "generators"
local objects = require "objects"
local trap = require "trap"

local vm, threads = objects.vm, {}
local ready

function threads.reset() ready = {} end

local function wake(waiters) ready[#ready + 1] = table.remove(waiters, 1) end

local function wait_here(waiters)
  local running = coroutine.running()
  local turn = running or {}
  waiters[#waiters + 1] = turn
  if running then return coroutine.yield() end
  while true do
    local next_up = table.remove(ready, 1) or trap("deadlock")
    if next_up == turn then return end
    -- A main thread's turn that is not this one was left by a call that trapped.
    if type(next_up) == "thread" then
      local ok, problem = coroutine.resume(next_up)
      if not ok then error(problem, 0) end
    end
  end
end

local function wait(waiters)
  generators.on_thread(function() wait_here(waiters) end)
end

function vm.spawn(body)
  local joiners, has_ended, result = {}, false, nil
  ready[#ready + 1] = coroutine.create(function()
    result, has_ended = body(), true
    while joiners[1] do wake(joiners) end
  end)
  return {
    join = function()
      while not has_ended do wait(joiners) end
      return objects.copy(result)
    end,
  }
end

function vm.channel(T)
  local function new(capacity)
    local items, sent, received, senders, receivers, deliverers = {}, 0, 0, {}, {}, {}
    local channel = {}
    function channel:send(item)
      item = T.convert(item)
      while sent - received == math.max(tonumber(capacity), 1) do wait(senders) end
      local number = sent
      items[number], sent = item, sent + 1
      wake(receivers)
      while capacity == 0 and received <= number do wait(deliverers) end
    end
    function channel:receive()
      while sent == received do wait(receivers) end
      received = received + 1
      wake(senders)
      wake(deliverers)
      return items[received - 1]
    end
    return channel
  end
  return { new = new }
end

return threads
