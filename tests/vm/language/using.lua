-- vm.using: one turn, and a disposal on every way out.
local vm = require "escapement"
local check = require "check"
local equal = check.equal
-- luacheck: ignore 512

local Log = vm.class("Log", { digits = vm.i64 })
function Log:add(digit) self.digits = self.digits * 10 + digit end

local Scope = vm.class("Scope", { log = Log, id = vm.i32 })
function Scope:dispose() self.log:add(self.id) end
function Scope:close() self.log:add(9) end

local File = vm.class("File", { log = Log })
function File:close() self.log:add(8) end

local Tally = vm.struct("Tally", { log = Log, count = vm.i32 })
function Tally:bump() self.count = self.count + 1 end
function Tally:dispose() self.log:add(self.count) end

local Disposable = vm.interface("Disposable", { dispose = vm.func({}) })

check.holds("using_runs_once_and_disposes_inside_out", function(n)
  local log = Log()
  for outer in vm.using(Scope { log = log, id = 1 }) do
    for _ in vm.using(File { log = log }) do
      if n > 3 then log:add(outer.id + 1) else log:add(0) end
    end
    log:add(3)
  end
  for _ in vm.using(Scope { log = log, id = 6 }) do
    for _ in vm.using(Scope { log = log, id = 5 }) do
      for _ in vm.using(Scope { log = log, id = 4 }) do end
    end
  end
  equal(log.digits, 2831456)
end)

local function ends_inside(log, n)
  for _ in vm.using(Scope { log = log, id = 1 }) do
    if n > 5 then return log.digits + 100 end
    return log.digits
  end
end

check.holds("using_may_end_a_function", function(n)
  local log = Log()
  equal(ends_inside(log, n), 100)
  equal(ends_inside(log, 0), 1)
  equal(log.digits, 11)
end)

check.holds("using_disposes_on_break_and_goto", function(n)
  local log = Log()
  for i = 1, 3 do
    for _ in vm.using(Scope { log = log, id = i }) do
      if i == 1 then break end
      if i == 2 then goto continue end
      log:add(n)
    end
    log:add(0)
    ::continue::
  end
  equal(log.digits, 102730)
end)

check.holds("using_skips_nil", function(n)
  local log = Log()
  for i = 6, 8 do
    for _ in vm.using(vm.as(Disposable, i == n and Scope { log = log, id = 1 } or nil)) do log:add(i) end
  end
  for _ in vm.using(nil) do log:add(2) end
  equal(log.digits, 67182)
end)

check.holds("using_disposes_of_a_struct_as_the_body_left_it", function(n)
  local log = Log()
  for tally in vm.using(Tally { log = log }) do
    for _ = 1, n do tally:bump() end
    if n > 3 then log:add(1) end
  end
  equal(log.digits, 17)
end)

check.holds("using_disposes_of_the_original_after_an_assignment", function()
  local log = Log()
  for scope in vm.using(Scope { log = log, id = 1 }) do
    log:add(scope.id + 2)
    scope = Scope { log = log, id = 2 }
    log:add(scope.id)
  end
  equal(log.digits, 321)
end)

check.holds("usings_that_end_together", function()
  local log = Log()
  for _ in vm.using(Scope { log = log, id = 1 }) do
    for _ in vm.using(Scope { log = log, id = 2 }) do log:add(3) end
  end
  equal(log.digits, 321)
end)
