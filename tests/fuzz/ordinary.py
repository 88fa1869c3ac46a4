"""Random programs in ordinary Lua, with no declared types, which LuaJIT runs unchanged.

The grammar is the tables of ordinary_grammar.py. In a rule, `<int>` is an expression of that type, `<$int>` a variable
of it, `<+a:int>` declares a variable that the rule calls `a`, `<a>` uses it again, and `<one|two>` is a choice.
A line `<block>` is some statements. A variable is in scope from the next line to the end of its indentation.
"""
import functools
import random
import re

from ordinary_grammar import DECLARATIONS, EXPRESSIONS, LIBRARY, LITERALS, NOTES, STATEMENTS

HOLE = re.compile(r"<([$+]?\w+(?::\w+)?|[^<>\s|][^<>|\n]*(?:\|[^<>|\n]+)+)>")
TURNS = 3
EXPRESSION_DEPTH, BLOCK_DEPTH = 2, 2


@functools.cache
def needs(rule):
    return set(re.findall(r"<\$(\w+)>", rule))


class Writer:
    def __init__(self, seed):
        self.lot, self.lines, self.scope, self.names = random.Random(f"ordinary {seed}"), [], [], 0

    def variables(self, kind):
        return [name for name, its_kind, _ in self.scope if its_kind == kind]

    def pick(self, rules):
        """A rule whose variables are all in scope. Those that use some are likelier, so that values meet."""
        kinds = {kind for _, kind, _ in self.scope}
        usable = [(rule, 3 if needs(rule) else 1) for rule in rules if needs(rule) <= kinds]
        return self.lot.choices(*zip(*usable))[0]

    def expression(self, kind, depth):
        if depth > 0 and kind in EXPRESSIONS and self.lot.random() < 0.75:
            return self.fill(self.pick(EXPRESSIONS[kind]), depth - 1, {}, [])
        if self.variables(kind) and self.lot.random() < 0.7:
            return self.lot.choice(self.variables(kind))
        return self.fill(self.lot.choice(LITERALS[kind]), 0, {}, [])

    def fill(self, text, depth, named, declared):
        def hole(match):
            word = match[1]
            if "|" in word:
                return self.lot.choice(word.split("|"))
            if word[0] == "+":
                label, _, kind = word[1:].partition(":")
                self.names += 1
                named[label] = f"{label}{self.names}"
                declared.append((named[label], kind))
                return named[label]
            if word[0] == "$":
                return named.setdefault(word, self.lot.choice(self.variables(word[1:])))
            return named.get(word) or self.expression(word, depth)
        return HOLE.sub(hole, text)

    def write(self, rule, margin, depth):
        named = {}
        for line in rule.split("\n"):
            text = line.lstrip()
            indent, declared = margin + len(line) - len(text), []
            self.scope = [variable for variable in self.scope if variable[2] <= indent]
            if text == "<block>":
                self.block(indent, depth - 1, self.lot.randint(1, 2))
                continue
            self.lines.append(" " * indent + self.fill(text, EXPRESSION_DEPTH, named, declared))
            inner = indent if text.startswith("local") and "function" not in text else indent + 2
            self.scope += [(name, kind, inner) for name, kind in declared]
        self.scope = [variable for variable in self.scope if variable[2] <= margin]

    def block(self, margin, depth, count):
        for _ in range(count):
            rules = DECLARATIONS if self.lot.random() < 0.15 else STATEMENTS
            self.write(self.pick([rule for rule in rules if depth > 0 or "<block>" not in rule]), margin, depth)

    def run(self):
        for _ in range(self.lot.randint(2, 4)):
            self.write(self.pick(DECLARATIONS), 2, 1)
        self.block(2, BLOCK_DEPTH, self.lot.randint(2, 5))
        for name, kind, _ in self.scope:
            if kind in NOTES:
                self.lines.append("  " + NOTES[kind].replace("@", name))
        return "\n".join(["local function run()", "  local h = 1", *self.lines, "  return h", "end", ""])


def generate(seed):
    source = Writer(seed).run()
    for definition in reversed(LIBRARY):
        if re.search(r"\b%s\b" % re.match(r"local (?:function )?(\w+)", definition)[1], source):
            source = f"{definition}\n{source}"
    return f"local TURNS = {TURNS}\n{source}"
