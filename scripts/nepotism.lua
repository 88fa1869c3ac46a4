-- Nepotism: a dead object in old space keeps young ones alive. The queue never holds more than 100 jobs, but each job
-- that has left still points at the next, unless `unlink` clears that link.
--   escapement run nepotism.lua --nursery 1M
local vm = require "escapement"

local Job = vm.class("Job")
vm.fields(Job, { next = Job, id = vm.i64 })
local Queue = vm.class("Queue", { head = Job, tail = Job })

local function add(queue)
  local job = Job { id = queue.tail.id + 1 }
  queue.tail.next = job
  queue.tail = job
end

vm.case("queue", {
  params = { unlink = { false, true } },
  options = { warmup = 100000, ops = 1000000, rounds = 4 },
  setup = function()
    local first = Job()
    local queue = Queue { head = first, tail = first }
    for _ = 1, 99 do add(queue) end
    vm.collect("full") -- makes the waiting jobs old, as any full collection would
    return queue
  end,
  run = function(queue, p)
    add(queue)
    local done = queue.head
    queue.head = done.next
    if p.unlink then done.next = nil end
  end,
  expect = { bytes_per_op = 24 },
})
