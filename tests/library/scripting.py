"""Runs scripts in a folder of the test's own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import IO, NamedTuple

FLOWWING = os.path.abspath(os.environ.get("FLOWWING", "bazel-bin/cmd/flowwing/flowwing"))
PATIENCE = 60  # Seconds. Only a failing test waits this long.


class Outcome(NamedTuple):
    status: int
    output: str
    errors: str = ""


class ScriptTest(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name: str, content: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode())
        return path

    def start(self, *command: object, stdin: int | IO[bytes] = subprocess.PIPE,
              stdout: int = subprocess.PIPE) -> "subprocess.Popen[str]":
        process = subprocess.Popen([str(word) for word in command], cwd=self.folder, text=True,
                                   stdin=stdin, stdout=stdout, stderr=subprocess.PIPE)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def finish(self, process: "subprocess.Popen[str]", stdin: str | None = None) -> Outcome:
        output, errors = process.communicate(stdin, timeout=PATIENCE)
        return Outcome(process.returncode, output, errors)

    def read_line(self, process: "subprocess.Popen[str]") -> str:
        assert process.stdout
        return process.stdout.readline().rstrip("\n")
