"""Makes a random, well-typed Lua program from a seed.

Every program ends: loops are short, a function calls only earlier ones, and code that is reached through an interface
or a function value has a rank that forbids it to make such a call in turn. References are never nil, except for the
type "Maybe" and for fields, which are read with a fallback. A few statements trap on purpose.
"""
import random
import re
from dataclasses import dataclass, replace

TURNS = 64
MAX_COST = 400  # statements that one call of a function may run, roughly
METHOD, CLOSURE, ANYWHERE = range(3)  # ranks: may call nothing indirectly; shapes; shapes, steps and sequences

PRELUDE = """\
local vm = require "escapement"
local it = require "escapement.iterators"
local i64, TURNS = vm.i64, {turns}
local Node, Step = vm.class("Node"), vm.func({ i64 }, i64)
local Vec = vm.struct("Vec", { x = {integer}, y = {integer} })
local Slot = vm.struct("Slot", { node = Node, at = Vec, n = {integer} })
local Shape = vm.interface("Shape", { visit = vm.func({ i64, Node }, i64) })
local Ring, Dot = vm.class("Ring", { n = {integer}, node = Node }), vm.struct("Dot", { n = {integer}, node = Node })
local Ints, Nodes, Slots = vm.array({integer}), vm.array(Node), vm.array(Slot)
local IntList, NodeList, Map = it.{list}({integer}), it.{list}(Node), it.{map}(vm.i32, Node)
local Seq, Span = it.Enumerable(i64), vm.class("Span", { n = i64, node = Node })
local SpanCursor = vm.{cursor}("SpanCursor", { span = Span, at = i64 })
vm.fields(Node, { n = {integer}, m = {integer}, w = {float}, flag = vm.bool, link = Node, at = Vec, slot = Slot,
  shape = Shape, step = Step, ints = Ints })
local G = vm.statics { turn = i64, log = i64, node = Node, shape = Shape, step = Step, ints = Ints, nodes = Nodes,
  slot = Slot, list = IntList, any = vm.any }
local F = {}
function Span:iterator() return SpanCursor { span = self } end
function SpanCursor:move_next() self.at = self.at + 1; return self.at <= self.span.n end
function SpanCursor:current() return self.at + self.span.node.n end
function SpanCursor:dispose() G.log = G.log * 3 + self.at end
function F.digest(node, depth)
  if not node or depth == 0 then return 1 end
  return node.n + 3 * node.m + 5 * node.at.x + 7 * node.slot.at.y + (node.ints and node.ints[1] or 0)
    + 11 * F.digest(node.link, depth - 1) + 13 * F.digest(node.slot.node, depth - 1)
end
F.statics = vm.noinline(function()
  return G.log + F.digest(G.node, 3) + F.digest(G.slot.node, 2) + G.slot.n + (G.ints and G.ints[0] or 0)
    + (G.nodes and F.digest(G.nodes[1], 2) or 0) + (G.list and G.list:count() or 0)
    + (vm.is(Node, G.any) and F.digest(vm.as(Node, G.any), 2) or 0)
end)
"""

