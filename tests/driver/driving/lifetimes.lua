local vm = require "escapement"
local fails = require "support.fails"

local Cell = vm.class("Cell", { value = vm.i32 })
local function new_cell(value) return Cell { value = value } end
local function read(cell) return cell.value end

local first, second = vm.runtime(), vm.runtime { model = "jdk25", gc = "none" }
local mine, theirs = first:call(new_cell, 1), second:call(new_cell, 2)
assert(mine.value == 1 and theirs.value == 2 and mine ~= theirs)
fails("different runtime", first.call, first, read, theirs)
second:close()
second:close()
fails("closed", first.call, first, read, theirs)
fails("closed", function() return theirs.value end)
fails("closed", second.call, second, new_cell, 1)
assert(tostring(theirs) == "handle of a closed runtime")

local boehm = vm.runtime { gc = "boehm" }
fails("one Boehm heap", vm.runtime, { gc = "boehm" })
boehm:close()

fails("a runtime has one gc", vm.runtime, { gc = "gen,none" })
fails("unknown option 'ops'", vm.runtime, { ops = 1 })
fails("nursery", vm.runtime, { nursery = "8M", heap = "4M" })

-- A handle keeps its runtime alive, even one that was opened in a coroutine that has gone.
local orphan = coroutine.wrap(function() return vm.runtime():call(new_cell, 3) end)()
collectgarbage()
collectgarbage()
assert(orphan.value == 3)

-- Opening and closing leaves nothing behind: no Lua memory, no mappings and, under ASan, no C memory.
local function cycle(count)
  for i = 1, count do
    local rt = vm.runtime { tier = i % 50 == 0 and "optimize" or "auto", gc = i % 10 == 1 and "boehm" or "gen" }
    local cell = rt:call(new_cell, i)
    rt:collect("young")
    assert(cell.value == i)
    rt:close()
  end
  collectgarbage()
  collectgarbage()
  local statm = assert(io.open("/proc/self/statm"))
  local mapped_pages = statm:read("*n")
  statm:close()
  return collectgarbage("count"), mapped_pages
end
local lua_kib, pages = cycle(50)
local later_lua_kib, later_pages = cycle(1000)
assert(later_lua_kib - lua_kib < 200, later_lua_kib - lua_kib)
assert(later_pages - pages < 200000, later_pages - pages) -- ASan's quarantine grows; one heap alone maps far more
