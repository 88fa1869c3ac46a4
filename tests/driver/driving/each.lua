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

-- However a loop is left, its cursor has been disposed of by the time that anything could tell.
local once = rt:call(function() return Once() end)
local function take_disposals()
  local count = G.disposals
  G.disposals = 0
  return count
end
local function disposals() return rt:call(take_disposals) end
disposals()
for _ = 1, 300 do -- enough for LuaJIT to compile the loops
  for _ in rt:each(once) do -- luacheck: ignore 512
    for _ in rt:each(once) do break end -- luacheck: ignore 512
    assert(disposals() == 1)
    break
  end
  assert(disposals() == 1)
end
fails("oops", function() for _ in rt:each(once) do error "oops" end end)
assert(disposals() == 1)

local paused = coroutine.create(function()
  for _ in rt:each(once) do
    coroutine.yield()
    error "oops"
  end
end)
coroutine.resume(paused)
assert(disposals() == 0)
coroutine.resume(paused)
assert(disposals() == 1)
for _ in rt:each(once) do assert(coroutine.wrap(disposals)() == 0) end
assert(disposals() == 1)

-- An iterator that is called by hand goes on until it ends or is dropped.
local held = { rt:each(once) }
assert(held[1]() == 7 and disposals() == 0)
held[1] = nil
rt:collect()
assert(disposals() == 1)
local left = rt:each(list)
for _ in left do break end -- luacheck: ignore 512
fails("was left", left)

local function add(a, b) return a + b end
fails("%.lua:%d+: .*rt:call takes 2 arguments.* given 3", rt.call, rt, add, 1, 2, 3)
fails("rt:call takes.* given 0", rt.call, rt, it.List(vm.i32).add)
fails("rt:stats takes 0", rt.stats, rt, 1)
fails("rt:collect takes.* given 2", rt.collect, rt, "full", true)
fails("rt:on_gc takes.* given 0", rt.on_gc, rt)
fails("rt:each takes.* given 3", rt.each, rt, list, it.Enumerable(vm.i32), 1)
fails("write a colon", rt.close)
fails("add.* takes.* given 3", function() list:add(1, 2, 3) end)
fails("add.* takes.* given 0", function() list:add() end)
require "escapement.dotnet"
fails("sum.* takes.* given 3", function() list:sum(add, 2, 3) end)
fails("move_next.* takes.* given 1", function() once:move_next(1) end)
fails("vm.case takes.* given 3", vm.case, "c", { run = add }, {})
fails("vm.measure takes.* given 3", vm.measure, "c", {}, {})
fails("vm.runtime takes.* given 2", vm.runtime, {}, {})

fails("while", function() for x in rt:each(list) do list:add(x) end end)
fails("takes a handle, not a table", rt.each, rt, {})
