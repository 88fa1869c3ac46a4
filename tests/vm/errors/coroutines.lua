-- What a coroutine cannot do in VM code is refused, with what to write.
local fails = require("check").fails

fails("yield_from_a_nested_function", function(n)
  local function give(x) coroutine.yield(x) end -- error: only in the very function ... for x in inner()
  coroutine.wrap(function() give(n) end)()
end)

fails("arguments_of_a_coroutine", function(n)
  coroutine.wrap(function(x) coroutine.yield(x) end)(n) -- error: takes no arguments ... capture
end)

fails("result_of_a_yield", function(n)
  coroutine.wrap(function() n = coroutine.yield(n) end)() -- error: gives nothing back
end)

fails("result_of_a_coroutine", function(n)
  coroutine.wrap(function() return n end)() -- error: cannot return a value
end)

fails("yields_of_two_types", function(n)
  coroutine.wrap(function()
    coroutine.yield(n)
    coroutine.yield("x" .. n) -- error: what the coroutine yields
  end)()
end)
