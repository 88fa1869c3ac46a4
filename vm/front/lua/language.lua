-- The declarations that a script's body makes: types, generics and directives.
-- A type is an empty table for its methods. What it declares is in its metatable, where the front end reads it.
local names = require "escapement.names"
local sources = require "escapement.sources"
local warnings = require "escapement.warnings"

local vm = {}

-- What the front end (vm/front/lua/declared.c) needs besides.
local front = {
  intrinsics = {},
  generics = setmetatable({}, { __mode = "k" }),
  marks = setmetatable({}, { __mode = "k" }), -- by function: what marks.lua has been told of it
  roles = setmetatable({}, { __mode = "k" }),
  role_bits = {}, -- filled in when a runtime opens
  overloaded = setmetatable({}, { __mode = "k" }),
  warnings = warnings.given,
  builtins = { types = {} },
  each_mark = {},
  using_mark = {},
  body_only = {},
  call_at = warnings.call_at,
  warn = warnings.warn,
  names_in = names.in_table,
  callable_names = names.callable,
  describe_missing = names.missing,
}
package.loaded["escapement.language"], package.loaded["escapement.front"] = vm, front

local MAX_STRUCT_WORDS, MAX_OBJECT_WORDS, MAX_BASES = 128, 4096, 100
local MAX_CALL_LINES = 40

-- The script's innermost call on the stack, and its level as seen from the caller of this function.
local function script_call()
  for level = 3, math.huge do
    local caller = debug.getinfo(level, "Sl")
    if not caller then return nil, 0 end
    if caller.what ~= "C" and not caller.source:find("^@escapement/") then return caller, level - 1 end
  end
end

-- Blames the script's own line, however deep in the library the mistake was noticed.
local function refuse(format, ...) error(format:format(...), (select(2, script_call()))) end
front.refuse = refuse

local function declaration(value)
  local meta = type(value) == "table" and getmetatable(value)
  return type(meta) == "table" and rawget(meta, "declares_type") and meta or nil
end
front.declaration = declaration

local function expect_type(value, role)
  return declaration(value) or refuse("%s must be a type such as vm.i32 or a class, not %s", role, tostring(value))
end
front.expect_type = expect_type

local function expect(value, lua_type, role)
  if type(value) ~= lua_type or declaration(value) then
    refuse("%s must be a %s, not %s", role, lua_type, tostring(value))
  end
  return value
end
front.expect = expect

local function only_in_vm_code(name)
  return function() refuse("%s works only in VM code: move this into a case's setup or run", name) end
end

local serial = 0

---@class escapement.Type
---@field name string
---@field kind string "bool", "integer", "float", "any", "class", "struct", "interface", "array", "string",
---"func" or "closure"
---@field fields? table<string, escapement.Type> of a class or struct
---@field element? escapement.Type of an array

local function declare(kind, name, details)
  local meta = details or {}
  serial = serial + 1
  meta.declares_type, meta.kind, meta.name, meta.serial = true, kind, name, serial
  meta.__index = { kind = kind, name = name, element = meta.element }
  meta.read_by = setmetatable({}, { __mode = "k" }) -- the anchors of each runtime that has laid it out
  meta.__tostring = function() return name end
  meta.__call = only_in_vm_code("making a " .. name)
  return setmetatable({}, meta)
end
front.declare = declare

for name, kind in pairs { bool = "bool", u8 = "integer", i8 = "integer", u16 = "integer", i16 = "integer",
  i32 = "integer", i64 = "integer", u64 = "integer", char = "integer", f32 = "float", f64 = "float", any = "any" } do
  vm[name] = declare(kind, name)
  table.insert(front.builtins.types, vm[name])
end

local function optional_count(f) return front.marks[f] and front.marks[f].optional_count or 0 end
front.optional_count = optional_count

