-- Lua's three kinds of iterator, each used on the spot and each kept where it outlives its loop.
--   escapement explain scripts/lua_iterators.lua
local vm = require "escapement"

local function closure(limit)
  local i = 0
  return function()
    i = i + 1
    if i <= limit then return i end
  end
end

local function step(limit, i)
  if i < limit then return i + 1 end
end
local function stateless(limit) return step, limit, 0 end

local function wrapped(limit)
  return coroutine.wrap(function()
    for i = 1, limit do coroutine.yield(i) end
  end)
end

local function add_cases(name, iterate, escaping_bytes)
  local function setup() return { limit = 8 } end
  vm.case(name .. "_contained", {
    setup = setup,
    run = function(state)
      local sum = 0
      for i in iterate(state.limit) do sum = sum + i end
      return sum
    end,
    expect = { result = 36, bytes_per_op = { native = 0 } },
  })
  vm.case(name .. "_escaping", {
    setup = setup,
    run = function(state)
      local sum = 0
      local iterator, invariant, first = iterate(state.limit)
      state.last = iterator
      for i in iterator, invariant, first do sum = sum + i end
      return sum
    end,
    expect = { result = 36, bytes_per_op = { native = escaping_bytes } },
  })
end

add_cases("closure", closure, 40)
add_cases("stateless", stateless, 0)
add_cases("coroutine", wrapped, 80)
