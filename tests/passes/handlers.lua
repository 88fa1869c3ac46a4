-- Nothing in the scope is a call, so its handler cannot be reached, and no longer makes the span escape.
local vm = require "escapement"
local Span = vm.class("Span", { began = vm.i64 })
function Span.close() end

local function run(n)
  for span in vm.using(Span { began = n }) do n = n + span.began end
  return n
end

vm.case("handlers", {
  options = { model = "jdk21" }, setup = function() return 3 end, run = run, expect = { result = 6 },
})
