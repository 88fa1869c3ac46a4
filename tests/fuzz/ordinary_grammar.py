"""The rules that ordinary.py writes programs from. Every program folds what it sees into `h`.

Numbers, texts and lists stay small, lists have no holes, and nothing depends on the order of `pairs` or on the words of
a built-in error. A type that ends in `_` may be nil. An `index` is a loop's variable, which nothing assigns.
"""
import re


def rules(text):
    """One rule a line. Indented lines, and lines that start with `&`, go on with the rule above."""
    return [rule.replace("\n&", "\n") for rule in re.split(r"\n(?![ &])", text.strip())]


# What the body of a program may define. Each uses only those above it.
LIBRARY = rules("""
local function mix(h, n) return (h * 31 + n) % 1000003 end
local function mix_float(h, x) return mix(h, math.floor(x * 64)) end
local function mix_text(h, s)
  for i = 1, #s do h = mix(h, s:byte(i)) end
  return h
&end
local function lines_in(s)
  local _, at = s:find(".lua:", 1, true)
  return at and s:byte(at + 1) + 10 * s:byte(at + 2) + 3 * lines_in(s:sub(at + 1)) or 1
&end
local function code_of(e)
  if type(e) == "table" then return e.code end
  return e:sub(-4) == "boom" and lines_in(e) % 1009 or 2
&end
local function risky(n)
  if n % 5 == 0 then error({ code = n + 3 }) end
  if n % 7 == 1 then error("boom", 0) end
  if n % 11 == 3 then error("boom") end
  if n % 13 == 4 then error("boom", 2) end
  return n + 1, n % 3
&end
local function deep(levels, n)
  if levels == 0 then return (risky(n)) end
  return deep(levels - 1, n + 1) + 1
&end
local function required(x) return assert(x, "boom") end
local function relay(x) return required(x) end
local function range(from, to)
  local i = from - 1
  return function()
    i = i + 1
    if i <= to then return i end
  end
&end
local function filter(source, keep)
  return function()
    for x in source do
      if keep(x) then return x end
    end
  end
&end
local function map(source, f)
  return function()
    local x = source()
    if x ~= nil then return f(x) end
  end
&end
local function values(list)
  return coroutine.wrap(function()
    for _, x in ipairs(list) do coroutine.yield(x) end
  end)
&end
local function squares(limit, i)
  if i < limit then return i + 1, i * i end
&end
local function total(...)
  local sum = select("#", ...)
  for i, x in ipairs { ... } do sum = sum + i * x end
  return sum
&end
local function last(...) return (select(select("#", ...), ...)) end
local function pass(...) return ... end
local function find(list, wanted)
  for i = 1, #list do
    if list[i] == wanted then return i end
  end
  return nil
&end
local function count(t)
  local n = 0
  for _ in pairs(t) do n = n + 1 end
  return n
&end
local function keys_of(t)
  local keys = {}
  for key in pairs(t) do keys[#keys + 1] = key end
  table.sort(keys)
  return keys
&end
local function item(id, name) return { id = id, name = name, at = { x = id % 4, y = 0.5 } } end
local function grow(node, key)
  if not node then return { key = key } end
  if key < node.key then node.left = grow(node.left, key) else node.right = grow(node.right, key) end
  return node
&end
local function weigh(node) return node and (node.key + 2 * weigh(node.left) + 3 * weigh(node.right)) % 1009 or 0 end
local Vec = {}
&Vec.__index = Vec
&function Vec.new(x, y) return setmetatable({ x = x % 101, y = y % 101 }, Vec) end
&function Vec.__add(a, b) return Vec.new(a.x + b.x, a.y + b.y) end
&function Vec.__sub(a, b) return Vec.new(a.x - b.x, a.y - b.y) end
&function Vec.__mul(a, k) return Vec.new(a.x * k, a.y + k) end
&function Vec.__unm(a) return Vec.new(a.y, a.x) end
&function Vec.__eq(a, b) return a.x % 3 == b.x % 3 end
&function Vec.__lt(a, b) return a.x < b.x end
&function Vec.__le(a, b) return a.y <= b.y end
&function Vec.__call(a, k) return a.x + k end
&function Vec.__tostring(a) return "(" .. a.x .. "," .. a.y .. ")" end
&function Vec:dot(b) return (self.x * b.x + self.y * b.y) % 1009 end
local Base = { limit = 6 }
&Base.__index = Base
&function Base:size() return #self.items end
&function Base:is_full() return self:size() >= self.limit end
local Stack = setmetatable({}, Base)
&Stack.__index = Stack
&function Stack.new()
  local self = setmetatable({}, Stack)
  self.items = { 1 }
  return self
&end
&function Stack:push(x)
  if not self:is_full() then table.insert(self.items, x % 1009) end
  return self
&end
&function Stack:pop() return table.remove(self.items) end
local WORDS = { "gc", "heap", "a", "pause", "12", "b" }
local PRICES = { gc = 3, heap = 5, a = 8, ab = 13 }
local ROWS = { { 1, 2, 3 }, { 4, 5 }, { 6 } }
local CONFIG = { scale = 3, name = "cfg", limits = { low = 2, high = 9.5 } }
local HANDLERS = { a = function(x) return x + 1 end, gc = function(x) return x * 2 % 1009 end }
""")

