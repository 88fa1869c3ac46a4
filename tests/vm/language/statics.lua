local vm = require "escapement"
local check = require "check"

local Config = vm.statics({ base = vm.i64 }, function(config) config.base = 999 end)
local Cache
local function look_up(n)
  Cache.calls = Cache.calls + 1
  return Config.base + n
end
Cache = vm.statics({ calls = vm.i64, first = vm.i64 }, function(cache) cache.first = look_up(2) end)

check.returns("an_initialiser_shares_a_helper_with_its_user", 1001, function()
  look_up(0)
  return Cache.first
end)

local Deep
local function descend(n)
  if n > 0 then return descend(n - 1) + Deep.value end
  return Config.base
end
Deep = vm.statics({ value = vm.i64 }, function(deep) deep.value = descend(3) end)
check.returns("an_initialiser_shares_a_recursive_helper", 999 * 8, function(n) return descend(n) end)

local Node = vm.class("Node", { value = vm.i64 })
local function reset(record) record.node = Node { value = 1 } end
local Resettable = vm.statics({ node = Node }, reset)
check.returns("an_initialiser_may_also_be_called", 1, function(n)
  local before = Resettable.node
  before.value = n
  reset(Resettable)
  return Resettable.node ~= before and Resettable.node.value or 0
end)

local Broken = vm.statics({ x = vm.i64 }, function(broken)
  broken.x = 1
  error("half done")
end)
local runtime = vm.runtime()
for _, wanted in ipairs { "half done", "trapped in an earlier call", "trapped in an earlier call" } do
  local has_run, message = pcall(runtime.call, runtime, function() return Broken.x end)
  assert(not has_run and message:find(wanted, 1, true), message)
end
assert(runtime:call(function() return Config.base end) == 999)
runtime:close()
