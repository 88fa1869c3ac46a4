-- A script that grows, to time the command itself. ROWS, STATEMENTS and INLINED in the environment give its size.
local vm = require "escapement"
local Number, G = vm.class("Number", { n = vm.i64 }), vm.statics { seed = vm.i64 }

local rows = {}
for i = 1, tonumber(os.getenv "ROWS" or 1) do rows[i] = i end
vm.case("rows", {
  params = { row = rows },
  options = { ops = 10, rounds = 1, warmup = 0, tier = "interpret" },
  run = function(_, p) return Number { n = p.row }.n end,
})

local source = { "local Number, G = ...; return function() local s = G.seed" }
for i = 1, tonumber(os.getenv "STATEMENTS" or 1) do
  source[#source + 1] = ("s = (s * 3 + Number { n = s + %d }.n) %% 1009"):format(i)
end
source[#source + 1] = "G.seed = s end"
vm.case("statements", { run = assert(loadstring(table.concat(source, "\n")))(Number, G) })

-- Each copy links fresh objects into a structure that the others share, which is the hardest work for escape analysis.
local Town = vm.class("Town")
local Road = vm.class("Road")
vm.fields(Road, { to = Town, next = Road })
vm.fields(Town, { roads = Road, neighbour = Town })
local link = vm.inline(function(from)
  from.neighbour = from.neighbour or Town { neighbour = from }
  from.roads = Road { to = from.neighbour, next = from.roads }
  return from.roads.to
end)
local copies = tonumber(os.getenv "INLINED" or 1)
vm.case("inlined", {
  options = { ops = 1, rounds = 1, warmup = 1, tier = "optimize" },
  run = assert(loadstring("local Town, link = ...; return function() local at = Town() for _ = 1, 3 do "
    .. ("at = link(at) "):rep(copies) .. "end return at.roads and 1 or 0 end"))(Town, link),
})
