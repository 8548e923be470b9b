#!/usr/bin/env python3
"""Plays each story with each kind of fault, at each point where it can strike."""

import argparse
import contextlib
import os
import random
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).absolute().parent
STORIES = sorted({script.stem for script in HERE.glob("*.fw")} - {"stage"})
PATIENCE = 60  # Seconds. Only a failing run waits this long.
DESCRIPTOR_LIMITS = range(5, 65)

# What a story that is cut short must say. None: the fault must make no difference.
CAUSES = {
    "allocation": "out of memory|not enough memory|malloc failure",
    "memory": "out of memory|not enough memory|malloc failure",
    "cell": "out of memory",
    "disk": "no space left|disk is full",
    "descriptors": "too many open files",
    "cancel": "cancelled",
    "reset": "reset by peer|broken pipe|not connected|closed|EOF",
    "signal": None,
    "terminate": "",
    "stdout": "",
}
OWN_STATUS = {"terminate": -signal.SIGTERM, "stdout": 128 + signal.SIGPIPE}
LASTING = {"memory", "disk", "descriptors", "stdout"}


class Run(NamedTuple):
    status: int
    output: str
    errors: str
    folder: Path

    def read(self, name: str) -> str:
        path = self.folder / name
        return path.read_text(errors="replace") if path.exists() else ""

    def deeds(self) -> list[str]:
        """What each playing of the story printed."""
        parts = re.split(r"^# (?:first|second): .*\n", self.output, flags=re.M)
        return [re.sub(r"^(# |Vortex server).*\n", "", part, flags=re.M) for part in parts]

    def descriptors(self) -> int:
        count = re.search(r"^# descriptors: (\d+)", self.output, re.M)
        return int(count[1]) if count else 0


