"""Subclasses, strings, array literals and integer division: a prelude, and templates to add to those of `templates`.

The oracle has no static types, so no subclass here hides a method that is not virtual.
"""
PRELUDE = """\
local Pet = vm.class("Pet", { age = {integer}, node = Node })
vm.methods(Pet, { sound = vm.func({ {integer} }, {integer}) })
local Dog, Cat = vm.class("Dog", { tricks = {integer} }, Pet), vm.class("Cat", { name = vm.string }, Pet)
local Pup = vm.class("Pup", { mother = Pet, size = {integer} }, Dog)
K.homes = vm.statics { pet = Pet, text = vm.string }
function Pet:visit(n, node) self.node = node; return self:sound(n) + self.age end
function Pet:walk(left, n) return left + n + self.age end
function Dog:sound(n) self.tricks = self.tricks + n; return self.tricks + (self.node and self.node.n or 0) end
{cat_sound}
{pup_sound}
function F.any_pet(n, node)
  if n % 3 == 0 then return Cat { age = n, node = node, name = tostring(n % 400) } end
  return n % 3 == 1 and Dog { age = n } or Pup { size = n, mother = Dog { node = node } }
end
function F.clipped(text) return text:substring(math.max(0, #text - 12)) end
function F.spelled(text)
  local sum = #text
  for at = 0, #text - 1 do sum = sum * 31 + text:char_at(at) end
  return sum
end
"""
VARIANTS = {
    "cat_sound": ["function Cat:sound(n) return n + #(self.name or \"\") end",
                  "function Pet:sound(n) self.age = self.age + 1; return n end"],
    "pup_sound": ["", "function Pup:sound(n) return Dog.sound(self, n + 1) * 3 + self.size end"],
}
EXPRESSIONS = {
    "Pet": ["Dog { age = <Int> }", "Cat { node = <Maybe>, name = <Text> }", "Pup { mother = <Pet>, tricks = <Int> }",
            "F.any_pet(G.turn, <Node>)", "(<Bool> and <Pet> or <Pet>)", "(<Late> and <Pet> or <Pet>)",
            "(K.homes.pet or <Pet>)", "vm.as(Pet, <Pet>)", "vm.as(Pet, vm.as(vm.any, <Pet>))"],
    "Text": ["tostring(<Int>)", "<Word>", "F.clipped(<Text> .. <Int> .. <Word>)", "F.clipped(<Text> .. <Text>)",
             "(<Bool> and <Text> or <Text>)", "<&Text>:trim()", "<&Text>:upper()", "<&Text>:lower()",
             "<$Text>:substring(<Int> % (#<=> + 1))", '(<Text> .. ",z"):split(",")[0]', "(K.homes.text or <Text>)"],
    "Int": ["<&Pet>:sound(<Int>)", "<&Pet>.age", "(vm.is(Dog, <$Pet>) and vm.as(Dog, <=>).tricks or <Int>)",
            "<Division>(<Int>, <Divisor>)", "<Division>(<Int>, vm.opaque(<Divisor>))", "F.spelled(<Text>)",
            "<&Text>:index_of(<Text>, <Bit>)", "tonumber(tostring(<Int>))"],
    "Bool": ["vm.is(Pup, <Pet>)", "(<Text> == <Text>)", "<&Text>:starts_with(<Text>)"],
    "Ints": ["Ints { <Int>, <Small>, <Int> }", "<&Ints>:clone()"],
    "Nodes": ["Nodes { <Maybe>, <Node> }"],
    "Slots": ["Slots { <Slot>, <Slot> }", "<&Slots>:clone()"],
    "Shape": ["vm.as(Shape, <Pet>)"],
}
STATEMENTS = ["<@Pet> = <Pet>", "<$Pet>.age = <Int>", "<$Pet>.node = <Node>", "acc = acc * 31 + <&Pet>:sound(<Int>)",
              "<@Text> = <Text>", "for part in vm.each((<Text> .. \"z\"):split(\",\")) do acc = acc * 31 + F.spelled(part) end"]
CHOICES = {
    "Word": ['""', '","', '" Ab, c "', '"1"'],
    "Division": ["vm.div", "vm.rem"],
    "Escape": ["K.homes.pet = <Pet>", "K.homes.text = <Text>"],
    "Trap": ["if <Rare> then acc = acc + vm.as(Dog, vm.as(Pet, <Pet>)).tricks end",
             "if <Rare> then acc = acc + <&Text>:char_at(<Count>) end",
             "acc = acc + <Division>(<Int>, G.turn - <Turn>)"],
}
DIGESTS = {"Pet": "{0}.age + {0}:sound(1)", "Text": "F.spelled({0})"}
