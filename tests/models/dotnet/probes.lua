-- What the probes of probes.py refer to, and how one is run. Probes.cs is its twin.
-- probes.py puts the probes after this text, so its locals are theirs too.
-- luacheck: ignore 211
local vm = require "escapement"
local net = require "escapement.dotnet"
local i32, i64, f64, String, any = vm.i32, vm.i64, vm.f64, vm.string, vm.any

local RUNS, LARGEST, NAN = 16, 0x7fffffff, 0 / 0

-- The tag tells equal objects apart in what is printed.
local Tagged = vm.interface("ITagged", { get_tag = vm.func({}, i32) })
local Thing = vm.class("Thing", { tag = i32 })
function Thing:get_tag() return self.tag end

local Sku = vm.class("Sku", { id = i32 }, Thing)
function Sku:hash() return self.id end
function Sku:equals(other) return self.id == other.id end
function Sku:compare(other) return self.id - other.id end

local Gift = vm.class("Gift", {}, Sku)

-- It hashes as a Sku does, and is none.
local Code = vm.class("Code", { number = i32 }, Thing)
function Code:hash() return self.number end
function Code:equals(other) return self.number == other.number end

local Cell = vm.struct("Cell", { name = String, weight = f64, owner = Thing })
function Cell.get_tag() return 0 end

