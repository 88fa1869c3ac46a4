-- Parses Lua into a tree whose nodes are tables with a `kind`, and resolves each name to its variable.
-- A variable knows its `owner` function, and a block has the set of its `labels`.
-- The text must already have passed `loadstring`, so little is checked.

-- How tightly each operator binds on its left and on its right.
local BINDING = {
  ["or"] = { 1, 1 }, ["and"] = { 2, 2 },
  ["<"] = { 3, 3 }, [">"] = { 3, 3 }, ["<="] = { 3, 3 }, [">="] = { 3, 3 }, ["=="] = { 3, 3 }, ["~="] = { 3, 3 },
  [".."] = { 5, 4 },
  ["+"] = { 6, 6 }, ["-"] = { 6, 6 }, ["*"] = { 7, 7 }, ["/"] = { 7, 7 }, ["%"] = { 7, 7 }, ["^"] = { 10, 9 },
}
local UNARY_BINDING = 8
local ENDS_BLOCK = { ["end"] = true, ["else"] = true, ["elseif"] = true, ["until"] = true, [""] = true }
local TOKENS = { "^[%a_][%w_]*", "^%d[%d.]*e%-?%d+", "^%d[%w.]*", '^"[^"]*"', "^[=~<>]=", "^::", "^%.%.", "^." }

local tokens, at, block, current_function

local function tokenise(source)
  local list, position = {}, source:find("%S")
  while position do
    local token = source:match("^%-%-[^\n]*", position)
    if not token then
      for _, pattern in ipairs(TOKENS) do
        token = source:match(pattern, position)
        if token then break end
      end
      list[#list + 1] = token
    end
    position = source:find("%S", position + #token)
  end
  return list
end

local function peek() return tokens[at] or "" end

local function take()
  at = at + 1
  return tokens[at - 1]
end

local function accept(token) return peek() == token and take() end
local function expect(token) return accept(token) or error(("wanted '%s', found '%s'"):format(token, peek())) end

local function list_of(parse_item)
  local items = {}
  repeat items[#items + 1] = parse_item() until not accept(",")
  return items
end

local function declare(names)
  for _, name in ipairs(names) do block.variables[name] = { name = name, owner = current_function } end
  return names
end

local function resolve(name)
  local scope = block
  while scope and not scope.variables[name] do scope = scope.parent end
  local variable = scope and scope.variables[name]
  local is_local = variable and variable.owner == current_function
  return { kind = "name", name = name, variable = variable, is_local = is_local }
end

local expression
local statements = {} -- by first token

-- The condition of `until` belongs to the block, because it sees the block's variables.
local function parse_block(names)
  local node = { parent = block, variables = {}, labels = {} }
  block = node
  declare(names or {})
  while not ENDS_BLOCK[peek()] do
    if not accept(";") then node[#node + 1] = statements[peek()] and statements[take()]() or statements.other() end
  end
  node.condition = accept("until") and expression()
  block = node.parent
  return node
end

local function closed_block(names)
  local node = parse_block(names)
  expect("end")
  return node
end

local function function_body(is_method)
  local node = { kind = "function", parent = current_function }
  expect("(")
  node.parameters = peek() == ")" and {} or list_of(take)
  expect(")")
  if is_method then table.insert(node.parameters, 1, "self") end
  current_function = node
  node.body = closed_block(node.parameters)
  current_function = node.parent
  return node
end

local function constructor()
  local node = { kind = "table" }
  expect("{")
  while not accept("}") do
    local key = tokens[at + 1] == "=" and take()
    if key then take() end
    node[#node + 1] = { key = key, value = expression() }
    accept(",")
  end
  return node
end

local function text(token) return { kind = "literal", text = token } end

local function arguments()
  if peek() == "{" then return { constructor() } end
  if not accept("(") then return { text(take()) } end
  local list = peek() == ")" and {} or list_of(expression)
  expect(")")
  return list
end

local function suffixed()
  local node
  if accept("(") then
    node = { kind = "group", inner = expression() }
    expect(")")
  else
    node = resolve(take())
  end
  while true do
    if accept(".") then
      node = { kind = "index", base = node, key = text('"' .. take() .. '"') }
    elseif accept("[") then
      node = { kind = "index", base = node, key = expression() }
      expect("]")
    elseif accept(":") then
      node = { kind = "call", base = node, method = take(), arguments = arguments() }
    elseif peek():find('^[({"]') then
      node = { kind = "call", base = node, arguments = arguments() }
    else
      return node
    end
  end
end

local function operand()
  local token = peek()
  if token == "not" or token == "-" or token == "#" then
    return { kind = "unary", operator = take(), inner = expression(UNARY_BINDING) }
  end
  if token:find("^%d") then return { kind = "number", text = take() } end
  if token == "nil" or token == "true" or token == "false" or token:find('^"') then return text(take()) end
  if token == "{" then return constructor() end
  return accept("function") and function_body() or suffixed()
end

function expression(limit)
  local node = operand()
  while BINDING[peek()] and BINDING[peek()][1] > (limit or 0) do
    local operator = take()
    node = { kind = "binary", operator = operator, left = node, right = expression(BINDING[operator][2]) }
  end
  return node
end

function statements.other()
  local targets = list_of(suffixed)
  if not accept("=") then return { kind = "evaluate", call = targets[1] } end
  return { kind = "assign", targets = targets, values = list_of(expression) }
end

statements["local"] = function()
  if accept("function") then
    return { kind = "local_function", name = declare({ take() })[1], value = function_body() }
  end
  local names = list_of(take)
  local values = accept("=") and list_of(expression) or { text("nil") }
  return { kind = "local", names = declare(names), values = values }
end

statements["function"] = function()
  local target, is_method = resolve(take()), false
  while peek() ~= "(" do
    is_method = take() == ":"
    target = { kind = "index", base = target, key = text('"' .. take() .. '"') }
  end
  return { kind = "assign", targets = { target }, values = { function_body(is_method) } }
end

statements["if"] = function()
  local node = { kind = "if" }
  repeat
    node[#node + 1] = { condition = expression(), body = expect("then") and parse_block() }
  until not accept("elseif")
  node.otherwise = accept("else") and parse_block()
  expect("end")
  return node
end

statements["for"] = function()
  local name = take()
  local kind = take() == "=" and "count" or "each"
  return { kind = kind, name = name, values = list_of(expression), body = expect("do") and closed_block({ name }) }
end

statements["while"] = function()
  return { kind = "while", condition = expression(), body = expect("do") and closed_block() }
end

statements["return"] = function()
  return { kind = "return", values = (ENDS_BLOCK[peek()] or peek() == ";") and {} or list_of(expression) }
end

statements["::"] = function()
  local label = take()
  expect("::")
  block.labels[label] = true
  return text("::" .. label .. "::")
end

statements["repeat"] = function() return { kind = "repeat", body = parse_block() } end
statements["do"] = function() return { kind = "do", body = closed_block() } end
statements["goto"] = function() return { kind = "goto", label = take() } end
statements["break"] = function() return text("break") end

return function(source)
  tokens, at, block, current_function = tokenise(source), 1, nil, {}
  return parse_block()
end