local function parameters_in_words(f, receivers)
  local written, most = {}, math.max(debug.getinfo(f, "u").nparams - receivers, 0)
  local least = most - optional_count(f)
  for i = 1, most do written[i] = debug.getlocal(f, receivers + i) end
  local count = least < most and least .. " to " .. most or tostring(most)
  return ("%s argument%s%s"):format(count, count == "1" and "" or "s",
    most > 0 and " (" .. table.concat(written, ", ") .. ")" or "")
end

---Refuses a call from Lua that gives `f` too many or too few arguments. vm/front/lua/arity.c does this for VM code.
---@param name string
---@param f function
---@param count integer how many it is given,
---@param receivers? integer of which so many stand before the colon
function front.check_arguments(name, f, count, receivers)
  local takes = {}
  for i, overload in ipairs(front.overloaded[f] and front.overloaded[f].overloads or { f }) do
    local info = debug.getinfo(overload, "u")
    local fits = count <= math.max(info.nparams, receivers or 0) or info.isvararg
    if fits and count >= info.nparams - optional_count(overload) then return end
    takes[i] = parameters_in_words(overload, receivers or 0)
  end
  refuse("%s takes %s, and is given %d", name, table.concat(takes, ", or "), count - (receivers or 0))
end

-- How many of the arguments count. A nil that would be dropped does not.
local function checked_count(name, f, ...)
  local count, info = select("#", ...), debug.getinfo(f, "u")
  while count > info.nparams and not info.isvararg and select(count, ...) == nil do count = count - 1 end
  front.check_arguments(name, f, count)
  return count
end

local NIL, RESULT, ENTRIES = {}, {}, {}
local CYCLIC_DEPTH = 50
local public_names = {} -- of the library's generics

---Memoises `make` on its arguments. VM code may call the result with constants: it then runs at compile time.
---@generic F: function
---@param make F
---@return F
function vm.generic(make)
  expect(make, "function", "the argument of vm.generic")
  local own = {}
  local function memoised(...)
    -- The youngest type keeps the memo, so that one made for a single runtime does not outlive it.
    local keeper = own
    for i = 1, select("#", ...) do
      local declared = declaration((select(i, ...)))
      if declared and declared.serial > (keeper.serial or 0) then keeper = declared end
    end
    keeper[make] = keeper[make] or {}
    local node = keeper[make]
    for i = 1, select("#", ...) do
      local key = select(i, ...)
      if key == nil then key = NIL end
      node[key] = node[key] or {}
      node = node[key]
    end
    if node[RESULT] ~= nil then return node[RESULT] end
    -- A generic that fails is also entered again and again, but not ever deeper in the stack.
    node[ENTRIES] = (node[ENTRIES] or 0) + 1
    if node[ENTRIES] > CYCLIC_DEPTH and debug.getinfo(CYCLIC_DEPTH, "l") then
      refuse("this generic needs its own result, which is a cycle: a class cannot be among its own bases, and a field "
        .. "of its own type is given afterwards, with vm.fields")
    end
    node[RESULT] = make(...)
    local made = declaration(node[RESULT])
    if made and not made.arguments then made.arguments = { ... } end
    return node[RESULT]
  end
  local function generic(...)
    if not public_names[generic] then return memoised(...) end
    -- A surplus nil would be a key of the memo, and so make a second type of the same name.
    return memoised(unpack({ ... }, 1, checked_count(public_names[generic], make, ...)))
  end
  front.generics[generic] = true
  return generic
end

---Makes a module of the library refuse a name that it lacks, and its generics the wrong number of arguments.
---`loaders` has a function for each further member, which makes it when it is first asked for.
function front.publish(name, module, loaders)
  for key, member in pairs(module) do
    if front.generics[member] then public_names[member] = key end
  end
  local function absent(_, key)
    if loaders and loaders[key] then return loaders[key]() end
    local all = {}
    for _, members in ipairs { module, loaders } do
      for member in pairs(members) do all[member] = true end
    end
    refuse("%s", names.missing(all, key, name))
  end
  return setmetatable(module, { __index = absent })
