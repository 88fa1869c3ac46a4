-- The chains of bench/peers/dotnet/Queries.cs. For an element type it gives their sources, stages and ends.
local vm = require "escapement"
local net = require "escapement.dotnet"
local i32, i64, typed = vm.i32, vm.i64, vm.typed

local Item, Holder = vm.class("Item", { number = i32 }), vm.class("Holder", { number = i32 })
function Item:hash() return self.number end
function Item:equals(other) return self.number == other.number end
local Cell, Tagged = vm.struct("Cell", { x = i32, y = i32 }), vm.struct("Tagged", { number = i64, owner = Item })
local shared = vm.statics({ owner = Item }, function(record) record.owner = Item() end)

local function itself(x) return x end
local function number_field(x) return x.number end

-- Each has its type, how to make one from a number, and how to get the number back.
local ELEMENTS = {
  i32 = { i32, itself, itself },
  i64 = { i64, itself, itself },
  u8 = { vm.u8, itself, itself },
  f64 = { vm.f64, function(n) return n + 0.5 end, function(x) return math.floor(x) end },
  string = { vm.string, function(n) return tostring(n) end, function(text) return tonumber(text) end },
  class = { Item, function(n) return Item { number = n } end, number_field },
  struct = { Cell, function(n) return Cell { x = n, y = vm.div(n, 2) } end, function(cell) return cell.x end },
  mixed_struct = { Tagged, function(n) return Tagged { number = n, owner = shared.owner } end, number_field },
}

-- `numbers` gives each function's number by its name, and `call(number, argument)` calls that function.
local function numbered(functions, Argument, Result)
  local Functions, numbers, count, fill = vm.array(vm.func({ Argument }, Result)), {}, 0, function() end
  for name, f in pairs(functions) do
    local number, fill_earlier = count, fill
    numbers[name], count = number, count + 1
    fill = function(array)
      fill_earlier(array)
      array[number] = f
    end
  end
  local all = vm.statics({ functions = Functions }, function(record)
    record.functions = Functions(count)
    fill(record.functions)
  end)
  return { numbers = numbers, call = function(number, argument) return all.functions[number](argument) end }
end

