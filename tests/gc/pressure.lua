-- Programs that are hard on a collector which neither moves old objects nor may pause for long.
local vm = require "escapement"

local Box = vm.class("Box", { value = vm.i64 })
local Boxes, Bytes = vm.array(Box), vm.array(vm.u8)
local Buffers = vm.array(Bytes)
local State = vm.class("State", { boxes = Boxes, buffers = Buffers, turn = vm.i64 })

local function next_turn(state)
  state.turn = state.turn + 1
  return state.turn
end

-- Far more old slots refer to a young object than one pause could update.
vm.case("fills_an_array", {
  setup = function() return State { boxes = Boxes(200000) } end,
  run = function(state)
    local before, box = state.boxes[1234], Box { value = next_turn(state) }
    for k = 0, #state.boxes - 1 do state.boxes[k] = box end
    return before == nil and 0 or before.value
  end,
})

-- Every message outlives many nurseries.
vm.case("keeps_messages", {
  setup = function() return State { buffers = Buffers(9000) } end,
  run = function(state)
    local turn, message = next_turn(state), Bytes(2000)
    local dropped = state.buffers[turn % #state.buffers]
    message[0], state.buffers[turn % #state.buffers] = turn % 100, message
    return dropped == nil and 0 or dropped[0]
  end,
})

-- The sizes keep changing, and one buffer in 16 stays for long, between the others' holes.
vm.case("changes_sizes", {
  setup = function() return State { buffers = Buffers(4000) } end,
  run = function(state)
    local turn = next_turn(state)
    local bytes = bit.lshift(24, bit.rshift(turn, 13) % 8) + turn % 40
    state.buffers[turn % 16 == 0 and 2000 + bit.rshift(turn, 4) % 2000 or turn % 2000] = Bytes(bytes)
  end,
})

-- Each allocation takes much of what is free, and offers one slice.
vm.case("outruns", {
  setup = function()
    local state = State { boxes = Boxes(200000), buffers = Buffers(1) }
    for k = 0, #state.boxes - 1 do state.boxes[k] = Box { value = k } end
    return state
  end,
  run = function(state)
    state.buffers[0] = Bytes(3000000)
    return state.boxes[next_turn(state)].value
  end,
})

-- Half of the heap is free, in holes of 1 KB.
vm.case("fragments", {
  run = function()
    local buffers = Buffers(12000)
    for k = 0, #buffers - 1 do buffers[k] = Bytes(1000) end
    for _ = 1, 30 do
      for k = 0, #buffers - 1, 2 do buffers[k] = Bytes(8) end
    end
    buffers[0], buffers[2] = Bytes(2000000), Bytes(2000000)
    return #buffers[1]
  end,
})
