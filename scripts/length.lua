-- A cursor costs the same for any list, so its cost for each element falls as the list grows.
-- Every operation visits the same number of elements: a short list many times, or a long one once.
--   escapement run scripts/length.lua
local vm = require "escapement"
local it = require "escapement.iterators"

local ELEMENTS = 262144
local List, Ints = it.List(vm.i32), it.Enumerable(vm.i32)
local G = vm.statics { kept = vm.any }

local function case(name, escapes)
  local traverse = vm.noinline(function(list)
    local cursor, sum = vm.as(Ints, list):iterator(), 0
    if escapes then G.kept = cursor end
    while cursor:move_next() do sum = sum + cursor:current() end
    return sum
  end)

  vm.case(name, {
    params = { length = { 4, 16, 1024, ELEMENTS } },
    setup = function(p)
      local list = List.new()
      for _ = 1, p.length do list:add(1) end
      return list
    end,
    run = function(list, p)
      local sum = 0
      for _ = 1, math.floor(ELEMENTS / p.length) do sum = sum + traverse(list) end
      return sum
    end,
    expect = function(p)
      local traversals = math.floor(ELEMENTS / p.length)
      return { result = traversals * p.length, bytes_per_op = { native = escapes and 32 * traversals or 0 } }
    end,
  })
end

case("contained_cursor", false)
case("escaping_cursor", true)
