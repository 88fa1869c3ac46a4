-- On .NET a lambda that captures a variable is two objects: a closure and a delegate. .NET 10 frees only the second.
--   escapement explain scripts/lambda.lua
local vm = require "escapement"

local function case(name, run, bytes)
  vm.case(name, {
    options = { model = { "net9", "net10" } },
    setup = function() return 7 end,
    run = run,
    expect = { result = 17, bytes_per_op = bytes },
  })
end

local Unary, Binary = vm.func({ vm.i32 }, vm.i32), vm.func({ vm.i32, vm.i32 }, vm.i32)

local function capture(offset)
  local shift = vm.as(Unary, function(x) return x + offset end)
  return shift(1) + shift(2)
end

local function pass(offset)
  local shift = vm.as(Binary, function(x, by) return x + by end)
  return shift(1, offset) + shift(2, offset)
end

case("lambda_captures", capture, { net9 = 88, net10 = 24 })
case("lambda_takes_argument", pass, 0)
