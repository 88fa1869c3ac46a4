-- vm.generator: checks the result type, and declares the class that vm/front/lua/generators.c fills in.
local vm = require "escapement.language"
local front = require "escapement.front"
local declaration, refuse = front.declaration, front.refuse

front.generators = setmetatable({}, { __mode = "k" })

local ADVICE = "write an interface such as Enumerable(T), Enumerator(T), Iterable(T) or Iterator(T)"

-- Each has the method that advances, the one that gives the element, and the one that runs the body.
local PROTOCOLS = { { "move_next", "current", "move_next" }, { "has_next", "next", "resume" } }

-- The methods of an interface, by name.
local function methods_of(I, role)
  local declared = declaration(I)
  if not declared or declared.kind ~= "interface" then
    refuse("%s must be an interface, not %s: %s", role, tostring(I), ADVICE)
  end
  local methods = {}
  for _, method in ipairs(declared.methods or {}) do methods[method.name] = method end
  return methods
end

local function protocol_of(Cursor, methods)
  for _, protocol in ipairs(PROTOCOLS) do
    local advance, element = methods[protocol[1]], methods[protocol[2]]
    if advance and element and advance.result == vm.bool and element.result then return protocol, element.result end
  end
  refuse("a generator cannot be a %s, which has no iterator(), move_next() and current(), or has_next() and next(): %s",
    tostring(Cursor), ADVICE)
end

local function check_supplied(I, methods, Class)
  for name, method in pairs(methods) do
    if not rawget(Class, name) or #method.params > 0 then
      refuse("a generator cannot be a %s, as it has no method '%s'%s: %s", tostring(I), name,
        #method.params > 0 and " that takes arguments" or "", ADVICE)
    end
  end
end

---A typed function whose body may call `vm.yield(x)`. A call returns an object, which runs the body on demand.
---@param params escapement.Type[]
---@param result escapement.Type an interface that vm.each accepts, or a cursor interface
---@param body function
---@return function
function vm.generator(params, result, body)
  local own = methods_of(result, "the result of vm.generator")
  local Cursor = own.iterator and own.iterator.result
  local stepping = own.iterator and methods_of(Cursor, ("what %s:iterator() returns"):format(tostring(result))) or own
  local protocol, element = protocol_of(Cursor or result, stepping)

  local Class = vm.class("generator")
  local supplied = { dispose = true, close = stepping.close, iterator = Cursor }
  for _, name in ipairs(protocol) do supplied[name] = true end
  for name in pairs(supplied) do Class[name] = function(_) end end
  check_supplied(result, own, Class)
  check_supplied(Cursor, stepping, Class)

  local generator = front.typed("vm.generator", params, result, body)
  front.generators[generator] = { class = Class, element = element, cursor = Cursor }
  return generator
end

---------------------------------------------------------------- Coroutines: see vm/front/lua/coroutines.c

local primitive = require "escapement.primitive"
local resume, yielded = primitive "resume", primitive "yielded"

front.intrinsics[coroutine.wrap], front.intrinsics[coroutine.yield] = "coroutine.wrap", "coroutine.yield"

function front.declare_coroutine()
  local Class = vm.class("coroutine")
  Class.resume = function(_) end
  return { class = Class }
end

front["coroutine.wrap"] = vm.inline(function(wrapped)
  local function wrapped_coroutine()
    if not resume(wrapped) then return end
    return yielded(wrapped)
  end
  return wrapped_coroutine
end)