LITERALS = {
    "int": ["<0|1|2|3|4|5|7|12|40|(-1)|(-6)>"],
    "small": ["<1|2|3|4>", "(<int> % 6)"],
    "float": ["<0.5|1.25|2.5|(-0.75)|3.125>"],
    "bool": ["<true|false>", "(h % 2 == 0)"],
    "text": ['<"a"|"b"|"ab"|"gc"|""|"12"|"heap"|"Ab c">'],
    "int_": ["PRICES[<text>]", "ROWS[2][<small>]"],
    "bool_": ["(<bool> or nil)"],
    "text_": ["WORDS[<int>]"],
    "list": ["{ <int>, <int>, <int> }", "{ <int> }", "{ pass(<int>, <int>) }"],
    "item": ["item(<int>, <text>)"],
    "vec": ["Vec.new(<int>, <int>)"],
    "iterator": ["range(<small>, <3|5>)"],
}

EXPRESSIONS = {kind: rules(text) for kind, text in {
    "int": """
(<int> <+|-> <int>)
(<int> * <int> % 1009)
(h % <5|11|97>)
(<int_> or <int>)
(<bool> and <int> or <int>)
math.<max|min>(<int>, <int>)
math.<floor|ceil>(<float>)
#<text>
(bit.<band|bxor|rshift>(<int>, <small>) % 1009)
#type(<int>)
#type(<int_>)
total(<int>, <int>)
total(pass(<int>, <int>, <int>))
last(<text>, <int>)
(select(<2|-1>, <int>, <int>, <int>))
<$index>
#<$list>
#<$texts>
#<$items>
count(<$map>)
count(<$dictionary>)
<item>.id
<item>.at.x
<vec>.<x|y>
<$vec>:dot(<vec>)
<$vec>(<int>)
<$stack>:size()
weigh(<$tree>)
<$function>(<int>)
CONFIG.<scale|limits.low>
#ROWS[<int> % 3 + 1]
<$actions>[<int> % #<$actions> + 1](<int>)
(<$shape>.<w|r> or <int>)
(<$chain> and <$chain>.value or <int>)
""",
    "float": """
(<float> <+|-> <float>)
(<int> / <2|4|8>)
(<float> * <small>)
math.sqrt(math.abs(<float>))
(<$weights>[<float>] or <float>)
<$item>.at.y
CONFIG.limits.high
(tonumber(<text>) or <float>)
""",
    "bool": """
(<int> < <int>)
(<int> <==|~=> <int>)
(<float> <= <int>)
(<text> < <text>)
(<text> == <text>)
(not <bool>)
(<bool> <and|or> <bool>)
(<int_> <==|~=> nil)
(<int_> == <int_>)
(<int_> == <int>)
(<bool_> == <true|false|nil>)
(not <bool_>)
(not <int_>)
(<text_> == <text>)
(<vec> <==|~=> <vec>)
(<vec> < <vec>)
(<vec> >= <vec>)
rawequal(<$vec>, <vec>)
(<$item> == <item>)
(next(<$map>) == nil)
(type(<int_>) == "number")
(getmetatable(<$vec>) == Vec)
<$stack>:is_full()
""",
    "text": """
(<text> .. <text>)
(<text> .. <int>)
(<float> .. <text>)
tostring(<int_>)
tostring(<bool_>)
tostring(<vec>)
type(<text_>)
(<text_> or <text>)
string.sub(<text>, <int>, <int>)
string.<upper|lower|reverse>(<text>)
string.rep(<text>, <small>)
string.char(97 + <int> % 26)
string.format("<%d|%3d|%-4d|%03d|%s>:<%s|%5s|%.2s>", <int>, <text>)
string.format("<%.2f|%g|%6.1f>", <float>)
table.concat(<$list>, <text>)
table.concat(<$texts>)
table.concat(keys_of(<$dictionary>), ",")
<item>.name
CONFIG.name
""",
    "int_": """
<$list>[<small>]
<$list>[#<$list>]
<$map>[<int>]
<$dictionary>[<text>]
<$degrees>[<item>]
<$item>.extra
(<$stack>:pop())
(<$iterator>())
find(<list>, <int>)
(table.remove(<$list>))
(string.find(<text>, <"a"|"b"|"">, <small>, true))
(string.byte(<text>, <small>))
(<bool> and <int> or nil)
(<int_> or <int_>)
(<int_> and <int>)
(<$grid>[<small>] and <$grid>[1][<small>])
rawget(<$map>, <int>)
""",
    "bool_": "<$flags>[<small>]\n(<int_> and <bool>)\n(<bool_> <and|or> <bool_>)",
    "text_": "<$texts>[<small>]\n(<bool> and <text> or nil)\n(<int_> and <text>)",
    "list": "keys_of(<$map>)\n{ <int>, <int> }",
    "item": "(<$items>[<small>] or <item>)\n(<$item>.link or <item>)\nitem(<int>, <text>)",
    "vec": "(<vec> <+|-> <vec>)\n(<vec> * <int>)\n(-<vec>)",
    "iterator": """
range(<small>, <small>)
filter(range(1, <small>), function(x) return x % 2 == <int> % 2 end)
map(range(1, <small>), function(x) return x + <int> end)
""",
}.items()}