return function(element)
  local T = ELEMENTS[element][1]
  local make, number = typed({ i32 }, T, ELEMENTS[element][2]), typed({ T }, i32, ELEMENTS[element][3])
  local Array, List, Items = vm.array(T), net.List(T), net.Enumerable(T)

  local Descending = vm.class("Descending", {})
  function Descending.compare(_, a, b) return number(b) - number(a) end
  local G = vm.statics({ others = Array, pair = List, wanted = T, descending = net.Comparer(T) }, function(record)
    record.others, record.pair = Array { make(3), make(40), make(5) }, List.new(Array { make(1), make(2) })
    record.wanted, record.descending = make(5), Descending()
  end)

  local yielded = vm.generator({ Array }, Items, function(items)
    for item in vm.each(items) do vm.yield(item) end
  end)

  local digest = typed({ Items }, i64, function(items)
    local total = 0
    for item in vm.each(items) do total = (total * 31 + number(item) + 1) % 1000003 end
    return total
  end)

  local function number_or_none(item) return vm.is_reference(T) and item == nil and -1 or number(item) end
  local function modulo(n) return function(x) return vm.as(i32, number(x) % n) end end
  local function wide(x) return vm.as(i64, number(x)) end
  local function above(n) return function(x) return number(x) > n end end
  local function unless(n) return function(x) return number(x) ~= n end end
  local function is_five(x) return number(x) == 5 end
  local mod_4, mod_5, mod_9, above_1, above_4, not_5, not_9 =
    modulo(4), modulo(5), modulo(9), above(1), above(4), unless(5), unless(9)

  local function by_index(items)
    local map = net.Dictionary(i32, T).new()
    for index = 0, #items - 1 do map:add(index, items[index]) end
    return map
  end

  -- These are made beforehand, and the lazy ones as part of the chain.
  local collections = {
    array = itself,
    list = List.new,
    set = net.HashSet(T).new,
    queue = net.Queue(T).new,
    stack = net.Stack(T).new,
    linked_list = net.LinkedList(T).new,
    read_only = function(items) return net.ReadOnlyCollection(T).new(List.new(items)) end,
    immutable = net.ImmutableArray(T).of,
    values = function(items) return by_index(items):values() end,
    sorted_values = function(items) return net.SortedList(i32, T).new(by_index(items)):values() end,
  }

  local lazy = {
    generator = function(items) return yielded(items) end,
    range = function(items) return net.range(0, #items) end,
    repeated = function(items) return net.repeated(G.wanted, #items) end,
    empty = function() return net.empty(T) end,
  }

  local stages = {
    ["-"] = itself,
    where = function(s) return s:where(function(x) return number(x) % 3 ~= 0 end) end,
    select = function(s) return s:select(itself) end,
    select_via_long = function(s) return s:select(wide):select(function(n) return G.others[n % 3] end) end,
    select_via_object = function(s)
      return s:select(function(x) return Holder { number = number(x) } end)
        :select(function(holder) return G.others[holder.number % 3] end)
    end,
    select_many = function(s) return s:select_many(function() return G.pair end) end,
    select_many_lazy = function(s) return s:select_many(function() return yielded(G.others) end) end,
    skip = function(s) return s:skip(2) end,
    skip_none = function(s) return s:skip(0) end,
    take = function(s) return s:take(5) end,
    take_one = function(s) return s:take(1) end,
    take_none = function(s) return s:take(0) end,
    take_while = function(s) return s:take_while(not_9) end,
    skip_while = function(s) return s:skip_while(not_9) end,
    zip = function(s) return s:zip(G.others, function(_, y) return y end) end,
    concat = function(s) return s:concat(G.pair) end,
    concat_lazy = function(s) return s:concat(yielded(G.others)) end,
    concat_after = function(s) return G.others:concat(s) end,
    distinct = function(s) return s:distinct() end,
    except = function(s) return s:except(G.others) end,
    intersect = function(s) return s:intersect(G.others) end,
    of_type = function(s) return s:of_type(T) end,
    reverse = function(s) return s:reverse() end,
    order_by = function(s) return s:order_by(mod_4) end,
    order_by_descending = function(s) return s:order_by_descending(wide) end,
    then_by = function(s) return s:order_by(mod_4):then_by_descending(number) end,
    group_firsts = function(s) return s:group_by(mod_9):select(function(group) return group:first() end) end,
    group_members = function(s) return s:group_by(function(x) return number(x) % 3 end):select_many(itself) end,
  }

  local ends = {
    foreach = digest,
    twice = function(s) return digest(s) + digest(s) end,
    count_then_foreach = function(s) return s:count() + digest(s) end,
    sum = function(s) return math.floor(s:sum()) end,
    min = function(s) return math.floor(s:min()) end,
    max = function(s) return math.floor(s:max()) end,
    average = function(s) return math.floor(s:average()) end,
    sum_of = function(s) return s:sum(number) end,
    min_of = function(s) return s:min(number) end,
    max_of = function(s) return s:max(wide) end,
    average_of = function(s) return math.floor(s:average(number)) end,
    min_by = function(s) return number_or_none(s:min_by(mod_4)) end,
    max_by = function(s) return number_or_none(s:max_by(mod_4)) end,
    count = function(s) return s:count() end,
    count_if = function(s) return s:count_if(above_4) end,
    any = function(s) return s:any() and 1 or 0 end,
    any_match = function(s) return s:any(is_five) and 1 or 0 end,
    all = function(s) return s:all(not_5) and 1 or 0 end,
    contains = function(s) return s:contains(G.wanted) and 1 or 0 end,
    first = function(s) return number(s:first()) end,
    first_match = function(s) return number(s:first(above_1)) end,
    first_or_default = function(s) return number_or_none(s:first_or_default()) end,
    first_or_default_match = function(s) return number_or_none(s:first_or_default(is_five)) end,
    last = function(s) return number(s:last()) end,
    last_match = function(s) return number(s:last(above_1)) end,
    last_or_default = function(s) return number_or_none(s:last_or_default()) end,
    aggregate = function(s) return s:aggregate(1, function(total, x) return (total * 3 + number(x)) % 1000003 end) end,
    to_array = function(s) return digest(s:to_array()) end,
    to_list = function(s) return digest(s:to_list()) end,
    to_hash_set = function(s) return digest(s:to_hash_set()) end,
    to_dictionary = function(s) return s:to_dictionary(number):count() end,
    to_dictionary_of = function(s) return s:to_dictionary(wide, number):count() end,
    groups_counted = function(s) return s:group_by(number):count() end,
    groups_listed = function(s) return s:group_by(mod_5):to_list():count() end,
    groups_summed = function(s)
      return s:group_by(mod_5):to_array():sum(function(group) return vm.as(i32, group:key() * group:sum(number)) end)
    end,
    new_list = function(s) return digest(List.new(s)) end,
    new_queue = function(s)
      local queue = net.Queue(T).new(s)
      queue:enqueue(G.wanted)
      queue:dequeue()
      return digest(queue)
    end,
    new_stack = function(s)
      local stack = net.Stack(T).new(s)
      stack:push(G.wanted)
      return digest(stack:to_array())
    end,
    new_linked_list = function(s) return digest(net.LinkedList(T).new(s)) end,
    add_range = function(s)
      local list = List.new(G.pair)
      list:add_range(s)
      list:insert(1, G.wanted)
      return digest(list)
    end,
    find_all = function(s) return digest(s:to_list():find_all(above_4)) end,
    remove_all = function(s)
      local list = s:to_list()
      return list:remove_all(above_4) + digest(list)
    end,
    sort = function(s)
      local list = s:to_list()
      list:sort(function(a, b) return mod_4(a) - mod_4(b) end)
      return digest(list)
    end,
    sort_with_comparer = function(s)
      local array = s:to_array()
      net.sort(array, G.descending)
      return digest(array)
    end,
    union_with = function(s)
      local set = net.HashSet(T).new(G.others)
      set:union_with(s)
      set:except_with(G.pair)
      return digest(set)
    end,
    fill_dictionary = function(s)
      local map = net.Dictionary(T, i32).new()
      for x in vm.each(s) do
        local found, seen = map:try_get_value(x)
        map:set(x, found and seen + 1 or 1)
      end
      return digest(net.Dictionary(T, i32).new(map):keys()) + map:values():sum()
    end,
    fill_sorted_list = function(s)
      local sorted = net.SortedList(i32, T).new()
      for x in vm.each(s) do sorted:set(number(x), x) end
      return digest(sorted:values()) + sorted:count_if(function(entry) return entry.key > 4 end)
    end,
    build_text = function(s)
      local text = net.StringBuilder.new()
      for x in vm.each(s) do text:append(number(x) * 37):append(", ") end
      return #text:to_string() + text:clear():append("again and again and again"):length()
    end,
  }

  if T ~= i32 then lazy.range = nil end
  if T ~= i32 and T ~= i64 and T ~= vm.f64 then ends.sum, ends.min, ends.max, ends.average = nil, nil, nil, nil end

  local chains = {
    collections = numbered(collections, Array, Items), lazy = numbered(lazy, Array, Items),
    stages = numbered(stages, Items, Items), ends = numbered(ends, Items, i64),
  }

  function chains.elements(size)
    local items = Array(size)
    for index = 0, size - 1 do items[index] = make(index * 7 % 50) end
    return items
  end

  -- Compiling everything at once is much quicker than a piece at a time.
  function chains.compile_all(never)
    if not never then return end
    chains.ends.call(0, chains.stages.call(0, chains.lazy.call(0, chains.elements(0))))
    chains.collections.call(0, chains.elements(0))
  end

  return chains
end
