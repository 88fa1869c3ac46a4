"""Class files on our VM, against the same JDK's own interpreter; and class files, jars and images that are broken.

It takes the program that run_cases.c makes. It uses the JDK on the PATH, and those that ESCAPEMENT_JAVA_HOMES lists with
colons between them.
"""
import itertools
import os
import shutil
import struct
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

import suites

RUNNER = sys.argv.pop(1)
JAVAC = shutil.which("javac")
HOMES = [str(Path(JAVAC).resolve().parents[1])] if JAVAC else []
HOMES += filter(None, os.environ.get("ESCAPEMENT_JAVA_HOMES", "").split(":"))
if os.environ.get("ESCAPEMENT_EMULATED") == "1":
    HOMES = []  # the runner is for another processor
QUICK = os.environ.get("ESCAPEMENT_QUICK") == "1"
CYCLE = 16
# The real JVM makes a string literal when it is first used, which can be in the measured cycle.
ONCE_BYTES = 64
SUITES = ["Semantics", "Library"] + ([] if QUICK else ["Reports"])
LACKING = {"other_method_handle": "java.lang.invoke."}
LACKING_ON_17 = {"random_seeded": "java.lang.StrictMath.log"}
# The real bytes of these follow the timing of threads, and what the JVM notes of the frames that it hides.
UNSTEADY = {"threads", "wrapped_exceptions"}
# These run thousands of methods once, which takes seconds if each is optimised.
LONG_TO_START = {"locales", "services_of_the_jdk"}
WORK = tempfile.TemporaryDirectory()  # pylint: disable=consider-using-with
CASES = {}


def folder_of(home):
    return Path(WORK.name) / str(HOMES.index(home))


def setUpModule():
    unittest.addModuleCleanup(WORK.cleanup)
    for home in HOMES:
        CASES[home] = suites.compile_suites(home, folder_of(home), SUITES + ["Failures", "Rules"])


@unittest.skipUnless(HOMES, "there is no JDK")
class Oracle(unittest.TestCase):
    def check(self, suite, only=None, same_bytes=False, **how):
        for home in HOMES:
            names = CASES[home][suite]
            lacking = {**LACKING, **(LACKING_ON_17 if suites.release_of(home) == 17 else {})}
            expected = suites.oracle(home, folder_of(home), suite, CYCLE)
            indexes = [i for i, name in enumerate(names) if not only or name in only]
            found = suites.ours(RUNNER, home, folder_of(home), suite, indexes, cycle=CYCLE, **how)
            for i in indexes:
                with self.subTest(home=home, case=names[i], **how):
                    if names[i] in lacking:
                        self.assertEqual(found[i][0], "unsupported")
                        self.assertIn(lacking[names[i]], found[i][1])
                        continue
                    self.assertEqual(found[i][:2], expected[i][:2])
                    if same_bytes and names[i] not in UNSTEADY:
                        self.assertAlmostEqual(float(found[i][2]), float(expected[i][2]), delta=ONCE_BYTES / CYCLE)

    def test_interpreted_results_and_bytes(self):
        for suite in SUITES:
            self.check(suite, same_bytes=True)

    def test_optimised_without_a_profile(self):
        brief = set(CASES[HOMES[-1]]["Semantics"]) - LONG_TO_START
        self.check("Semantics", brief, tier="optimize-no-native", model="native", gc="incremental")

    def test_machine_code(self):
        self.check("Semantics", {"overridden_in_mid_loop"}, tier="auto", model="jdk21")
        self.check("Semantics", {"unwinding"}, tier="optimize", gc="boehm")

    def test_rules_of_c2(self):
        """The model decides, whichever JDK gives the library."""
        for home, model in itertools.product(HOMES, ("jdk21", "jdk25")):
            wanted, names = suites.compiled_bytes("Rules", model), CASES[home]["Rules"]
            found = suites.ours(RUNNER, home, folder_of(home), "Rules", range(len(names)), model, "auto-no-native",
                                warm=8)
            overestimates = {"integer_or_null": 1536, "long_or_null": 2304} if model == "jdk21" else {}
            self.assertEqual({names[i]: float(row[2]) for i, row in found.items()},
                             {name: overestimates.get(name, wanted[name]) for name in names}, model)

    def test_natives_keep_their_roots(self):
        self.check("Semantics", {"arrays", "unwinding", "handles", "reflection"}, gc="gen+stress")


