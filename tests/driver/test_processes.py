"""The children that run rows: interruption, crashes and the progress line."""
import json
import os
import pty
import signal
import subprocess
import time
import unittest
from pathlib import Path

from command import BRIEFLY, ESCAPEMENT, CommandTest

SECOND_NEVER_ENDS = """
    vm.case("first", { run = keep, expect = function() io.stderr:write("finished\\n") end })
    vm.case("endless", { run = function() while G.count >= 0 do G.count = vm.opaque(1) end end })
    vm.case("last", { run = keep })"""


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def ticks_of_tree(pid):
    """The processor's time that a process and its children have taken."""
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return sum(int(Path(f"/proc/{each}/stat").read_text().rpartition(")")[2].split()[11]) for each in (pid, *children))


class Processes(CommandTest):
    def start_endless_row(self):
        args = [ESCAPEMENT, "run", self.script(SECOND_NEVER_ENDS), "--format", "json", *BRIEFLY]
        parent = subprocess.Popen(args, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                  start_new_session=True)
        self.addCleanup(parent.__exit__, None, None, None)
        self.addCleanup(parent.kill)
        self.assertEqual(parent.stderr.readline(), b"finished\n")
        children = Path(f"/proc/{parent.pid}/task/{parent.pid}/children")
        while not (child := children.read_text()):
            time.sleep(0.01)
        return parent, int(child)

    def test_ctrl_c_prints_the_finished_rows_and_leaves_no_child(self):
        parent, child = self.start_endless_row()
        os.killpg(parent.pid, signal.SIGINT)
        document = json.loads(parent.communicate()[0])
        self.assertEqual(([row["case"] for row in document["results"]], parent.returncode), (["first"], 130))
        self.assertIn("Interrupted after 1 of 3 rows.", document["notes"])
        self.assertFalse(is_running(child))

    def test_a_signal_keeps_the_pauses_so_far(self):
        endless = 'function() for _ = 1, 3 do vm.collect("young") end; while G.count >= 0 do keep() end end'
        for text in (f'vm.case("row", {{ run = {endless} }})', f'vm.runtime {{ gc_log = "gc.log" }}:call({endless})'):
            for ending in (signal.SIGINT, signal.SIGTERM):
                log = self.folder / "gc.log"
                log.unlink(missing_ok=True)
                args = [ESCAPEMENT, "run", self.script(text), "--gc-log", "gc.log", *BRIEFLY]
                with subprocess.Popen(args, cwd=self.folder, stdout=subprocess.DEVNULL, start_new_session=True,
                                      preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
                    while process.poll() is None and not log.exists():
                        time.sleep(0.01)
                    started = ticks_of_tree(process.pid)
                    while ticks_of_tree(process.pid) < started + 10:
                        time.sleep(0.01)
                    os.killpg(process.pid, ending)
                self.assertIn(process.returncode, (128 + ending, -ending))
                self.assertEqual(log.read_text().count("Pause Young (Requested)"), 3)

    def test_a_child_that_dies_is_that_rows_error(self):
        parent, child = self.start_endless_row()
        os.kill(child, signal.SIGKILL)
        _, endless, last = json.loads(parent.communicate()[0])["results"]
        self.assertIn("signal 9", endless["error"])
        self.assertEqual((last["result"], parent.returncode), (1, 3))

    def test_a_child_does_not_outlive_a_killed_parent(self):
        parent, _ = self.start_endless_row()
        parent.kill()
        self.assertEqual(parent.communicate()[0], b"")  # the pipes close only once the child has gone too

    def test_a_slow_row_is_reported_even_to_a_pipe(self):
        parent, _ = self.start_endless_row()
        self.assertRegex(parent.stderr.readline(), rb"^escapement: \[2/3\] endless: \d+ s so far, measuring\n$")
        parent.terminate()
        self.assertEqual(len(json.loads(parent.communicate()[0])["results"]), 1)

    def test_quick_rows_show_progress_only_on_a_terminal(self):
        args = ["run", self.script('vm.case("only", { run = keep })'), *BRIEFLY]
        self.assertEqual(self.command(*args).stderr, "")
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        subprocess.run([ESCAPEMENT, *args], cwd=self.folder, stdout=subprocess.DEVNULL, stderr=terminal, check=True,
                       env={**os.environ, "TERM": "xterm"})
        shown = b""
        while not shown.endswith(b"\r\033[K") or b"[1/1]" not in shown:
            shown += os.read(screen, 4096)
        self.assertIn(b"[1/1] only", shown)


if __name__ == "__main__":
    unittest.main()
