-- A toy language run two ways: as a tree of twelve node classes, and compiled to closures.
local vm = require "escapement"
local i64, any = vm.i64, vm.any
local Env = vm.class("Env")
vm.fields(Env, { name = vm.i32, value = any, up = Env })
local Code = vm.func({ Env }, any)
local Expr = vm.interface("Expr", { eval = vm.func({ Env }, any), compile = vm.func({}, Code) })
local Int, Cons = vm.class("Int", { n = i64 }), vm.class("Cons", { head = any, tail = any })
local Fun = vm.class("Fun", { name = vm.i32, body = Expr, code = Code, env = Env })
local function int(n) return vm.as(any, Int { n = n }) end
local function num(v) return vm.as(Int, v).n end
local function find(env, name)
  while env.name ~= name do env = env.up end
  return env.value
end
local function node(name, fields, eval, compile)
  local T = vm.class(name, fields)
  T.eval, T.compile = eval, compile
  return T
end
local Lit = node("Lit", { n = i64 }, function(s) return int(s.n) end,
  function(s) local v = int(s.n); return function() return v end end)
local Var = node("Var", { name = vm.i32 }, function(s, e) return find(e, s.name) end,
  function(s) local name = s.name; return function(e) return find(e, name) end end)
local function binary(name, f)
  local T = node(name, { a = Expr, b = Expr }, function(s, e) return f(s.a:eval(e), s.b:eval(e)) end,
    function(s)
      local a, b = s.a:compile(), s.b:compile()
      return function(e) return f(a(e), b(e)) end
    end)
  return function(a, b) return T { a = a, b = b } end
end
local add = binary("Add", function(a, b) return int(num(a) + num(b)) end)
local sub = binary("Sub", function(a, b) return int(num(a) - num(b)) end)
local mul = binary("Mul", function(a, b) return int(num(a) * num(b) % 1000003) end)
local less = binary("Less", function(a, b) return int(num(a) < num(b) and 1 or 0) end)
local cons = binary("Pair", function(a, b) return vm.as(any, Cons { head = a, tail = b }) end)
local function part(v, which)
  if which == 2 then return int(vm.is(Cons, v) and 1 or 0) end
  if which == 0 then return vm.as(Cons, v).head end
  return vm.as(Cons, v).tail
end
local Part = node("Part", { of = Expr, which = vm.u8 }, function(s, e) return part(s.of:eval(e), s.which) end,
  function(s)
    local of, which = s.of:compile(), s.which
    return function(e) return part(of(e), which) end
  end)
local If = node("If", { test = Expr, yes = Expr, no = Expr },
  function(s, e) return (num(s.test:eval(e)) ~= 0 and s.yes or s.no):eval(e) end,
  function(s)
    local test, yes, no = s.test:compile(), s.yes:compile(), s.no:compile()
    return function(e) return (num(test(e)) ~= 0 and yes or no)(e) end
  end)
local Lambda = node("Lambda", { name = vm.i32, body = Expr },
  function(s, e) return Fun { name = s.name, body = s.body, env = e } end,
  function(s)
    local code = s.body:compile()
    return function(e) return Fun { name = s.name, code = code, env = e } end
  end)
local function apply(f, x)
  local fun = vm.as(Fun, f)
  local env = Env { name = fun.name, value = x, up = fun.env }
  if fun.code then return fun.code(env) end
  return fun.body:eval(env)
end
local call = binary("Call", apply)
local Let = node("Let", { name = vm.i32, value = Expr, body = Expr },
  function(s, e)
    local env = Env { name = s.name, up = e }
    env.value = s.value:eval(env)
    return s.body:eval(env)
  end,
  function(s)
    local value, body = s.value:compile(), s.body:compile()
    return function(e)
      local env = Env { name = s.name, up = e }
      env.value = value(env)
      return body(env)
    end
  end)
local N, F, L, FIB, UPTO, MAP, SUM = 1, 2, 3, 4, 5, 6, 7
local function lit(n) return Lit { n = n } end
local function var(name) return Var { name = name } end
local function fn(name, body) return Lambda { name = name, body = body } end
local function let(name, value, body) return Let { name = name, value = value, body = body } end
local function cond(test, yes, no) return If { test = test, yes = yes, no = no } end
local function of_list(which) return Part { of = var(L), which = which } end
local function program()
  local n = var(N)
  local fib = fn(N, cond(less(n, lit(2)), n, add(call(var(FIB), sub(n, lit(1))), call(var(FIB), sub(n, lit(2))))))
  local upto = fn(N, cond(n, cons(n, call(var(UPTO), sub(n, lit(1)))), lit(0)))
  local mapped = cons(call(var(F), of_list(0)), call(call(var(MAP), var(F)), of_list(1)))
  local map = fn(F, fn(L, cond(of_list(2), mapped, lit(0))))
  local sum = fn(L, cond(of_list(2), add(of_list(0), call(var(SUM), of_list(1))), lit(0)))
  local main = call(var(SUM), call(call(var(MAP), fn(N, mul(n, call(var(FIB), n)))), call(var(UPTO), lit(11))))
  return vm.as(Expr, let(FIB, fib, let(UPTO, upto, let(MAP, map, let(SUM, sum, main)))))
end
vm.case("toylang", {
  setup = program,
  run = function(tree) return num(tree:eval(nil)) * 100000 + num(tree:compile()(nil)) end,
  expect = { result = 218802188 },
})
