"""Generators and vm.using. A generator's body is made like any other, with yields among its statements."""
from .declared import WRITTEN
from .expressions import MAX_COST
from .scope import ANYWHERE, Scope

YIELDS = "Yields"  # the `result` of a scope in a generator's own body

PRELUDE = """\
local Lease = vm.{cursor}("Lease", { n = i64, node = Node })
function Lease:{disposer}() G.log = G.log * 7 + self.n + (self.node and self.node.n or 0) end
local Releasable = vm.interface("Releasable", { dispose = vm.func({}) })
local JavaSeq = vm.interface("JavaSeq", {
  iterator = vm.func({}, vm.interface("JavaCursor", { has_next = vm.func({}, vm.bool), next = vm.func({}, i64) })) })\
"""
VARIANTS = {"disposer": ["dispose", "close"]}
RESOURCES = ["Lease { n = <Int> }", "Lease { n = <Int>, node = <Node> }"]
NULLABLE_RESOURCE = "vm.as(Releasable, <Bool> and vm.as(Releasable, Span { node = <Node> }:iterator()) or nil)"


class Generators:
    """A part of Statements."""

    def yielded(self, scope):
        return [self.fill(["vm.yield(<Int>)", "vm.yield(acc)", "if <Bool> then vm.yield(<Int>) end"], scope)]

    def using(self, scope):
        lease, inner = self.name("lease"), scope.nested(jumps=scope.jumps + ("break",))
        body = self.block(inner, self.random.randint(0, 3))
        if self.chance(0.25):
            return [f"for {lease} in vm.using({self.fill([NULLABLE_RESOURCE], scope)}) do", *body, "end"]
        change = [f"  {lease}.n = {lease}.n + acc"] * self.chance(0.5)
        return [f"for {lease} in vm.using({self.fill(RESOURCES, scope)}) do", *change, *body, "end"]

    def generator(self):
        """Defines one, and lets the code after it use it as a source of integers."""
        types = self.random.choices(self.types, k=self.random.randint(0, 3))
        name, parameters = self.name("F.generator"), [self.variable(type) for type in types]
        self.cost = MAX_COST * 3 // 4  # its callers do not count what it runs, so it has little to spend
        scope = Scope(list(parameters), ANYWHERE, YIELDS, depth=1)
        body = ["  local acc = 1", *self.block(scope, self.random.randint(2, 5), 0), "  vm.yield(acc)"]
        if self.chance(0.15):
            again = ", ".join(["left - 1", *(p.name for p in parameters)])
            body.insert(-1, f"  if left > 0 then for x in vm.each({name}({again})) do vm.yield(x + acc) end end")

        is_java = self.chance(0.25)
        call = f"{name}({', '.join(f'<{type}>' for type in ['Bit', *types])})"
        self.generated["Source"] += [call]
        self.generated["Seq"] += [call] * (not is_java)
        written = ", ".join(WRITTEN[type] for type in ["Bit", *types])
        names = ", ".join(["left", *(p.name for p in parameters)])
        return [f"{name} = vm.generator({{ {written} }}, {'JavaSeq' if is_java else 'Seq'}, function({names})",
                *body, "end)"]
