-- Writes a parsed program out for plain LuaJIT, spelling out what docs/language.md says and Lua does not do.
--
--     local a = b               local a = plain.copy(b)          a struct is copied
--     a = b                     ... a = plain.refill(old, a)     and keeps its place, which a running method may hold
--     n * 3 % m                 plain.mod(plain.mul(n, 3LL), m)  integers wrap, and % floors
--     return x  (in vm.each)    return plain.leave(cursor, x)    cursors are disposed of on every way out
--
-- Types play no part here: the values carry them. Control flow, `goto` included, is left to LuaJIT.
local OPERATORS = {
  ["+"] = "add", ["-"] = "sub", ["*"] = "mul", ["/"] = "div", ["%"] = "mod", ["^"] = "pow",
  ["<"] = "lt", ["<="] = "le", [">"] = "gt", [">="] = "ge", ["=="] = "eq", ["~="] = "ne",
}
local GLOBALS = { require = true, error = true, math = true, bit = true, tostring = true, tonumber = true }

local emitters = {} -- by kind of node
local block -- the one being written
local declared -- the text of each declared type, by its variable's name, which a generated program uses only once

local function emit(node) return emitters[node.kind](node) end

local function joined(nodes, emit_one, separator)
  local parts = {}
  for i, node in ipairs(nodes) do parts[i] = emit_one(node) end
  return table.concat(parts, separator or ", ")
end

local function ungrouped(node) return node.kind == "group" and ungrouped(node.inner) or node end

-- Only a variable, field or element can be a struct that something else holds.
local function copied(node)
  local kind = ungrouped(node).kind
  return (kind == "name" or kind == "index") and "plain.copy(" .. emit(node) .. ")" or emit(node)
end

local function emit_block(node)
  local outer = block
  block = node
  local text = " plain.step();\n" .. joined(node, emit, ";\n") .. "\n"
  if node.condition then text = text .. "until " .. emit(node.condition) end
  block = outer
  return text
end