DECLARATIONS = rules("""
local <+n:int> = <int> % 1009
local <+x:float> = <float>
local <+s:text> = <text>
local <+b:bool> = <bool>
local <+o:int_> = <int_>
local <+o:int_>
&if <bool> then <o> = <int> end
local <+o:bool_> = <bool_>
local <+l:list> = <list>
local <+list:list> = {}
&for <+i:index> = 1, <small> do
  local value = <int>
  <list>[#<list> + 1] = value
&end
local <+texts:texts> = { <text>, <text> }
local <+map:map> = { [<int>] = <int>, [<int>] = <int> }
local <+map:map> = {}
&for <+i:index> = <1, 20|20, 1, -1|-3, 60, 7> do
  <map>[<i>] = <int>
&end
local <+dictionary:dictionary> = {}
&<dictionary>[<text>] = <int>
local <+weights:weights> = { [<float>] = <float> }
local <+flags:flags> = { <bool>, <bool> }
local <+degrees:degrees> = { [<item>] = <int> }
local <+record:item> = <item>
&<record>.extra, <record>.link = <int_>, <item>
local <+items:items> = { <item>, <item> }
local <+grid:grid> = { <list>, <list> }
local <+v:vec> = <vec>
local <+actions:actions> = { function(x) return (x + h) % 1009 end, HANDLERS.gc }
local <+shape:shape> = <bool> and { w = <int> } or { r = <int>, label = <text> }
local <+stack:stack> = Stack.new()
local <+tree:tree> = grow(nil, <int>)
local <+chain:chain>
&for <+i:index> = 1, <small> do
  <chain> = { value = <int>, rest = <chain> }
&end
local <+source:iterator> = <iterator>
local function <+f>(<+p:index>)
  <block>
  return <int> % 1009
&end
&local <+g:function> = <f>
""")

