-- The smallest forms of what the .NET models missed in public reports, and their neighbours. reduced_dotnet.tsv holds
-- what their twins allocate, which are in bench/peers/dotnet/Reduced.cs.
local vm = require "escapement"
local net = require "escapement.dotnet"

local i32, i64, str, any, typed = vm.i32, vm.i64, vm.string, vm.any, vm.typed
local Ints, Objects, Candidates = vm.array(i32), vm.array(any), net.ImmutableArray(i32)

local Harness = vm.statics { turn = i32 }
local function case(name, body)
  local method = vm.noinline(typed({ i32 }, i64, body))
  vm.case(name, {
    run = function()
      local turn = Harness.turn
      Harness.turn = bit.band(turn + 1, 15)
      return method(turn)
    end,
    options = { warmup = 40008, ops = 1600 },
  })
end

local Holder = vm.class("Holder", { n = i64 })
local S = vm.statics({ name = str, kept = Objects, holder = Holder, turns = i32 }, function(s)
  s.name, s.holder, s.turns = "circle", Holder(), 4
end)

---------------------------------------------------------------- the reports
-- These two and params_span keep the ports that the reports were first given. net.concat is the port of +.
case("plus_int", function(turn) return #(S.name .. (1000 + turn)) end)
case("plus_five", function(_) return #(S.name .. S.name .. S.name .. S.name .. S.name) end)
case("interpolated_int", function(turn) return #(S.name .. (1000 + turn)) end)
local Get = vm.interface("IGet", { get = vm.func({}, i64) })
local Cheap, Dear = vm.struct("Cheap", { n = i64 }), vm.struct("Dear", { n = i64 })
Cheap.get = typed({ Cheap }, i64, function(self) return self.n end)
Dear.get = vm.noinline(typed({ Dear }, i64, function(self) return self.n end))
case("box_call_not_inlined", function(turn) return vm.as(Get, Dear { n = turn }):get() end)
case("box_in_local_returned", function(turn) local g = vm.var(Get, Cheap { n = turn }); return g:get() end)
case("box_in_local_added", function(turn) local g = vm.var(Get, Cheap { n = turn }); return turn + g:get() end)
local Big = vm.class("Big", { method = any, candidates = Candidates, best = i32 })
local Conv = vm.struct("Conv", { kind = i32, big = Big })
local with_empty = typed({ i32, i32 }, Conv, function(from, to)
  if from == to then return Conv { kind = 1 } end
  return Conv { big = Big { candidates = Candidates.empty(), best = -1 } }
end)
case("conv_with_empty_field", function(turn) return with_empty(turn, 7).kind end)
local looped = typed({ Objects }, nil, function(extra)
  local all = Objects(1 + #extra)
  all[0] = S.name
  for i = 0, #extra - 1 do all[i + 1] = extra[i] end
  S.kept = all
end)
case("params_looped", function(_) looped(Objects { S.name }); return #S.kept end)
local tally = vm.noinline(typed({ Objects }, i32, function(items) return #items end))
case("params_span", function(_) return tally(Objects { S.name, S.name, S.name }) end)

---------------------------------------------------------------- their neighbours
local ask = typed({ Get }, i64, function(g) return g:get() end)
local unwrap = typed({ any }, i64, function(o) return vm.is(Cheap, o) and vm.as(Cheap, o).n or 0 end)
local noise = vm.noinline(typed({ i32 }, i32, function(n) return bit.band(n, 1) end))

local no_empty = typed({ i32, i32 }, Conv, function(from, to)
  if from == to then return Conv { kind = 1 } end
  return Conv { big = Big { best = -1 } }
end)
local with_static = typed({ i32, i32 }, Conv, function(from, to)
  if from == to then return Conv { kind = 1 } end
  return Conv { big = Big { method = S.name, best = -1 } }
end)
local with_statics = typed({ i32, i32 }, Conv, function(from, to)
  if from == to then return Conv { kind = 1 } end
  return Conv { big = Big { method = S.name, best = S.turns } }
end)
local with_call = typed({ i32, i32 }, Conv, function(from, to)
  if from == to then return Conv { kind = 1 } end
  return Conv { big = Big { best = noise(from) } }
end)
local forced = vm.inline(typed({ i32, i32 }, Conv, function(from, to)
  if from == to then return Conv { kind = 1 } end
  return Conv { big = Big { candidates = Candidates.empty(), best = -1 } }
end))
local make_big = typed({ i32 }, Big, function(n) return Big { candidates = Candidates.empty(), best = n } end)
local make_bigger = typed({ i32 }, Big, function(n)
  return Big { method = S.name, candidates = Candidates.empty(), best = n + S.turns }
end)

local copied = typed({ Objects }, nil, function(extra)
  local all = Objects(#extra)
  for i = 0, #extra - 1 do all[i] = extra[i] end
  S.kept = all
end)
local total = typed({ Ints }, i64, function(values)
  local sum = 0
  for v in vm.each(values) do sum = sum + v end
  return sum
end)
local count_names = typed({ Objects }, i64, function(items)
  local n = 0
  for o in vm.each(items) do
    if o == vm.as(any, S.name) then n = n + 1 end
  end
  return n
end)
local keep_first = typed({ Objects }, nil, function(extra)
  local all = Objects(2)
  all[0], all[1] = S.name, extra[0]
  S.kept = all
end)
local looped_forced = vm.inline(typed({ Objects }, nil, function(extra)
  local all = Objects(1 + #extra)
  all[0] = S.name
  for i = 0, #extra - 1 do all[i + 1] = extra[i] end
  S.kept = all
end))

---------------------------------------------------------------- boxes
case("box_call_added", function(turn) return turn + vm.as(Get, Cheap { n = turn }):get() end)
case("box_in_local_added_to", function(turn)
  local g = vm.var(Get, Cheap { n = turn })
  return g:get() + turn
end)
case("box_in_local", function(turn)
  local g = vm.var(Get, Cheap { n = turn })
  S.holder.n = g:get()
  return S.holder.n
end)
case("box_in_local_used_later", function(turn)
  local g = vm.var(Get, Cheap { n = turn })
  S.holder.n = turn
  return g:get()
end)
case("box_in_local_summed", function(_)
  local sum = 0
  for k = 0, S.turns - 1 do
    local g = vm.var(Get, Cheap { n = k })
    sum = sum + g:get()
  end
  return sum
end)
case("box_call_not_inlined_in_a_loop", function(_)
  local sum = 0
  for k = 0, S.turns - 1 do sum = sum + vm.as(Get, Dear { n = k }):get() end
  return sum
end)
case("box_in_local_not_inlined", function(turn)
  local g = vm.var(Get, Dear { n = turn })
  return g:get()
end)
case("box_in_local_added_not_inlined", function(turn)
  local g = vm.var(Get, Dear { n = turn })
  return turn + g:get()
end)
case("box_called_twice_not_inlined", function(turn)
  local g = vm.var(Get, Dear { n = turn })
  return g:get() + g:get()
end)
case("box_passed_then_not_inlined", function(turn) return ask(Dear { n = turn }) end)
case("box_in_local_unboxed", function(turn)
  local o = vm.box(i64, turn)
  return turn + vm.unbox(i64, o)
end)
case("box_tested", function(turn) return vm.is(Get, vm.as(any, Cheap { n = turn })) and 1 or 0 end)
case("box_in_local_tested", function(turn)
  local o = vm.var(any, Cheap { n = turn })
  return vm.is(Get, o) and 1 or 0
end)
case("box_tested_and_unboxed", function(turn)
  local o = vm.var(any, Cheap { n = turn })
  return vm.is(Cheap, o) and vm.as(Cheap, o).n or 0
end)
case("box_tested_and_called", function(turn)
  local o = vm.var(any, Cheap { n = turn })
  return vm.is(Get, o) and vm.as(Get, o):get() or 0
end)
case("box_in_local_tested_twice", function(turn)
  local o = vm.var(any, Cheap { n = turn })
  return vm.is(Dear, o) and 2 or vm.is(Cheap, o) and 1 or 0
end)
case("box_tested_by_a_callee", function(turn) return unwrap(Cheap { n = turn }) end)

---------------------------------------------------------------- callees that make objects
case("conv_no_empty", function(turn) return no_empty(turn, 7).kind ~= 0 and 1 or 0 end)
case("conv_no_empty_field", function(turn) return no_empty(turn, 7).kind end)
case("conv_with_empty_after_a_branch", function(turn)
  if turn < 0 then S.holder.n = S.holder.n + 1 end
  return with_empty(turn, 7).kind
end)
case("conv_with_empty_in_a_branch", function(turn)
  return bit.band(turn, 1) == 1 and with_empty(turn, 7).kind or S.holder.n
end)
case("conv_with_a_static", function(turn) return with_static(turn, 7).kind end)
case("conv_with_two_statics", function(turn) return with_statics(turn, 7).kind end)
case("conv_with_two_statics_after_a_branch", function(turn)
  if turn < 0 then S.holder.n = S.holder.n + 1 end
  return with_statics(turn, 7).kind
end)
case("conv_with_a_call", function(turn) return with_call(turn, 7).kind end)
case("conv_forced", function(turn) return forced(turn, 7).kind ~= 0 and 1 or 0 end)
case("big_from_a_factory", function(turn) return make_big(turn).best end)
case("big_with_statics_from_a_factory", function(turn) return make_bigger(turn).best end)
case("big_with_statics_after_a_branch", function(turn)
  if turn < 0 then S.holder.n = S.holder.n + 1 end
  return make_bigger(turn).best
end)
case("params_looped_after_a_branch", function(turn)
  if turn < 0 then S.holder.n = S.holder.n + 1 end
  looped(Objects { S.name })
  return #S.kept
end)
case("params_copied", function(_)
  copied(Objects { S.name, S.name })
  return #S.kept
end)
case("params_summed", function(turn) return total(Ints { turn, 1, 2 }) end)
case("params_counted", function(_) return count_names(Objects { S.name, S.name }) end)
case("params_first_kept", function(_)
  keep_first(Objects { S.name })
  return #S.kept
end)
case("params_looped_forced", function(_)
  looped_forced(Objects { S.name })
  return #S.kept
end)

local total_by_index = typed({ Ints }, i64, function(values)
  local sum = 0
  for k = 0, #values - 1 do sum = sum + values[k] end
  return sum
end)
case("params_summed_by_index", function(turn) return total_by_index(Ints { turn, 1, 2 }) end)

local Range = vm.struct("Range", { from = i64, to = i64 })
local Window = vm.class("Window", { range = Range, step = i32 })
local Ranges = vm.statics({ whole = Range }, function(s) s.whole = Range { to = 9 } end)
local whole = typed({ i32 }, Window, function(step) return Window { range = Ranges.whole, step = step } end)
local upto = typed({ i32 }, Window, function(step) return Window { step = step + Ranges.whole.to } end)
local adder = typed({ i32 }, vm.func({ i32 }, i32), function(n) return function(x) return x + n end end)
case("lambda_from_a_factory", function(turn) return adder(turn)(1) end)

-- The branch gives the case a profile.
local function after_a_branch(name, body)
  vm.inline(body)
  case(name, function(turn)
    if turn < 0 then S.holder.n = S.holder.n + 1 end
    return body(turn)
  end)
end
after_a_branch("box_tested_by_a_callee_after_a_branch", function(turn) return unwrap(Cheap { n = turn }) end)
after_a_branch("params_summed_after_a_branch", function(turn) return total(Ints { turn, 1, 2 }) end)
after_a_branch("params_summed_by_index_after_a_branch", function(turn) return total_by_index(Ints { turn, 1, 2 }) end)
after_a_branch("params_counted_after_a_branch", function(_) return count_names(Objects { S.name, S.name }) end)
after_a_branch("factory_reads_a_static_struct", function(turn) return whole(turn).step end)
after_a_branch("factory_reads_its_field", function(turn) return upto(turn).step end)
after_a_branch("lambda_from_a_factory_after_a_branch", function(turn) return adder(turn)(1) end)

---------------------------------------------------------------- loops that seldom run
local Source = vm.statics({ numbers = net.Enumerable(i32) }, function(s)
  s.numbers = net.List(i32).new(Ints { 1, 2, 3 })
end)
for _, count in ipairs { 1, 2, 4, 8, 12, 16 } do
  local name, first = ("enumerator_in_%d_of_16"):format(count), count == 1 and 7 or 0
  local last = first + count - 1
  case(name, function(turn)
    local sum = 0
    if turn >= first and turn <= last then
      for n in vm.each(Source.numbers) do sum = sum + n end
    end
    return sum
  end)
end
