"""Makes a random, well-typed Lua program from a seed.

Every program ends: loops are short, a function calls only earlier ones, and code that is reached through an interface
or a function value has a rank that forbids it to make such a call in turn. Recursion counts down. References are never
nil, except for the type "Maybe" and for fields, which are read with a fallback. A few statements trap on purpose.

Each layer extends the one before it: `expressions` fills in the `templates`, `statements` adds control flow, and
`program` adds types, statics and functions to the `prelude`. A statement's inner lines are indented, for the shrinker.
A construct that Lua lacks also needs its meaning written in ../plain.
"""
from .program import TURNS, Program

__all__ = ["TURNS", "generate"]


def generate(seed, large=False):
    """A program that defines `run` and `TURNS`. A large one has hundreds of functions."""
    return Program(seed).text(large)