STATEMENTS = rules("""
h = mix(h, <int>)
h = mix(h, <int_> or -1)
h = mix_float(h, <float>)
h = mix_text(h, <text>)
h = mix_text(h, tostring(<bool>))
<$int> = <int> % 1009
<$float> = <float> % 64
<$text> = string.sub(<text>, 1, 9)
<$bool> = <bool>
<$int_> = <int_>
<$int_> = nil
<$bool_> = <bool_>
if <$int_> then h = mix(h, <$int_> + 1) end
if #<$list> < 12 then <$list>[#<$list> + 1] = <0|5|9> + h % 7 end
if #<$list> < 12 then table.insert(<$list>, h % (#<$list> + 1) + 1, h % 13) end
h = mix(h, table.remove(<$list>, <small>) or -1)
<$list>[#<$list>] = nil
if #<$list> > 1 then <$list>[1], <$list>[#<$list>] = <$list>[#<$list>], <$list>[1] end
table.sort(<$list>)
table.sort(<$list>, function(a, b) return a % 3 > b % 3 end)
<$list> = <list>
local <+a:int_>, <+b:int_> = unpack(<$list>)
h = mix(h, select("#", unpack(<$list>, 1, 3)))
if #<$texts> < 6 then table.insert(<$texts>, (string.sub(<text>, 1, 5))) end
table.sort(<$texts>)
<$map>[<int>] = <int> % 1009
<$map>[<int>] = <int_>
<$map>[<int>] = nil
for k, v in next, <$map> do h = h + #type(k) + bit.rshift(k, 28) + v end
for k, v in pairs(<$map>) do
  if (k + v) % <2|3> == 0 then <$map>[k] = nil else <$map>[k] = v + 1 end
&end
<$dictionary>[<text>] = <int_>
for _, word in ipairs(WORDS) do <$dictionary>[word] = (<$dictionary>[word] or 0) + 1 end
<$dictionary>.<a|gc> = <int_>
<$weights>[<float>] = <float> % 64
<$weights>[<small>] = nil
<$flags>[<small>] = <bool_>
<$degrees>[<item>] = <int_>
<$item>.id = <int> % 1009
<$item>.extra = <int_>
<$item>.link = <item>
<$item>.at = { x = <small>, y = <float> % 64 }
<$item> = <item>
if #<$items> < 6 then table.insert(<$items>, <item>) end
table.sort(<$items>, function(a, b) return a.at.x < b.at.x end)
<$grid>[<1|2>] = <list>
<$vec> = <vec>
<$vec>.x = <int> % 101
<$stack>:push(<int>):push(<int>)
<$tree> = grow(<$tree>, <int>)
<$chain> = <$chain> and <$chain>.rest
local <+handler> = HANDLERS[<text>]
&if <handler> then h = mix(h, <handler>(<int>)) end
if <bool> then
  <block>
&else
  <block>
&end
if <int_> then
  <block>
&end
for <+i:index> = 1, <small> do
  <block>
  if <bool> then break end
&end
for <+i:index>, <+v:index> in ipairs(<list>) do
  <block>
  h = mix(h, <i> + <v>)
&end
for _, <+record:item> in ipairs(<$items>) do
  <block>
&end
for <+v:index> in <iterator> do
  <block>
  h = mix(h, <v>)
&end
for <+v:index> in values(<list>) do
  <block>
&end
for <+i:index>, <+v:index> in squares, <small>, 0 do
  <block>
&end
local <+next> = coroutine.wrap(function()
  for <+i:index> = 1, <small> do
    <block>
    coroutine.yield(<int>, <text>)
  end
&end)
&for <+v:index>, <+s> in <next> do
  h = mix_text(h + <v>, <s>)
  <block>
&end
local <+ok>, <+result> = pcall(function()
  <block>
  h = mix(h, <risky(|deep(2, ><int>))
  <block>
  return <int>
&end)
&if <ok> then h = mix(h, <result>) else h = mix(h, code_of(<result>)) end
local <+ok>, <+result>, <+more> = pcall(risky, <int>)
&if not <ok> then h = mix(h, code_of(<result>)) else h = mix(h, <result> + <more>) end
local <+ok>, <+result> = xpcall(function()
  <block>
  return <assert|required|relay>(<int_>, "boom") + deep(1, <int>)
&end, code_of)
&if <ok> then h = mix(h, <result>) else h = mix(h, <result> + 100) end
if not pcall(function()
  local maybe = h % 3 > 0 and <int> or nil
  h = mix(h, maybe + 1)
  <block>
&end) then h = mix(h, 5) end
local <+ok>, <+result> = pcall(function()
  local source = coroutine.wrap(function()
    for i = 1, 4 do coroutine.yield((risky(i + <int>))) end
  end)
  for <+v:index> in source do
    <block>
    h = mix(h, <v>)
  end
&end)
&if not <ok> then h = mix(h, code_of(<result>)) end
local <+source> = coroutine.wrap(function()
  for i = 1, 3 do
    local ok, result = pcall(deep, 1, i + <int>)
    if ok then coroutine.yield(result) else coroutine.yield(code_of(result)) end
  end
&end)
&for v in <source> do h = mix(h, v) end
if #<$actions> < 5 then
  local calls = <int>
  table.insert(<$actions>, function(x)
    calls = (calls + x) % 1009
    return calls
  end)
&end
<$shape> = { <w|r> = <int>, label = <text_> }
<$shape>.<w|r> = <int_>
local <+left> = <small>
&repeat
  <block>
  <left> = <left> - 1
&until <left> <= 0 or <bool>
for <+i:index> = <small>, 1, -1 do
  if <bool> then goto continue end
  do
    <block>
  end
  ::continue::
&end
local function <+search>()
  for <+v:index> in <iterator> do
    if <bool> then return <v>, <text> end
    <block>
  end
&end
&local <+a:int_>, <+b:text_> = <search>()
local <+ok>, <+result> = pcall(function()
  local ok, problem = pcall(deep, <small>, <int>)
  if not ok then error(problem, 0) end
  <block>
&end)
&if not <ok> then h = mix(h, code_of(<result>)) end
if h % 23 == 0 then risky(<int>) end
""")

