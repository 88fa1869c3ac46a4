-- How a stream runs. Each operator links a stage to the one before it, and does nothing else. The end then walks the
-- stages backwards, wrapping its own sink in one for each, and has the source push its elements into the outermost:
--
--     stages    Head <-> filter <-> map_to_long          sinks    filter -> map_to_long -> ReducingSink
--
-- The stages point at each other, and the sinks pass through one variable in a loop. That is why HotSpot keeps both.
-- This code is written once for all element types, as the JDK's is, so the streams of one case share its profile.
local vm = require "escapement.language"
local spliterators = require "escapement.java.spliterators"
local support = require "escapement.java.support"

local any, bool, i32, i64, func, band = vm.any, vm.bool, vm.i32, vm.i64, vm.func, bit.band
local AnySink, AnySpliterator, SIZED = spliterators.AnySink, spliterators.AnySpliterator, spliterators.SIZED

-- What is known of a stage's output, beside the spliterators' flags.
local SHORT_CIRCUIT, RESIZED = 8, 16

local Pipeline = vm.class("AbstractPipeline")
vm.fields(Pipeline, {
  head = Pipeline, previous = Pipeline, next = Pipeline, depth = i32, flags = i32, source = AnySpliterator,
  is_used = bool, own_flags = i32, supplier = any, on_close = any, is_parallel = bool,
})
vm.methods(Pipeline, { wrap = func({ i32, AnySink }, AnySink), output_size = func({ i64 }, i64) })

local TerminalOp = vm.interface("TerminalOp", { flags = func({}, i32), run = func({ Pipeline, AnySpliterator }, any) })

local pipeline = { Pipeline = Pipeline, SHORT_CIRCUIT = SHORT_CIRCUIT, RESIZED = RESIZED }

local use = vm.inline(function(stage)
  if stage.is_used then error("the stream has already been used: make a new one") end
  stage.is_used = true
end)

---Makes `stage` the next after `previous`. Its output gains the flags `set`, and loses those in `cleared`.
pipeline.link = vm.inline(vm.typed({ Pipeline, Pipeline, i32, i32 }, nil, function(stage, previous, set, cleared)
  use(previous)
  previous.next, stage.previous, stage.head, stage.depth = stage, previous, previous.head, previous.depth + 1
  stage.flags = bit.bor(band(previous.flags, bit.bnot(cleared)), set)
end))

local define = support.definer(Pipeline)

define("output_size", 2, { i64 }, i64, function(_, size) return size end)

define("take_source", 262, { i32 }, AnySpliterator, function(self, terminal_flags)
  use(self)
  local source = self.head.source
  self.head.source, self.flags = nil, bit.bor(self.flags, terminal_flags)
  return source
end)

---For pushing without `copy_into`, which is what has a source look at its collection.
Pipeline.take_bound_source = vm.inline(function(self)
  local source = self:take_source(0)
  source:exact_size()
  return source
end)

define("evaluate", 94, { TerminalOp }, any, function(self, op) return op:run(self, self:take_source(op:flags())) end)

---How many elements will come out, or -1 if that takes running it.
define("exact_size", 86, { AnySpliterator }, i64, function(self, source)
  if band(self.flags, SIZED) == 0 then return -1 end
  local size = source:exact_size()
  if band(self.flags, RESIZED) ~= 0 then
    local stage = self.head.next
    while stage ~= nil do size, stage = stage:output_size(size), stage.next end
  end
  return size
end)

define("stops_early", 37, {}, bool, function(self)
  local stage = self
  while stage ~= nil and band(stage.flags, SHORT_CIRCUIT) == 0 do stage = stage.next end
  return stage ~= nil
end)

define("wrap_sink", 37, { AnySink }, AnySink, function(self, sink)
  local stage = self
  while stage.depth > 0 do sink, stage = stage:wrap(stage.previous.flags, sink), stage.previous end
  return sink
end)

local push_until_cancelled = vm.sized(23, function(sink, source)
  while not sink:is_cancelled() and source:push_next(sink) do end -- luacheck: ignore 563
end)

local copy_with_cancel = vm.sized(46, function(sink, source)
  sink:begin(source:exact_size())
  push_until_cancelled(sink, source)
  sink:finish()
end)

define("copy_into", 54, { AnySink, AnySpliterator }, nil, function(self, sink, source)
  if band(self.flags, SHORT_CIRCUIT) ~= 0 then return copy_with_cancel(sink, source) end
  sink:begin(source:exact_size())
  source:push_rest(sink)
  sink:finish()
end)

define("run_into", 18, { AnySink, AnySpliterator }, nil, function(self, sink, source)
  self:copy_into(self:wrap_sink(sink), source)
end)

return pipeline
