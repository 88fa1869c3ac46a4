local vm = require "escapement"
local fails = require "support.fails"

local Ints, G = vm.array(vm.i32), vm.statics { kept = vm.any }
vm.case("array", { params = { length = 2 }, run = function(_, p) G.kept = Ints(p.length) return p.length end })

local rows = vm.measure("array", { param = { length = { 4, 8 } }, model = { "native", "net8" }, ops = 5, rounds = 2 })
assert(#rows == 4 and rows[4].model == "net8" and rows[4].params.length == 8 and rows[4].result == 8)
assert(rows[1].bytes == 320 and rows[1].rounds[2].ops == 5 and rows[1].sites[1].placement == "heap")
assert(rows[1].pause_ms.count == 0 and rows[1].pause_ms.p50 == nil)

rows = vm.measure("arr*", { param = "length=6", gc = "gen,none", nursery = 65536, no_inline = false, ops = 1 })
assert(#rows == 2 and rows[2].result == 6 and rows[1].nursery == 65536 and #rows[1].switches == 0)

assert(vm.measure({ run = function() error("boom") end })[1].error:find("boom"))

fails("%.lua:%d+: no case matches 'absent'; the cases are array", vm.measure, "absent")
fails("takes the name of a case", vm.measure, 1)
fails("unknown option 'modle'.*model", vm.measure, "array", { modle = "net8" })
fails("unknown option 'format'", vm.measure, "array", { format = "csv" })
fails("ops takes a whole number", vm.measure, "array", { ops = 0.5 })
fails("heap takes SIZE,SIZE, not a table", vm.measure, "array", { heap = {} })
fails("gc_stress takes true or false", vm.measure, "array", { gc_stress = 1 })
fails("options come in a table", vm.measure, "array", "net8")
fails("os.clock", vm.measure, { run = function() return os.clock() end })
