-- What a library may tell the models, and ask of them.
local vm = require "escapement"

local Point = vm.class("Point", { x = vm.i32 })

-- The argument is freed exactly when the call is inlined, which HotSpot does up to 325 bytes.
for bytes, allocated in pairs { [325] = 0, [326] = 16 } do
  local read = vm.sized(bytes, function(point) return point.x end)
  vm.case("sized_" .. bytes, {
    options = { model = "jdk25" },
    run = function() return read(Point { x = 3 }) end,
    expect = { result = 3, bytes_per_op = allocated },
  })
end

-- Only a constant can be given to a generic.
local constant = vm.generic(function(n) return n end)
for model, release in pairs { native = 1000, jdk21 = 21, jdk25 = 25, net8 = 8, net9 = 9, net10 = 10 } do
  vm.case("release_of_" .. model, {
    options = { model = model },
    run = function() return constant(vm.release()) end,
    expect = { result = release },
  })
end
