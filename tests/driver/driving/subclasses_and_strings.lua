local vm = require "escapement"
local fails = require "support.fails"

for _, model in ipairs { "native", "jdk25", "net10" } do
  local rt = vm.runtime { model = model, tier = "optimize", no_native = true, gc_stress = true, gc_verify = true }

  local Person = vm.class("Person", { name = vm.string })
  function Person:greet(word) return word .. ", " .. self.name end
  local person = rt:call(function(name) return Person { name = name } end, "Zoë")
  assert(person.name == "Zoë" and person:greet "Hi" == "Hi, Zoë")
  person.name = "a\0b"
  assert(person.name == "a\0b" and rt:call(function() return Person().name end) == nil)
  fails("Latin%-1", function() person.name = "€" end)
  person.name = ("x"):rep(2 ^ 20) -- more than there is room for in literals
  assert(#person.name == 2 ^ 20)

  -- Code that was optimised for one body, or for no subclass at all, meets a subclass that is declared later.
  local Shape = vm.methods(vm.class("Shape", { id = vm.i32 }), { sides = vm.func({}, vm.i32) })
  local Square = vm.class("Square", {}, Shape)
  function Square:sides() return 4 end
  local Sided = vm.interface("Sided", { sides = vm.func({}, vm.i32) })
  local G = vm.statics { square = Square }
  local function sides() return G.square:sides() * 10 + vm.as(Sided, G.square):sides() end
  rt:call(function() G.square = Square() end)
  assert(rt:call(sides) == 44)

  local Cube = vm.class("Cube", {}, Square)
  function Cube:sides() return 6 end
  rt:call(function() G.square = Cube() end)
  assert(rt:call(sides) == 66)

  local Die = vm.class("Die", {}, Cube)
  local die = rt:call(function() G.square = Die { id = 3 }; return Die { id = 3 } end)
  assert(rt:call(sides) == 66 and die:sides() == 6 and die.id == 3)

  assert(rt:call(function(x) return vm.is(Person, vm.as(vm.any, x)) end, person))
  local Pupil = vm.class("Pupil", {}, Person)
  fails("Pupil comes too late.*before the first use of Person", function() rt:call(function() return Pupil() end) end)
  rt:close()
end
