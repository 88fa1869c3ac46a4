-- A stream's terminal operations, apart from collect. Each has an op, which holds its arguments, and a sink. An op
-- returns an object, so a number comes back boxed.
local vm = require "escapement.language"
local boxes = require "escapement.java.boxes"
local doubles = require "escapement.java.doubles"
local pipeline = require "escapement.java.stream.pipeline"
local spliterators = require "escapement.java.spliterators"
local support = require "escapement.java.support"
local type_name = require "escapement.iterators.type_name"

local any, bool, i32, i64, f64, func, sized = vm.any, vm.bool, vm.i32, vm.i64, vm.f64, vm.func, vm.sized
local parts, definer, Operator = support.parts, support.definer, support.Operator
local Pipeline, Sink, AnySpliterator = pipeline.Pipeline, spliterators.Sink, spliterators.AnySpliterator
local Boolean, Long = boxes.Boolean, boxes.Long

local of_all, of_references, of_numbers = {}, {}, {}
local ends = { of_all = of_all, of_references = of_references, of_numbers = of_numbers }

local OptionalOf = vm.generic(function(T) return parts.optional.of(T) end)

---A TerminalOp whose result is `get()` of the sink that `make_sink(op)` makes.
function ends.op_class(name, T, fields, flags, make_sink)
  fields.shape = any
  local Op = vm.class(type_name(name, T), fields)
  vm.inline(make_sink)
  definer(Op)("flags", 2, {}, i32, function(_) return flags end)
  definer(Op)("run", 18, { Pipeline, AnySpliterator }, any, function(self, stream, source)
    local sink = make_sink(self)
    stream:run_into(sink, source)
    return sink:get()
  end)
  return Op
end

function ends.sink_class(name, T, fields)
  local Class = vm.class(type_name(name, T), fields, Sink(T))
  return Class, definer(Class)
end

local op_class, sink_class = ends.op_class, ends.sink_class

local as_object = vm.inline(function(T, value)
  if vm.is_reference(T) then return value end
  return boxes.of[T].of(value)
end)

local from_object = vm.inline(function(T, object)
  if vm.is_reference(T) then return vm.as(T, object) end
  return vm.as(boxes.of[T], object).value
end)

---------------------------------------------------------------- reduce

-- Of elements of T into a U.
local Fold = vm.generic(function(T, U)
  local function fields(more)
    more.identity, more.operator, more.combiner = U, func({ U, T }, U), vm.is_reference(T) and any or nil
    return more
  end
  local FoldSink, define = sink_class("ReducingSink", T, fields { state = U })
  define("accept", 19, { T }, nil, function(self, item) self.state = self.operator(self.state, item) end)
  define("get", 8, {}, any, function(self) return as_object(U, self.state) end)
  return op_class("ReduceOp", T, fields {}, 0, function(op)
    return FoldSink { state = op.identity, identity = op.identity, operator = op.operator }
  end)
end)

local Reduce = vm.generic(function(T)
  local ReduceSink, define = sink_class("ReducingSink", T, { state = T, has_state = bool, operator = Operator(T) })
  define("accept", 39, { T }, nil, function(self, item)
    if self.has_state then self.state = self.operator(self.state, item) else self.state, self.has_state = item, true end
  end)
  define("get", 21, {}, any, function(self)
    return self.has_state and OptionalOf(T).of(self.state) or OptionalOf(T).empty()
  end)
  return op_class("ReduceOp", T, { operator = Operator(T) }, 0, function(op)
    return ReduceSink { operator = op.operator }
  end)
end)

local check_operator = vm.inline(function(f)
  if vm.arity(f) ~= 2 then support.refuse("reduce takes a function of two: the result so far, and an element") end
end)

---`reduce(f)` gives an Optional, and `reduce(identity, f)` an element, or with a combiner any object.
of_all.reduce = vm.overloads(sized(16, function(self, f)
  local T = vm.typeof(self).Element
  check_operator(f)
  return vm.as(OptionalOf(T), self:evaluate(Reduce(T) { operator = f }))
end), sized(16, function(self, identity, f)
  local T = vm.typeof(self).Element
  check_operator(f)
  return from_object(T, self:evaluate(Fold(T, T) { identity = identity, operator = f }))
end), sized(11, function(self, identity, f, combine)
  local T = support.references("Stream with a combiner", vm.typeof(self).Element)
  local U = support.kept_as("reduce", vm.typeof(identity))
  check_operator(f)
  local op = Fold(T, U) { identity = identity, operator = f, combiner = vm.as(Operator(U), combine) }
  return vm.as(U, self:evaluate(op))
end))

for name, of_integers in pairs { min = math.min, max = math.max } do
  of_numbers[name] = sized(10, function(self)
    if vm.typeof(self).Element == f64 then return self:reduce(doubles[name]) end
    return self:reduce(function(a, b) return of_integers(a, b) end)
  end)
end

for name, sign in pairs { min = -1, max = 1 } do
  of_references[name] = sized(9, function(self, comparator)
    local order = parts.comparator.given(vm.typeof(self).Element, comparator)
    return self:reduce(function(best, item)
      if sign * order(best, item) >= 0 then return best end
      return item
    end)
  end)