# In a template <T> is any expression of type T, <$T> a variable, <@T> a variable that may be assigned, <&T> something
# that a field access or a method call may start with, and <=> repeats the first of those. A template that needs a
# variable that is not in scope is passed over. Each list starts with the templates that nest no further than Int.
EXPRESSIONS = {
    "Int": ["<Small>", "G.turn", "(<Int> + <Int>)", "(<Int> - <Int>)", "(<Int> * <Int>)", "(<Int> % <Count>)",
            "bit.bxor(<Int>, <Int>)", "math.min(<Int>, <Int>)", "(<Bool> and <Int> or <Int>)", "<&Node>.n", "<&Node>.m",
            "<$Node>.n", "<&Vec>.x", "<&Vec>.y", "<&Slot>.n", "#<&Ints>", "<&Ints>[<Bit>]", "<$Ints>[<Int> % #<=>]",
            "(<$Maybe> and <=>.n or <Int>)", "math.floor(<Float> * 8)", "<$IntList>:count()", "<$IntList>:get(0)",
            "<&Vec>:bump(<Int>)", "<&Slot>:visit(<Int>, <Node>)", "<&Node>:visit(<Int>, <Node>)",
            "<&Shape>:visit(<Int>, <Node>)", "<&Shape>:visit(<Int>, <Node>)", "<&Step>(<Int>)", "<$Step>(<Int>)",
            "<$Local>(<Int>)", "<$Local>(<Int>)", "vm.opaque(<Int>)", "vm.unbox(vm.i32, vm.box(vm.i32, <Int>))"],
    "Float": ["0.5", "(<Int> % 64 / 4)", "<&Node>.w", "((<Float> + <Float>) % 512)"],
    "Bool": ["(G.turn % <Count> == 0)", "<Late>", "(<Int> < <Int>)", "(<Int> % 2 == 0)", "(<Node> == <Node>)",
             "(<$Node> ~= <Maybe>)", "(<$Maybe> == nil)", "(<Bool> and <Bool>)", "(<Bool> or not <Bool>)",
             "<&Node>.flag", "vm.is(Ring, <Shape>)", "(<$Shape> == <Shape>)", "(<$Ints> == <Ints>)", "(<Float> < 9)"],
    "Node": ["Node { n = <Int> }", "Node { m = <Int>, link = <Maybe> }", "Node { at = <Vec>, link = <Node> }",
             "Node { slot = <Slot>, ints = <Ints> }", "Node { shape = <Shape>, step = <Step> }",
             "(<Maybe> or <Node>)", "(<$Node>.link or <=>)", "(<Bool> and <Node> or <Node>)", "<$NodeList>:get(0)",
             "vm.as(Node, vm.as(vm.any, <Node>))"],
    "Maybe": ["vm.zero(Node)", "G.node", "<&Node>.link", "<&Slot>.node", "<Node>", "<&Nodes>[<Bit>]",
              "<$Nodes>[<Int> % #<=>]", "(<Bool> and <Node> or nil)"],
    "Vec": ["Vec { x = <Int>, y = <Int> }", "<&Node>.at", "<&Slot>.at", "(<Bool> and <Vec> or <Vec>)"],
    "Slot": ["Slot { n = <Int> }", "Slot { node = <Node>, at = <Vec> }", "<&Node>.slot", "G.slot", "<&Slots>[<Bit>]",
             "<$Slots>[<Int> % #<=>]", "vm.as(Slot, vm.as(vm.any, <Slot>))"],
    "Ints": ["Ints(<Length>)", "(<&Node>.ints or <Ints>)", "(G.ints or <Ints>)", "(<Bool> and <Ints> or <Ints>)"],
    "Nodes": ["Nodes(<Length>)", "Nodes(2)", "(G.nodes or <Nodes>)"],
    "Slots": ["Slots(<Length>)"],
    "Shape": ["vm.as(Shape, Dot { n = <Int> })", "vm.as(Shape, Ring { n = <Int>, node = <Node> })",
              "vm.as(Shape, <Node>)", "vm.as(Shape, <Slot>)", "(<&Node>.shape or <Shape>)", "(G.shape or <Shape>)",
              "(<Bool> and <Shape> or <Shape>)", "(<Late> and <Shape> or <Shape>)"],
    "Step": ["vm.as(Step, <Lambda>)", "vm.as(Step, <$Local>)", "(<&Node>.step or <Step>)", "(G.step or <Step>)",
             "(<Bool> and <Step> or <Step>)"],
    "Seq": ["it.boxed.range(<Int>, <Count>)", "vm.as(Seq, Span { n = <Count>, node = <Node> })", "vm.as(Seq, <Chain>)",
            "it.boxed.map(<Source>, <Lambda>)", "it.boxed.filter(<Source>, <Test>)", "it.boxed.take(<Source>, <Count>)",
            "it.boxed.zip(<Source>, <Source>, function(a, b) return a - b end)", "(<Bool> and <Seq> or <Seq>)",
            "(<Late> and <Seq> or <Seq>)", "vm.as(Seq, <Ints>)"],
    "Chain": ["it.unboxed.range(<Int>, <Count>)", "it.unboxed.map(<Source>, <Lambda>)",
              "it.unboxed.skip(<Source>, <Bit>)",
              "it.<Family>.flat_map(it.unboxed.take(<Source>, 2), function(a) return it.<Family>.range(a, a % 3) end)"],
    "Source": ["it.unboxed.range(<Int>, <Count>)", "<Seq>", "<$Seq>", "<Ints>", "<$IntList>", "<Chain>",
               "Span { n = <Count>, node = <Node> }"],
}
STATEMENTS = [
    "acc = acc * 31 + <Int>", "acc = acc * 31 + <Int>", "<@Int> = <Int>", "<@Node> = <Node>", "<@Node> = <Node>",
    "<@Maybe> = <Maybe>", "<@Vec> = <Vec>", "<@Slot> = <Slot>", "<@Shape> = <Shape>", "<@Step> = <Step>",
    "<@Ints> = <Ints>", "<@Node>, <@Node> = <$Node>, <=>", "<@Vec>, <$Node>.at = <Vec>, <=>", "<$Node>.n = <Int>",
    "<$Node>.m = <=>.m + <Int>", "<$Node>.w = <Float>", "<$Node>.flag = <Bool>", "<$Node>.link = <Maybe>",
    "<$Node>.link = <Node>", "<$Node>.at.x = <Int>", "<$Node>.slot = <Slot>", "<$Node>.slot.node = <Node>",
    "<$Node>.shape = <Shape>", "<$Node>.step = <Step>", "<$Node>.ints = <Ints>", "if <$Maybe> then <=>.n = <Int> end",
    "<$Vec>.y = <Int>", "<$Slot>.node = <Maybe>", "<$Slot>.at = <Vec>", "<$Ints>[<Bit>] = <Int>",
    "<$Ints>[<Int> % #<=>] = <Int>", "for k = 0, math.min(#<$Ints>, 5) - 1 do <=>[k] = <=>[k] + k + acc end",
    "<$Nodes>[<Bit>] = <Node>", "<$Nodes>[<Int> % #<=>] = <Maybe>", "<$Slots>[<Bit>] = <Slot>",
    "<$Slots>[<Int> % #<=>].node = <Node>", "if <$IntList>:count() < 6 then <=>:add(<Int>) end",
    "if <$NodeList>:count() < 6 then <=>:add(<Node>) end", "if <$NodeList>:count() > 1 then <=>:pop().n = <Int> end",
    "<$Map>:set(<Int> % 5, <Node>)", "if <$Map>:contains(1) then <=>:get(1).m = <Int>; <=>:remove(1) end",
    "G.log = G.log * 5 + <Int>", "if <Rare> then <Escape> end", "if <Rare> then <Escape> end", "<Escape>",
    'if G.turn % 8 == <Count> then vm.collect("young") end', 'if G.turn == <Turn> then vm.collect("full") end',
]
CHOICES = {
    "Small": ["0", "1", "2", "3", "(-1)", "100", "255", "40000", "2147483647"],
    "Bit": ["0", "1"],
    "Count": ["1", "2", "3", "4"],
    "Family": ["boxed", "unboxed"],
    "Length": ["2", "2", "3", "4", "(2 + <Int> % 3)", "(G.turn == <Turn> and 600 or 2)"],
    "Late": ["(G.turn > <Turn>)", "(G.turn == <Turn>)"],
    "Rare": ["<Late>", "<Late>", "G.turn % 16 == <Count>", "<Int> % 13 == 0"],
    "Escape": ["G.node = <Node>", "G.node = <$Node>", "G.any = <$Node>", "G.shape = <Shape>", "G.step = <Step>",
               "G.ints = <Ints>", "G.nodes = <Nodes>", "G.slot = <Slot>", "G.list = <$IntList>", "G.any = <$Seq>",
               "G.any = <$Map>", "if G.node then G.node.link = <Node> end", "G.node, G.step, G.shape = nil, nil, nil"],
    "Trap": ['if <Rare> then error("gave up at %d", <Int>) end', "if <Rare> then acc = acc + <&Node>.link.n end",
             "if <Rare> then <$Ints>[<Int> % 5] = 1 end", "acc = acc + <Int> % (G.turn - <Turn>)",
             "if <Rare> then acc = acc + vm.as(Ring, <Shape>).n end"],
}
# How a variable's state reaches the result without making it escape.
DIGESTS = {
    "Int": "{0}", "Node": "{0}.n + {0}.m + {0}.at.x + ({0}.link and {0}.link.n or 0)", "Maybe": "({0} and {0}.n or 0)",
    "Vec": "{0}.x - {0}.y", "Slot": "{0}.n + {0}.at.x + ({0}.node and {0}.node.n or 0)", "Ints": "{0}[0] - {0}[1]",
    "Nodes": "({0}[1] and {0}[1].n or 0)", "Slots": "{0}[1].n", "IntList": "{0}:count()", "NodeList": "{0}:get(0).n",
    "Map": "{0}:count()",
}
VALUE_TYPES = ["Int", "Node", "Node", "Node", "Maybe", "Vec", "Slot", "Ints", "Nodes", "Slots", "Shape", "Step"]
LOCAL_TYPES = ["IntList", "NodeList", "Map", "Local", "Local", "Seq"]  # never reassigned; "Local" is a named closure
HOLE = re.compile(r"<([$@&]?)([A-Z]\w*|=)>")


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    assignable: bool = True


