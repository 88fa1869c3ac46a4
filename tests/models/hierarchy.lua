-- Which virtual calls each model makes directly, with no profile to guess from. The argument is freed only then.
local vm = require "escapement"

local Point = vm.class("Point", { x = vm.i32 })
local Reader = vm.methods(vm.class "Reader", { read = vm.func({ Point }, vm.i32) })
function Reader:read(point) return point.x end
local Heir, Other, Rebel = vm.class("Heir", {}, Reader), vm.class("Other", {}, Reader), vm.class("Rebel", {}, Reader)
function Rebel:read(point) return -point.x end

local function case(name, Static, First, Second, bytes_by_model)
  for model, bytes in pairs(bytes_by_model) do
    vm.case(name .. "_" .. model, {
      options = { model = model, tier = "optimize" },
      setup = function() return vm.array(Static) { First(), Second() } end,
      run = function(readers) return readers[0]:read(Point { x = 3 }) end,
      expect = { result = 3, bytes_per_op = bytes },
    })
  end
end

case("one_body", Reader, Heir, Other, { jdk25 = 0, net10 = 24 })
case("two_bodies", Reader, Heir, Rebel, { jdk25 = 16, net10 = 24 })
case("sealed", Heir, Heir, Heir, { jdk25 = 0, net10 = 0 })
