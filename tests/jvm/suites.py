#!/usr/bin/env python3
"""Runs suites of Java cases on our VM, and sets them beside the real JVM's interpreter and a table of C2's bytes.

    suites.py RUN_CASES JAVA_HOME WORK_FOLDER SUITE [--tier T] [--gc G] [--model M] [--warm CYCLES] [CASE...]

RUN_CASES is built from run_cases.c. A tier may end in "-no-native", and a collector in "+stress".
"""
import argparse
import csv
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SUITES = ROOT / "tests/jvm/suites"
# These have twins in Lua, and lie beside them.
ELSEWHERE = {"Everyday.java": "bench/peers/jvm/Everyday.java", "Whole.java": "bench/peers/jvm/Whole.java",
             "Everyday.tsv": "tests/models/everyday_jvm.tsv"}
CYCLE = 1024
QUICK_JVM = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]
OUT_OF_LINE = "@{0}({0}.Mode.DONT_INLINE) ".format("org.openjdk.jmh.annotations.CompilerControl")
CONTROL = """package org.openjdk.jmh.annotations;
public @interface CompilerControl { Mode value(); enum Mode { DONT_INLINE } }"""
HARNESS = """final class Harness {
    abstract static class Case {
        abstract long op(int i);
        void reset() {}
        int checksumOps() { return 1; }
        int batch() { return 1; }
    }
    interface Suite { Case create(String name, int size); }
}"""
# main is the oracle: it prints what run_cases does, on the real JVM.
DRIVER = """final class Run%(suite)s {
    static final String[] NAMES = {%(names)s};
    static int index;
    static Harness.Case chosen;
    static void next() { index++; }
    static void setup() { chosen = new %(suite)s().create(NAMES[index], -1); chosen.reset(); }
    static long op(int i) { return chosen.op(i & 1023); }
    static long cycle(int n, int ops) {
        long sum = 0;
        for (int i = 0; i < ops; i++) sum += op(n * ops + i);
        return sum;
    }

    public static void main(String[] args) {
        var threads = (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
        int ops = Integer.parseInt(args[0]);
        for (; index < NAMES.length; next()) {
            setup();
            long first = cycle(0, ops);
            cycle(1, ops);
            long before = threads.getCurrentThreadAllocatedBytes(), last = cycle(2, ops);
            long bytes = threads.getCurrentThreadAllocatedBytes() - before;
            System.out.println(index + "\\t" + first + "\\t" + last + "\\t" + (double) bytes / ops);
        }
    }
}"""


def release_of(java_home):
    return int(re.search(r'JAVA_VERSION="(\d+)', (Path(java_home) / "release").read_text(encoding="utf-8"))[1])


def path_of(name):
    return ROOT / ELSEWHERE[name] if name in ELSEWHERE else SUITES / name


def source_of(suite, release):
    """Leaves out the lines that are marked as needing a later Java."""
    lines = path_of(f"{suite}.java").read_text(encoding="utf-8").splitlines()
    text = "\n".join("" if int((re.search(r"// Java (\d+)$", line) or [0, 0])[1]) > release else line for line in lines)
    return re.sub(r"\blong op\(int |\bstatic \S+ \w+NoInline\(", lambda found: OUT_OF_LINE + found[0], text)


def names_in(source):
    return re.findall(r'^ *case "(\w+)" ->', source[source.index("Case create("):], re.MULTILINE)


def compile_suites(java_home, folder, suites):
    """Gives each suite's cases."""
    sources = {"CompilerControl": CONTROL, "Harness": HARNESS}
    cases = {}
    for suite in suites:
        sources[suite] = source_of(suite, release_of(java_home))
        cases[suite] = names_in(sources[suite])
        sources["Run" + suite] = DRIVER % {"suite": suite, "names": ", ".join(f'"{name}"' for name in cases[suite])}
    folder.mkdir(parents=True, exist_ok=True)
    changed = []
    for name, text in sources.items():
        path = folder / f"{name}.java"
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")
            changed.append(path)
    if changed:
        compiled = subprocess.run(
            [f"{java_home}/bin/javac", *("-J" + flag for flag in QUICK_JVM), "-encoding", "UTF-8", "-proc:none",
             "-nowarn", "-Xlint:none", "-XDsuppressNotes", "-cp", folder, "-d", folder, *changed], check=False)
        for path in changed if compiled.returncode else []:
            path.unlink()
        compiled.check_returncode()
        for stale in folder.glob("*.oracle"):
            if any(stale.name.startswith(path.stem.removeprefix("Run")) for path in changed):
                stale.unlink()
    return cases


