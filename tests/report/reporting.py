"""What the tests of `log`, `compare` and the page share."""
import gzip
import json
from pathlib import Path

from command import CommandTest

LOGS = Path(__file__).resolve().parent / "logs"

CHURN = """
    local Points = vm.array(Point)
    vm.case("churn", {
      setup = function() return Points(3000) end,
      run = function(kept)
        for i = 0, #kept - 1 do kept[i] = Point { x = i } end
        G.count = G.count + 1
        if G.count % 16 == 0 then vm.collect("full") end
      end,
    })
"""
CHURNING = ("--nursery", "64k", "--tier", "interpret", "--warmup", "2", "--ops", "12", "--rounds", "4")
JITTER = [1, 1.01, 0.99, 1.02, 0.98, 1, 1.01]


def row(ns=100, rounds=7, ops=1000, **changes):
    return {"case": "a", "params": {}, "model": "native", "gc": "gen", "tier": "auto", "ops": ops * rounds,
            "bytes_per_op": 32, "young": 0, "ns_per_op": ns,
            "rounds": [{"ops": ops, "ns": ns * ops * jitter} for jitter in JITTER[:rounds]], **changes}


def document(*rows):
    return json.dumps({"format": 1, "results": rows})


def sample(name):
    packed = LOGS / (name + ".gz")
    return (gzip.decompress(packed.read_bytes()) if packed.exists() else (LOGS / name).read_bytes()).decode()


def unified(pauses_ms, cause="Allocation Failure"):
    """A pause ends each second. The heap gains 8M before it and keeps 1M of that."""
    return "[0.000s][info][gc] Using Serial\n" + "".join(
        f"[{i + 1}.000s][info][gc] GC({i}) Pause Young ({cause}) {i + 8}M->{i + 1}M(999999M) {ms:.3f}ms\n"
        for i, ms in enumerate(pauses_ms))


class ReportTest(CommandTest):
    def write(self, content, name="gc.log"):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def summaries(self, *args, **options):
        return json.loads(self.command("log", *args, "--format", "json", **options).stdout)["logs"]

    def summary(self, content, *args):
        return self.summaries(self.write(content), *args)[0]

    def pauses(self, content):
        return [(event["kind"], event["pause_ms"]) for event in self.summary(content, "--events")["events"]]
