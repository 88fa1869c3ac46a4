-- Threads and channels, as VM code over the scheduler's queues. Whoever is woken tests its condition again, since
-- another thread may have run in between.
local vm = require "escapement.language"
local front = require "escapement.front"

local function primitive(name)
  local function only_in_vm_code() error("threads work only in VM code: move this into a case's setup or run", 3) end
  front.intrinsics[only_in_vm_code] = "threads." .. name
  return only_in_vm_code
end

-- `share` tells the escape analysis why a value gets away. It comes before the store that hands the value over, because
-- the first reason found is the one kept.
local share, start = primitive "share", primitive "start"
local new_queue, wait, wake = primitive "new_queue", primitive "wait", primitive "wake"

local threads = {}

-- Threads with one type of result share a base, so that a variable can hold any of them.
local Joinable = vm.generic(function(Result)
  local T = vm.class(("Thread(%s)"):format(tostring(Result)), { result = Result, ended = vm.i64 })

  -- `ended` is the queue of those that join it, or 0 once it has.
  function T:join()
    while self.ended ~= 0 do wait(self.ended) end
    return self.result
  end
  return T
end)

local Thread = vm.generic(function(Body, Result)
  local T = vm.class("Thread", { body = Body }, Joinable(Result))

  function T:run()
    local body = self.body
    local result = body()
    share(result)
    self.result = result
    while wake(self.ended) do end
    self.ended = 0
  end
  return T
end)

local function run(thread) thread:run() end

---Runs `body` on another thread, from the next time that this one waits. For VM code.
---@generic R
---@param body fun(): R
---@return { join: fun(self: table): R }
function threads.spawn(body)
  share(body)
  local thread = Thread(vm.typeof(body), vm.result_type(body)) { body = body, ended = new_queue() }
  start(thread, run)
  return thread
end

---A queue between threads, with `new(capacity)`, `send(x)` and `receive()`.
---@type fun(T: escapement.Type): escapement.Type
threads.channel = vm.generic(function(T)
  front.expect_type(T, "the element of vm.channel")
  local Items = vm.array(T)
  local Channel = vm.class(("Channel(%s)"):format(tostring(T)), {
    items = Items, sent = vm.i64, received = vm.i64, is_unbuffered = vm.bool,
    has_room = vm.i64, has_item = vm.i64, is_taken = vm.i64, -- queues
  })

  function Channel.new(capacity)
    assert(capacity >= 0, "a channel's capacity must be 0 or more, not %d", capacity)
    return Channel {
      items = Items(math.max(capacity, 1)), is_unbuffered = capacity == 0,
      has_room = new_queue(), has_item = new_queue(), is_taken = new_queue(),
    }
  end

  -- The item is converted before it is shared, so that a box or a delegate is known to be handed over too.
  Channel.send = vm.typed({ Channel, T }, nil, function(self, item)
    share(item)
    assert(self.items ~= nil, "this channel has no buffer: make it with new(capacity)")
    while self.sent - self.received == #self.items do wait(self.has_room) end
    local number = self.sent
    self.items[number % #self.items], self.sent = item, number + 1
    wake(self.has_item)
    while self.is_unbuffered and self.received <= number do wait(self.is_taken) end
  end)

  Channel.receive = vm.typed({ Channel }, T, function(self)
    assert(self.items ~= nil, "this channel has no buffer: make it with new(capacity)")
    while self.sent == self.received do wait(self.has_item) end
    local at = self.received % #self.items
    local item = self.items[at]
    self.items[at], self.received = vm.zero(T), self.received + 1
    wake(self.has_room)
    if self.is_unbuffered then wake(self.is_taken) end
    return item
  end)
  return Channel
end)

return threads
