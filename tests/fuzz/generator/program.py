"""The top level of a program: its statics, the types behind the interface Shape, its functions and `run`."""
import re

from . import classes, declared, generators
from .expressions import MAX_COST, TURNS
from .prelude import PRELUDE, VARIANTS
from .scope import ANYWHERE, CLOSURE, METHOD, Function, Scope, Variable
from .statements import Statements, indented

RECEIVER_FIELDS = [Variable("self.n", "Int"), Variable("self.node", "Maybe")]
FUNCTIONS_PER_GROUP = 20


class Program(Statements):
    def text(self, large):
        walks = self.chance(0.07)  # seldom, since these take the longest to compile
        variants = dict(VARIANTS | classes.VARIANTS | generators.VARIANTS, turns=[str(TURNS)],
                        walk=[", walk = vm.func({ i64, i64 }, i64)" if walks else ""])
        lines = [PRELUDE.rstrip(), classes.PRELUDE.rstrip(), generators.PRELUDE, *self.statics()]
        lines += [*self.receivers(), *self.function(METHOD), *self.methods()]
        if walks:
            lines += self.recursive_methods()
        for _ in range(self.random.choice([0, 0, 1, 2])):
            lines += self.generator()
        for _ in range(self.random.randint(0, 3)):
            lines += self.function(self.random.choice([CLOSURE, ANYWHERE, ANYWHERE]))
        lines += self.crowd() if large else []
        lines += self.work()
        lines += ["local function run()", "  G.turn = G.turn + 1", *(["  F.crowd()"] if large else []),
                  "  return work() * 31 + F.statics()", "end", ""]
        return re.sub(r"\{(\w+)\}", lambda match: self.random.choice(variants[match[1]]), "\n".join(lines))

    def definition(self, name, parameters, body, signature=None):
        opening, closing = self.random.choice([("", ""), ("", ""), ("vm.noinline(", ")")])
        if signature and self.chance(0.3):
            opening, closing = f"{opening}vm.typed({signature}, ", f"){closing}"
        return [f"{name} = {opening}function({', '.join(parameters)})", *body, f"end{closing}"]

    def statics(self):
        """Records whose initialisers need one another, directly and through helpers that the program calls too.

        An initialiser may run at any time before its record's first use. So it changes no other record, and of the
        earlier ones it reads only what never changes.
        """
        lines, stable, self.choices["Static"] = [], ["7"], []
        for record in (self.name("K.record") for _ in range(self.random.choice([1, 2, 3, 4]))):
            helper = f"{record}_helper"
            uses = [f"{record}.calls = {record}.calls + 1", f"n = n * 3 + {self.random.choice(stable[-2:])}"]
            self.random.shuffle(uses)
            lines += self.definition(helper, ["n"], indented([*uses, f"return n + {record}.calls"]))
            base, n = (self.random.choice([f"{helper}(2)", self.random.choice(stable)]) for _ in range(2))
            lines += [f"{record} = vm.statics({{ calls = i64, base = {{integer}}, node = Node }}, function(record)",
                      f"  record.base = 100 + {base}", f"  record.node = Node {{ n = 1 + {n} }}", "end)"]
            stable += [f"{record}.base", f"{record}.node.n"]
            self.choices["Static"] += [*stable[-2:], f"{helper}(G.turn)", f"{helper}(G.turn)"]
        return lines

    def receivers(self):
        """The types that exist only to be Shapes, and F.any_shape, which brings them all to one call site."""
        kinds = {"Ring": "class", "Dot": "struct"}
        for _ in range(self.random.choice([0, 0, 0, 0, 0, 1, 3, 10])):
            kinds[self.name("K.Kind")] = self.random.choice(["class", "struct"])
        self.choices["Receiver"] = list(kinds)
        self.structs = {"Vec", "Slot", *(name for name, kind in kinds.items() if kind == "struct")}
        lines = [f'{"" if "." in name else "local "}{name} = vm.{kind}("{name}", {{ n = {{integer}}, node = Node }})'
                 for name, kind in kinds.items()]
        arms = [f"if n % {len(kinds)} == {at} then return vm.as(Shape, {name} {{ n = n, node = node }}) end"
                for at, name in enumerate(kinds) if at]
        arms.append("return vm.as(Shape, Ring { n = n, node = node })")
        return lines + self.definition("F.any_shape", ["n", "node"], indented(arms))

    def method(self, owner, name, own_variables, parameter_types, longest=3):
        parameters = [self.variable(type) for type in parameter_types]
        scope = Scope(own_variables + parameters, METHOD, "Int", depth=2)
        self.cost = 0
        body = self.body(scope, self.random.randint(0, longest), 0)
        if owner in self.structs and self.chance(0.4):
            value = "<Vec>" if owner == "Vec" else f"{owner} {{ n = <Int>, node = <Maybe> }}"
            outer = Scope(own_variables + parameters, METHOD, "Int")
            write = self.fill([f"self = {value}", f"if <Bool> then self = {value} end"], outer, 2)
            body.insert(self.random.choice([1, -1]), "  " + write)
        return self.definition(f"{owner}.{name}", ["self"] + [p.name for p in parameters], body,
                               declared.signature(parameter_types, "Int", owner))

    def methods(self):
        vec = [Variable("self", "Vec"), Variable("self.x", "Int"), Variable("self.y", "Int")]
        lines = self.method("Vec", "bump", vec, ["Int"])
        lines += self.method("Node", "visit", [Variable("self", "Node", False)], ["Int", "Node"])
        lines += self.method("Slot", "visit", [Variable("self", "Slot"), *RECEIVER_FIELDS], ["Int", "Node"])
        for at, owner in enumerate(self.choices["Receiver"]):
            lines += self.method(owner, "visit", RECEIVER_FIELDS, ["Int", "Node"], 2 if at < 2 else 0)
        return lines

    def recursive_methods(self):
        """Every Shape's `walk` may call that of other Shapes, until `left` runs out."""
        lines = []
        for owner in ["Node", "Slot", *self.choices["Receiver"]]:
            scope = Scope([Variable("n", "Int"), Variable("self.n", "Int")], METHOD, "Int")
            calls = [f"if left > 0 then n = n * 3 + ({self.expression('Shape', scope, 1)}):walk(left - 1, n) end"
                     for _ in range(self.random.choice([0, 1, 1, 2]))]
            body = ["self.n = self.n + n", *calls, "return n + self.n"]
            lines += self.definition(f"{owner}.walk", ["self", "left", "n"], indented(body))
        self.statements += ["acc = acc * 31 + <&Shape>:walk(<Count> - 1, <Int>)"] * (len(self.statements) // 4)
        return lines

    def function(self, rank):
        types = self.random.choices(self.types, k=self.random.randint(1, 3))
        result = self.random.choice(["Int", self.random.choice(self.types + ["Seq"] * (rank == ANYWHERE))])
        name, parameters = self.name("F.f"), [self.variable(type) for type in types]
        self.cost = 1
        scope = Scope(list(parameters), rank, result, depth=1)
        body, names = self.body(scope, self.random.randint(1, 5), 0), [p.name for p in parameters]
        if result == "Int" and self.chance(0.25):
            arguments = ", ".join(self.expression(type, scope, 1) for type in types)
            body.insert(-1, f"  if left > 0 then acc = acc + {name}(left - 1, {arguments}) end")
            names, types, self.cost = ["left"] + names, ["Bit"] + types, self.cost * 2
        self.functions.append(Function(name, types, result, rank, self.cost))
        return self.definition(name, names, body, result in declared.WRITTEN and declared.signature(types, result))

    def crowd(self):
        """Hundreds of functions that are compiled one by one, each with a float constant for its code to address."""
        lines, groups = [], [self.name("F.group") for _ in range(self.random.randint(10, 15))]
        for group in groups:
            members = [self.name("F.member") for _ in range(FUNCTIONS_PER_GROUP)]
            for member in members:
                scope = Scope([Variable("x", "Float"), Variable("n", "Int")], METHOD, "Float")
                self.cost = MAX_COST  # leaves nothing for calls, which would be inlined hundreds of times
                value = self.fill(["<Float>", "<Int>"], scope, 2)
                lines.append(f"{member} = vm.noinline(function(x, n) return x * {self.random.uniform(0.1, 9):.6f}"
                             f" + F.quantise(vm.as(f64, {value})) % 64 end)")
            calls = [f"  G.log = G.log * 3 + F.quantise({member}(G.turn / 8, G.log))" for member in members]
            lines += [f"{group} = vm.noinline(function()", *calls, "end)"]
        return lines + ["F.quantise = vm.noinline(F.quantise)", "function F.crowd()",
                        *(f"  {group}()" for group in groups), "end"]

    def work(self):
        self.cost = 0
        scope = Scope([], ANYWHERE, "Int")
        opening = indented(line for _ in range(3) for line in self.declaration(scope))
        if self.generated["Source"]:
            source = self.fill(self.generated["Source"], scope)
            opening += [f"  for x in vm.each({source}) do G.log = G.log * 3 + x",
                        "    if (x + G.turn) % 5 == 0 then break end end"]
        return ["local function work()", *opening, *self.body(scope, self.random.randint(2, 12), 0), "end"]
