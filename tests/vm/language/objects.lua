local vm = require "escapement"
local check = require "check"
local equal = check.equal

local Node = vm.class("Node")
vm.fields(Node, { value = vm.i32, weight = vm.f64, marked = vm.bool, link = Node })
function Node.chain(length) return length > 0 and Node { value = length, link = Node.chain(length - 1) } or nil end
function Node:sum() return self.value + (self.link and self.link:sum() or 0) end

check.holds("fields_start_at_zero", function()
  local node = Node()
  assert(node.value == 0 and node.weight == 0 and node.marked == false and node.link == nil)
end)

check.returns("constant_and_computed_initialisers", 10.5, function(n)
  local node = Node { value = 3, marked = true, weight = n + 0.5, link = nil }
  return node.marked and node.value + node.weight or 0
end)

check.returns("initialisers_run_in_the_order_written", 12, function()
  local count = 0
  local function tick()
    count = count + 1
    return count
  end
  local node = Node { weight = tick(), value = tick() }
  return node.weight * 10 + node.value
end)

check.returns("an_initialiser_may_branch", 71, function(n)
  local node = Node { value = n > 3 and n or 0, link = Node { value = n < 3 and 2 or 1 }, marked = n == 7 }
  return node.marked and node.value * 10 + node.link.value or 0
end)

check.returns("methods_and_static_functions", 28, function(n) return Node.chain(n):sum() end)
check.returns("a_method_called_with_a_dot", 28, function(n) return Node.sum(Node.chain(n)) end)

check.holds("references_compare_by_identity", function(n)
  local a, b = Node { value = n }, Node { value = n }
  local alias = a
  assert(a == alias and a ~= b and a ~= nil and vm.as(vm.any, a) == a)
end)

check.returns("nil_merges_with_a_reference", 1234567, function(n)
  local reversed, node, digits = nil, Node.chain(n), 0
  while node do node.link, reversed, node = reversed, node, node.link end
  while reversed ~= nil do digits, reversed = digits * 10 + reversed.value, reversed.link end
  return digits
end)

local G = vm.statics { count = vm.i16, ratio = vm.f32, node = Node, flag = vm.bool }
check.holds("statics_hold_each_kind_of_value", function(n)
  G.count, G.ratio, G.node, G.flag = 65536 + n, n / 2, Node { value = n }, n > 0
  vm.collect("young")
  assert(G.count == 7 and G.ratio == 3.5 and G.node.value == 7 and G.flag)
end)
check.returns("statics_start_at_zero_in_each_case", 0, function() return G.node and -1 or G.count end)

local Once = vm.statics({ runs = vm.i32, node = Node }, function(record)
  record.runs, record.node = record.runs + 1, Node.chain(3)
end)
check.returns("a_static_initialiser_runs_once", 16, function() return Once.runs * 10 + Once.node:sum() end)

local Bytes, Floats, Flags, Nodes = vm.array(vm.u8), vm.array(vm.f32), vm.array(vm.bool), vm.array(Node)
local Rows = vm.array(Bytes)
function Bytes:last() return self[#self - 1] end

check.holds("arrays_start_at_zero", function(n)
  equal(#Bytes(n), 7)
  equal(#Nodes(n - 7), 0)
  assert(Bytes(n)[6] == 0 and Floats(n)[0] == 0 and not Flags(n)[3] and Nodes(n)[6] == nil)
end)

check.returns("elements_truncate_and_leave_their_neighbours", 255, function(n)
  local bytes = Bytes(3)
  bytes[1] = 6 - n
  return bytes[0] + bytes[1] + bytes[2]
end)

check.returns("arrays_of_arrays", 28, function(n)
  local rows, sum = Rows(n), 0
  for i = 0, n - 1 do
    rows[i] = Bytes(i + 1)
    rows[i][i] = #rows[i]
  end
  for row in vm.each(rows) do sum = sum + row:last() end
  return sum
end)

check.returns("assignment_evaluates_before_it_stores", 170, function(n)
  local bytes, i = Bytes(2), 0
  i, bytes[i] = 1, n
  return i * 100 + bytes[0] * 10 + bytes[1]
end)
