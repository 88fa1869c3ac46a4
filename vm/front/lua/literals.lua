-- LuaJIT folds arithmetic on literals in floats, and its bytecode keeps only the result: 1000000007 * 1000000007 % 10
-- arrives as 0, not 9. So the source is read again, and each such expression is worked out both as LuaJIT does it and
-- as Lua 5.4 does, with wrapping integers. Only arithmetic is parsed; any other token just separates expressions.
local literals = {}

local PRIORITY = { ["+"] = 1, ["-"] = 1, ["*"] = 2, ["/"] = 2, ["%"] = 2, ["^"] = 4 }
local UNARY_PRIORITY = 3
local KEYWORDS = {}
for word in ("and do else elseif end for if in local not or repeat return then until while"):gmatch "%S+" do
  KEYWORDS[word] = true
end

-- The kind of the token at `at`, and its last position. Names and strings are of the kind "value".
local function token_at(text, at)
  local is_comment = text:sub(at, at + 1) == "--"
  local level = text:match("^%[(=*)%[", is_comment and at + 2 or at)
  if level then
    local _, last = text:find("]" .. level .. "]", at, true)
    return is_comment and "space" or "value", last or #text
  end
  if is_comment then return "space", select(2, text:find("^[^\r\n]*", at)) end
  local quote = text:match("^['\"]", at)
  if quote then
    local last = at + 1
    while last < #text and text:sub(last, last) ~= quote do last = last + (text:sub(last, last) == "\\" and 2 or 1) end
    return "value", last
  end
  if text:find("^%.?%d", at) then
    local signed_exponent = text:find("^0[xX]", at) and "^[%x.xX]*[pP][+-]%w*" or "^[%d.]*[eE][+-]%w*"
    return "number", at + #(text:match(signed_exponent, at) or text:match("^[%w.]+", at)) - 1
  end
  local word = text:match("^[%w_\128-\255]+", at)
  if word then return KEYWORDS[word] and word or "value", at + #word - 1 end
  local other = text:match("^%s+", at) or text:match("^%.+", at) or text:sub(at, at)
  return other:find "^%s" and "space" or other, at + #other - 1
end

