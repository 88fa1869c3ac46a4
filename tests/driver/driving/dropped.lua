-- Runtimes that are dropped without closing do not pile up, however small they look to Lua.
local vm = require "escapement"

local function most_alive(count, use)
  local alive, most = setmetatable({}, { __mode = "k" }), 0
  for _ = 1, count do
    local rt = vm.runtime()
    use(rt)
    alive[rt] = true
    local now = 0
    for _ in pairs(alive) do now = now + 1 end
    most = math.max(most, now)
  end
  return most
end

-- Lua's collector waits for its own heap to double, so a large one would put it off.
local ballast = ("x"):rep(8 * 2 ^ 20)
local idle = most_alive(300, function() end)
assert(idle <= 40, idle)

local Bytes, G = vm.array(vm.u8), vm.statics { kept = vm.any }
local function fill() G.kept = Bytes(64 * 1024 * 1024) end
local full = most_alive(12, function(rt) rt:call(fill) end)
assert(full <= 4 and #ballast > 0, full)
