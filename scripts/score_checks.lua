-- Five million checks of eight scores, each in a scratch array. The two cases differ by one switch.
--   escapement run scripts/score_checks.lua
local vm = require "escapement"

local Scores, Test = vm.array(vm.i32), vm.func({ vm.i32 }, vm.bool)
local Window = vm.struct("Window", { scores = Scores })

local function check_scores(turn)
  local window = Window { scores = Scores(8) }
  for i = 0, 7 do window.scores[i] = (turn * 31 + i * 17) % 128 end
  local is_valid = vm.as(Test, function(score) return score <= 100 end)
  local sum = 0
  for score in vm.each(window.scores) do
    if is_valid(score) then sum = sum + score end
  end
  return sum
end

local function case(name, no_stack_alloc, bytes)
  vm.case(name, {
    options = { model = "net10", ops = 5000000, rounds = 1, nursery = "4M", no_stack_alloc = no_stack_alloc },
    setup = function() return 7 end,
    run = check_scores,
    expect = { result = 319, bytes_per_op = { net10 = bytes } },
  })
end

case("scores_on_heap", true, 56)
case("scores_on_stack", false, 0)