@dataclass(frozen=True)
class Function:
    name: str
    parameters: list
    result: str
    rank: int
    cost: int


@dataclass(frozen=True)
class Scope:
    variables: list
    rank: int
    result: str  # the type that `return` must give
    repeats: int = 1
    depth: int = 0
    in_loop: bool = False

    def nested(self, *variables, **changes):
        return replace(self, variables=self.variables + list(variables), depth=self.depth + 1, **changes)


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0
        self.cost = 0
        self.functions = []
        self.methods_done = False
        # Each program drops some statements and favours the rest, which reaches shapes that an even mix never would.
        self.statements = self.random.sample(STATEMENTS, self.random.randint(8, len(STATEMENTS)))
        self.types = self.random.sample(VALUE_TYPES, self.random.randint(3, len(VALUE_TYPES)))

    def chance(self, probability):
        return self.random.random() < probability

    def variable(self, type, assignable=True):
        self.names += 1
        return Variable(f"{type.lower()}{self.names}", type, assignable)

    def in_scope(self, scope, type, assignable=False):
        return [v.name for v in scope.variables if v.type == type and (v.assignable or not assignable)]

    def allowed(self, template, scope):
        if ":visit(" in template or ":bump(" in template:
            if not self.methods_done or scope.rank < CLOSURE:
                return False
        if scope.rank < ANYWHERE and re.search(r"Step>\(|Seq>|Source>", template):
            return False
        needed = [(type, mode == "@") for mode, type in HOLE.findall(template) if mode in ("$", "@")]
        return all(self.in_scope(scope, *variable) for variable in needed)

    def fill(self, templates, scope, depth):
        template = self.random.choice(templates)
        while not self.allowed(template, scope):
            template = self.random.choice(templates)
        filled = []

        def hole(match):
            mode, type = match.groups()
            if type == "=":
                return filled[0]
            if mode in ("$", "@"):
                text = self.random.choice(self.in_scope(scope, type, mode == "@"))
            else:
                text = self.expression(type, scope, depth - 1)
            if mode == "&" and not re.fullmatch(r"[\w.\[\]]+", text):
                text = f"({text})"
            filled.append(text)
            return text

        self.cost += scope.repeats * (4 if re.search(r":visit\(|>\(", template) else 0)
        return HOLE.sub(hole, template)

    def expression(self, type, scope, depth=3):
        if type in CHOICES:
            return self.fill(CHOICES[type], scope, depth + 1)
        if type == "Turn":
            return str(self.random.randint(8, TURNS - 4))
        if type in ("Lambda", "Test"):
            return self.short_closure(scope, "Int" if type == "Lambda" else "Bool", depth)
        names = self.in_scope(scope, type)
        if names and self.chance(0.9 if depth <= 0 else 0.25 if type == "Int" else 0.55):
            return self.random.choice(names)
        if depth > 0 and self.chance(0.25) and (call := self.call(type, scope, depth)):
            return call
        return self.fill(EXPRESSIONS[type][:None if depth > 0 else 1], scope, depth)

    def call(self, type, scope, depth):
        callable = [f for f in self.functions
                    if f.result == type and f.rank <= scope.rank and self.cost + f.cost * scope.repeats < MAX_COST
                    and (scope.rank == ANYWHERE or f.cost < 20)]
        if not callable:
            return None
        function = self.random.choice(callable)
        self.cost += function.cost * scope.repeats
        arguments = ", ".join(self.expression(parameter, scope, depth - 1) for parameter in function.parameters)
        return f"({function.name}({arguments}))"

    def closure_scope(self, scope, parameter):
        """A closure may not capture a struct's `self`, and seldom shares `acc`, which would always need a cell."""
        visible = [v for v in scope.variables if not v.name.startswith("self") and v.name != "acc"]
        return Scope(visible + [parameter], min(scope.rank, CLOSURE), "Int", depth=scope.depth + 1)

    def short_closure(self, scope, result, depth):
        parameter = self.variable("Int")
        body = self.expression(result, self.closure_scope(scope, parameter), depth)
        return f"function({parameter.name}) return {body} end"

    def declaration(self, scope):
        type = self.random.choice(self.types + self.random.sample(LOCAL_TYPES, 2))
        if type == "Seq" and scope.rank < ANYWHERE or type == "Local" and scope.depth > 2:
            type = "Node"
        variable = self.variable(type, type in VALUE_TYPES and self.chance(0.6))
        name = variable.name
        if type == "Local":
            parameter = self.variable("Int")
            body = self.body(self.closure_scope(scope, parameter), self.random.randint(1, 3))
            lines = [f"local function {name}({parameter.name})", *body, "end"]
        elif type == "Map":
            lines = [f"local {name} = Map.new()"]
        elif type.endswith("List"):
            lines = [f"local {name} = {type}.new(); {name}:add({self.expression(type[:-4], scope)})"]
        else:
            lines = [f"local {name} = {self.expression(type, scope)}"]
        scope.variables.append(variable)
        return lines

    def loop(self, scope):
        index, node, cursor = self.variable("Int", False), self.variable("Maybe", False), self.variable("Cursor")
        i, c = index.name, cursor.name
        headers = [(f"for {i} = 1, <Count> do", index), (f"for {i} = <Int> % 4, 0, -1 do", index),
                   (f"for {i} in vm.each(<Source>) do", index), (f"for {i} in vm.each(<Source>) do", index),
                   (f"for {i} in vm.each(<$IntList>) do", index), (f"for {node.name} in vm.each(<$NodeList>) do", node),
                   (f"for {node.name} in vm.each(<$Nodes>) do", node),
                   (f"for {c} in vm.each(<$Map>) do local {node.name} = {c}.value", node),
                   (f"local {c} = <&Seq>:iterator(); while {c}:move_next() do local {i} = {c}:current()"
                    f"; if <Rare> then G.any = {c} end", index)]
        header, variable = self.random.choice([h for h in headers if self.allowed(h[0], scope)])
        inner = scope.nested(variable, repeats=scope.repeats * 3, in_loop=True)
        lines = [self.fill([header], scope, 3)]
        if "vm.each" in header or "while" in header:  # the odd long array must not multiply the running time
            lines = [f"local {c}_turns = 0; {lines[0]} {c}_turns = {c}_turns + 1; if {c}_turns > 5 then break end"]
        return [*lines, *self.block(inner, self.random.randint(1, 4)), "end"]

    def branch(self, scope):
        lines = [f"if {self.expression(self.random.choice(['Bool', 'Bool', 'Rare']), scope)} then",
                 *self.block(scope.nested(), self.random.randint(1, 3))]
        if self.chance(0.4):
            lines += ["else", *self.block(scope.nested(), self.random.randint(1, 2))]
        return lines + ["end"]

    def statement(self, scope):
        self.cost += scope.repeats
        roll, may_nest = self.random.random(), scope.depth < 3 and self.cost < MAX_COST
        if roll < 0.25:
            return self.declaration(scope)
        if roll < 0.36 and may_nest:
            return self.loop(scope)
        if roll < 0.45 and may_nest:
            return self.branch(scope)
        if roll < 0.48:
            leave = "break" if scope.in_loop and self.chance(0.5) else f"return {self.returned(scope)}"
            return [f"if {self.expression('Bool' if scope.in_loop else 'Rare', scope)} then {leave} end"]
        if roll < 0.49:
            return [self.expression("Trap", scope)]
        return [self.fill(self.statements + STATEMENTS[:1], scope, 3)]

    def returned(self, scope):
        return "acc" if scope.result == "Int" else f"{self.expression(scope.result, scope, 2)}, acc"

    def block(self, scope, length, first_own=None):
        first_own = len(scope.variables) if first_own is None else first_own
        lines = [line for _ in range(length) for line in self.statement(scope)]
        lines += [f"acc = acc * 31 + {DIGESTS[v.type].format(v.name)}"
                  for v in scope.variables[first_own:] if v.type in DIGESTS and self.chance(0.8)]
        return ["  " + line for line in lines]

    def body(self, scope, length, first_own=None):
        lines = ["  local acc = 1", *self.block(scope, length, first_own)]
        if scope.result != "Int":
            lines.append("  G.log = G.log + acc")
        return lines + [f"  return {self.returned(scope)}"]

    def method(self, owner, name, own_variables, parameter_types):
        parameters = [self.variable(type) for type in parameter_types]
        scope = Scope(own_variables + parameters, METHOD, "Int", depth=2)
        self.cost = 0
        return self.definition(f"{owner}.{name}", ["self"] + [p.name for p in parameters],
                               self.body(scope, self.random.randint(0, 3), 0))

    def definition(self, name, parameters, body):
        opening, closing = self.random.choice([("", ""), ("", ""), ("vm.noinline(", ")")])
        return [f"{name} = {opening}function({', '.join(parameters)})", *body, f"end{closing}"]

    def function(self):
        rank = self.random.choice([CLOSURE, ANYWHERE, ANYWHERE]) if self.methods_done else METHOD
        types = self.random.choices(self.types, k=self.random.randint(1, 3))
        result = self.random.choice(["Int", self.random.choice(self.types + ["Seq"] * (rank == ANYWHERE))])
        name, parameters = f"F.f{len(self.functions)}", [self.variable(type) for type in types]
        self.cost = 1
        scope = Scope(list(parameters), rank, result, depth=1)
        body, names = self.body(scope, self.random.randint(1, 5), 0), [p.name for p in parameters]
        if result == "Int" and self.chance(0.25):
            arguments = ", ".join(self.expression(type, scope, 1) for type in types)
            body.insert(-1, f"  if left > 0 then acc = acc + {name}(left - 1, {arguments}) end")
            names, types, self.cost = ["left"] + names, ["Bit"] + types, self.cost * 2
        self.functions.append(Function(name, types, result, rank, self.cost))
        return self.definition(name, names, body)

    def program(self):
        choices = {"integer": ["vm.u8", "vm.i16", "vm.i32", "i64", "i64"], "float": ["vm.f32", "vm.f64"],
                   "list": ["List", "ArrayList"], "map": ["Dictionary", "SortedList", "HashMap"],
                   "cursor": ["class", "struct"], "turns": [str(TURNS)]}
        prelude = re.sub(r"\{(\w+)\}", lambda match: self.random.choice(choices[match[1]]), PRELUDE)
        lines = self.function()
        fields = [Variable("self.n", "Int"), Variable("self.node", "Maybe")]
        lines += self.method("Vec", "bump", [Variable("self.x", "Int"), Variable("self.y", "Int")], ["Int"])
        lines += self.method("Node", "visit", [Variable("self", "Node", False)], ["Int", "Node"])
        for owner in ("Slot", "Ring", "Dot"):
            lines += self.method(owner, "visit", list(fields), ["Int", "Node"])
        self.methods_done = True
        for _ in range(self.random.randint(0, 3)):
            lines += self.function()
        self.cost = 0
        scope = Scope([], ANYWHERE, "Int")
        opening = ["  " + line for _ in range(3) for line in self.declaration(scope)]
        lines += ["local function work()", *opening, *self.body(scope, self.random.randint(2, 12), 0), "end",
                  "local function run()", "  G.turn = G.turn + 1",
                  "  return (work() * 31 + F.statics()) % 1000000007", "end"]
        return prelude + "\n".join(lines) + "\n"


def generate(seed):
    return Generator(seed).program()
