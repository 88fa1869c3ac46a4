-- test_queries.lua TABLE MODEL: runs each chain of the table unoptimised, and compares its result and its bytes with
-- those of the real runtime. `measure queries` makes the table.
local vm = require "escapement"
local queries = require "queries"

local path, model = ...
local runtime, chains

local function open(element)
  if runtime then runtime:close() end
  runtime, chains = vm.runtime { model = model, tier = "interpret" }, queries(element)
  runtime:call(chains.compile_all, false)
end

local function apply(kind, name, argument)
  return runtime:call(kind.call, assert(kind.numbers[name], name), argument)
end

local function run(source, size, stages, ending)
  local items, is_lazy = runtime:call(chains.elements, tonumber(size)), chains.lazy.numbers[source]
  if not is_lazy then items = apply(chains.collections, source, items) end
  local before = runtime:stats().bytes
  if is_lazy then items = apply(chains.lazy, source, items) end
  for stage in stages:gmatch "[^.]+" do items = apply(chains.stages, stage, items) end
  local has_result, result = pcall(apply, chains.ends, ending, items)
  if has_result then return tostring(result), tostring(runtime:stats().bytes - before) end
  return (result:find "no such element" or result:find "that key already") and "trap" or result, "-"
end

local rows, misses, column, element = 0, 0, ({ net8 = 7, net9 = 8, net10 = 9 })[model], "element"
for line in io.lines(path) do
  local cells = {}
  for cell in line:gmatch "[^\t]+" do cells[#cells + 1] = cell end
  if cells[1] ~= element then open(cells[1]) end
  element = cells[1]
  if runtime then
    local result, bytes = run(unpack(cells, 2, 5))
    -- A first run may have to fill the pool, as it did on the real runtime.
    if bytes ~= cells[column] then result, bytes = run(unpack(cells, 2, 5)) end
    rows = rows + 1
    if result ~= cells[6] or bytes ~= cells[column] then
      misses = misses + 1
      print(("%s: real %s in %s B, ours %s in %s B"):format(table.concat(cells, " ", 1, 5), cells[6], cells[column],
        result, bytes))
    end
  end
end
print(("%s: %d of %d chains agree"):format(model, rows - misses, rows))
os.exit(rows > 0 and misses == 0)
