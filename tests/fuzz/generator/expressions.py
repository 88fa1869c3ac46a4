"""Fills in templates, and keeps count of what the result costs to run."""
import functools
import random
import re

from .scope import ANYWHERE, CLOSURE, METHOD, Variable
from .templates import CHOICES, EXPRESSIONS

TURNS = 64
MAX_COST = 400  # statements that one call of a function may run, roughly
GENERATOR_COST = 30
HOLE = re.compile(r"<([$@^&]?)([A-Z]\w*|=)>")
VARIABLE_MODES = ("$", "@", "^")


@functools.cache
def demands(template):
    """The least rank and the variables that a template needs, and what its calls cost."""
    rank = (ANYWHERE if re.search(r"Step>\(|Seq>|Source>", template)
            else CLOSURE if re.search(r":(visit|bump|walk)\(", template) else METHOD)
    variables = [(type, mode) for mode, type in HOLE.findall(template) if mode in VARIABLE_MODES]
    return rank, variables, 4 if re.search(r":visit\(|>\(", template) else 0


class Expressions:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0
        self.cost = 0
        self.functions = []
        self.generated = {"Source": [], "Seq": []}  # templates that call the generators defined so far
        self.choices = dict(CHOICES)  # a program adds those that name what it defines

    def chance(self, probability):
        return self.random.random() < probability

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def variable(self, type, assignable=True):
        return Variable(self.name(type.lower()), type, assignable)

    def allowed(self, template, scope):
        rank, variables, _ = demands(template)
        return scope.rank >= rank and all(scope.names(*variable) for variable in variables)

    def fill(self, templates, scope, depth=3):
        template = self.random.choice(templates)
        while not self.allowed(template, scope):
            template = self.random.choice(templates)
        filled = []

        def hole(match):
            mode, type = match.groups()
            if type == "=":
                return filled[0]
            if mode in VARIABLE_MODES:
                text = self.random.choice(scope.names(type, mode))
            else:
                text = self.expression(type, scope, depth - 1)
            if mode == "&" and not re.fullmatch(r"[\w.\[\]]+", text):
                text = f"({text})"
            filled.append(text)
            return text

        self.cost += scope.repeats * demands(template)[2]
        return HOLE.sub(hole, template)

    def expression(self, type, scope, depth=3):
        if type in self.choices:
            return self.fill(self.choices[type], scope, depth + 1)
        if type == "Turn":
            return str(self.random.randint(8, TURNS - 4))
        if type in ("Lambda", "Test"):
            return self.short_closure(scope, "Int" if type == "Lambda" else "Bool", depth)
        if depth > 0 and self.generated.get(type) and self.chance(0.5):
            self.cost += scope.repeats * GENERATOR_COST
            return self.fill(self.generated[type], scope, depth)
        names = scope.names(type)
        if names and self.chance(0.9 if depth <= 0 else 0.25 if type == "Int" else 0.55):
            return self.random.choice(names)
        if depth > 0 and self.chance(0.25) and (call := self.call(type, scope, depth)):
            return call
        return self.fill(EXPRESSIONS[type][:None if depth > 0 else 1], scope, depth)

    def call(self, type, scope, depth):
        affordable = [f for f in self.functions
                      if f.result == type and f.rank <= scope.rank and self.cost + f.cost * scope.repeats < MAX_COST
                      and (scope.rank == ANYWHERE or f.cost < 20)]
        if not affordable:
            return None
        function = self.random.choice(affordable)
        self.cost += function.cost * scope.repeats
        arguments = ", ".join(self.expression(parameter, scope, depth - 1) for parameter in function.parameters)
        return f"({function.name}({arguments}))"

    def short_closure(self, scope, result, depth):
        parameter = self.variable("Int")
        return f"function({parameter.name}) return {self.expression(result, scope.closure(parameter), depth)} end"
