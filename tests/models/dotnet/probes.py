"""Turns the probes of a file probes_TOPIC.py into a program in C# and one in Lua, which must print the same.

A probe is (kinds, source, operation), written once in C#, or as a pair (C#, Lua) where the spellings below do not reach.
It runs for each kind of element `T`, several times, on seeded draws from that kind's edge cases:

    A, B     arrays of up to 6 and up to 60 elements      SAME, ORDER   an equality comparer and a comparer, by RANK
    X, Y     elements                                     RANK, IS_LOW  an int from 0 to 3 for anything; RANK < 2
    I, N     small ints, or -1, or the largest            BY_RANK       a comparison

`c` is the source. An operation is steps with "; " between them. The value of each is printed, unless it ends in ";" or is
followed by another, and then `c` is. A run that throws or traps prints only that. Probes.cs and probes.lua have the rest.
A source of "bytes" prints what the operation allocates instead.
"""
import importlib
import re
import zlib
from pathlib import Path

HERE = Path(__file__).resolve().parent
RUNTIMES = ("net8", "net9", "net10")
NUMBERS = ["int", "long", "double"]
ORDERED = [*NUMBERS, "string", "Sku"]
KINDS = [*ORDERED, "Thing", "ITagged", "object", "Cell"]
A_METHOD = 100  # probes, which keeps each method quick to compile


def topics():
    return sorted(path.stem.removeprefix("probes_") for path in HERE.glob("probes_*.py"))


def probes_of(topic):
    listed = importlib.import_module(f"dotnet.probes_{topic}").PROBES
    return [(kind, source, operation) for kind in KINDS for kinds, source, operation in listed if kind in kinds]


def in_csharp(text):
    return text if isinstance(text, str) else text[0]


def name_of(probe):
    return tuple(map(in_csharp, probe))


def digest(text):
    return f"{zlib.crc32(text.encode()):08x}"


def seed_of(probe):
    return int(digest(" ".join(name_of(probe))), 16) % 2_000_000_000 + 1


def steps(operation):
    """The statements, and the expression to print or None."""
    *statements, last = operation.split("; ")
    return ([*statements, last[:-1]], None) if last.endswith(";") else (statements, last)


def csharp_call(probe):
    kind, source, operation = name_of(probe)
    statements, shown = steps(operation)
    if source == "bytes":
        return f"Weigh({seed_of(probe)}, () => Kept = {shown});"
    results = [shown, *re.findall(r"out var (\w+)", shown)] if shown else []
    body = "; ".join([f"var c = {source}", *statements, *(f"Show({each})" for each in [*results, "c"])])
    return re.sub(r"\bT\b", kind, f"Probe({seed_of(probe)}, () => {{ {body}; }});")


def csharp_program(probes):
    lines, runs = [(HERE / "Probes.cs").read_text()], []
    for kind in KINDS:
        calls = [csharp_call(probe) for probe in probes if probe[0] == kind]
        for at in range(0, len(calls), A_METHOD):
            runs.append(f"Batch{len(runs)}.Run();")
            lines += [f"class Batch{len(runs) - 1} : Probes<{kind}> {{ public static void Run() {{",
                      *calls[at:at + A_METHOD], "} }"]
    return "\n".join([*lines, f"static partial class Cases {{ static void RunProbes() {{ {' '.join(runs)} }} }}"])


def without_lambdas(text):
    """A lambda's body is an expression, which ends at a comma or bracket of the call around it."""
    while found := list(re.finditer(r"(?:\(([\w, ]*)\)|(\w+)) => ", text)):
        head, depth = found[-1], 0
        for end in range(head.end(), len(text) + 1):
            depth += (text[end:end + 1] in tuple("({[")) - (text[end:end + 1] in tuple(")}]"))
            if depth < 0 or depth == 0 and text[end:end + 1] == ",":
                break
        text = f"{text[:head.start()]}function({head[1] or head[2] or ''}) return {text[head.end():end]} end{text[end:]}"
    return text


LUA_SPELLINGS = [
    (r",? ?out var \w+", ""), (r"new T\[(\w+)\]", r"vm#array(T)(\1)"), (r"new (\w+)<([^>]*)>\(", r"net#\1(\2)#new("),
    (r"new StringBuilder\(", "net#StringBuilder#new("), (r"Array\.Sort", "net#sort"), (r"Enumerable\.Range", "net#range"),
    (r"Filled\((.*?\))\)", r"filled(\1, A)"),
    (r"Enumerable\.Repeat", "net#repeated"), (r"\bint\b", "vm#i32"), (r"\bnull\b", "nil"), ("!=", "~="), ("&&", "and"),
    (r"\|\|", "or"), (r"\.(Key|Value)\b(?!\()", lambda name: "#" + name[1].lower()),
    (r"\.([A-Z]\w+)\b(?!\()", r".\1()"), (r"\b([ABXYIN]|SAME|ORDER)\b(?!\")", r"G#\1"),
    (r"\.([A-Z]\w+)", lambda name: ":" + re.sub("(?<=.)[A-Z]", r"_\g<0>", name[1]).lower()), ("#", "."),
]


def in_lua(text):
    if not isinstance(text, str):
        return text[1]
    for pattern, spelling in LUA_SPELLINGS:
        text = re.sub(pattern, spelling, text)
    return without_lambdas(text)


def lua_call(probe):
    _, source, operation = probe
    statements, shown = steps(in_lua(operation))
    if source == "bytes":
        return f"weigh({seed_of(probe)}, function() G.kept = {shown} end)"
    statements = [f"do local _ = {each} end" if re.match(r"c:", each) else each for each in statements]
    if shown:
        statements.append(f"show_both({shown})" if "out var" in in_csharp(operation) else f"show(({shown}))")
    return f"probe({seed_of(probe)}, function() local c = {in_lua(source)}; {'; '.join(statements)}; show(c) end)"


def lua_program(probes):
    lines = [(HERE / "probes.lua").read_text()]
    for kind in KINDS:
        calls = [lua_call(probe) for probe in probes if probe[0] == kind]
        lines += [f'with_kind("{kind}", function(T, G, probe, weigh)', *calls, "end)"] if calls else []
    return "\n".join(lines)
