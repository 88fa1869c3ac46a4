-- Stream(T), and where one starts. A stream of i32, i64 or f64 is Java's IntStream, LongStream or DoubleStream.
local vm = require "escapement.language"
local collect = require "escapement.java.stream.collect"
local ends = require "escapement.java.stream.ends"
local pipeline = require "escapement.java.stream.pipeline"
local stages = require "escapement.java.stream.stages"
local spliterators = require "escapement.java.spliterators"
local support = require "escapement.java.support"
local type_name = require "escapement.iterators.type_name"

local i32, i64, f64, sized = vm.i32, vm.i64, vm.f64, vm.sized
local KINDS = { [i32] = "Int", [i64] = "Long", [f64] = "Double" }

local sources = {}

local Stream = vm.generic(function(T)
  local kind = KINDS[T]
  local Class = vm.class(kind and kind .. "Stream" or type_name("Stream", support.references("Stream", T)), {},
    pipeline.Pipeline)
  Class.Element, Class.family = T, (kind or "Reference") .. "Pipeline"
  for _, part in ipairs { stages, ends, collect } do
    local of_this_kind = part[kind and "of_numbers" or "of_references"]
    for _, methods in ipairs { part.of_all or {}, of_this_kind or {} } do
      for name, method in pairs(methods) do Class[name] = method end
    end
  end
  return Class
end)
sources.Stream = Stream

local Head = vm.generic(function(T)
  local Class = vm.class(type_name(Stream(T).family .. ".Head", T), {}, Stream(T))
  function Class.wrap(_, _, _) error("the head of a stream has no sink") end
  return Class
end)

sources.from = sized(19, function(source)
  local T = vm.typeof(source).Element
  local head = Head(T) { source = source, flags = source:flags() }
  head.head = head
  return vm.as(Stream(T), head)
end)

-- It counts in 64 bits, and keeps the last number and not the one after, which may be past the greatest int.
local Range = spliterators.class("RangeIntSpliterator", i32, { next = i32, last = i32, is_done = vm.bool },
  spliterators.SIZED + spliterators.DISTINCT + spliterators.SORTED, {
    size = function(self) return self.is_done and 0 or self.last - self.next + 1 end,
    rest = function(self, target)
      if self.is_done then return end
      self.is_done = true
      for number = self.next, self.last do spliterators.give(target, number) end
    end,
    next = function(self, sink)
      if self.is_done then return false end
      local number = self.next
      self.next, self.is_done = number + 1, number == self.last
      sink:accept(number)
      return true
    end,
  })

local from_any = vm.inline(function(T, source) return sources.from(vm.as(spliterators.Spliterator(T), source)) end)

local ints = vm.inline(function(first, last)
  if first > last then return from_any(i32, spliterators.empty(i32).instance) end
  return from_any(i32, Range { next = first, last = last })
end)

---`IntStream.range` and `rangeClosed`
sources.int_range = sized(24, function(from, to) return ints(vm.as(i32, from), vm.as(i32, to) - 1) end)
sources.int_range_closed = sized(24, function(from, to) return ints(vm.as(i32, from), vm.as(i32, to)) end)

---`Arrays.stream`
sources.stream_of = vm.overloads(sized(8, function(array)
  local T = vm.typeof(array).element
  return from_any(T, spliterators.OfArray(T) { items = array, fence = #array })
end), sized(11, function(array, from, to)
  local T = vm.typeof(array).element
  if from < 0 or from > to or to > #array then error("the array has no elements from %d to %d", from, to) end
  return from_any(T, spliterators.OfArray(T) { items = array, index = from, fence = to })
end))

local NUMBERS = { IntStream = i32, LongStream = i64, DoubleStream = f64 }
return setmetatable(sources, { __index = function(_, name) return NUMBERS[name] and Stream(NUMBERS[name]) end })
