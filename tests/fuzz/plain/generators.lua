-- vm.generator on coroutines, and vm.using. emit.lua turns a yield into `if plain.suspend(x) then return end`, so that
-- disposing of a generator makes its body return from where it waits, through the usual ways out of its loops.
local objects = require "objects"

local vm, generators = objects.vm, {}
local ELEMENT = {}

-- True if the generator is being disposed of.
function generators.suspend(element) return coroutine.yield(ELEMENT, element) end

-- What vm.using leaves with, in the place of a loop's cursor.
function generators.guard(resource)
  return { dispose = resource and function() (resource.dispose or resource.close)(resource) end }
end

local function cursor_of(body)
  local routine, has_started, element, is_waiting = coroutine.create(body), false, nil, false
  local function resume(is_disposed_of)
    has_started = true
    while routine and coroutine.status(routine) ~= "dead" do
      local ok, signal, value = coroutine.resume(routine, is_disposed_of)
      if not ok then error(signal, 0) end
      if signal == ELEMENT then
        element = value
        return true
      end
      if signal then generators.on_thread(signal) end
    end
    return false
  end

  local cursor = {}
  function cursor.move_next() return resume(false) end
  function cursor.current() return element end
  function cursor.has_next()
    is_waiting = is_waiting or resume(false)
    return is_waiting
  end
  function cursor.next()
    is_waiting = false
    return element
  end
  function cursor.dispose()
    if has_started then resume(true) end
    routine = nil
  end
  return cursor, routine
end

local bodies = setmetatable({}, { __mode = "k" })

-- Calls `action` outside every generator's coroutine, on that of the thread.
function generators.on_thread(action)
  if not bodies[coroutine.running() or false] then return action() end
  coroutine.yield(action)
end

function vm.generator(parameters, Result, body)
  local function converted(arguments)
    local copies = {}
    for i, T in ipairs(parameters) do copies[i] = T.convert(arguments[i]) end
    return copies
  end
  return function(...)
    local given = converted { ... }
    return Result.convert {
      iterator = function()
        local cursor, routine = cursor_of(function() body(unpack(converted(given), 1, #parameters)) end)
        bodies[routine] = true
        return cursor
      end,
    }
  end
end

return generators
