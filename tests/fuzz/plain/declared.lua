-- vm.typed, vm.var and vm.bind. emit.lua adds the conversion after each store to a declared variable.
local objects = require "objects"
local trap = require "trap"
local vm = objects.vm

function vm.var(T, value) return T.convert(value) end

function vm.typed(parameters, Result, f, is_method)
  local function returned(first, ...) return Result.convert(first), ... end
  return function(...)
    local arguments = { ... }
    -- Converting a struct copies it, and `self` has to act in place.
    for i = is_method and 2 or 1, #parameters do arguments[i] = parameters[i].convert(arguments[i]) end
    return returned(f(unpack(arguments, 1, #parameters)))
  end
end

function vm.bind(receiver, name)
  if receiver == nil then trap("null") end
  return function(...) return receiver[name](receiver, ...) end
end