local function fresh(text) return (vm.as(String, text) .. "."):substring(0, #text) end
local function sku(tag, id) return Sku { tag = tag, id = id } end
local function code(tag) return Code { tag = tag, number = 1 } end
local function cell(name, weight, owner) return Cell { name = name, weight = weight, owner = owner } end
local function minus(x) return -vm.as(f64, vm.opaque(x)) end

local KINDS = {
  int = { i32, function(Pool) return Pool { 0, 1, 2, 3, -1, 7, LARGEST, -LARGEST - 1 } end },
  long = { i64, function(Pool)
    return Pool { 0, 1, 2, -1, 0x100000000, 0x100000001, 0x7fffffffffffffffLL, -0x7fffffffffffffffLL - 1 }
  end },
  double = { f64, function(Pool) return Pool { NAN, minus(NAN), 0, minus(0), 1, -1, 2.5, math.huge } end },
  string = { String, function(Pool) return Pool { nil, "", "ab", fresh "ab", "B", "a", "b", "abc" } end },
  Sku = { Sku, function(Pool)
    return Pool { nil, sku(1, 1), sku(2, 1), sku(3, 2), Gift { tag = 4, id = 2 }, sku(5, -3), sku(6, 0) }
  end },
  Thing = { Thing, function(Pool)
    return Pool { nil, sku(1, 1), sku(2, 1), Gift { tag = 3, id = 1 }, sku(4, 2), code(5), code(6), Thing { tag = 7 },
      Thing { tag = 8 } }
  end },
  ITagged = { Tagged, function(Pool)
    return Pool { nil, sku(1, 1), sku(2, 1), Gift { tag = 3, id = 1 }, sku(4, 2), code(5), code(6), Thing { tag = 7 },
      Thing { tag = 8 }, cell("a", 1, nil), cell("a", 1, nil) }
  end },
  object = { any, function(Pool)
    return Pool { nil, "ab", fresh "ab", vm.box(i32, 1), vm.box(i32, 1), vm.box(i64, 1), vm.box(f64, 1),
      vm.box(f64, NAN), vm.box(f64, minus(NAN)), vm.box(vm.bool, true), sku(1, 1), sku(2, 1), code(3),
      cell(nil, NAN, nil), cell(nil, NAN, nil) }
  end },
  Cell = { Cell, function(Pool)
    return Pool { Cell(), cell(nil, minus(0), nil), cell("ab", NAN, nil), cell(fresh "ab", minus(NAN), nil),
      cell(nil, 1, sku(1, 1)), cell(nil, 1, sku(2, 1)), cell(nil, 1, code(3)) }
  end },
}

local form_of = vm.generic(function(T)
  local kind, name = getmetatable(T).kind, tostring(T)
  if T == Tagged then return "any" end
  if kind ~= "class" and kind ~= "struct" then return kind end
  return (T == Thing or T == Sku) and "Thing" or name:match "^%a+"
end)

local function eighths(x)
  if x ~= x then return "NaN" end
  if math.abs(x) > 1e15 then return x > 0 and "huge" or "-huge" end
  if x == 0 and 1 / x < 0 then return "-0" end
  return math.floor(x * 8) .. "/8"
end

local function printable(text)
  for index = 0, #text - 1 do
    if text:char_at(index) < " " then return text:substring(0, index) .. "/" .. printable(text:substring(index + 1)) end
  end
  return text
end

local text_of

local function text_of_object(value)
  if vm.is(String, value) then return text_of(vm.as(String, value)) end
  if vm.is(Thing, value) then return text_of(vm.as(Thing, value)) end
  if vm.is(Cell, value) then return text_of(vm.as(Cell, value)) end
  if vm.is(i32, value) then return text_of(vm.unbox(i32, value)) end
  if vm.is(i64, value) then return text_of(vm.unbox(i64, value)) end
  if vm.is(f64, value) then return text_of(vm.unbox(f64, value)) end
  return text_of(vm.unbox(vm.bool, value))
end

local function spelled(value)
  local form = form_of(vm.typeof(value))
  if vm.is_reference(vm.typeof(value)) and value == nil then return "nil" end
  if form == "integer" then return tostring(value + 0) end
  if form == "float" then return eighths(value) end
  if form == "bool" then return value and "true" or "false" end
  if form == "string" then return "'" .. printable(value) .. "'" end
  if form == "StringBuilder" then return text_of(value:to_string()) end
  if form == "any" then return text_of_object(vm.as(any, value)) end
  if form == "Thing" then return "#" .. value.tag end
  if form == "Cell" then return "(" .. text_of(value.name) .. text_of(value.weight) .. text_of(value.owner) .. ")" end
  if form == "Pair" then return text_of(value.key) .. ":" .. text_of(value.value) end
  if form == "LinkedListNode" then return text_of(value:value()) end
  local text = vm.var(String, "[")
  for each in vm.each(value) do text = text .. text_of(each) .. "," end
  return text .. "]"
end

function text_of(value) return vm.as(String, spelled(value)) end

local function RANK(value)
  local text, sum = text_of(value), 0
  for index = 0, #text - 1 do sum = sum + text:char_at(index) end
  return vm.as(i32, sum % 4)
end
local function IS_LOW(value) return RANK(value) < 2 end
local function BY_RANK(a, b) return RANK(a) - RANK(b) end

local ByRank = vm.class("ByRank")
function ByRank.equals(_, a, b) return RANK(a) == RANK(b) end
function ByRank.hash(_, value) return vm.div(-RANK(value), 2) end
function ByRank.compare(_, a, b) return RANK(b) - RANK(a) end

local Run = vm.statics { state = i64, line = String }
local function show(value) Run.line = Run.line .. text_of(value) .. " " end
local function line() return Run.line end
local function start(seed) Run.state = seed end

local function show_both(first, second)
  show(first)
  show(second)
end

local function below(limit)
  Run.state = Run.state * 48271 % LARGEST
  return Run.state % limit
end

local function small()
  local n = below(16)
  return n == 0 and -1 or n == 1 and LARGEST or n % 4
end

local function some(pool, most)
  local items = vm.typeof(pool)(below(most + 1))
  for index = 0, #items - 1 do items[index] = pool[below(#pool)] end
  return items
end

local function filled(map, keys)
  for index = 0, #keys - 1 do
    if not vm.is_reference(vm.typeof(keys).element) or keys[index] ~= nil then map:set(keys[index], index) end
  end
  return map
end

local function with_kind(name, run_probes)
  local T, make_pool = unpack(KINDS[name])
  local Pool, runtime = vm.array(T), vm.runtime { model = os.getenv "MODEL", tier = "interpret" }
  local G = vm.statics({
    pool = Pool, A = Pool, B = Pool, X = T, Y = T, I = i32, N = i32, kept = any,
    SAME = net.EqualityComparer(T), ORDER = net.Comparer(T),
  }, function(record) record.pool, record.SAME, record.ORDER = make_pool(Pool), ByRank(), ByRank() end)

  local function draw()
    local pool = G.pool
    G.A, G.B, G.X, G.Y = some(pool, 6), some(pool, 60), pool[below(#pool)], pool[below(#pool)]
    G.I, G.N, Run.line = small(), small(), ""
  end
  local function show_kept() show(G.kept) end

  -- A compile error must not pass for a trap, which has a backtrace.
  local function repeatedly(seed, run)
    runtime:call(start, seed)
    for _ = 1, RUNS do
      runtime:call(draw)
      local ran, failure = pcall(run)
      io.write(ran and runtime:call(line) or failure:find "\n  at " and "throws " or failure:gsub("\n", " "), "| ")
    end
    print()
  end

  local function probe(seed, run) repeatedly(seed, function() runtime:call(run) end) end

  -- The first call compiles, and runs initialisers.
  local function weigh(seed, run)
    repeatedly(seed, function()
      runtime:call(run)
      local before = runtime:stats().bytes
      runtime:call(run)
      runtime:call(show, runtime:stats().bytes - before)
      runtime:call(show_kept)
    end)
  end

  run_probes(T, G, probe, weigh)
  runtime:close()
end
