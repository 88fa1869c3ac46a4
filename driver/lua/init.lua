-- The module "escapement": the language's types and directives, and the ways to run what is written in it.

local blame = require "escapement.blame"
local cases = require "escapement.cases"
local core = require "escapement.core"
local runtime = require "escapement.runtime"

require "escapement.generators" -- adds vm.generator
require "escapement.strings" -- gives vm.string its methods
require "escapement.tables" -- adds vm.table, and Lua's own tables

require "escapement.iterators.caveats"

local vm = {}
for name, value in pairs(require "escapement.language") do vm[name] = value end

---@type string
vm.version = core.version

--- Registers a case for `escapement run` and `vm.measure`.
---@param name string
---@param spec escapement.Case
function vm.case(name, spec) cases.register(name, spec) end

--- Compiles Java, registers its benchmarks or entries as cases, and returns their names.
---@param files? string|string[] .java files; none if the classes are on `class_path`
---@param options? escapement.JavaOptions
---@return string[]
function vm.java(files, options) return cases.register_java(files, options) end

--- Measures cases, each row in a process of its own. A row that trapped has `error`.
---@param case string|escapement.Case a registered name, a glob over them, or a case that need not be registered
---@param options? escapement.MeasureOptions
---@return escapement.Row[]
function vm.measure(case, options)
  local rows, problem
  if type(case) == "table" then
    rows, problem = core.measure({ cases.new("case", case) }, "case", options)
  elseif type(case) == "string" then
    rows, problem = core.measure(cases.registered, case, options)
  else
    problem = "vm.measure takes the name of a case, or a table like that of vm.case, not a " .. type(case)
  end
  return rows or blame.raise("%s", problem)
end

--- Opens a live heap.
---@param options? escapement.RuntimeOptions
---@return escapement.Runtime
function vm.runtime(options) return runtime.open(options) end

vm.optional(1, vm.java)
vm.optional(1, vm.measure)
vm.optional(1, vm.runtime)

local front = require "escapement.front"
for name, value in pairs(vm) do
  if type(value) == "function" then vm[name] = front.publish_function(name, value) end
end

-- vm.spawn is itself VM code, so it must not be wrapped as the body's functions are.
local threads = require "escapement.threads"
vm.spawn, vm.channel = threads.spawn, front.publish_function("channel", threads.channel)

-- As nil, a misspelt type would silently drop its field from a declaration.
return setmetatable(vm, {
  __index = function(_, name)
    blame.raise("there is no vm.%s; check its spelling (the numbers are u8, i8, u16, i16, i32, i64, u64, f32 and f64)"
      .. "\n  vm has: %s", tostring(name), front.names_in(vm))
  end,
})
