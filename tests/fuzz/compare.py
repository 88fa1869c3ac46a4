"""Chooses the configurations for a seed, and judges what a program does in them."""
import random
import re
from dataclasses import dataclass

from workers import PLAIN_LUAJIT, Died, Engine, Oracle

MODELS = ["native", "jdk21", "jdk25", "jdk25-compact", "net8", "net9", "net10"]
TIERS = {"auto": 14, "optimize": 4, "baseline": 1, "interpret": 1}  # with their weights in the draw
COLLECTORS = {"gen": 16, "incremental": 12, "none": 2, "boehm": 1, "boehm-incremental": 1}
SWITCHES = ["no_escape_analysis", "no_scalar_replacement", "no_stack_alloc", "no_inline"]
INTERPRETER = {"tier": "interpret", "gc": "none", "no_native": True}
SEEDS_PER_EAGERNESS = 50

# The oracle names the kind of a trap, and leaves the wording to the engine.
TRAPS = {"null": "nil reference", "index": "out of bounds|outside a list", "cast": "bad cast", "modulo": "% by zero",
         "division": "division by zero", "rounding": "has no integer value",
         "changed": "changed while it was being iterated", "uncaught": "^(?!.*length is undefined)"}
# The language refuses a function in which LuaJIT has folded two different expressions to the same float.
FAIR_REFUSAL = "works out this line's literals in floats"


@dataclass
class Fault:
    kind: str
    options: dict  # empty if the oracle itself rejected the program
    details: list

    @property
    def is_fair_refusal(self):
        return self.kind == "refused" and FAIR_REFUSAL in self.details[0]


def draw(lot, weights):
    return lot.choices(list(weights), weights.values())[0]


def configurations(seed, native_share, collector=None):
    """The `native` model, which has the most to get wrong, always; one other, and LLVM, by lot."""
    lot = random.Random(f"configurations {seed}")
    chosen = []
    for model in ("native", lot.choice(MODELS[1:])):
        options = {"model": model, "nursery": "64k", "heap": "64M", "no_native": lot.random() >= native_share / 2,
                   "tier": draw(lot, TIERS), "gc": collector or draw(lot, COLLECTORS)}
        if options["gc"] in ("gen", "incremental"):
            options.update(gc_verify=True, gc_stress=lot.random() < 0.2)
        if options["gc"] == "incremental":  # slices of a few objects, and a cycle under way most of the time
            options.update(max_pause=lot.choice(["10ns", "300ns"]), nursery=lot.choice(["1k", "4k"]))
        if lot.random() < 0.2:
            options[lot.choice(SWITCHES)] = True
        chosen.append(options)
    return chosen


def stressed(options):
    """The same configuration, but with a collection and a check of the heap at every allocation."""
    collector = "incremental" if options["gc"] == "incremental" else "gen"
    return dict(options, gc=collector, gc_stress=True, gc_verify=True)


def large_configurations(seed):
    """Native code beside a heap so large that what LLVM maps may land gigabytes apart."""
    lot = random.Random(f"configurations {seed}")
    return [{"model": lot.choice(MODELS), "heap": lot.choice(["2G", "4G", "8G"]), "no_native": False,
             "tier": lot.choice(["optimize", "baseline"]), "gc": lot.choice(["gen", "incremental", "none"])}]


def eagerness(seed):
    """What the tier thresholds are divided by. Seeds share it in runs, since changing it takes a new process."""
    return (500, 100, 1000, 30)[seed // SEEDS_PER_EAGERNESS % 4]


def agrees(wanted, got):
    if not wanted.startswith("trap: "):
        return wanted == got
    kind = wanted.removeprefix("trap: ")
    return got.startswith("trap: ") and bool(re.search(TRAPS.get(kind, kind + "$"), got.split(" | ")[0]))


def difference(wanted, got, same, witness):
    for turn, (a, b) in enumerate(zip(wanted, got, strict=True), 1):
        if not same(a, b):
            return [f"turn {turn}", f"{witness}: {a}", f"this one: {b}"]
    return None


class Judge:
    def __init__(self, escapement, oracle=PLAIN_LUAJIT):
        self.oracle, self.engine = Oracle(oracle), Engine(escapement)

    def close(self):
        self.oracle.close()
        self.engine.close()

    def fault(self, source, all_options, eager):
        """What is wrong in the first configuration that misbehaves, or None."""
        wanted, first = self.oracle.run(source), None
        if wanted[0].startswith("invalid"):
            return Fault("the oracle cannot run it", {}, wanted)
        for options in all_options:
            try:
                got, size = self.engine.run(source, options, eager)
                interpreted_size = size
                if not options["no_native"]:
                    _, interpreted_size = self.engine.run(source, dict(options, no_native=True), eager)
            except Died as death:
                return Fault("died", options, list(death.args))
            if got[0].startswith("refused"):
                return Fault("refused", options, got[:1])
            if details := difference(wanted, got, agrees, "plain LuaJIT"):
                return Fault("differs", options, details)
            first = first or got
            if details := difference(first, got, str.__eq__, f"with {all_options[0]}"):
                return Fault("traps differ", options, details)
            if size != interpreted_size:
                return Fault("bytes differ", options, [f"native code: {size}", f"no_native: {interpreted_size}"])
        return None
