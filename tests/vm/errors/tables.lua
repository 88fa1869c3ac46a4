-- What ordinary Lua allows and no static type can: each is refused, and none gives another result.
local vm = require "escapement"
local fails = require("check").fails

local Cat, Dog, Guarded = {}, {}, { __newindex = function() end }
Cat.__index, Dog.__index = Cat, Dog
local SIZES, CYCLE = { 1, 2, 3 }, {}
CYCLE[1] = CYCLE

fails("values_of_two_types", function(n)
  local list = { n }
  list[2] = "two" -- error: tables.lua:11 ... integer ... string ... vm.table
end)
fails("keys_of_two_types", function(n)
  local map = {}
  map[n] = 1
  map[tostring(n)] = 2 -- error: key ... vm.table
end)
fails("a_field_of_two_types", function(n)
  local record = { value = n }
  record.value = {} -- error: field 'value' ... vm.class
end)
fails("two_metatables_in_one_variable", function(n)
  local pet = setmetatable({}, Cat)
  if n > 0 then pet = setmetatable({}, Dog) end -- error: tables.lua:24 ... tables.lua:25 ... vm.class
  return pet and 1
end)
fails("a_metatable_that_changes", function()
  local function new_cat() return setmetatable({}, Cat) end
  setmetatable(new_cat(), Dog) -- error: changes the metatable ... vm.class
end)
fails("a_metatable_on_one_path", function(n)
  local pet = {}
  if n > 0 then setmetatable(pet, Cat) end -- error: on every path
end)
fails("newindex", function()
  setmetatable({}, Guarded) -- error: __newindex
end)
fails("writing_to_a_table_of_the_body", function(n)
  local sizes = n > 0 and SIZES or { 4 }
  sizes[1] = n -- error: read-only
end)
fails("a_table_of_the_body_that_holds_itself", function(n)
  return #CYCLE[n] -- error: holds itself
end)
fails("a_declared_table", function(n)
  vm.as(vm.table(vm.i64, vm.i64), {})[n] = 0.5 -- error: table(i64, i64) ... float
end)
fails("an_untested_pcall", function(n)
  local ok, value = pcall(function() return n > 0 and n or error("no") end)
  for _ = 1, n do n = n + 1 end -- error: 'value'
  return ok and value
end)
fails("unpacking_an_unknown_number", function(n)
  return math.max(unpack({ n, 2 })) -- error: unpack ... known when compiling
end)
