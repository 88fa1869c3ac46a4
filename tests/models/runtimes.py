"""Runs programs on the real runtimes, for every script that records what they do.

The variables JDK21 and JDK25 name JDKs. NET8, NET9 and NET10 name .NET installations, and the last also has the SDK.
A runtime is given as a table's column names it: a model, such as `jdk25`, and perhaps a switch, as in `jdk25_c1`.
"""
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PEERS = Path(__file__).resolve().parents[2] / "bench/peers"
JVM_FLAGS = {"jdk25_no_eliminate": ["-XX:-EliminateAllocations"], "jdk25_c1": ["-XX:TieredStopAtLevel=1"],
             **dict.fromkeys(["jdk25-compact", "jdk25_compact_headers"], ["-XX:+UseCompactObjectHeaders"])}
DOTNET_SETTINGS = {"net10_no_stack_alloc": {"DOTNET_JitObjectStackAllocation": "0"}}


def is_runtime(column):
    return re.match(r"(jdk|net)\d", column) is not None


def peer_of(runtime):
    return "jvm" if runtime.startswith("jdk") else "dotnet"


def home_of(runtime):
    variable = re.match(r"[a-z]+\d+", runtime)[0].upper()
    return os.environ.get(variable) or sys.exit(f"set {variable} to the folder in which that runtime is installed")


def run_peer(runtime, source, *args, **settings):
    if peer_of(runtime) == "jvm":
        settings.update(JAVA_HOME=home_of(runtime), SUITE=source)
        args = (*args, "--", "-Drounds=3", *JVM_FLAGS.get(runtime, ()))
    else:
        settings.update(DOTNET_ROOT=home_of(runtime), DOTNET_SDK_ROOT=home_of("net10"), CASES_FILE=source, ROUND_MS="3",
                        **DOTNET_SETTINGS.get(runtime, {}))
    return subprocess.check_output([PEERS / peer_of(runtime) / "run", *args], env={**os.environ, **settings}, text=True)


def measure_case(runtime, source, case, *args, **settings):
    """The bytes of one operation once the JIT has settled, in a process of its own, and a checksum of the results."""
    result = json.loads(run_peer(runtime, source, case, *args, **settings))
    return round(result.get("bytes_per_op", 0), 1), result["checksum"]


def printed_by(runtime, program, **settings):
    """The lines that a program prints with no escape analysis, so that every object which it asks for is made.

    Java starts at Main.main, and may use the classes in java/. C# starts at Cases.Setup, and needs a case `nothing`.
    """
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / ("Main.java" if peer_of(runtime) == "jvm" else "Cases.cs")
        source.write_text(program)
        if peer_of(runtime) == "dotnet":
            return run_peer(runtime, source, "nothing", "8", "1", DOTNET_TieredCompilation="0",
                            DOTNET_JitObjectStackAllocation="0", **settings).split("\n")[:-2]
        tools = Path(home_of(runtime)) / "bin"
        subprocess.run([tools / "javac", "-J-XX:TieredStopAtLevel=1", "-sourcepath", Path(__file__).parent / "java", "-d", folder,
                        source], check=True)
        command = [tools / "java", "-Xint", *JVM_FLAGS.get(runtime, ()), "-cp", folder, "Main"]
        return subprocess.check_output(command, text=True).splitlines()
