-- Ways to state a case of the corpus. Each `run` gets a number that the optimiser cannot see.
local vm = require "escapement"

local check = {}

local function seven() return 7 end

---`run(7)` returns `result`.
function check.returns(name, result, run)
  vm.case(name, { setup = seven, run = run, expect = { result = result } })
end

---`run(7)` returns on our VM what it returns when LuaJIT runs it.
function check.like_lua(name, run) check.returns(name, run(7), run) end

---`run(7)` checks itself, with `assert` or `check.equal`, and must get to its end.
function check.holds(name, run)
  check.returns(name, 1, function(n)
    run(n)
    return 1
  end)
end

---`run(7)` traps or is refused, as the comment on the line at fault says.
function check.fails(name, run) vm.case(name, { setup = seven, run = run }) end

---VM code: traps, showing both integers, unless they are equal.
function check.equal(actual, wanted)
  if actual ~= wanted then error("got %d instead of %d", actual, wanted) end
end

---VM code: folds `value` into `hash`, so that one result depends on many values and their order.
function check.mix(hash, value) return (hash * 31 + value) % 1000003 end

---The turn from which a case may do what the profile has never seen. Every model has optimised it by then.
check.LATE = 300

---`run(turn)` equals `wanted(turn)` for turn 1, 2, 3 and so on, one an operation.
function check.every_turn(name, wanted, run)
  local G = vm.statics { turn = vm.i64 }
  check.holds(name, function()
    G.turn = G.turn + 1
    check.equal(run(G.turn), wanted(G.turn))
  end)
end

---Unoptimised, `run(7)` allocates exactly these bytes under the layouts of `native`, `jdk*` and `net*`.
function check.allocates(name, native, jdk, net, run)
  vm.case(name, { setup = seven, run = run, params = { native = native, jdk = jdk, net = net } })
end

return check
