-- coroutine.wrap gives what it does in LuaJIT.
local vm = require "escapement"
local check = require "check"
local like_lua, mix = check.like_lua, check.mix

local function words(count)
  return coroutine.wrap(function()
    coroutine.yield "first"
    for i = 1, count do coroutine.yield("word " .. i * i) end
  end)
end

like_lua("called_by_hand", function(n)
  local next_word, other, sum = words(n), words(1), 0
  while true do
    local word = next_word()
    if word == nil then return sum + #other() end
    sum = mix(sum, #word)
  end
end)

local function nested(depth)
  return coroutine.wrap(function()
    if depth > 0 then
      local inner = nested(depth - 1)
      local word = inner()
      while word do
        coroutine.yield(word .. depth)
        word = inner()
      end
    end
    coroutine.yield("x" .. depth)
  end)
end

like_lua("recursive", function(n)
  local source, sum = nested(n), 0
  local word = source()
  while word do sum, word = mix(sum, #word), source() end
  return sum
end)

like_lua("shares_variables_with_its_maker", function(n)
  local count, step = 0, 1
  local tick = coroutine.wrap(function()
    while true do
      count = count + step
      coroutine.yield()
    end
  end)
  for i = 1, n do
    step = i
    tick()
  end
  return count
end)

local function endless()
  local text = "a"
  local function longer() text = text .. "b" end
  while true do
    coroutine.yield(text)
    longer()
  end
end

like_lua("function_of_the_script", function()
  local a, b = coroutine.wrap(endless), coroutine.wrap(endless)
  a()
  return #a() * 100 + #b() * 10 + #a()
end)

local Source = vm.func({}, vm.string)
local Holder = vm.class("Holder", { source = Source })

vm.case("made_in_setup_and_resumed_later", {
  setup = function() return Holder { source = words(1e9) } end,
  run = function(holder) return #holder.source() >= 5 and 1 or 0 end,
  expect = { result = 1 },
})