class Story:
    def __init__(self, name: str, faulty: str, credentials: list[Path]) -> None:
        self.command = [faulty, "run", f"{HERE}/{name}.fw"]
        self.credentials = credentials
        self.descriptors = 1000
        with self.play("none", 1) as clean:
            assert (clean.status, clean.output.count(": OK\n")) == (0, 2), clean
            self.deeds = clean.deeds()[0]
            self.descriptors = clean.descriptors()

    @contextlib.contextmanager
    def play(self, kind: str, point: int) -> Iterator[Run]:
        limit = ["prlimit", f"--nofile={point}"] if kind == "descriptors" else []
        settings = {"FW_FAULT": f"{kind}:{point}", "FW_GC_STRESS": str(int(kind == "cell")),
                    # A server with no descriptor to spare keeps its own client waiting.
                    "PATIENCE_MS": str(1000 if limit else 2000 * PATIENCE),
                    # The leak check needs descriptors of its own.
                    "ASAN_OPTIONS": f"detect_leaks={int(not limit)}"}
        with tempfile.TemporaryDirectory() as folder:
            command = [*limit, *self.command, str(self.descriptors), *map(str, self.credentials)]
            ended = subprocess.run(["timeout", "-s", "KILL", str(PATIENCE), *command], cwd=folder,
                                   env=os.environ | settings, stdin=subprocess.DEVNULL,
                                   capture_output=True, text=True, errors="replace")
            yield Run(ended.returncode, ended.stdout, ended.stderr, Path(folder))

    def strikes(self, kind: str, point: int) -> bool:
        with self.play(kind, point) as run:
            return (run.folder / "injected").exists()

    def points(self, kind: str, how_many: int | None) -> range:
        if kind == "descriptors":
            every = DESCRIPTOR_LIMITS
        else:
            beyond = 1
            while self.strikes(kind, beyond):
                beyond *= 8
            last = beyond // 8
            while beyond - last > (1 if how_many is None else max(1, 4 * last // how_many)):
                middle = (last + beyond) // 2
                last, beyond = (middle, beyond) if self.strikes(kind, middle) else (last, middle)
            every = range(1, beyond)
        return every

    def findings(self, kind: str, run: Run) -> Iterator[str]:
        said, cause = run.output + run.errors, CAUSES[kind]
        if run.status not in (0, 1, 2, OWN_STATUS.get(kind)):
            yield f"status {run.status}"
        if "Sanitizer" in said or ": runtime error:" in said:
            yield "a sanitizer's report"
        if not all(self.deeds.startswith(deeds) for deeds in run.deeds()):
            yield "a wrong result"
        if run.status != 0 or run.deeds()[:2] != [self.deeds] * 2:
            if cause is None or not re.search(cause, said, re.I):
                yield "no cause is named"
        if kind not in LASTING and "# second" in said:
            if run.deeds()[1] != self.deeds:
                yield "the next playing fails too"
        if kind == "signal" and (run.folder / "injected").exists():
            if not (run.folder / "signalled").exists():
                yield "the signal is lost"
        if run.descriptors() > self.descriptors:
            yield "descriptors leak"
        yield from losses(kind, run)

    def check(self, kind: str, point: int) -> str | None:
        """What went wrong, or None if the run had no such point."""
        with self.play(kind, point) as run:
            if kind != "descriptors" and not (run.folder / "injected").exists():
                return None
            found = ", ".join(self.findings(kind, run))
            remarks = "".join(re.findall(r"^# .*\n", run.output, re.M)[:5])
            return found and f"{kind}:{point}: {found}\n{remarks}{run.errors[:2000]}"


def has_lines(text: str, wanted: str) -> bool:
    lines = iter(text.splitlines())
    return all(line in lines for line in wanted.splitlines())


def losses(kind: str, run: Run) -> Iterator[str]:
    witness = run.read("witness")
    if kind != "stdout" and not has_lines(run.output, witness):
        yield "output is lost"
    if not has_lines(run.read("journal"), witness) and "file: journal" not in run.errors:
        yield "buffered lines are lost in silence"
    for name, text in re.findall(r"^stored (.*): (.*)", witness, re.M):
        if text not in run.read(name) and "# first" not in run.output and kind != "stdout":
            yield f"{name} is lost"
    if "# descriptors" in run.output and list(run.folder.glob("flowwing-upload-*")):
        yield "an upload is left behind"
    if promised := set(re.findall(r"^committed (.*)", witness, re.M)):
        with contextlib.closing(sqlite3.connect(run.folder / "notes.db")) as database:
            notes = {note for note, in database.execute("SELECT note FROM notes")}
        if not promised <= notes or sum("pair" in note for note in notes) == 1:
            yield "a transaction is lost or torn"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faulty", default="bazel-bin/tests/faults/faulty")
    parser.add_argument("--stories", nargs="+", choices=STORIES, default=STORIES)
    parser.add_argument("--kinds", nargs="+", choices=CAUSES, default=CAUSES)
    parser.add_argument("--points", type=int, help="try this many for each story and kind")
    parser.add_argument("--last", type=int, help="try only the last so many, after start-up")
    parser.add_argument("--seed", type=int, default=1, help="chooses those points")
    options = parser.parse_args()

    dice = random.Random(options.seed)
    passed = failed = 0
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        credentials = [Path(folder, "certificate.pem"), Path(folder, "key.pem")]
        subprocess.run([*"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
                        "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -out".split(),
                        credentials[0], "-keyout", credentials[1]], check=True, capture_output=True)
        for name in options.stories:
            story = Story(name, os.path.abspath(options.faulty), credentials)
            for kind in options.kinds:
                every = story.points(kind, options.points)[-(options.last or 0):]
                points = dice.sample(every, min(options.points or len(every), len(every)))
                struck = [found for found in pool.map(story.check, [kind] * len(points), points)
                          if found is not None]
                findings = list(filter(None, struck))
                print(f"{name}, {kind}: {len(findings)} findings at {len(struck)} points",
                      *findings[:5], sep="\n", flush=True)
                passed += len(struck) - len(findings)
                failed += len(findings)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
