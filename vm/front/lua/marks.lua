-- What a script says of a function beyond its code: its types, overloads, size, roles and how to inline it.
-- vm/front/lua/declared.c reads the marks when it first meets the function.
local vm = require "escapement.language"
local front = require "escapement.front"
local refuse, expect, expect_type = front.refuse, front.expect, front.expect_type

local MAX_METHOD_BYTES = 65535 -- the JVM's limit

local function marks_of(f)
  front.marks[f] = front.marks[f] or {}
  return front.marks[f]
end

-- A function like `f`, with the same upvalues, so that a signature does not change what `f` means elsewhere.
local function copy_of(f)
  local copy = setfenv(assert(loadstring(string.dump(f))), getfenv(f))
  for i = 1, debug.getinfo(f, "u").nups do debug.upvaluejoin(copy, i, f, i) end
  for key, mark in pairs(front.marks[f] or {}) do marks_of(copy)[key] = mark end
  front.roles[copy] = front.roles[f]
  return copy
end

-- A mark or a signature belongs to one body, which a set of overloads does not have.
local function expect_function(f, role)
  if front.overloaded[f] then refuse("%s is a set of overloads: apply this to each of them", role) end
  return expect(f, "function", role)
end

local function can_be_vm_code(f)
  return debug.getinfo(f, "S").linedefined >= 0 and not (front.intrinsics[f] or front.generics[f] or front.body_only[f])
end

---Marks the last `count` parameters of `f` as ones that a call may leave out. They are then nil.
---@param count integer
---@param f function
---@return function f
function vm.optional(count, f)
  local most = debug.getinfo(expect_function(f, "the second argument of vm.optional"), "u").nparams
  if type(count) ~= "number" or count % 1 ~= 0 or count < 0 or count > most then
    refuse("the count for vm.optional must be a whole number from 0 to %d, not %s", most, tostring(count))
  end
  marks_of(f).optional_count = count
  return f
end

---A function that stands for whichever of these takes as many arguments as a call has.
---@param ... function
---@return function
function vm.overloads(...)
  local overloads, most = { ... }, {}
  for i = 1, math.max(select("#", ...), 2) do
    local f = expect_function(overloads[i], ("argument %d of vm.overloads"):format(i))
    if not can_be_vm_code(f) then
      refuse("vm.overloads needs functions that can be VM code: wrap argument %d in a function of your own", i)
    end
    most[f] = debug.getinfo(f, "u").nparams
  end
  table.sort(overloads, function(a, b) return most[a] < most[b] end)
  for i = 2, #overloads do
    if most[overloads[i]] - front.optional_count(overloads[i]) <= most[overloads[i - 1]] then
      refuse("two of these overloads take %d arguments, and only their number tells them apart", most[overloads[i - 1]])
    end
  end
  local set = copy_of(overloads[1])
  front.overloaded[set] = { overloads = overloads }
  return set
end

---`f` with a signature, for the function `name` that a script called.
function front.typed(name, params, result, f)
  local count = table.maxn(expect(params, "table", "the parameter list of " .. name))
  for i = 1, count do expect_type(params[i], ("parameter %d of %s"):format(i, name)) end
  if result ~= nil then expect_type(result, "the result of " .. name) end
  local info = debug.getinfo(expect_function(f, "the third argument of " .. name), "u")
  if not can_be_vm_code(f) then
    refuse("%s needs a function that can be VM code: wrap this one in a function of your own", name)
  end
  if info.nparams ~= count then
    refuse("%s lists %d parameter type%s, and its function has %d: give each parameter a type, self included",
      name, count, count == 1 and "" or "s", info.nparams)
  end
  local typed = copy_of(f)
  marks_of(typed).signature = vm.func(params, result)
  return typed
end

---`f` with declared parameter and result types. Each argument and each `return` converts by itself.
---@param params escapement.Type[]
---@param result? escapement.Type
---@param f function
---@return function
function vm.typed(params, result, f) return (front.typed("vm.typed", params, result, f)) end

local function directive(name)
  return function(f)
    marks_of(expect_function(f, "the argument of vm." .. name)).inlining = name
    return f
  end
end

---@type fun(f: function): function
vm.inline = directive "inline"
---@type fun(f: function): function
vm.noinline = directive "noinline"
---Like noinline, except that the native and jdk models may inline it.
---@type fun(f: function): function
vm.slow_path = directive "slow_path"

---Marks `f` as a call that .NET does not see into, for this reason, so that what it is given stays on the heap.
---@param reason string
---@param f function
---@return function f
function vm.forces_escape(reason, f)
  marks_of(vm.slow_path(f)).escape_reason = expect(reason, "string", "the reason for vm.forces_escape")
  return f
end

---Marks `f` as code that the rest of a Java program runs too, so that none of its paths counts as never taken.
---@param f function
---@return function f
function vm.warm(f)
  marks_of(expect_function(f, "the argument of vm.warm")).is_warm = true
  return f
end

---Gives `f` the size of the method that it stands for, in bytes of JVM or IL code, in place of our estimate.
---@param bytes integer
---@param f function
---@return function f
function vm.sized(bytes, f)
  if type(bytes) ~= "number" or bytes % 1 ~= 0 or bytes < 1 or bytes > MAX_METHOD_BYTES then
    refuse("the size for vm.sized must be a whole number from 1 to %d, not %s", MAX_METHOD_BYTES, tostring(bytes))
  end
  marks_of(expect_function(f, "the second argument of vm.sized")).bytes = bytes
  return f
end

---Says what a function or type of the library is, by a name of vm/ir/role.h, for advice and the models to go by.
---@generic T
---@param name string
---@param owner T
---@return T owner
function front.role(name, owner)
  front.roles[owner] = { name, unpack(front.roles[owner] or {}) }
  return owner
end

function front.roles_of(owner)
  local bits = 0
  for _, name in ipairs(front.roles[owner] or {}) do bits = bit.bor(bits, front.role_bits[name]) end
  return bits
end

---The roles that a function has by where it is written, as bits. The library replaces this.
function front.roles_by_name(_file, _name) return 0 end -- luacheck: ignore 212

for f, count in pairs { [vm.class] = 2, [vm.struct] = 1, [vm.interface] = 1, [vm.statics] = 1, [vm.func] = 1 } do
  vm.optional(count, f)
end
