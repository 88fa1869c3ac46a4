"""Declarations, control flow and function bodies. Each comes as a list of lines, and adds what it sees to `acc`."""
from . import declared
from .expressions import MAX_COST, Expressions
from .generators import YIELDS, Generators
from .scope import ANYWHERE
from .templates import DIGESTS, LOCAL_TYPES, STATEMENTS, VALUE_TYPES


def indented(lines):
    return ["  " + line for line in lines]


class Statements(Expressions, Generators):
    def __init__(self, seed):
        super().__init__(seed)
        # Each program drops some statements and favours the rest, which reaches shapes that an even mix never would.
        self.statements = self.random.sample(STATEMENTS, self.random.randint(8, len(STATEMENTS))) + STATEMENTS[:1]
        self.types = self.random.sample(VALUE_TYPES, self.random.randint(3, len(VALUE_TYPES)))

    def statement(self, scope):
        self.cost += scope.repeats
        weights = {self.simple: 48, self.declaration: 25, self.jump: 8 if scope.jumps else 3, self.trap: 1}
        if scope.depth < 3 and self.cost < MAX_COST:
            weights |= {self.for_loop: 9, self.branch: 8, self.repeat_loop: 2, self.goto_loop: 2, self.labelled: 2,
                        self.using: 3}
        if scope.result == YIELDS:
            weights[self.yielded] = 35
        return self.random.choices(list(weights), weights.values())[0](scope)

    def simple(self, scope):
        return [self.fill(self.statements, scope)]

    def trap(self, scope):
        return [self.expression("Trap", scope)]

    def jump(self, scope):
        leave = self.random.choice([*scope.jumps, f"return {self.returned(scope)}"])
        return [f"if {self.expression('Bool' if scope.jumps else 'Rare', scope)} then {leave} end"]

    def declaration(self, scope):
        type = self.random.choice(self.types + self.random.sample(LOCAL_TYPES, 2))
        if type == "Seq" and scope.rank < ANYWHERE or type == "Local" and scope.depth > 2:
            type = "Node"
        variable = self.variable(type, type in VALUE_TYPES and self.chance(0.6))
        name = variable.name
        if type == "Local":
            parameter = self.variable("Int")
            body = self.body(scope.closure(parameter), self.random.randint(1, 3))
            lines = [f"local function {name}({parameter.name})", *body, "end"]
        elif type == "Map":
            lines = [f"local {name} = Map.new()"]
        elif type.endswith("List"):
            lines = [f"local {name} = {type}.new(); {name}:add({self.expression(type[:-4], scope)})"]
        elif type in declared.WRITTEN and self.chance(0.25):
            lines = [f"local {name} = {declared.variable(type, self.expression(type, scope))}"]
        else:
            lines = [f"local {name} = {self.expression(type, scope)}"]
        scope.variables.append(variable)
        return lines

    def branch(self, scope):
        lines = [f"if {self.expression('Condition', scope)} then",
                 *self.block(scope.nested(), self.random.randint(1, 3))]
        if self.chance(0.4):
            lines += ["else", *self.block(scope.nested(), self.random.randint(1, 2))]
        return lines + ["end"]

    def for_loop(self, scope):
        index, node, c = self.variable("Int", False), self.variable("Maybe", False), self.name("cursor")
        i = index.name
        headers = [(f"for {i} = 1, <Count> do", index), (f"for {i} = <Int> % 4, 0, -1 do", index),
                   (f"for {i} in vm.each(<Source>) do", index), (f"for {i} in vm.each(<Source>) do", index),
                   (f"for {i} in vm.each(<$IntList>) do", index), (f"for {node.name} in vm.each(<$NodeList>) do", node),
                   (f"for {node.name} in vm.each(<$Nodes>) do", node),
                   (f"for {c} in vm.each(<$Map>) do local {node.name} = {c}.value", node),
                   (f"local {c} = <&Seq>:iterator(); while {c}:move_next() do local {i} = {c}:current()"
                    f"; if <Rare> then G.any = {c} end", index)]
        header, variable = self.random.choice([h for h in headers if self.allowed(h[0], scope)])
        line = self.fill([header], scope)
        if "vm.each" in header or "while" in header:  # the odd long array must not multiply the running time
            line = f"local {c}_turns = 0; {line} {c}_turns = {c}_turns + 1; if {c}_turns > 5 then break end"
        inner = scope.loop_body(variable)
        if self.chance(0.2):
            return [line, *indented(self.labelled(inner)), "end"]
        return [line, *self.block(inner, self.random.randint(1, 4)), "end"]

    def repeat_loop(self, scope):
        """The condition sees the body's variables."""
        turns, inner = self.name("turns"), scope.loop_body()
        body = self.block(inner, self.random.randint(1, 3))
        return [f"local {turns} = 0; repeat {turns} = {turns} + 1", *body,
                self.fill([f"until {turns} >= <Count> or <Bool>", f"until <Bool> or {turns} >= <Count>"], inner)]

    def labelled(self, scope):
        """A block that a `goto` may leave from any depth. As the whole body of a loop, that is `continue`."""
        label = self.name("out")
        inner = scope.nested(jumps=scope.jumps + (f"goto {label}",) * 2)
        return ["do", *self.block(inner, self.random.randint(2, 4)), f"end ::{label}::"]

    def goto_loop(self, scope):
        """A loop of labelled parts, which may be entered at any of them and whose parts may skip ahead."""
        turns, labels = self.name("turns"), [self.name("part") for _ in range(self.random.randint(2, 4))]
        lines = [f"local {turns} = 0"]
        lines += [self.fill([f"if <Condition> then goto {label} end"], scope)
                  for label in labels[1:] if self.chance(0.7)]
        for at, label in enumerate(labels[:-1]):
            ahead = tuple(f"goto {later}" for later in labels[at + 1:])
            inner = scope.nested(repeats=scope.repeats * 3, jumps=scope.jumps + ahead)
            lines += [f"::{label}:: do", *self.block(inner, self.random.randint(1, 2)), "end"]
        lines.append(f"::{labels[-1]}:: {turns} = {turns} + 1")
        for label in self.random.sample(labels[:-1], len(labels) - 1):
            lines.append(self.fill([f"if {turns} <= <Count> then goto {label} end"], scope))
        return ["do", *indented(lines), "end"]

    def returned(self, scope):
        if scope.result == YIELDS:
            return ""
        return "acc" if scope.result == "Int" else f"{self.expression(scope.result, scope, 2)}, acc"

    def block(self, scope, length, first_own=None):
        first_own = len(scope.variables) if first_own is None else first_own
        lines = [line for _ in range(length) for line in self.statement(scope)]
        lines += [f"acc = acc * 31 + {DIGESTS[v.type].format(v.name)}"
                  for v in scope.variables[first_own:] if v.type in DIGESTS and self.chance(0.8)]
        return indented(lines)

    def body(self, scope, length, first_own=None):
        lines = ["  local acc = 1", *self.block(scope, length, first_own)]
        if scope.result != "Int":
            lines.append("  G.log = G.log + acc")
        return lines + [f"  return {self.returned(scope)}"]
