-- What filling a new collection allocates on .NET 10 and JDK 25, by the number of elements: its fields and its growth.
local vm = require "escapement"
local it = require "escapement.iterators"
local i32, Integer = vm.i32, it.Integer

local G = vm.statics { kept = vm.any }

local function add_number(list, n) list:add(n) end
local function set_number(map, n) map:set(n, n) end
local function add_box(list, n) list:add(Integer.of(n)) end
local function set_box(map, n) map:set(Integer.of(n), Integer.of(n)) end

local SIZES = { net10 = { 0, 3, 10, 80, 100, 170, 1400, 3000 }, jdk25 = { 0, 1, 2, 3, 10, 100 } }

local function filling(name, model, Collection, put, bytes, capacity)
  for index, size in ipairs(SIZES[model]) do
    vm.case(name .. "_" .. size, {
      options = { model = model },
      run = function()
        local collection = Collection.new(capacity)
        for n = 0, size - 1 do put(collection, n) end
        G.kept = collection
      end,
      expect = { bytes_per_op = bytes[index] },
    })
  end
end

filling("dictionary", "net10", it.Dictionary(i32, i32), set_number, { 80, 192, 776, 3400, 7392, 7392, 73168, 154200 })
filling("sorted_list", "net10", it.SortedList(i32, i32), set_number, { 64, 144, 432, 2368, 2368, 4464, 33280, 66096 })
filling("list", "net10", it.List(i32), add_number, { 32, 72, 216, 1184, 1184, 2232, 16640, 33048 })
filling("hash_map", "jdk25", it.HashMap(Integer, Integer), set_box, { 48, 160, 192, 224, 448, 5312 })
filling("array_list", "jdk25", it.ArrayList(Integer), add_box, { 24, 80, 80, 80, 80, 1400 })
filling("array_list_for_0", "jdk25", it.ArrayList(Integer), add_box, { 24, 48, 72, 104, 304, 1960 }, 0)
filling("array_list_for_2", "jdk25", it.ArrayList(Integer), add_box, { 48, 48, 48, 80, 280, 1936 }, 2)
