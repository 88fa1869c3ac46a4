local vm = require "escapement"
local it = require "escapement.iterators"
local fails = require "support.fails"

local rt = vm.runtime { model = "net10" }

local function drain(...)
  local before, elements = rt:stats().bytes, {}
  for x in rt:each(...) do elements[#elements + 1] = tostring(x) end
  return table.concat(elements, " "), rt:stats().bytes - before
end

local function filled(List)
  local list = rt:call(function() return List.new() end)
  for i = 1, 3 do list:add(i) end
  return list
end

local list = filled(it.List(vm.i32))
local text, bytes = drain(list)
assert(text == "1 2 3" and bytes == 0)
text, bytes = drain(list, it.Enumerable(vm.i32))
assert(text == "1 2 3" and bytes == 40)
assert(drain(filled(it.ArrayList(vm.i32))) == "1 2 3")
assert(drain(rt:call(function() return vm.array(vm.any)(2) end)) == "false false")

local G, Once = vm.statics { disposals = vm.i32 }, vm.struct("Once", { done = vm.bool })
function Once:iterator() return self end
function Once:move_next()
  self.done = not self.done
  return self.done
end
function Once.current() return 7 end
function Once.dispose() G.disposals = G.disposals + 1 end
assert(drain(rt:call(function() return Once() end)) == "7")
assert(rt:call(function() return G.disposals end) == 1)

fails("while", function() for x in rt:each(list) do list:add(x) end end)
fails("takes a handle, not a table", rt.each, rt, {})
