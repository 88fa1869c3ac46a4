-- What the translator asks Lua for: small pieces of VM code, and facts that only a script's text has.
local vm = require "escapement.language"
local front = require "escapement.front"
local literals = require "escapement.literals"
local sources = require "escapement.sources"
local declaration = front.declaration

local ArrayCursor = vm.generic(function(A)
  local Cursor = vm.struct("cursor of " .. tostring(A), { array = A, at = vm.i32 })
  function Cursor:move_next()
    if self.at + 1 >= #self.array then return false end
    self.at = self.at + 1
    return true
  end
  function Cursor:current() return self.array[self.at] end
  return Cursor
end)

function front.array_cursor(array) return ArrayCursor(vm.typeof(array)) { array = array, at = -1 } end

local function parameter_list(arity)
  local params = {}
  for i = 1, arity do params[i] = "argument" .. i end
  return table.concat(params, ", ")
end

-- VM code that stands for a built-in where a function's value is needed, as in `numbers:select(tostring)`.
front.forwarder = vm.generic(function(builtin, arity)
  local list = parameter_list(arity)
  local text = ("local builtin = ...\nreturn function(%s) return builtin(%s) end"):format(list, list)
  return vm.inline(assert(loadstring(text, "@escapement/" .. front.intrinsics[builtin]))(builtin))
end)

-- VM code for vm.bind: a lambda that captures only `self` is a method group in every model. C# copies a struct into
-- a box, for which the environment of any other name stands.
front.binder = vm.generic(function(method, arity, is_struct)
  local receiver, list = is_struct and "receiver" or "self", parameter_list(arity)
  local text = ("return function(%s)\n  local function %s(%s) return %s:%s(%s) end\n  return %s\nend")
    :format(receiver, "bound_" .. method, list, receiver, method, list, "bound_" .. method)
  local source = ("@escapement/bind/%s/%d/%s"):format(method, arity, receiver)
  local chunk = loadstring(text, source) or error(("'%s' cannot be written as a method's name"):format(method), 0)
  sources.given[source] = text
  return vm.inline(chunk())
end)

-- VM code for `Shape.area` as a value, where the method is virtual: like Java's Shape::area, it dispatches.
front.dispatcher = vm.generic(function(method, arity)
  local list = parameter_list(arity)
  local text = ("return function(receiver%s%s) return receiver:%s(%s) end")
    :format(arity > 0 and ", " or "", list, method, list)
  return vm.inline(assert(loadstring(text, ("@escapement/dispatch/%s/%d"):format(method, arity)))())
end)

-- A method called `name` or `kind` hides the type's own, and so it must in the subclasses that inherit it.
function front.index(container, key)
  local class = container
  while declaration(class) and rawget(class, key) == nil do class = declaration(class).base end
  return declaration(class) and rawget(class, key) or container[key]
end

local TYPE_BY_SUFFIX = { LL = vm.i64, ULL = vm.u64 }
function front.type_of_cdata(value) return TYPE_BY_SUFFIX[tostring(value):match "^%-?%d+(U?LL)$"] end

function front.unfold(folded, source, first_line, last_line)
  return sources.derived(source, literals.read)(folded, first_line, last_line)
end

function front.ends_in_nil(source, line) return sources.derived(source, literals.lines_ending_in_nil)[line] end

-- Bytecode has no function names, so take what the definition's line calls it.
function front.function_name(source, line)
  local text = sources.lines(source, line, 1)
  return text:match "([%w_.\128-\255]+)%s*=[%s%w_.(]-function%s*%("
    or text:match "([%w_.\128-\255]+)%s*=[%s%w_.(]-%(%s*%b{},[%s%w_.()]-,%s*function%s*%(" -- after a signature
    or text:match "function%s+([%w_.:\128-\255]+)"
end
