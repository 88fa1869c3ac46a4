"""Java on the real JVM. A JVM is slow to start, so each test asks many things of one command.
They use the PATH's JDK, and the lesson also those that ESCAPEMENT_JAVA_HOMES lists between colons."""
import os
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from command import ESCAPEMENT, QUICK, ROOT, CommandTest

HOMES = [home for home in os.environ.get("ESCAPEMENT_JAVA_HOMES", "").split(":") if home]
LESSON = str(ROOT / "scripts/Escapes.java")

JMH = """
package shop;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.Blackhole;
import org.openjdk.jmh.runner.*;
import org.openjdk.jmh.runner.options.*;

@Fork(value = 1, jvmArgsAppend = "-Xmx256m") @Warmup(iterations = 3) @BenchmarkMode(Mode.AverageTime)
public class Work {
    public enum Kind { ONE }
    @State(Scope.Benchmark) public static class Sizes {
        @Param("2") private int length;
        @Param Kind kind;
        int doubled;
        @Setup(Level.Iteration) public void late() { doubled *= 2; }
        @Setup public void early() { doubled = length; }
    }
    record Pair(int a, int b) {}
    @CompilerControl(CompilerControl.Mode.DONT_INLINE) static int add(Pair pair) { return pair.a + pair.b; }

    @Benchmark @OperationsPerInvocation(4) public int arrays(Sizes sizes, Blackhole hole) {
        for (int i = 0; i < 4; i++) hole.consume(new long[sizes.doubled]);
        Pair pair = new Pair(sizes.doubled, 1);
        try { return add(pair); } catch (RuntimeException never) { return pair.b(); }
    }
    public static void main(String[] args) throws RunnerException {
        new Runner(new OptionsBuilder().include("Work").addProfiler("gc").build()).run();
    }
}
"""

# JDK 25 frees the first, and keeps the objects of the other two.
MERGES = """
import java.util.Optional;
import org.openjdk.jmh.annotations.*;
@State(Scope.Thread) public class Merges {
    record Point(int x, int y) {}
    int turn;
    int[] ints = new int[4];
    Point next() { return ++turn % 2 == 0 ? new Point(turn, 1) : null; }
    @Benchmark public int testedOnce() { Point p = next(); return p == null ? 0 : p.x; }
    @Benchmark public int testedTwice() {
        Point p = next();
        return (p == null ? 0 : p.x) + ints[turn & 3] + (p == null ? 0 : p.y);
    }
    @Benchmark public int heldBox() {
        Optional<Integer> found = ++turn % 2 == 0 ? Optional.of(turn & 255) : Optional.empty();
        return found.isPresent() ? found.get() : 0;
    }
}
"""

FAULTS = """
import java.nio.file.*;
public class Faults {
    static int fails(int i) { if (i == 700) throw new IllegalStateException("seven hundred"); return i; }
    static void hangs() throws Exception {
        Files.writeString(Path.of("pid"), ProcessHandle.current().pid() + "\\n");
        Thread.sleep(Long.MAX_VALUE);
    }
    static void dies() { Runtime.getRuntime().halt(7); }
}
"""


class JavaTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.environment = {**os.environ, "TMPDIR": str(self.temporary), "JAVA_HOME": ""}

    def tearDown(self):
        self.assertEqual(list(self.temporary.iterdir()), [])

    def command(self, *args, **options):
        return super().command(*args, env=self.environment, **options)

    def source(self, name, text):
        (self.folder / f"{name}.java").write_text(text.lstrip("\n"), encoding="utf-8")
        return f"{name}.java"


class WithoutJdk(JavaTest):
    def test_bad_input_needs_no_jvm(self):
        work = self.source("Work", JMH)
        self.refused("run", "Absent.java", saying="cannot open Absent.java")
        self.refused("run", work, "--java-home", ".", saying="no JDK at .*--java-home")
        self.refused("run", "--class-path", "absent.jar", saying="cannot read absent.jar, on --class-path")
        self.refused("run", "--entry", "A.b", saying="needs .java files, or classes")
        self.refused("run", "app.jar", saying="--class-path")
        self.environment["PATH"] = str(self.folder)
        self.refused("explain", work, saying="Java needs a JDK")