end

local Count = vm.generic(function(T)
  local CountSink, define = sink_class("CountingSink", T, { count = i64, state = any })
  define("accept", 11, { T }, nil, function(self, _) self.count = self.count + 1 end)
  local Op = op_class("ReduceOp", T, {}, 0, function(_) end)
  definer(Op)("run", 29, { Pipeline, AnySpliterator }, any, function(_, stream, source)
    local size = stream:exact_size(source)
    if size >= 0 then return Long.of(size) end
    local sink = CountSink()
    stream:run_into(sink, source)
    return Long.of(sink.count)
  end)
  return Op
end)

of_all.count = sized(14, function(self) return from_object(i64, self:evaluate(Count(vm.typeof(self).Element)())) end)

---------------------------------------------------------------- those that stop early

-- `Test` is a function type, or a class with `test(item)`.
local Match = vm.generic(function(T, Test)
  local MatchSink, define = sink_class("MatchSink", T,
    { predicate = Test, kind = Boolean, has_stopped = bool, value = bool })
  define("accept", 44, { T }, nil, function(self, item)
    if self.has_stopped then return end
    if support.overload(Test) == "function" then
      self.has_stopped = self.predicate(item) == self.kind.value
    else
      self.has_stopped = self.predicate:test(item) == self.kind.value
    end
  end)
  define("is_cancelled", 5, {}, bool, function(self) return self.has_stopped end)
  define("get", 5, {}, any, function(self) return Boolean.of(self.has_stopped) end)
  local Op = op_class("MatchOp", T, { kind = any, supply = func({}, MatchSink) }, pipeline.SHORT_CIRCUIT,
    function(op) return op.supply() end)
  Op.Sink = MatchSink
  return Op
end)

---Whether some element's test gives `sought`.
ends.match = sized(29, function(self, predicate, sought)
  local Op, kind = Match(vm.typeof(self).Element, vm.typeof(predicate)), Boolean.of(sought)
  local op = Op { supply = function() return Op.Sink { predicate = predicate, kind = kind } end }
  return vm.as(Boolean, self:evaluate(op)).value
end)

local matches = vm.inline(function(self, f, sought)
  return ends.match(self, vm.as(support.Function(vm.typeof(self).Element, bool), f), sought)
end)
of_all.any_match = sized(18, function(self, f) return matches(self, f, true) end)
of_all.all_match = sized(18, function(self, f) return not matches(self, f, false) end)
of_all.none_match = sized(18, function(self, f) return not matches(self, f, true) end)

-- The op is shared. The sink is written for objects, so it boxes a number.
local find = vm.generic(function(T)
  local FindSink, define = sink_class("FindSink", T, { found = boxes.of[T] or T, has_found = bool })
  define("accept", 18, { T }, nil, function(self, item)
    local object = as_object(T, item)
    if not self.has_found then self.found, self.has_found = object, true end
  end)
  define("is_cancelled", 5, {}, bool, function(self) return self.has_found end)
  define("get", 19, {}, any, function(self)
    return self.has_found and OptionalOf(T).of(from_object(T, self.found)) or OptionalOf(T).empty()
  end)
  local Op = op_class("FindOp", T, {}, pipeline.SHORT_CIRCUIT, function() return FindSink() end)
  return support.singleton(Op, Op)
end)

of_all.find_first = sized(12, function(self)
  local T = vm.typeof(self).Element
  return vm.as(OptionalOf(T), self:evaluate(find(T).instance))
end)
of_all.find_any = of_all.find_first

---------------------------------------------------------------- for_each and arrays

-- It is its own sink. `Target` is a function type or a sink.
local ForEach = vm.generic(function(T, Target)
  local Op, define = sink_class("ForEachOp", T, { target = Target, is_ordered = bool })
  define("accept", 11, { T }, nil, function(self, item) spliterators.give(self.target, item) end)
  define("flags", 15, {}, i32, function(_) return 0 end)
  define("run", 13, { Pipeline, AnySpliterator }, any, function(self, stream, source)
    stream:run_into(self, source)
    return nil
  end)
  return Op
end)

---Gives every element to `target`. A stream without stages needs no op.
ends.push_all = sized(26, function(self, target)
  local T = vm.typeof(self).Element
  if self.depth > 0 then
    self:evaluate(ForEach(T, vm.typeof(target)) { target = target })
  elseif support.overload(vm.typeof(target)) == "function" then
    vm.as(spliterators.Spliterator(T), self:take_source(0)):for_each(target)
  else
    self:take_bound_source():push_rest(target)
  end
end)

of_all.for_each = vm.inline(function(self, action)
  ends.push_all(self, vm.as(support.Function(vm.typeof(self).Element, nil), action))
end)
of_all.for_each_ordered = of_all.for_each

of_all.to_array = sized(18, function(self)
  return parts["stream.buffers"].array_maker(vm.typeof(self).Element)(self)
end)

of_references.to_list = sized(13, function(self)
  return parts.fixed_lists.adopt(self:to_array())
end)

return ends
