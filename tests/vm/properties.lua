-- Seeded random edits, applied by one function to a collection on our VM and to a model of it in plain Lua.
-- The two must give the same digest of everything they answered.
local vm = require "escapement"
local it = require "escapement.iterators"
local mix = require("check").mix

local STEPS = 3000

local function next_random(state) return state * 48271 % 2147483647 end

local ModelList = {}
ModelList.__index = ModelList
function ModelList:count() return #self end
function ModelList:add(x) self[#self + 1] = x end
function ModelList:get(i) return self[i + 1] end
function ModelList:set(i, x) self[i + 1] = x end
function ModelList:pop() return table.remove(self) end
function ModelList:remove_at(i) return table.remove(self, i + 1) end
function ModelList:clear() for i = #self, 1, -1 do self[i] = nil end end

local ModelMap = {}
ModelMap.__index = ModelMap
function ModelMap:count() return self.size end
function ModelMap:contains(key) return self.values[key] ~= nil end
function ModelMap:get(key) return self.values[key] end
function ModelMap:set(key, value)
  self.size, self.values[key] = self.size + (self:contains(key) and 0 or 1), value
end
function ModelMap:remove(key)
  local found = self:contains(key)
  self.size, self.values[key] = self.size - (found and 1 or 0), nil
  return found
end

local function edit_list(list, contents, random)
  local hash = 0
  for step = 1, STEPS do
    random = next_random(random)
    local choice, count = random % 500, list:count()
    if count == 0 or choice < 280 then list:add(step)
    elseif choice < 340 then hash = mix(hash, list:pop())
    elseif choice < 400 then hash = mix(hash, list:remove_at(random % count))
    elseif choice < 440 then list:set(random % count, -step)
    elseif choice < 490 then hash = mix(hash, list:get(random % count))
    elseif choice < 499 then hash = mix(hash, contents(list))
    else list:clear() end
  end
  return mix(hash, contents(list))
end

-- Adding and removing take turns to dominate, so that the map grows, drains and refills its gaps.
local function edit_map(map, contents, key_of, random)
  local hash = 0
  for step = 1, STEPS do
    random = next_random(random)
    local choice, key = random % 100, key_of((math.floor(random / 100) % 300 - 150) * 48)
    if choice < (step % 1000 < 500 and 60 or 10) then map:set(key, step)
    elseif choice < 70 then hash = mix(hash, map:remove(key) and 1 or 0)
    elseif choice < 99 then hash = mix(hash, map:contains(key) and map:get(key) or map:count())
    else hash = mix(hash, contents(map)) end
  end
  return mix(hash, contents(map))
end

local function list_contents(list)
  local hash = 0
  for x in vm.each(list) do hash = mix(hash, x) end
  return hash
end

local function model_list_contents(list)
  local hash = 0
  for _, x in ipairs(list) do hash = mix(hash, x) end
  return hash
end

local function model_map_contents(map)
  local sum = 0
  for key, value in pairs(map.values) do sum = sum + mix(key, value) end
  return sum
end

local function itself(x) return x end
local seeds = { seed = { 1, 20240229 } }

for name, List in pairs { list = it.List(vm.i32), array_list = it.ArrayList(vm.i16) } do
  vm.case(name, {
    params = seeds,
    run = function(_, p) return edit_list(List.new(), list_contents, p.seed) end,
    expect = function(p) return { result = edit_list(setmetatable({}, ModelList), model_list_contents, p.seed) } end,
  })
end

local function map_case(name, Map, key_of, number_of, is_sorted)
  local function contents(map)
    local sum, previous = 0, -math.huge
    for pair in vm.each(map) do
      local key = number_of(pair.key)
      assert(key > previous or not is_sorted)
      sum, previous = sum + mix(key, pair.value), key
    end
    return sum
  end
  vm.case(name, {
    params = seeds,
    run = function(_, p) return edit_map(Map.new(), contents, key_of, p.seed) end,
    expect = function(p)
      local model = setmetatable({ size = 0, values = {} }, ModelMap)
      return { result = edit_map(model, model_map_contents, itself, p.seed) }
    end,
  })
end

for name, Map in pairs { dictionary = it.Dictionary, sorted_list = it.SortedList, hash_map = it.HashMap } do
  local is_sorted = Map == it.SortedList
  map_case(name .. "_of_numbers", Map(vm.i32, vm.i32), itself, itself, is_sorted)
  map_case(name .. "_of_objects", Map(it.Integer, vm.i64), it.Integer.of, function(key) return key.value end, is_sorted)
end
