"""The processes that run programs, in Escapement and in plain LuaJIT. Each runs many, and restarts if it dies."""
import json
import os
import subprocess
import tempfile
import threading
from pathlib import Path

HERE = Path(__file__).resolve().parent
PLAIN_LUAJIT = ["luajit", HERE / "plain" / "execute.lua"]
UNCHANGED_LUAJIT = ["luajit", "-joff", HERE / "unchanged.lua"]
REQUESTS_PER_PROCESS = 500  # the types of old programs are never freed
HANG_SECONDS = 120


class Died(Exception):
    """Its arguments are the lines that describe the death."""


class Worker:
    def __init__(self, command):
        self.command = command
        self.process, self.variables, self.requests = None, None, 0

    def close(self):
        if self.process:
            self.process.communicate()
        self.process, self.requests = None, 0

    def ask(self, request, **variables):
        """The lines of the answer, from a process that has these environment variables."""
        if variables != self.variables or self.requests == REQUESTS_PER_PROCESS:
            self.close()
        if not self.process:
            self.process = subprocess.Popen(self.command, env=os.environ | variables, text=True, errors="replace",
                                            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.variables, self.requests = variables, self.requests + 1
        watchdog = threading.Timer(HANG_SECONDS, self.process.kill)
        watchdog.daemon = True
        watchdog.start()
        print(request, end="", file=self.process.stdin, flush=True)
        lines = []
        while (line := self.process.stdout.readline()) not in ("done\n", ""):
            lines.append(line.rstrip())
        watchdog.cancel()
        if not line:
            status = self.process.wait()
            self.close()
            raise Died(f"status {status}", *(text for text in lines if not text.lstrip("-").isdigit()))
        return lines


class Oracle(Worker):
    def run(self, source):
        """The outcome of each turn, or one line that starts with "invalid"."""
        return self.ask(f"{len(source)}\n{source}")


class Engine(Worker):
    def __init__(self, escapement):
        super().__init__([escapement, "run", HERE / "execute.lua"])
        self.source, self.file = None, None

    def path_of(self, source):
        """The front end reads a script's text too, and remembers it by name, so each needs a file of its own."""
        if source != self.source:
            self.source, self.file = source, tempfile.NamedTemporaryFile("w", suffix=".lua")
            print(source, "return run, TURNS", file=self.file, flush=True)
        return self.file.name

    def run(self, source, options, eager):
        """The outcome of each turn, and the bytes allocated."""
        table = ", ".join(f"{name} = {json.dumps(value)}" for name, value in options.items())
        *outcomes, size = self.ask(f"{{ {table} }}\n{self.path_of(source)}\n",
                                   ESCAPEMENT_VERIFY_IR="1", ESCAPEMENT_EAGER=str(eager))
        return outcomes, size
