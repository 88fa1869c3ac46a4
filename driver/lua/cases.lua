-- Cases as a script declares them: checking one, listing its combinations of parameters, and judging its `expect`.
-- Nothing here depends on the order of `pairs`, so rows and messages repeat from run to run.
local blame = require "escapement.blame"
local core = require "escapement.core"

local MAX_COMBINATIONS = 10000
local CASE_KEYS = {
  params = "table", setup = "function", run = "function", expect = "table or function", options = "table",
}
local EXPECT_KEYS = {
  result = "number or cdata", max_bytes = "number", bytes_per_op = "number or table", max_pause_ms = "number",
  p99_pause_ms = "number", p999_pause_ms = "number", max_growth_per_op = "number",
}
-- `pauses` is how many it takes for the longest to lie beyond the percentile.
local PERCENTILES = {
  { key = "p99_pause_ms", figure = "p99", name = "p99", pauses = 100 },
  { key = "p999_pause_ms", figure = "p999", name = "p99.9", pauses = 1000 },
}
local MODEL_KEYS = {}
for _, model in ipairs(core.models) do MODEL_KEYS[model] = "number" end

local cases = { registered = {} }
local by_name = {}

local function sorted_keys(map)
  local keys = {}
  for key in pairs(map) do keys[#keys + 1] = key end
  table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
  return keys
end

-- What is wrong with a table whose keys and their types `allowed` lists, or nil.
local function fault_in(given, what, allowed)
  if type(given) ~= "table" then return ("%s must be a table, not a %s"):format(what, type(given)) end
  for _, key in ipairs(sorted_keys(given)) do
    if not allowed[key] then
      return ("%s has no `%s`; it takes %s"):format(what, tostring(key), table.concat(sorted_keys(allowed), ", "))
    elseif not allowed[key]:find(type(given[key]), 1, true) then
      return ("`%s` of %s must be a %s, not a %s"):format(key, what, allowed[key], type(given[key]))
    end
  end
end

local function fault_in_expect(expect, what)
  return fault_in(expect, what, EXPECT_KEYS)
    or type(expect.bytes_per_op) == "table" and fault_in(expect.bytes_per_op, "`bytes_per_op`", MODEL_KEYS)
end

-- A plain array lists the values; anything else, a type or a table of settings, is the one value.
local function values_of(param)
  local is_list = type(param) == "table" and not getmetatable(param) and (param[1] ~= nil or next(param) == nil)
  return is_list and param or { param }
end

local function no_state() end

--- Checks a declaration and makes a case of it.
function cases.new(name, spec)
  if type(name) ~= "string" or name == "" or name:find("%z") then
    blame.raise('a case starts with its name, as in vm.case("sum", { run = f })')
  end
  local fault = fault_in(spec, ("case `%s`"):format(name), CASE_KEYS)
    or type(spec.expect) == "table" and fault_in_expect(spec.expect, "`expect`")
    or not spec.run and ("case `%s` needs `run`, the function to measure"):format(name)
  if fault then blame.raise("%s", fault) end
  for _, key in ipairs { "setup", "run" } do
    if spec[key] and debug.getinfo(spec[key], "S").what == "C" then
      blame.raise("`%s` of case `%s` must be a function written in Lua, not a library's", key, name)
    end
  end
  local params = {}
  for key, param in pairs(spec.params or {}) do
    if type(key) ~= "string" then blame.raise("`params` go by name, as in { size = { 8, 1024 } }") end
    params[key] = {}
    for i, value in ipairs(values_of(param)) do params[key][i] = value end
    if #params[key] < #sorted_keys(values_of(param)) then
      blame.raise("the list for parameter `%s` of case `%s` has a nil or a named entry; to pass one table of "
        .. "settings, put it in a list of its own", key, name)
    end
    if #params[key] == 0 then blame.raise("parameter `%s` of case `%s` has no values", key, name) end
  end
  return {
    name = name, place = blame.caller() or "?", params = params,
    setup = spec.setup or no_state, run = spec.run, expect = spec.expect, options = spec.options,
  }
end

local function enlist(case)
  local name = case.name
  if by_name[name] then
    blame.raise("there is already a case `%s`, at %s; give this one another name", name, by_name[name].place)
  end
  by_name[name] = case
  table.insert(cases.registered, case)
end

function cases.register(name, spec) enlist(cases.new(name, spec)) end

function cases.register_java(files, options)
  local program, names = core.java(files, options)
  if not program then blame.raise("%s", names) end
  for _, name in ipairs(names) do enlist { name = name, place = blame.caller() or "?", java = program } end
  return names
end

-- How a report shows a value. One that would print as an address goes by its place in the list.
local function label_of(value, index)
  if type(value) == "boolean" or type(value) == "number" and value - value == 0 then return value end
  local text = tostring(value)
  return type(value) ~= "string" and text:find(": 0x") and "#" .. index or text
end

-- The value and label that the text of an override stands for.
local function read_override(case, name, text)
  local declared, kinds = case.params[name], {}
  for index, value in ipairs(declared) do
    if tostring(label_of(value, index)) == text then return value, label_of(value, index) end
    kinds[type(value)] = true
  end
  local value = (kinds.number or kinds.cdata) and tonumber(text) or kinds.string and text or nil
  if value == nil and kinds.boolean then value = ({ ["true"] = true, ["false"] = false })[text] end
  if value == nil then
    error(("%s: parameter `%s` of case `%s` takes values like %s, not '%s'"):format(
      case.place, name, case.name, tostring(label_of(declared[1], 1)), text), 0)
  end
  return value, label_of(value, 0)
end

local function with(map, key, value)
  local copy = { [key] = value }
  for other, kept in pairs(map) do copy[other] = kept end
  return copy
end

--- Lists `{ case, p, labels, names }` for every combination. `names` are the parameters', sorted, and `labels` go in
--- their order. `overrides` maps a name to a list of texts.
function cases.combinations(case, overrides)
  local names = sorted_keys(case.params)
  local found = { { case = case, p = {}, labels = {}, names = names } }
  for position, name in ipairs(names) do
    local override, longer = overrides and overrides[name], {}
    local values = override or case.params[name]
    if #found * #values > MAX_COMBINATIONS then
      error(("%s: case `%s` has more than %d combinations of parameters"):format(
        case.place, case.name, MAX_COMBINATIONS), 0)
    end
    for _, partial in ipairs(found) do
      local seen = {}
      for index, value in ipairs(values) do
        local label = label_of(value, index)
        if override then value, label = read_override(case, name, value) end
        if not seen[label] then
          local p, labels = with(partial.p, name, value), with(partial.labels, position, label)
          table.insert(longer, { case = case, p = p, labels = labels, names = names })
        end
        seen[label] = true
      end
    end
    found = longer
  end
  return found
end

local function show(value)
  if type(value) ~= "number" then return value == nil and "nothing" or (tostring(value):gsub("LL$", "")) end
  local short = ("%.15g"):format(value)
  return tonumber(short) == value and short or ("%.17g"):format(value)
end

--- A sentence for each expectation that the measured row misses, whether one of them needs a longer run, and
--- whether one needs the row's growth.
function cases.misses(combination, row)
  local case, misses = combination.case, {}
  local expect = case.expect
  if type(expect) == "function" then expect = expect(combination.p, row) or {} end
  local fault = fault_in_expect(expect, "the result of `expect`")
  if fault then error(case.place .. ": " .. fault, 0) end

  local function miss(format, wanted, found) table.insert(misses, format:format(show(wanted), show(found))) end
  local result = type(row.result) == "string" and tonumber(row.result) or row.result -- "inf" and "nan" are strings
  if expect.result and expect.result ~= result then miss("expected the result %s, got %s", expect.result, result) end
  if expect.max_bytes and row.bytes_per_op > expect.max_bytes then
    miss("expected at most %s bytes an operation, got %s", expect.max_bytes, row.bytes_per_op)
  end
  local bytes = expect.bytes_per_op
  if type(bytes) == "table" then bytes = bytes[row.model] end
  if bytes and row.bytes_per_op ~= bytes then
    miss("expected %s bytes an operation, got %s", bytes, row.bytes_per_op)
  end
  local limit, lacks_pauses = expect.max_pause_ms, row.pauses_seen == false
  if limit and lacks_pauses then
    miss("expected no pause over %s ms, but the case allocates and its collections were not seen", limit)
  elseif limit and (row.pause_ms.max or 0) > limit then
    miss("expected no pause over %s ms, got %s ms", limit, row.pause_ms.max)
  elseif limit and (row.coming_pause_ms or 0) > limit then
    miss("expected no pause over %s ms, but old space is filling, and collecting it took %s ms", limit,
      row.coming_pause_ms)
  end
  local needs_pauses = limit and lacks_pauses
  for _, percentile in ipairs(PERCENTILES) do
    local most, pauses = expect[percentile.key], row.pause_cpu_ms
    local wanted = "expected a " .. percentile.name .. " pause of at most %s ms"
    if most and lacks_pauses then
      needs_pauses = true
      miss(wanted .. ", but the case allocates and its collections were not seen", most)
    elseif most and (pauses[percentile.figure] or 0) > most then
      miss(wanted .. ", got %s ms by the CPU clock", most, pauses[percentile.figure])
    elseif most and pauses.count < percentile.pauses and (row.coming_pause_ms or 0) > most then
      miss(wanted .. ", but old space is filling, and collecting it took %s ms", most, row.coming_pause_ms)
    end
  end
  local most_growth, growth = expect.max_growth_per_op, row.growth_bytes_per_op
  if most_growth and not growth then
    miss("expected growth of at most %s bytes an operation, but it could not be told; give more operations",
      most_growth)
  elseif most_growth and growth > most_growth then
    miss("expected growth of at most %s bytes an operation, got %s", most_growth, growth)
  end
  return misses, needs_pauses, most_growth and not growth
end

return cases
