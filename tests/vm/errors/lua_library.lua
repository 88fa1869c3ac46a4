-- What Lua's library cannot do in VM code is refused, with what to write.
local fails = require("check").fails

fails("pattern_in_find", function(n)
  return ("a" .. n):find "%d+" -- error: is a pattern ... s:find(text, 1, true)
end)

fails("gsub", function(n)
  return #("a" .. n):gsub("a", "b") -- error: string.gsub needs patterns ... write a loop
end)

fails("format_that_varies", function(n)
  return #string.format("%" .. n .. "d", n) -- error: has to be constant text
end)

fails("format_without_a_value", function(n)
  return #string.format("%d %d", n) -- error: no value for its '%d'
end)

fails("format_of_text_as_a_number", function(n)
  return #string.format("%d", "a" .. n) -- error: cannot show a string with '%d' ... give it a number
end)

fails("unknown_directive", function(n)
  return #string.format("%y", n) -- error: cannot take '%y'
end)

fails("all_the_bytes", function(n)
  return ("a" .. n):byte(1, -1) -- error: known number of results
end)