-- The cursors of the loops that a jump leaves, innermost first.
local function cursors_until(is_destination)
  local cursors, scope = {}, block
  while scope and not is_destination(scope) do
    cursors[#cursors + 1] = scope.cursor
    scope = scope.parent
  end
  return cursors
end

function emitters.literal(node) return node.text end
function emitters.group(node) return "(" .. emit(node.inner) .. ")" end
function emitters.index(node) return emit(node.base) .. "[" .. emit(node.key) .. "]" end

function emitters.unary(node)
  return (node.operator == "#" and "plain.length(" or "(" .. node.operator .. " ") .. emit(node.inner) .. ")"
end

function emitters.name(node)
  assert(node.variable or GLOBALS[node.name], "no variable is called " .. node.name)
  return node.name
end

function emitters.number(node)
  local value = not node.text:find("LL$") and tonumber(node.text)
  return value and value % 1 == 0 and value < 2 ^ 53 and ("%.0fLL"):format(value) or node.text
end

function emitters.table(node)
  return "{" .. joined(node, function(item) return (item.key and item.key .. " = " or "") .. copied(item.value) end)
    .. "}"
end

-- A generated program asks for 64 bits in one way only: bit.NAME(x + 0LL, y).
local function is_long_bit_operation(call)
  local library, first = call.base.base, call.arguments[1]
  return library and library.name == "bit" and first.right and first.right.text == "0LL"
end

local function calls_vm(node, name)
  return node.kind == "call" and node.base.kind == "index" and node.base.base.name == "vm"
    and emit(node.base.key) == ("%q"):format(name)
end

local function typed_function(call)
  local types, result, f = unpack(call.arguments)
  for i, name in ipairs(f.parameters) do declared[name] = name ~= "self" and emit(types[i].value) or nil end
  return ("%s(%s, %s, %s, %s)"):format(emit(call.base), emit(types), emit(result), emit(f), f.parameters[1] == "self")
end

function emitters.call(node)
  if calls_vm(node, "typed") or calls_vm(node, "generator") then return typed_function(node) end
  local callee = is_long_bit_operation(node) and "plain.long_bit[" .. emit(node.base.key) .. "]" or emit(node.base)
  return callee .. (node.method and ":" .. node.method or "") .. "(" .. joined(node.arguments, copied) .. ")"
end

function emitters.binary(node)
  local name = OPERATORS[node.operator]
  if node.operator == ".." then return ("plain.concat(%s, (%s))"):format(emit(node.left), emit(node.right)) end
  if not name then return ("(%s %s %s)"):format(copied(node.left), node.operator, copied(node.right)) end
  local left, right = emit(node.left), "(" .. emit(node.right) .. ")"
  -- In `x + f()`, LuaJIT reads a local `x` after the call, which may have assigned it.
  if ungrouped(node.left).is_local then return ("plain.swapped(plain.%s, %s, %s)"):format(name, right, left) end
  return ("plain.%s(%s, %s)"):format(name, left, right)
end

emitters["function"] = function(node)
  node.body.is_function = true
  return "function(" .. table.concat(node.parameters, ", ") .. ")" .. emit_block(node.body) .. "end"
end

function emitters.local_function(node) return ("local %s; %s = %s"):format(node.name, node.name, emit(node.value)) end

function emitters.assign(node)
  local text = joined(node.targets, emit) .. " = " .. joined(node.values, copied)
  for _, target in ipairs(node.targets) do
    if target.kind == "name" then
      local name = target.name
      if declared[name] then text = ("%s; %s = %s.convert(%s)"):format(text, name, declared[name], name) end
      text = ("do local old_%s = %s; %s; %s = plain.refill(old_%s, %s) end"):format(name, name, text, name, name, name)
    end
  end
  return text
end

function emitters.evaluate(node)
  if not calls_vm(node.call, "yield") then return emit(node.call) end
  return ("if plain.suspend(%s) then %s end"):format(copied(node.call.arguments[1]), emitters["return"] { values = {} })
end

function emitters.count(node)
  return ("for %s in plain.count(%s) do%send"):format(node.name, joined(node.values, emit), emit_block(node.body))
end

function emitters.each(node)
  local cursor, source = "cursor_of_" .. node.name, node.values[1].arguments[1]
  node.body.cursor = cursor
  if calls_vm(node.values[1], "using") then
    return ("do local %s = %s; local %s = plain.guard(%s); repeat do%send until true; plain.leave(%s) end")
      :format(node.name, copied(source), cursor, node.name, emit_block(node.body), cursor)
  end
  return ("do local %s = plain.cursor(%s); while plain.advance(%s) do local %s = plain.element(%s)%send "
    .. "plain.leave(%s) end"):format(cursor, emit(source), cursor, node.name, cursor, emit_block(node.body), cursor)
end

emitters["return"] = function(node)
  local values = joined(node.values, copied)
  for _, cursor in ipairs(cursors_until(function(scope) return scope.is_function end)) do
    values = "plain.leave(" .. cursor .. (values == "" and "" or ", ") .. values .. ")"
  end
  return "return " .. values
end

emitters["goto"] = function(node)
  local cursors = cursors_until(function(scope) return scope.labels[node.label] end)
  return joined(cursors, function(cursor) return "plain.leave(" .. cursor .. "); " end, "")
    .. "plain.step(); goto " .. node.label
end

emitters["if"] = function(node)
  local arms = joined(node, function(arm) return emit(arm.condition) .. " then" .. emit_block(arm.body) end, "elseif ")
  return "if " .. arms .. (node.otherwise and "else" .. emit_block(node.otherwise) or "") .. "end"
end

emitters["local"] = function(node)
  for i, value in ipairs(node.values) do
    if calls_vm(value, "var") then declared[node.names[i]] = emit(value.arguments[1]) end
  end
  return "local " .. table.concat(node.names, ", ") .. " = " .. joined(node.values, copied)
end

emitters["while"] = function(node)
  return "while " .. emit(node.condition) .. " do" .. emit_block(node.body) .. "end"
end

emitters["repeat"] = function(node) return "repeat" .. emit_block(node.body) end
emitters["do"] = function(node) return "do" .. emit_block(node.body) .. "end" end

return function(tree)
  block, declared = nil, {}
  return emit_block(tree)
end
