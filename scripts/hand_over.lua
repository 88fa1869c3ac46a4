-- A worker thread sums a list. Sending it the iterator allocates; sending it the list does not.
--   escapement explain scripts/hand_over.lua
local vm = require "escapement"
local it = require "escapement.iterators"

local List, Sums = it.ArrayList(it.Integer), vm.channel(vm.i64)

local function drain(cursor)
  local sum = 0
  while cursor:has_next() do sum = sum + cursor:next().value end
  return sum
end

-- `pack` makes the message from the list, and `work` is what the worker does with it.
local function case(name, Message, pack, work, bytes)
  local Mailbox = vm.channel(Message)
  local Office = vm.class("Office", { list = List, mailbox = Mailbox, sums = Sums })
  vm.case(name, {
    options = { model = { "native", "jdk25" } },
    setup = function()
      local office = Office { list = List.new(), mailbox = Mailbox.new(1), sums = Sums.new(1) }
      for n = 0, 7 do office.list:add(it.Integer.of(n)) end
      vm.spawn(function()
        while true do office.sums:send(work(office.mailbox:receive())) end
      end)
      return office
    end,
    run = function(office)
      office.mailbox:send(pack(office.list))
      return office.sums:receive()
    end,
    expect = { result = 28, bytes_per_op = bytes },
  })
end

case("send_the_iterator", it.Iterator(it.Integer), function(list) return list:iterator() end, drain, 32)
case("send_the_list", List, function(list) return list end, function(list) return drain(list:iterator()) end, 0)