local function tokens_of(text)
  local tokens, at, line = {}, 1, 1
  while at <= #text do
    local kind, last = token_at(text, at)
    local spelling = text:sub(at, last)
    if kind ~= "space" then tokens[#tokens + 1] = { kind = kind, spelling = spelling, line = line } end
    line = line + select(2, spelling:gsub("\r\n", "\n"):gsub("[\r\n]", ""))
    at = last + 1
  end
  return tokens
end

-- A constant is { folded, exact, line }. `exact` is an LL number for an integer, and a Lua number for a float.
local function constant_of(token)
  local folded = tonumber(token.spelling)
  if not folded then return nil end -- LuaJIT does not fold LL literals
  local is_integer = folded < 2 ^ 53 and (token.spelling:find "^%d+$" or token.spelling:find "^0[xX]%x+$")
  return { folded = folded, exact = is_integer and 0LL + folded or folded, line = token.line }
end

local function floored(rest, divisor) return rest ~= 0 and (rest < 0) ~= (divisor < 0) and rest + divisor or rest end

local function apply(operator, a, b)
  if operator == "+" then return a + b end
  if operator == "-" then return a - b end
  if operator == "*" then return a * b end
  if operator == "/" then return a / b end
  if operator == "%" then return a % b end
  return a ^ b
end

local function apply_exactly(operator, a, b)
  local in_integers = type(a) == "cdata" and type(b) == "cdata" and operator ~= "/" and operator ~= "^"
  if not in_integers then a, b = tonumber(a), tonumber(b) end
  if operator ~= "%" or not in_integers then return apply(operator, a, b) end
  if b == 0 then return 0 / 0 end
  return floored(a % b, b)
end

-- Nil where LuaJIT leaves the operation to the bytecode, as it does to avoid a constant of NaN or minus zero.
local function combine(operator, a, b)
  local folded = a and b and apply(operator, a.folded, b.folded)
  if not folded or folded ~= folded or 1 / folded == -math.huge then return nil end
  return { folded = folded, exact = apply_exactly(operator, a.exact, b.exact), line = a.line }
end

-- Calls `found` with each constant that reaches the bytecode.
local function find_constants(tokens, found)
  local at, expression = 1, nil
  local function kind_at(index) return tokens[index] and tokens[index].kind end
  local function ends_operand(kind) return kind == "value" or kind == ")" or kind == "]" or kind == "}" end

  local function operand()
    local token, follows_operand = tokens[at], ends_operand(kind_at(at - 1))
    if not token then return nil end
    at = at + 1
    if token.kind == "number" then return constant_of(token) end
    if token.kind == "-" then
      local value = expression(UNARY_PRIORITY)
      return combine("*", value, { folded = -1, exact = -1LL }) or found(value)
    end
    if token.kind ~= "(" or kind_at(at) == ")" then return nil end
    local value = expression(0)
    if kind_at(at) ~= ")" or follows_operand then return found(value) end -- not a number in brackets, or a call
    at = at + 1
    return value
  end

  function expression(limit)
    local left = operand()
    if kind_at(at - 1) ~= "number" and not ends_operand(kind_at(at - 1)) then return left end
    while (PRIORITY[kind_at(at)] or 0) > limit do
      local operator = kind_at(at)
      at = at + 1
      local right = expression(operator == "^" and UNARY_PRIORITY or PRIORITY[operator])
      left = combine(operator, left, right) or found(left) or found(right)
    end
    return left
  end

  while tokens[at] do
    if kind_at(at) == "for" then found { folded = 1, exact = 1LL, line = tokens[at].line } end -- its unwritten step
    found(expression(0))
  end
end

-- An integer from 2^53 up is misfolded even when the float is equal to it, since it would count as a float.
local function is_misfolded(constant)
  return constant.exact ~= constant.folded or type(constant.exact) == "cdata" and math.abs(constant.folded) >= 2 ^ 53
end

---Reads the texts of the chunks of one name, and gives the function `unfold(folded, first_line, last_line)`. That
---returns the exact value of a number in the bytecode of the function on those lines. If that number also stands for
---another value there, the two cannot be told apart, and it returns nil and the line of the misfolded one.
---@param texts string[]
function literals.read(texts)
  local by_folded, suspects = {}, {}
  local function note(constant)
    if not constant then return end
    by_folded[constant.folded] = by_folded[constant.folded] or {}
    table.insert(by_folded[constant.folded], constant)
    if is_misfolded(constant) then suspects[constant.folded] = by_folded[constant.folded] end
  end
  for _, text in ipairs(texts) do find_constants(tokens_of(text), note) end

  return function(folded, first_line, last_line)
    local misfolded, is_ambiguous
    for _, constant in ipairs(suspects[folded] or {}) do
      if constant.line >= first_line and constant.line <= last_line then
        if not misfolded and is_misfolded(constant) then
          misfolded = constant
        elseif not is_misfolded(constant) or constant.exact ~= misfolded.exact then
          is_ambiguous = true
        end
      end
    end
    if not misfolded then return folded end
    if is_ambiguous or misfolded.exact ~= misfolded.exact then return nil, misfolded.line end
    return misfolded.exact
  end
end

---The set of lines that open a constructor whose last element is `nil`, of which the bytecode keeps no trace.
---@param texts string[]
function literals.lines_ending_in_nil(texts)
  local tokens, lines, open = {}, {}, {}
  for _, text in ipairs(texts) do
    for _, token in ipairs(tokens_of(text)) do tokens[#tokens + 1] = token end
  end
  local function separates(index) return tokens[index].kind == "," or tokens[index].kind == ";" end
  for at, token in ipairs(tokens) do
    if token.kind == "{" then open[#open + 1] = tokens[math.max(1, at - 1)].line end
    if token.kind == "}" and #open > 0 then
      local line, last = table.remove(open), separates(at - 1) and at - 2 or at - 1
      if tokens[last].spelling == "nil" and (separates(last - 1) or tokens[last - 1].kind == "{") then
        lines[line] = true
      end
    end
  end
  return lines
end

return literals