end

---`f` as the function vm.`name` that a script sees, which refuses the wrong number of arguments.
function front.publish_function(name, f)
  if front.generics[f] then public_names[f] = "vm." .. name end
  if front.generics[f] or front.intrinsics[f] then return f end
  local function checked(...)
    checked_count("vm." .. name, f, ...)
    return f(...)
  end
  front.body_only[checked] = true
  if f == vm.func then front.generics[checked], front.func = true, checked end
  return checked
end

-- A runtime reads a declaration once, when it first needs it.
local function refuse_if_read(owner, what)
  for anchors in pairs(owner.read_by) do
    if not anchors[0] then
      refuse("%s comes too late for a runtime that has already used %s: move it before the first use", what, owner.name)
    end
  end
end

local function sorted_names(members, role)
  local sorted = {}
  for name in pairs(expect(members, "table", role)) do
    if type(name) ~= "string" then refuse("%s must have names: write { name = ... }", role) end
    sorted[#sorted + 1] = name
  end
  table.sort(sorted)
  return sorted
end

-- The words that a value takes, which also finds a struct that contains itself.
local function inline_words(declared, owner, path)
  if declared.kind ~= "struct" then return 1 end
  if declared == owner then
    refuse("struct %s contains itself through %s: make it a class with vm.class", owner.name, path)
  end
  local words = 0
  for _, field in ipairs(declared.fields or {}) do
    words = words + inline_words(declaration(field.type), owner, path .. "." .. field.name)
  end
  return words
end

-- The declarations of the other classes that a member of `owner` meets: its bases, and its subclasses at any depth.
local function relatives(owner)
  local found, base = {}, declaration(owner.base)
  while base do found[#found + 1], base = base, declaration(base.base) end
  local function add_subclasses(class)
    for subclass in pairs(class.subclasses or {}) do
      found[#found + 1] = subclass
      add_subclasses(subclass)
    end
  end
  add_subclasses(owner)
  return found
end

-- Sets T.fields, which has the inherited fields too.
local function publish_fields(owner)
  local all = {}
  for name, T in pairs(owner.base and declaration(owner.base).__index.fields or {}) do all[name] = T end
  for _, field in ipairs(owner.fields or {}) do all[field.name] = field.type end
  owner.__index.fields = all
  for subclass in pairs(owner.subclasses or {}) do publish_fields(subclass) end
end

---Gives a class or struct its fields after it was made, for recursive types.
---@param T escapement.Type
---@param fields table<string, escapement.Type>
---@return escapement.Type T
function vm.fields(T, fields)
  local owner = expect_type(T, "the first argument of vm.fields")
  if owner.kind ~= "class" and owner.kind ~= "struct" and owner.kind ~= "statics" then
    refuse("%s cannot have fields: only classes and structs do", owner.name)
  end
  if owner.fields then refuse("%s already has its fields: give them all in one place", owner.name) end
  local list, words = {}, 0
  for i, name in ipairs(sorted_names(fields, "the fields of " .. owner.name)) do
    words = words + inline_words(expect_type(fields[name], ("field '%s' of %s"):format(name, owner.name)), owner, name)
    list[i] = { name = name, type = fields[name] }
  end
  local limit = owner.kind == "struct" and MAX_STRUCT_WORDS or MAX_OBJECT_WORDS
  if words > limit then
    refuse("%s has %d fields in all, and the limit is %d: use an array", owner.name, words, limit)
  end
  for _, relative in ipairs(relatives(owner)) do
    for _, field in ipairs(relative.fields or {}) do
      if fields[field.name] then
        refuse("%s and %s both have a field '%s', and one inherits from the other: rename one", owner.name,
          relative.name, field.name)
      end
    end
  end
  refuse_if_read(owner, "vm.fields")
  owner.fields = list
  publish_fields(owner)
  return T
end

local function record(kind, name, fields)
  local T = declare(kind, expect(name, "string", "the name of a " .. kind))
  return fields ~= nil and vm.fields(T, fields) or T
end

-- A class that is not declared yet arrives as nil, like no base at all. Only the text of the call tells them apart.
-- This gives the base as it is written, and whether that is a plain name in the script's top level.
local function written_base(name)
  local caller = script_call()
  if not caller then return nil end
  local text = sources.lines(caller.source, caller.currentline, MAX_CALL_LINES)
  for start, arguments in text:gmatch "class%s*()(%b())" do
    if text:sub(1, start):find "\n" then return nil end
    local class, base = arguments:gsub("%-%-[^\n]*", ""):match "^%(%s*[\"'](.-)[\"']%s*,.*,%s*([%a_][%w_.]*)%s*%)$"
    if class == name then return base ~= "nil" and base or nil, caller.what == "main" and not base:find "%." end
  end
end

-- By the name that was written for it: a class whose base was nil.
local awaited = setmetatable({}, { __mode = "v" })

-- Elsewhere than at the top level, a nil base may be an option that was left out. It is known to be a class that was
-- not declared yet once a class of its name is.
local function check_absent_base(T, name)
  local written, is_certain = written_base(name)
  if is_certain and written then
    refuse("the base of %s is nil: declare %s before its subclasses, as bases cannot form a cycle", name, written)
  end
  if written then awaited[written:match "[%w_]*$"] = T end
end

local function check_not_awaited(name, base)
  while base and base ~= awaited[name] do base = declaration(base).base end
  if base then
    refuse("the base of %s was nil, as %s was not declared yet, and bases cannot form a cycle: take one of the two out",
      tostring(base), name)
  end
end

---A reference type.
---@param name string
---@param fields? table<string, escapement.Type>
---@param Base? escapement.Type
---@return escapement.Type
function vm.class(name, fields, Base)
  local T = record("class", name)
  if Base == nil then
    check_absent_base(T, name)
    return fields ~= nil and vm.fields(T, fields) or T
  end
  local class, base = declaration(T), expect_type(Base, "the base of " .. name)
  if base.kind ~= "class" then
    refuse("the base of %s must be a class: to implement an interface, just write its methods", name)
  end
  check_not_awaited(name, Base)
  class.base, class.depth = Base, (base.depth or 0) + 1
  if class.depth > MAX_BASES then refuse("%s has more than %d bases above it: use fewer", name, MAX_BASES) end
  base.is_extended, base.subclasses = true, base.subclasses or setmetatable({}, { __mode = "k" })
  base.subclasses[class] = true
  setmetatable(class.__index, { __index = Base })
  publish_fields(class)
  return fields ~= nil and vm.fields(T, fields) or T
end

---A value type: it has no header, is stored inline, and is copied on assignment and call.
---@param name string
---@param fields? table<string, escapement.Type>
---@return escapement.Type
function vm.struct(name, fields) return record("struct", name, fields) end

---A record of static fields, zero at the start of each case.
---@param fields table<string, escapement.Type>
---@param initialise? fun(record: table) VM code, run once before the first code that uses the record
---@return table
function vm.statics(fields, initialise)
  local G = record("statics", "statics", expect(fields, "table", "the argument of vm.statics"))
  local meta = getmetatable(G)
  meta.initialise = initialise ~= nil and expect(initialise, "function", "the initialiser of statics") or nil
  meta.__index, meta.__newindex = only_in_vm_code("reading a static"), only_in_vm_code("setting a static")
  return G
end

local func = vm.generic(function(result, ...)
  local written = {}
  for i, param in ipairs { ... } do written[i] = tostring(param) end
  local name = ("func(%s)%s"):format(table.concat(written, ", "), result and ": " .. tostring(result) or "")
  return declare("func", name, { params = { ... }, result = result })
end)

---A function type. The same signature gives the same type.
---@param params escapement.Type[]
---@param result? escapement.Type
---@return escapement.Type
function vm.func(params, result)
  local count = table.maxn(expect(params, "table", "the parameter list of vm.func"))
  for i = 1, count do expect_type(params[i], "parameter " .. i .. " of vm.func") end
  if result ~= nil then expect_type(result, "the result of vm.func") end
  return func(result, unpack(params, 1, count))
end

local function refuse_other_signatures(owner, methods)
  for _, relative in ipairs(relatives(owner)) do
    for _, method in ipairs(relative.methods or {}) do
      if methods[method.name] and methods[method.name] ~= method.signature then
        refuse("method '%s' is %s in %s and %s in %s: an override has the type of the method that it overrides",
          method.name, tostring(methods[method.name]), owner.name, tostring(method.signature), relative.name)
      end
    end
  end
end

---Declares the virtual methods of a class, or gives an interface its methods after it was made, for recursive types.
---@param I escapement.Type
---@param methods table<string, escapement.Type>
---@return escapement.Type I
function vm.methods(I, methods)
  local owner = expect_type(I, "the first argument of vm.methods")
  if owner.kind ~= "interface" and owner.kind ~= "class" then
    refuse("%s is not an interface or a class: write function %s:name()", owner.name, owner.name)
  end
  if owner.methods then refuse("%s already has its methods: give them all in one place", owner.name) end
  local list = {}
  for i, name in ipairs(sorted_names(methods, "the methods of " .. owner.name)) do
    local signature = declaration(methods[name])
    if not signature or signature.kind ~= "func" then
      refuse("method '%s' of %s needs a signature: write vm.func({ parameters }, result)", name, owner.name)
    end
    list[i] = { name = name, params = signature.params, result = signature.result, signature = methods[name] }
  end
  refuse_other_signatures(owner, methods)
  refuse_if_read(owner, "vm.methods")
  owner.methods = list
  if owner.kind == "class" then
    owner.is_extended = true
    return I
  end
  for _, method in ipairs(list) do owner.__index[method.name] = owner.__index[method.name] or methods[method.name] end
  return I
end

---An interface, satisfied by any type that has these methods.
---@param name string
---@param methods? table<string, escapement.Type>
---@return escapement.Type
function vm.interface(name, methods)
  local I = declare("interface", expect(name, "string", "the name of an interface"))
  return methods ~= nil and vm.methods(I, methods) or I
end

---Marks an interface as .NET's IEnumerator, which its compiler knows by name.
---@param I escapement.Type
---@return escapement.Type I
function vm.enumerator(I)
  local owner = expect_type(I, "the argument of vm.enumerator")
  refuse_if_read(owner, "vm.enumerator")
  owner.is_enumerator = true
  return I
end

---Marks a class as one of Java's boxes, such as Integer, which HotSpot knows by name.
---@param C escapement.Type
---@return escapement.Type C
function vm.autobox(C)
  local owner = expect_type(C, "the argument of vm.autobox")
  if owner.kind ~= "class" then refuse("vm.autobox marks a class, and %s is not one", owner.name) end
  refuse_if_read(owner, "vm.autobox")
  owner.is_autobox = true
  return C
end

local array_types, array_extensions = setmetatable({}, { __mode = "k" }), {}

local copy_range = only_in_vm_code "bulk.copy"
front.intrinsics[copy_range] = "bulk.copy"

local function clone(array)
  local copy = vm.typeof(array)(#array)
  copy_range(array, 0, copy, 0, #array)
  return copy
end
front.marks[clone] = { inlining = "slow_path" } -- .NET copies in its runtime, where HotSpot has an intrinsic

---A fixed-length array, indexed from 0. The same element type gives the same type.
---@type fun(T: escapement.Type): escapement.Type
vm.array = vm.generic(function(T)
  local A = declare("array", expect_type(T, "the element of vm.array").name .. "[]", { element = T })
  array_types[A], A.clone = true, clone
  for _, extend in ipairs(array_extensions) do extend(A) end
  return A
end)

---Calls `extend` for every array type, now and later, to give it methods.
---@param extend fun(A: escapement.Type)
function vm.array_methods(extend)
  array_extensions[#array_extensions + 1] = expect(extend, "function", "the argument of vm.array_methods")
  local existing = {}
  for A in pairs(array_types) do existing[#existing + 1] = A end
  for _, A in ipairs(existing) do extend(A) end
end

-- Its methods are in strings.lua. The fields are those of Java's, for the models where it is not itself an array.
vm.string = declare("string", "string", { fields = {
  { name = "value", type = vm.array(vm.u8) }, { name = "hash_code", type = vm.i32 }, { name = "coder", type = vm.u8 },
  { name = "hash_is_zero", type = vm.bool },
} })
front.string, front.string_is_wrapped = vm.string, only_in_vm_code "string_is_wrapped"
front.intrinsics[front.string_is_wrapped] = "string_is_wrapped"
front.intrinsics[tostring], front.intrinsics[tonumber] = "tostring", "tonumber"

-- The offers of vm.extend, in the order in which vm/front/lua/extensions.c tries them.
front.extensions = {}

---Gives extension methods to one type, or to every type that has all the methods named in a list.
---@param target escapement.Type|string[]
---@param methods table<string, function>
function vm.extend(target, methods)
  local offer = { needs = {}, methods = expect(methods, "table", "the methods of vm.extend"), rank = math.huge }
  if declaration(target) then
    offer.type = target
  else
    for i, name in ipairs(type(target) == "table" and target or {}) do
      offer.needs[i] = expect(name, "string", "a method's name in vm.extend")
    end
    offer.rank = #offer.needs
    if offer.rank == 0 then refuse('vm.extend takes a type, or a list of methods such as { "iterator" }') end
  end
  for name, method in pairs(methods) do expect(method, "function", ("extension method '%s'"):format(name)) end
  local place = 1
  while front.extensions[place] and front.extensions[place].rank > offer.rank do place = place + 1 end
  table.insert(front.extensions, place, offer)
end

---Makes the typed function `f` stand in for `T`'s method `name` in calls through an interface with `f`'s result.
---@param T escapement.Type
---@param name string
---@param f function
function vm.explicit(T, name, f)
  local owner = expect_type(T, "the first argument of vm.explicit")
  if type(rawget(T, expect(name, "string", "the name for vm.explicit"))) ~= "function" then
    refuse("%s has no method '%s' for vm.explicit to stand in for: define that first", owner.name, name)
  end
  if not (front.marks[f] and front.marks[f].signature) then
    refuse("vm.explicit needs a function from vm.typed, whose result it goes by")
  end
  T["explicit " .. name] = front.role("explicit", f)
end

---@type fun(T: escapement.Type): boolean
vm.is_reference = vm.generic(function(T)
  local kind = expect_type(T, "the argument of vm.is_reference").kind
  return not (kind == "bool" or kind == "integer" or kind == "float" or kind == "struct" or kind == "constant")
end)

local INTRINSICS = "as is box unbox each using opaque collect typeof result_type zero cursor advance element dispose"
  .. " hash div rem arity"
  .. " bind yield var stored_type stored_result_type"
for name in INTRINSICS:gmatch "%S+" do
  vm[name] = only_in_vm_code("vm." .. name)
  front.intrinsics[vm[name]] = "vm." .. name
end
for name in ("floor ceil abs min max sqrt"):gmatch "%S+" do front.intrinsics[math[name]] = "math." .. name end
for name in ("tobit bnot band bor bxor lshift rshift arshift rol ror bswap"):gmatch "%S+" do
  front.intrinsics[bit[name]] = "bit." .. name
end
vm.release = only_in_vm_code "vm.release"
front.intrinsics[vm.release] = "vm.release"
front.intrinsics[error], front.intrinsics[assert] = "error", "assert"

require "escapement.marks"
require "escapement.helpers"
require "escapement.watches"

return vm
