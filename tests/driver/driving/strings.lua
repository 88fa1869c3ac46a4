-- A Lua string that is passed in is a string on the heap, unless the code needs it as a constant.
local vm = require "escapement"
local net = require "escapement.dotnet"
local fails = require "support.fails"

local function length(text) return #text end
local function joined(a, b, c) return a .. b .. c end
local Pair = vm.class("Pair", { first = vm.string, second = vm.string, mark = vm.char })
local function assign(pair, name, text) pair[name] = text end

for model, bytes in pairs { native = 24, jdk25 = 48, net10 = 40 } do
  local rt = vm.runtime { model = model, no_native = true, nursery = "64k", heap = "1M" }
  assert(rt:call(length, "sept é") == 6 and rt:stats().bytes == bytes, rt:stats().bytes)

  -- More than a runtime has functions for, and more bytes than its heap holds.
  local pair = rt:call(function() return Pair() end)
  for i = 1, 25000 do
    local text = "a text that is different each time " .. i
    assert(rt:call(length, text) == #text)
    rt:call(assign, pair, i % 2 == 0 and "first" or "second", text)
  end
  assert(pair.first:find " 25000$" and pair.second:find " 24999$")
  rt:call(length, ("x"):rep(100000))
  rt:collect()
  assert(rt:stats().used_bytes < 10000, rt:stats().used_bytes)

  for _, mark in ipairs { "a", "b", "a" } do
    pair.mark = mark
    assert(pair.mark == mark:byte())
  end
  fails("only arrays can be indexed", rt.call, rt, assign, pair, "third", "x")
  fails("Latin%-1", rt.call, rt, length, "€")
  fails("out of memory", rt.call, rt, length, ("x"):rep(2 ^ 21))
  assert(rt:call(length, "") == 0)
  rt:close()

  rt = vm.runtime { model = model, no_native = true, gc_stress = true, gc_verify = true }
  local counts = rt:call(function() return net.Dictionary(vm.string, vm.i32).new() end)
  for i = 1, 20 do
    assert(rt:call(joined, "é", tostring(i), "\0ÿ") == "é" .. i .. "\0ÿ")
    counts:set("key" .. i, i)
  end
  assert(counts:count() == 20 and counts:get("key7") == 7)
  rt:close()
end
