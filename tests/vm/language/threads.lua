local vm = require "escapement"
local check = require "check"

local Box = vm.class("Box", { n = vm.i64 })
local Pair = vm.struct("Pair", { box = Box, weight = vm.f64 })
local Numbers, Boxes, Pairs = vm.channel(vm.i64), vm.channel(Box), vm.channel(Pair)
local G = vm.statics { log = vm.i64, kept = Box }

local function note(digit) G.log = G.log * 10 + digit end

check.returns("join_gives_the_result_each_time", 28, function(n)
  local thread = vm.spawn(function() return Box { n = 2 * n } end)
  return thread:join().n + thread:join().n
end)

check.returns("a_result_may_be_a_struct_a_float_or_nothing", 10, function(n)
  local pair = vm.spawn(function() return Pair { box = Box { n = n }, weight = 0.5 } end)
  local float, nothing = vm.spawn(function() return 2.5 end), vm.spawn(function() end)
  nothing:join()
  return pair:join().box.n + pair:join().weight + float:join()
end)

check.returns("threads_run_in_order_and_only_when_another_waits", 12345, function()
  G.log = 0
  local first = vm.spawn(function() note(2) end)
  local second = vm.spawn(function() note(3) end)
  note(1)
  first:join()
  note(4)
  second:join()
  note(5)
  return G.log
end)

check.returns("several_threads_join_one", 21, function(n)
  local go = Numbers.new(1)
  local source = vm.spawn(function() return go:receive() end)
  local a, b = vm.spawn(function() return source:join() end), vm.spawn(function() return source:join() end)
  vm.spawn(function() go:send(n) end)
  return source:join() + a:join() + b:join()
end)

for capacity = 0, 3 do
  check.returns("a_channel_keeps_the_order_at_capacity_" .. capacity, 1234567, function(n)
    local boxes, digits = Boxes.new(capacity), 0
    local producer = vm.spawn(function()
      for i = 1, n do boxes:send(Box { n = i }) end
      boxes:send(nil)
    end)
    for _ = 1, n do digits = digits * 10 + boxes:receive().n end
    assert(boxes:receive() == nil)
    producer:join()
    return digits
  end)
end

check.returns("an_unbuffered_send_waits_for_its_receiver", 123, function()
  G.log = 0
  local numbers = Numbers.new(0)
  vm.spawn(function()
    note(1)
    note(numbers:receive())
  end)
  numbers:send(2)
  note(3)
  return G.log
end)

check.returns("a_channel_carries_structs", 14, function(n)
  local pairs = Pairs.new(1)
  vm.spawn(function() pairs:send(Pair { box = Box { n = n }, weight = 2 }) end)
  local pair = pairs:receive()
  return pair.box.n * pair.weight
end)

check.returns("a_captured_variable_is_shared", 8, function(n)
  vm.spawn(function() n = n + 1 end):join()
  return n
end)

-- Each level holds a heap object, a stack object and a struct's `self` while the other thread collects.
local Walker = vm.struct("Walker", { last = Box })
local Holder = vm.class("Holder", { box = Box })
local read = vm.noinline(function(holder) return holder.box.n end)
function Walker:descend(depth, out)
  if depth == 0 then return 0 end
  local holder = Holder { box = Box { n = depth } }
  self.last = holder.box
  out:send(depth)
  return self:descend(depth - 1, out) + read(holder) + self.last.n
end

check.returns("the_roots_of_a_waiting_thread_move", 28 + 7 + 28, function(n)
  local numbers, sum = Numbers.new(0), 0
  local walker = vm.spawn(function() return Walker():descend(n, numbers) end)
  for _ = 1, n do
    local mine = Holder { box = Box { n = numbers:receive() } }
    vm.collect "young"
    sum = sum + read(mine)
  end
  return walker:join() + sum
end)

check.every_turn("a_thread_waits_above_a_frame_that_left_its_optimised_code", function(turn) return turn + 1 end,
  function(turn)
    local holder, one = Holder { box = Box { n = turn } }, 1
    if turn % check.LATE == 0 then
      G.kept = holder.box
      one = vm.spawn(function()
        vm.collect "full"
        return 1
      end):join()
    end
    return read(holder) + one
  end)
