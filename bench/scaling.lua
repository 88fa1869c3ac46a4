-- A script that grows, to time the command itself. ROWS and STATEMENTS in the environment give its size.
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