# How the last value of a variable gets into the result.
PAIRS = "do local sum = 0; for k, v in pairs(@) do sum = sum + %s end; h = mix(h, sum) end"
NOTES = {
    "int": "h = mix(h, @)",
    "float": "h = mix_float(h, @)",
    "text": "h = mix_text(h, @)",
    **dict.fromkeys(["bool", "int_", "bool_", "text_", "vec"], "h = mix_text(h, tostring(@))"),
    **dict.fromkeys(["list", "texts"], 'h = mix_text(h, table.concat(@, ","))'),
    "map": PAIRS % "(k * 7 + 1) * v % 1009",
    "dictionary": PAIRS % "mix_text(v, k)",
    "weights": PAIRS % "mix_float(mix_float(0, k), v)",
    "flags": PAIRS % "k * (v and 3 or 5)",
    "degrees": PAIRS % "(k.id + 1) * v",
    "item": "h = mix(h, @.id + (@.extra or 7) + @.at.x)",
    "items": "for _, held in ipairs(@) do h = mix_text(h + held.id, held.name) end",
    "grid": 'for _, row in ipairs(@) do h = mix_text(h, table.concat(row, ",")) end',
    "shape": 'h = mix_text(h + (@.w or 3) + 2 * (@.r or 5), @.label or "none")',
    "actions": "for i, action in ipairs(@) do h = mix(action(i), h) end",
    "stack": "for top in Stack.pop, @ do h = mix(h, top) end",
    "tree": "h = mix(h, weigh(@))",
    "chain": "while @ do h, @ = mix(h, @.value), @.rest end",
    "iterator": "h = mix(h, @() or -1)",
    "function": "h = mix(@(1), h)",
}