def rows_of(text):
    return {int(line.split("\t")[0]): line.split("\t")[1:] for line in text.splitlines()}


def oracle(java_home, folder, suite, cycle=CYCLE):
    kept = folder / f"{suite}.{cycle}.oracle"
    if not kept.exists():
        kept.write_bytes(subprocess.check_output(
            [f"{java_home}/bin/java", "-Xint", *QUICK_JVM, "-Duser.language=en", "-Duser.country=", "-cp", folder,
             "Run" + suite, str(cycle)]))
    return rows_of(kept.read_text(encoding="utf-8"))


def ours(runner, java_home, class_path, suite, indexes, model="jdk25", tier="interpret", gc="gen", cycle=CYCLE, warm=1):
    return rows_of(subprocess.check_output(
        [runner, java_home, class_path, "Run" + suite, model, tier, gc, str(cycle), str(warm), *map(str, indexes)],
        encoding="utf-8", errors="replace"))


def compiled_bytes(suite, model):
    """C2's bytes, for the cases in which its runs agree."""
    if not path_of(f"{suite}.tsv").exists():
        return {}
    with open(path_of(f"{suite}.tsv"), encoding="utf-8") as file:
        return {row["case"]: float(row[model]) for row in csv.DictReader(file, delimiter="\t")
                if re.fullmatch(r"[\d.]+", row.get(model, ""))}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("runner", "java_home", "folder", "suite"):
        parser.add_argument(name)
    parser.add_argument("cases", nargs="*")
    for name, default in (("tier", "interpret"), ("gc", "gen"), ("model", ""), ("warm", 1), ("cycle", CYCLE)):
        parser.add_argument("--" + name, default=default, type=type(default))
    args = parser.parse_intermixed_args()
    folder, release = Path(args.folder), release_of(args.java_home)
    model = args.model or ("jdk25" if release >= 25 else "jdk21")
    names = compile_suites(args.java_home, folder, [args.suite])[args.suite]
    expected = oracle(args.java_home, folder, args.suite, args.cycle)
    wanted = {name: float(expected[i][2]) for i, name in enumerate(names)}
    if args.tier != "interpret":
        is_warm = args.tier.startswith("auto") and args.warm > 1
        wanted = compiled_bytes(args.suite, model) if is_warm and release > 17 else {}
    found = ours(args.runner, args.java_home, folder, args.suite, map(names.index, args.cases or names), model,
                 args.tier, args.gc, args.cycle, args.warm)
    ran = right = cells = exact = false_zeros = 0
    for i, row in found.items():
        name = names[i]
        if row[0] in ("failed", "unsupported"):
            print(name, row[0], row[1][:600])
            continue
        ran += 1
        # The oracle's last cycle is its third, so a case that keeps state can be compared only then.
        has_other_last = args.warm != 1 and expected[i][0] != expected[i][1]
        is_right = row[0] == expected[i][0] and (row[1] == expected[i][1] or has_other_last)
        right += is_right
        if not is_right:
            print(name, "has the checksums", row[:2], "and not", expected[i][:2])
        if name in wanted and args.gc != "boehm" and model != "native":
            cells += 1
            exact += abs(float(row[2]) - wanted[name]) <= 0.25
            false_zeros += float(row[2]) == 0 and wanted[name] > 0.25
            if abs(float(row[2]) - wanted[name]) > 0.25:
                print(name, "has", row[2], "bytes and not", wanted[name])
    print(f"{args.suite}, JDK {release}, {model}, {args.tier}, {args.gc}: {ran} of {len(found)} run, "
          f"{right} right checksums, {exact} of {cells} exact, {false_zeros} false zeros")


if __name__ == "__main__":
    main()
