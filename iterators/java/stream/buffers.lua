-- Where a stream's elements wait: in one array if their number is known, and otherwise in a SpinedBuffer.
local vm = require "escapement.language"
local bulk = require "escapement.bulk"
local pipeline = require "escapement.java.stream.pipeline"
local spliterators = require "escapement.java.spliterators"
local support = require "escapement.java.support"
local type_name = require "escapement.iterators.type_name"

local bool, i32, i64, sized, shl = vm.bool, vm.i32, vm.i64, vm.sized, bit.lshift
local Sink, Longs = spliterators.Sink, vm.array(i64)
local LEAST_POWER, FIRST_SPINE_LENGTH = 4, 8

local buffers = {}

-- It never copies to grow. `chunk` is the one being filled; the second is as long as the first, and each later one
-- twice the last. Once there are two, `spine` lists them, and `starts` has the count before each.
buffers.SpinedBuffer = vm.generic(function(T)
  local Chunk = vm.array(T)
  local Buffer = vm.class(type_name("SpinedBuffer", T), {
    chunk = Chunk, filled = i32, spine = vm.array(Chunk), starts = Longs, current = i32, power = i32,
  }, Sink(T))
  local define = support.definer(Buffer)

  Buffer.new = vm.inline(function(Class, capacity)
    local power = LEAST_POWER
    while shl(1, power) < capacity do power = power + 1 end
    return Class { chunk = Chunk(shl(1, power)), power = power }
  end)

  define("count", 31, {}, i64, function(self)
    return self.current == 0 and self.filled or self.starts[self.current] + self.filled
  end)
  define("reserve", 138, { i64 }, nil, function(self, capacity)
    local last, room = self.current, self:count() - self.filled + #self.chunk
    while room < capacity do
      if self.spine == nil then
        self.spine, self.starts = vm.array(Chunk)(FIRST_SPINE_LENGTH), Longs(FIRST_SPINE_LENGTH)
        self.spine[0] = self.chunk
      end
      last = last + 1
      if last == #self.spine then
        self.spine = support.copy(self.spine, 0, last, 2 * last)
        self.starts = support.copy(self.starts, 0, last, 2 * last)
      end
      if self.spine[last] == nil then self.spine[last] = Chunk(shl(1, self.power + last - 1)) end
      self.starts[last], room = room, room + #self.spine[last]
    end
  end)
  define("accept", 94, { T }, nil, function(self, item)
    if self.filled == #self.chunk then
      self:reserve(self:count() + 1)
      self.chunk, self.current, self.filled = self.spine[self.current + 1], self.current + 1, 0
    end
    self.chunk[self.filled], self.filled = item, self.filled + 1
  end)
  define("get", 123, { i64 }, T, function(self, index)
    if self.current == 0 then return self.chunk[index] end
    local chunk = self.current
    while self.starts[chunk] > index do chunk = chunk - 1 end
    return self.spine[chunk][index - self.starts[chunk]]
  end)
  define("clear", 88, {}, nil, function(self)
    if self.spine ~= nil then self.chunk, self.spine, self.starts = self.spine[0], nil, nil end
    self.current, self.filled = 0, 0
  end)
  define("to_array", 46, {}, Chunk, function(self)
    local items = Chunk(self:count())
    for full = 0, self.current - 1 do bulk.copy(self.spine[full], 0, items, self.starts[full], #self.spine[full]) end
    bulk.copy(self.chunk, 0, items, #items - self.filled, self.filled)
    return items
  end)
  return Buffer
end)

---The function that runs a stream of `T` into an array.
buffers.array_maker = vm.generic(function(T)
  local Items, Buffer = vm.array(T), buffers.SpinedBuffer(T)
  local Fixed = vm.class(type_name("FixedNodeBuilder", T), { items = Items, count = i32 }, Sink(T))
  support.definer(Fixed)("accept", 61, { T }, nil, function(self, item)
    self.items[self.count], self.count = item, self.count + 1
  end)
  local Spined = vm.class(type_name("SpinedNodeBuilder", T), { is_building = bool }, Buffer)
  support.definer(Spined)("begin", 38, { i64 }, nil, function(self, size) self:reserve(size) end)

  return sized(78, vm.typed({ pipeline.Pipeline }, Items, function(stream)
    local source = stream:take_source(0)
    local size = stream:exact_size(source)
    if size >= 0 then
      local builder = Fixed { items = Items(size) }
      stream:run_into(builder, source)
      return builder.items
    end
    local builder = Buffer.new(Spined, 0)
    stream:run_into(builder, source)
    return builder:to_array()
  end))
end)

-- Lets a stream with stages be pulled: it pushes one element of the source at a time, and keeps what comes out.
local Wrapping = vm.generic(function(T)
  local Buffer, AnySpliterator = buffers.SpinedBuffer(T), spliterators.AnySpliterator
  local Filler = vm.class(type_name("WrappingSpliterator.Sink", T), { buffer = Buffer }, Sink(T))
  support.definer(Filler)("accept", 9, { T }, nil, function(self, item) self.buffer:accept(item) end)

  local advance = sized(120, function(self, target)
    if self.buffer == nil then
      self.source, self.buffer = self.supply(), Buffer.new(Buffer, 0)
      self.sink = self.stream:wrap_sink(Filler { buffer = self.buffer })
      self.push = function() return self.source:push_next(self.sink) end
      self.sink:begin(self.source:exact_size())
    end
    if self.taken == self.buffer:count() then
      self.taken = 0
      self.buffer:clear()
    end
    while self.buffer:count() == 0 do
      if self.is_finished then return false end
      self.is_finished = self.sink:is_cancelled() or not self.push()
      if self.is_finished then self.sink:finish() end
    end
    self.taken = self.taken + 1
    spliterators.give(target, self.buffer:get(self.taken - 1))
    return true
  end)

  return spliterators.class("WrappingSpliterator", T, {
    stream = pipeline.Pipeline, supply = vm.func({}, AnySpliterator), source = AnySpliterator, buffer = Buffer,
    sink = spliterators.AnySink, push = vm.func({}, bool), taken = i64, is_finished = bool, is_parallel = bool,
  }, 0, {
    size = function(_) return -1 end,
    rest = function(self, target)
      while advance(self, target) do end -- luacheck: ignore 563
    end,
    next = function(self, sink) return advance(self, sink) end,
  })
end)

buffers.spliterator_of = sized(124, function(stream)
  if stream.depth == 0 then return stream:take_bound_source() end
  local wrapping = Wrapping(vm.typeof(stream).Element) {
    stream = stream, supply = function() return stream:take_source(0) end,
  }
  return vm.as(spliterators.AnySpliterator, wrapping)
end)

return buffers
