-- Strings give the same results whichever way the model lays them out.
local vm = require "escapement"
local it = require "escapement.iterators"
local check = require "check"
local holds, equal, String = check.holds, check.equal, vm.string

local Person = vm.class("Person", { name = String })

local function hidden(text) return vm.opaque(vm.as(String, text)) end

local function same(actual, wanted)
  if actual ~= wanted then error("got '" .. actual .. "' instead of '" .. wanted .. "'") end
end

holds("joins_strings_and_integers", function(n)
  same("a" .. n .. hidden "bc" .. -n * 100 .. 0, "a7bc-7000")
  same(hidden "" .. hidden "x", "x")
  same(hidden "x" .. "" .. "", "x")
  same(hidden "" .. "", "")
  same("a" .. (n > 0 and "b" or "c") .. "d", "abd")
  local text = ""
  for i = 1, n do text = text .. i end
  same(text, "1234567")
end)

holds("compares_by_content", function(n)
  local text, missing = "n" .. n, Person().name
  assert(text == "n7" and "n7" == text and text == hidden "n7" and text ~= "n8" and text ~= "n" and text ~= "n77")
  assert(missing == nil and missing == Person().name and missing ~= text and text ~= missing and missing ~= "")
  assert(vm.as(vm.any, text) == "n7" and vm.as(vm.any, Person()) ~= text)
  assert(text:compare "n8" < 0 and text:compare "n" > 0 and text:compare "n7" == 0)
end)

holds("numbers_both_ways", function(n)
  local least = bit.lshift(1LL, 56 + n)
  same(tostring(n) .. tostring(n * 1000) .. tostring(-n), "77000-7")
  same(tostring(least), "-9223372036854775808")
  equal(tonumber(tostring(least + 1)), least + 1)
  equal(tonumber(tostring(least - 1)), least - 1)
  equal(tonumber " +042 ", 42)
end)

holds("searches", function()
  local text = hidden "a, b, c"
  equal(#text * 1000 + text:char_at(3), 7098)
  equal(text:index_of ", " * 10 + text:index_of(", ", 2), 14)
  equal(text:index_of "cd" + text:index_of("c", 9), -2)
  equal(text:index_of(text:char_at(3)) * 10 + text:index_of("", 7), 37)
  assert(text:starts_with "a," and not text:starts_with "b" and text:ends_with " c" and not ("c"):ends_with(text))
  assert(text:contains "b, " and not text:contains "ab")
end)

holds("parts", function()
  same(hidden "header":substring(1, 4) .. "|" .. hidden "header":substring(4) .. hidden "x":substring(1), "ead|er")
  same(hidden " \t a b\n":trim() .. hidden "  ":trim(), "a b")
  same(hidden "Größe@[×1":lower() .. hidden "héz{`÷":upper(), "größe@[×1HÉZ{`÷")
  equal(#"Größe", 5)
end)

local function bracketed(parts)
  local all = ""
  for part in vm.each(parts) do all = all .. "[" .. part .. "]" end
  return all
end

local function by_language(java, other) return (vm.release() == 21 or vm.release() == 25) and java or other end

holds("split_and_trim_follow_the_language", function()
  same(bracketed(hidden ",a,,b,,":split ","), by_language("[][a][][b]", "[][a][][b][][]"))
  same(bracketed(hidden ",,":split(hidden ",":char_at(0))), by_language("", "[][][]"))
  same(bracketed(hidden "a.b":split "\\."), by_language("[a][b]", "[a.b]"))
  same(bracketed(hidden "a.b":split ".") .. bracketed(hidden "a||b":split "||"), "[a][b][a][b]")
  same(hidden "\1a\u{a0}":trim(), by_language("a\u{a0}", "\1a"))
  same(bracketed(hidden "a:::b":split "::") .. bracketed(hidden "":split ","), "[a][:b][]")
  same(bracketed(hidden "0 1 2 3 4 5 6 7 8 9 a":split " "), "[0][1][2][3][4][5][6][7][8][9][a]")
end)

local Token = vm.class("Token", { mark = vm.char })
local function quoted(piece) return "'" .. piece .. "'" end

holds("a_character_stays_a_character", function(n)
  local text, last = "é" .. n, vm.zero(vm.char)
  for i = 0, #text - 1 do last = text:char_at(i) end
  same(quoted(text:char_at(0)) .. quoted(last) .. quoted(last + 1) .. tostring(last), "'é''7''56'7")
  same(Token { mark = "x" }.mark .. vm.as(vm.char, last + 1) .. (n < 0 and last or "-"), "x8-")
  same((function() return last end)() .. vm.array(vm.char) { last }[0], "77")
  assert(hidden "7" == last and last ~= hidden "77" and last ~= vm.zero(String))
  equal(tonumber(last) + math.abs(last) + vm.hash(last), 117)
end)

holds("a_u16_is_a_number_where_none_holds_a_character", function(n)
  same(vm.as(vm.u16, n + 8073) .. tostring(vm.as(vm.u16, 65)), "808065")
end)

holds("converts_to_any_and_back", function(n)
  local objects = vm.array(vm.any) { "literal", "made" .. n, Person { name = "Ada" } }
  vm.collect "full"
  assert(vm.is(String, objects[0]) and vm.is(String, objects[1]) and not vm.is(String, objects[2]))
  same(vm.as(String, objects[0]) .. vm.as(String, objects[1]) .. vm.as(Person, objects[2]).name, "literalmade7Ada")
end)

local function name_of(n)
  if n == 1 then return "one" end
  if n == 2 then return "two" end
end

holds("different_texts_meet_as_a_string", function(n)
  same(name_of(n - 6) .. name_of(n - 5), "onetwo")
  assert(name_of(n) == nil)
end)

holds("constant_text_still_decides_at_compile_time", function(n)
  local mode = "fast"
  if mode == "slow" then return Person().no_such_field end
  same(Person { name = tostring(n) }["na" .. "me"], "7")
end)

for _, Map in ipairs { it.Dictionary, it.HashMap } do
  local Counts = Map(String, vm.i32)
  holds("keys_in_" .. Counts.name:match "%a+", function(n)
    local counts = Counts.new()
    for i = 1, 20 do counts:set("key" .. i, i) end
    equal(counts:get("key" .. n) * 100 + counts:get "key12", 712)
    assert(not counts:contains "key")
    equal(("key" .. n):hash(), 3288504)
  end)
end
