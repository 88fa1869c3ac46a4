-- How a query collects elements whose number it does not know. A builder is a struct with `add` and `to_array`.
-- .NET 8 allocates ever larger chunks and then copies them. Later releases borrow their room from a pool.
local vm = require "escapement.language"
local Buffer = require "escapement.dotnet.buffer"
local growable = require "escapement.iterators.growable"
local interfaces = require "escapement.dotnet.interfaces"
local List = require "escapement.dotnet.list"
local type_name = require "escapement.iterators.type_name"

local i32 = vm.i32

local builder = {}

-- The first chunk is replaced by one of 8 when its 4 are full. Each later chunk is as long as all before it together,
-- and, apart from the second, no longer than `limit` can need.
builder.Chunked = vm.generic(function(T)
  local Items, FIRST_CHUNK = vm.array(T), 8
  local Builder = vm.struct(type_name("LargeArrayBuilder", T), {
    first = Items, middle = Buffer(Items), last = Items, index = i32, size = i32, limit = i32,
  })

  function Builder.new(limit)
    local none = growable.empty(T).array
    return Builder { first = none, middle = Buffer(Items).new(), last = none, limit = limit }
  end

  function Builder:grow()
    local size = self.size
    if size < FIRST_CHUNK then
      self.first = growable.resized(self.first, size, math.min(size == 0 and 4 or 2 * size, self.limit))
      self.last = self.first
    else
      if size > FIRST_CHUNK then self.middle:add(self.last) end
      self.last, self.index = Items(size == FIRST_CHUNK and size or math.min(size, self.limit - size)), 0
    end
  end
  vm.slow_path(Builder.grow)

  function Builder:add(item)
    if self.index == #self.last then self:grow() end
    self.last[self.index] = item
    self.index, self.size = self.index + 1, self.size + 1
  end

  function Builder:copy_to(target)
    local at = self.last == self.first and 0 or #self.first
    growable.copy(self.first, 0, target, 0, at)
    for index = 0, self.middle.size - 1 do
      local chunk = self.middle.items[index]
      growable.copy(chunk, 0, target, at, #chunk)
      at = at + #chunk
    end
    growable.copy(self.last, 0, target, at, self.index)
  end

  function Builder:to_array()
    if self.size == #self.first then return self.first end
    local array = Items(self.size)
    self:copy_to(array)
    return array
  end

  return Builder
end)

-- A block keeps the largest array that it has needed, so only the first query of a size allocates for the pool.
-- .NET's room is in segments: 8 elements on the stack, and then arrays of at least double the length. Ours notes where
-- they would end, because .NET iterates a collection that it cannot copy into a single array.
builder.Pooled = vm.generic(function(T)
  local Block, ON_STACK = vm.class(type_name("PooledBlock", T)), 8
  vm.fields(Block, { items = vm.array(T), spare = Block })
  local Builder = vm.struct(type_name("SegmentedArrayBuilder", T), {
    block = Block, size = i32, segment_length = i32, segment_end = i32,
  })
  local function new_block(spare) return Block { items = vm.array(T)(16), spare = spare } end
  local pool = vm.statics({ spare = Block }, function(record) record.spare = new_block(new_block(nil)) end)

  local reserve = vm.noinline(function(block, size, needed)
    block.items = growable.resized(block.items, size, math.max(needed, 2 * #block.items))
  end)

  function Builder.new()
    local block = pool.spare or new_block(nil)
    pool.spare = block.spare
    return Builder { block = block, segment_length = ON_STACK, segment_end = ON_STACK }
  end

  function Builder:open_segment(least)
    repeat self.segment_length = 2 * self.segment_length until self.segment_length >= least
    self.segment_end = self.segment_end + self.segment_length
  end

  function Builder:add(item)
    if self.size == self.segment_end then self:open_segment(1) end
    if self.size == #self.block.items then reserve(self.block, self.size, self.size + 1) end
    self.block.items[self.size] = item
    self.size = self.size + 1
  end

  ---With `is_copied`, a collection is never iterated.
  function Builder:add_all(source, is_copied)
    local count, room = interfaces.collection_count(T, source), self.segment_end - self.size
    local is_span = vm.is(vm.array(T), source) or vm.is(List(T), source)
    local fits = is_copied or room == 0 or count <= room and self.segment_end > ON_STACK
    if count < 0 or count > 0 and not is_span and not fits then
      for item in vm.each(source) do self:add(item) end
      return
    end
    if count > room then self:open_segment(count - room) end
    if self.size + count > #self.block.items then reserve(self.block, self.size, self.size + count) end
    interfaces.copy_collection(T, source, self.block.items, self.size)
    self.size = self.size + count
  end
  vm.slow_path(Builder.add_all)

  ---Gives the block back, so nothing may be added afterwards.
  function Builder:to_array()
    local array, block = growable.array(T, self.size), self.block
    growable.copy(block.items, 0, array, 0, self.size)
    growable.clear(block.items, 0, self.size)
    block.spare, pool.spare = pool.spare, block
    return array
  end

  return Builder
end)

builder.UNLIMITED = 0x7fffffff

---The release's builder for at most `limit` elements of `T`.
function builder.new(T, limit)
  if vm.release() == 8 then return builder.Chunked(T).new(limit) end
  return builder.Pooled(T).new()
end

local Gap = vm.struct("Marker", { index = i32, size = i32 })

---.NET 8's builder for joining sequences. It leaves a gap for each whose count is known, to be filled at the end.
builder.Sparse = vm.generic(function(T)
  local Builder = vm.struct(type_name("SparseArrayBuilder", T), {
    items = builder.Chunked(T), gaps = Buffer(Gap), reserved = i32,
  })

  function Builder.new()
    return Builder { items = builder.Chunked(T).new(builder.UNLIMITED), gaps = Buffer(Gap).new() }
  end

  ---`count` is that of `source`, or -1. Returns whether it left a gap.
  function Builder:reserve_or_add(source, count)
    if count < 0 then
      for item in vm.each(source) do self.items:add(item) end
    elseif count > 0 then
      self.gaps:add(Gap { index = self.items.size + self.reserved, size = count })
      self.reserved = self.reserved + count
    end
    return count > 0
  end

  function Builder:to_array()
    if self.reserved == 0 then return self.items:to_array() end
    local array = vm.array(T)(self.items.size + self.reserved)
    self.items:copy_to(array)
    local stop, shift = #array, self.reserved
    for number = self.gaps.size - 1, 0, -1 do
      local gap = self.gaps.items[number]
      local start = gap.index + gap.size
      growable.copy(array, start - shift, array, start, stop - start)
      stop, shift = gap.index, shift - gap.size
    end
    return array
  end

  function Builder:fill_gap(array, number, source)
    local at = self.gaps.items[number].index
    if interfaces.collection_count(T, source) >= 0 then return interfaces.copy_collection(T, source, array, at) end
    interfaces.copy_by_cursor(source, array, at)
  end

  return Builder
end)

return builder
