-- A fresh point meets a shared one and is then only read. The read is copied, so the fresh one is no longer merged.
local vm = require "escapement"
local Point = vm.class("Point", { x = vm.i64 })
local G = vm.statics { is_fresh = vm.bool }

local function run(shared)
  G.is_fresh = not G.is_fresh
  local point = shared
  if G.is_fresh then point = Point { x = 3 } end
  return point.x
end

vm.case("split-reads", {
  options = { model = "jdk25" },
  setup = function() return Point { x = 3 } end,
  run = run,
  expect = { result = 3, max_bytes = 0 },
})
