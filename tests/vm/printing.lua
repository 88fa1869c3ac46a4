-- Each case runs with and without its print. test_lua_library.py reads the lines, and compares the bytes.
local vm = require "escapement"

local Point = vm.class("Point", { x = vm.i64, name = vm.string })
local Span = vm.struct("Span", { from = vm.i32, to = vm.f64 })

for _, prints in ipairs { true, false } do
  vm.case(prints and "printing" or "silent", {
    setup = function() return 7 end,
    run = function(n)
      local point, text = Point { x = n }, "é" .. n
      if prints then
        print(n, n / 2, "→ 5%d", text, text:char_at(0), n > 1, nil, point, point.name, Span { from = n })
      end
      return point.x + #text
    end,
  })
end

local Money = { __tostring = function(self) return "$" .. self.amount end }

vm.case("plain_values", {
  setup = function() return 7 end,
  run = function(n)
    local counts, money = { n }, setmetatable({ amount = n }, Money)
    local _, problem = pcall(function() error("no " .. n, 0) end)
    print(counts[1], counts[n], money, problem, vm.as(vm.any, "a" .. n))
  end,
})