@unittest.skipUnless(shutil.which("javac") and os.environ.get("ESCAPEMENT_EMULATED") != "1", "it needs a JDK")
class WithJdk(JavaTest):
    def assert_jvm_is_gone(self):
        self.assertFalse(Path("/proc", (self.folder / "pid").read_text().strip()).exists())

    def test_jmh_has_its_meanings(self):
        [row] = self.rows(self.source("Work", JMH), "--param", "length=3", subcommand="explain")
        self.assertEqual((row["case"], row["params"], row["result"]), ("Work.arrays", {"kind": "ONE", "length": 3}, 7))
        self.assertEqual((row["jvm"]["bytes_per_op"], row["bytes_per_op"], row["jvm"]["agrees"]), (70, 70, True))
        sites = {site["type"]: site for site in row["sites"] if site["jvm_bytes_per_op"]}
        self.assertEqual({name: (site["user_line"], site["jvm_bytes_per_op"], site["confirmed"])
                          for name, site in sites.items()}, {"long[]": (21, 64, True), "Work$Pair": (22, 6, True)})
        self.assertIn("Blackhole", sites["long[]"]["reason"])
        self.assertIn("@CompilerControl", sites["Work$Pair"]["advice"])

    @unittest.skipIf(QUICK, "the other tests run the same code")
    def test_a_disagreement_is_marked(self):
        [row] = self.rows(LESSON, "--case", "*.contained", "--jvm-option", "-XX:TieredStopAtLevel=1")
        self.assertEqual((row["bytes_per_op"], row["jvm"]["bytes_per_op"], row["jvm"]["agrees"]), (0, 32, False))
        [site] = [site for site in row["sites"] if site["jvm_bytes_per_op"]]
        self.assertEqual((site["type"], site["user_file"], site["confirmed"]), ("ArrayList$Itr", LESSON, False))
        self.assertEqual(row["jvm"]["young"] + row["jvm"]["full"], row["jvm"]["pause_ms"]["count"])

    @unittest.skipIf(QUICK, "the other tests run the same code")
    def test_a_zero_that_hotspot_may_not_give_is_marked_without_it(self):
        rows = self.rows(self.source("Merges", MERGES), "--no-jvm", "--model", "jdk25", "--ops", "16", "--rounds", "1")
        self.assertEqual({row["case"]: (row["bytes_per_op"], "may be wrong" in str(row["notes"])) for row in rows},
                         {"Merges.testedOnce": (0, False), "Merges.testedTwice": (0, True), "Merges.heldBox": (0, True)})

    def test_the_lesson_from_lua(self):
        for home in [None, *HOMES]:
            options = f'{{ java_home = "{home}" }}' if home else "{ no_jvm = true }"
            script = self.script(f"""
                for _, name in ipairs(vm.java("{LESSON}", {options})) do
                  local row = vm.measure(name, {{ ops = 10, rounds = 1, no_native = true }})[1]
                  print(name, row.result, row.bytes_per_op, not row.jvm or row.jvm.agrees)
                end""")
            self.assertEqual(self.command("run", script, "--case", "*.contained", "--no-jvm").stdout.split()[:12],
                             "Escapes.capturedByLambda 28 48 true Escapes.contained 28 0 true "
                             "Escapes.storedInStatic 28 32 true".split())

    def test_a_case_that_throws_hangs_or_kills_the_jvm(self):
        entries = [f"--entry=Faults.{name}" for name in ("fails", "dies", "hangs")]
        fails, dies, hangs = self.rows(self.source("Faults", FAULTS), *entries, "--timeout", "1s", status=3)
        self.assertRegex(fails["error"], r"IllegalStateException: seven hundred\n  at Faults.fails\(Faults.java:3\)$")
        self.assertIn("the JVM exited with status 7", dies["error"])
        self.assertIn("did not return within 1.00 s", hangs["error"])
        self.assert_jvm_is_gone()

    @unittest.skipIf(QUICK, "the other tests run the same code")
    def test_tune_gives_up_on_a_case_that_names_a_library_and_hangs(self):
        subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", "-d", "lib", self.source("Part", "class Part {}")],
                       cwd=self.folder, check=True)
        spins = self.source("Spins", "class Spins { static Part forever() { for (;;) {} } }")
        [row] = self.rows(spins, "--class-path", "lib", "--entry", "Spins.forever", "--timeout", "200ms", "--no-native",
                          "--budget", "2ms", subcommand="tune", status=3)
        self.assertIn("did not return within 200 ms on our VM", row["error"])

    def test_an_interruption_leaves_nothing(self):
        command = [ESCAPEMENT, "run", self.source("Faults", FAULTS), "--entry", "Faults.hangs"]
        with subprocess.Popen(command, cwd=self.folder, env=self.environment, stderr=subprocess.DEVNULL) as process:
            pid = self.folder / "pid"
            while process.poll() is None and not (pid.exists() and pid.read_text()):
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
        self.assertEqual(process.returncode, 128 + signal.SIGINT)
        self.assert_jvm_is_gone()

    @unittest.skipIf(QUICK, "these errors come from Java code")
    def test_refusals(self):
        self.refused("run", self.source("Wrong", "class Wrong { int x = true; }"), saying=r"Wrong.java:1: error: ")
        self.refused("run", self.source("Work", JMH.replace("Level.Iteration", "Level.Invocation")),
                     saying=r"Work.arrays: @Setup\(Level.Invocation\)")


if __name__ == "__main__":
    unittest.main()
