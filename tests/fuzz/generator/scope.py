"""What the code at some place in a program may use."""
from dataclasses import dataclass, replace

METHOD, CLOSURE, ANYWHERE = range(3)  # ranks: may call nothing indirectly; shapes; shapes, steps and sequences


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    assignable: bool = True

    @property
    def capturable(self):
        """A closure may not capture a struct's `self`."""
        return not self.name.startswith("self")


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
    jumps: tuple = ()  # the `break` and `goto` statements that lead forward from here

    def nested(self, *variables, **changes):
        return replace(self, variables=self.variables + list(variables), depth=self.depth + 1, **changes)

    def loop_body(self, *variables):
        return self.nested(*variables, repeats=self.repeats * 3, jumps=self.jumps + ("break",))

    def closure(self, parameter):
        visible = [v for v in self.variables if v.capturable]
        return Scope(visible + [parameter], min(self.rank, CLOSURE), "Int", depth=self.depth + 1)

    def names(self, type, mode="$"):
        """The variables that fit a hole of a template."""
        return [v.name for v in self.variables
                if v.type == type and (mode == "$" or v.assignable and (mode == "@" or v.capturable))]