@unittest.skipUnless(HOMES, "there is no JDK")
class Failures(unittest.TestCase):
    def setUp(self):
        self.home = HOMES[0]
        self.place = Path(tempfile.mkdtemp(dir=WORK.name))
        for path in folder_of(self.home).glob("*.class"):
            if path.name.startswith(("Failures", "RunFailures", "Harness")):
                shutil.copy(path, self.place)
        self.victim = self.place / "Failures$Needed.class"

    def outcome(self, case="needs_a_class", class_path=None, home=None, **how):
        index = CASES[self.home]["Failures"].index(case)
        row = suites.ours(RUNNER, home or self.home, class_path or self.place, "Failures", [index],
                          **{"cycle": 1, **how})
        return " ".join(row[index])

    def jar(self):
        jar = self.place / "all.jar"
        with zipfile.ZipFile(jar, "w") as archive:
            for path in self.place.glob("*.class"):
                archive.write(path, path.name)
        return jar

    def test_what_a_program_does_wrong(self):
        self.assertRegex(self.outcome("throws"), r"^failed java.lang.IllegalStateException: no order \u00e9\U0001F600; "
                                                 r"+at Failures.java:\d+ in Failures\$\d.op.*caused by java.lang.Error: inner")
        self.assertRegex(self.outcome("bad_index"), r"^failed java.lang.ArrayIndexOutOfBoundsException: Index 2 out of "
                                                    r"bounds for length 2; +at Failures.java:\d+")
        self.assertRegex(self.outcome("recurses"), "^failed stack overflow")

    def test_what_we_lack_is_named(self):
        self.assertRegex(self.outcome("reads_input"), "^unsupported java.lang.System.in is")
        self.assertRegex(self.outcome("own_native"), r"^unsupported Failures.outside is")
        self.assertRegex(self.outcome("sleeps_with_a_monitor"), "^unsupported waiting for a thread in a synchronized")
        self.assertRegex(self.outcome("reflects_on_a_stranger"), "^unsupported .* on an object of another class")
        self.assertRegex(self.outcome("probes_a_class"), r"^unsupported catching a failure in the initialiser of Failures\$Broken")

    def test_reflection_keeps_out_of_the_jdk(self):
        self.assertRegex(self.outcome("reflects_on_a_secret"), "^-1 -1 ")

    def test_a_service_serves_only_to_set_things_up(self):
        listing = self.place / "META-INF/services/java.util.function.LongSupplier"
        listing.parent.mkdir(parents=True)
        listing.write_bytes(b"# the one provider\r\n\r\n  Failures$Provider # of twelve\r\n")
        self.assertRegex(self.outcome("loads_a_service"), "^12 12 ")
        self.assertRegex(self.outcome("loads_a_service", cycle=16), "^unsupported java.util.ServiceLoader.load in many operations")

    def test_a_chain_of_appends_is_fused_only_when_optimised(self):
        self.assertEqual(self.outcome("appends").split()[2], "104.00")
        self.assertEqual(self.outcome("appends", tier="auto-no-native", cycle=1000, warm=8).split()[2], "48.00")

    def test_a_missing_class_fails_only_where_it_is_used(self):
        self.assertRegex(self.outcome(), "^7 7 ")
        self.victim.unlink()
        self.assertRegex(self.outcome(), r"^failed java.lang.NoClassDefFoundError: Failures\$Needed")
        self.assertRegex(self.outcome("may_need_a_class"), "^1 1 ")

    def test_broken_class_files(self):
        whole = self.victim.read_bytes()
        for contents, fault in ((whole[:len(whole) // 2], "it is cut short"), (b"", "it is cut short"),
                                (b"class Needed {}", "it is not a class file"),
                                (whole[:6] + struct.pack(">H", 44 + 99) + whole[8:], "it was compiled for Java 99"),
                                ((self.place / "Harness.class").read_bytes(), "it holds the class Harness")):
            self.victim.write_bytes(contents)
            self.assertIn(f"failed cannot read Failures$Needed.class in {self.place}: {fault}", self.outcome())

    def test_jars(self):
        jar = self.jar()
        self.assertRegex(self.outcome(class_path=jar), "^7 7 ")
        whole = jar.read_bytes()
        jar.write_bytes(whole.replace(b"seven", b"eight"))
        self.assertIn("all.jar: it is damaged", self.outcome(class_path=jar))
        jar.write_bytes(whole[:len(whole) // 2])
        self.assertIn("all.jar: it is not a jar, or is cut short", self.outcome(class_path=jar))
        self.assertIn("none.jar on the class path: No such file", self.outcome(class_path=self.place / "none.jar"))

    def test_broken_images(self):
        self.assertIn("lib/modules: No such file", self.outcome(home=self.place))
        (self.place / "lib").mkdir()
        with open(Path(self.home) / "lib/modules", "rb") as image:
            start = image.read(1 << 16)
        for contents, fault in ((start, "it is cut short"), (b"x" * 100, "it is not a JDK's image")):
            (self.place / "lib/modules").write_bytes(contents)
            self.assertIn(f"lib/modules: {fault}", self.outcome(home=self.place))


if __name__ == "__main__":
    unittest.main()
