#!/usr/bin/env python3
"""Runs seeded plans in which tasks write files and rows while some fail, are cancelled or are
killed, and checks what is left against what the program reported."""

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
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic, sleep

PATIENCE = 120  # Seconds. Only a failing run waits this long.
VALUES = ["value0", "value1"]  # Each write replaces them.
LOGS = ["log0", "log1"]  # Each write appends to them.
ROWS_OF = {"insert": 1, "transaction": 2, "begin": 2,
           "failedTransaction": 0, "failedBegin": 0, "uncommitted": 0}
FAILING = {"unclosed", "failedTransaction", "failedBegin"}
KINDS = [(VALUES, ["write", "atomic", "copy", "rename", "read"]),
         (LOGS, ["append", "buffer", "unclosed"]),
         (["data.db"], [*ROWS_OF, "peek"])]


@dataclass
class Step:
    id: int
    kind: str
    file: str
    spelling: str
    size: int
    timeout: int
    times: dict[str, int] = field(default_factory=dict)  # Each event's place in the output.
    details: dict[str, str] = field(default_factory=dict)

    def word(self) -> str:
        return f"{self.id},{self.kind},{self.spelling},{self.size},{self.timeout}"

    def record(self) -> str:
        return f"{self.id}:{'x' * self.size}:{self.id}\n"


def plan_step(dice: random.Random, number: int) -> Step:
    files, kinds = dice.choice(KINDS)
    file, kind = dice.choice(files), dice.choice(kinds)
    prefixes = [""] if file == "data.db" else ["", "./", "here/"] + ["link-"] * (kind != "rename")
    size = dice.choices([10, 70_000, 1_200_000], [6, 1, 2])[0]
    timeout = dice.choice([0, 1, 2, 5]) if dice.random() < 0.3 else PATIENCE * 1000
    return Step(number, kind, file, dice.choice(prefixes) + file, size, timeout)


class Run:
    def __init__(self, seed: int, folder: Path) -> None:
        dice = random.Random(seed)
        self.folder = folder
        self.steps = [plan_step(dice, number) for number in range(dice.randint(20, 80))]
        self.workers = dice.randint(2, 12)
        self.journal = dice.choice(["WAL", "DELETE"])
        self.signal = dice.choice([None, None, signal.SIGKILL, signal.SIGTERM])
        self.signal_at = dice.randrange(2 * len(self.steps))
        self.environment = {"FW_SCHEDULE_SEED": str(seed)} if dice.random() < 0.3 else {}
        self.first = Step(-1, "write", "", "", 0, 0, {"call": -1, "done": -1})
        self.descriptors: int | None = None

    def connect(self, timeout: float) -> "contextlib.closing[sqlite3.Connection]":
        return contextlib.closing(sqlite3.connect(self.folder / "data.db", timeout))

    def set_up(self) -> None:
        (self.folder / "here").symlink_to(".")
        for name in VALUES + LOGS:
            (self.folder / name).write_text(self.first.record() if name in VALUES else "")
            (self.folder / f"link-{name}").symlink_to(name)
        with self.connect(PATIENCE) as database:
            database.execute(f"PRAGMA journal_mode = {self.journal}")
            database.execute("CREATE TABLE rows (id INTEGER PRIMARY KEY, step)")
        lines = (self.steps[worker::self.workers] for worker in range(self.workers))
        (self.folder / "plan").write_text(
            "".join(" ".join(step.word() for step in line) + "\n" for line in lines))

    def note(self, time: int, line: str) -> None:
        event, number, *detail = line.split()
        step = self.steps[int(number)]
        step.times[event], step.details[event] = time, "".join(detail)
        if event == "peeked":
            # If the program has lost its locks, closing this deletes its WAL.
            with contextlib.suppress(sqlite3.OperationalError), self.connect(0) as database:
                database.execute("SELECT count(*) FROM rows").fetchall()

    def count_descriptors(self, process: "subprocess.Popen[str]", wanted: int) -> None:
        """Waits for the idle program to close what its tasks left, and then lets it end."""
        assert process.stdin
        deadline = monotonic() + PATIENCE / 4
        while not self.signal and self.descriptors != 0 and monotonic() < deadline:
            self.descriptors = len(os.listdir(f"/proc/{process.pid}/fd")) - wanted
            sleep(0.002)
        process.stdin.close()

    def play(self, command: list[str]) -> Iterator[str]:
        with (self.folder / "errors").open("w") as errors, subprocess.Popen(
                command, cwd=self.folder, env=os.environ | self.environment, text=True,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors) as process:
            assert process.stdout
            watchdog = threading.Timer(PATIENCE, process.send_signal, [signal.SIGABRT])
            watchdog.start()
            for time, line in enumerate(process.stdout):
                if self.signal and time == self.signal_at:
                    process.send_signal(self.signal)
                if line.startswith("descriptors"):
                    self.count_descriptors(process, int(line.split()[1]))
                else:
                    self.note(time, line)
            watchdog.cancel()
        complaints = (self.folder / "errors").read_text()
        if process.returncode not in (0, -(self.signal or 0)) or complaints:
            yield f"status {process.returncode}: {complaints}"

    def called_on(self, file: str) -> list[Step]:
        called = (step for step in self.steps if step.file == file and "call" in step.times)
        return sorted(called, key=lambda step: step.times["call"])

    def may_be_torn(self, file: str) -> bool:
        """Whether the process died in the middle of writing `file` in place."""
        in_place = {"copy", "write", "append", "buffer", "unclosed"}
        return bool(self.signal) and any(step.kind in in_place and "end" not in step.times
                                         for step in self.called_on(file))

    def check_value(self, file: str) -> Iterator[str]:
        possible = [self.first]  # The latest write that was done, and those in doubt since.
        for step in self.called_on(file):
            if step.kind != "read":
                possible = [step] if "done" in step.times else [*possible, step]
            elif "done" in step.times and step.details["done"] not in (str(s.id) for s in possible):
                yield f"step {step.id} read {step.details['done']} from {file}"
        content = (self.folder / file).read_text()
        if content not in (step.record() for step in possible) and not self.may_be_torn(file):
            yield f"{file} holds {content[:20]!r}, not one of {[step.id for step in possible]}"

    def check_log(self, file: str) -> Iterator[str]:
        rest = (self.folder / file).read_text()
        for step in self.called_on(file):
            survives_in_buffer = self.signal != signal.SIGKILL and "buffered" in step.times
            if rest.startswith(step.record()):
                rest = rest.removeprefix(step.record())
            elif "done" in step.times or survives_in_buffer:
                yield f"step {step.id} is missing from {file}, torn or out of order"
        if rest and ("\n" in rest or not self.may_be_torn(file)):
            yield f"{file} ends in {rest[:20]!r}"

    def check_rows(self) -> Iterator[str]:
        with self.connect(0) as database:
            if database.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
                yield "the database is corrupt"
            rows = database.execute("SELECT step, id FROM rows ORDER BY id").fetchall()
        counts, last_ids = Counter(step for step, _ in rows), dict(rows)
        stored = [step for step in self.called_on("data.db") if step.id in counts]
        if [step.id for step in stored for _ in range(counts[step.id])] != [s for s, _ in rows]:
            yield f"rows are out of order: {rows}"
        for step in self.called_on("data.db"):
            if counts[step.id] != ROWS_OF[step.kind] and (counts[step.id] or "done" in step.times):
                yield f"step {step.id}, {step.kind}, left {counts[step.id]} rows"
            elif "done" in step.times and step.details["done"] != str(last_ids[step.id]):
                yield f"step {step.id} was told that its row is {step.details['done']}"

    def check_ending(self) -> Iterator[str]:
        for step in self.steps:
            expected = {"failed" if step.kind in FAILING else "ok"}
            expected |= {"cancelled"} if step.timeout < PATIENCE else set()
            if step.details.get("end") not in expected and (not self.signal or "end" in step.times):
                yield f"step {step.id}, {step.kind}, ended with {step.details.get('end')}"
        if self.signal:
            return
        if self.descriptors != 0:
            yield f"{self.descriptors} descriptors are left"
        if litter := [name for name in os.listdir(self.folder) if re.search(r"\.tmp$", name)]:
            yield f"temporary files are left: {litter}"

    def findings(self, command: list[str]) -> Iterator[str]:
        self.set_up()
        yield from self.play(command)
        for file in VALUES:
            yield from self.check_value(file)
        for file in LOGS:
            yield from self.check_log(file)
        yield from self.check_rows()
        yield from self.check_ending()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flowwing", default="bazel-bin/cmd/flowwing/flowwing")
    parser.add_argument("--script", default=Path(__file__).with_name("workers.fw"))
    parser.add_argument("--seed", type=int, default=1, help="the first")
    parser.add_argument("--count", type=int, default=100)
    options = parser.parse_args()

    command = [os.path.abspath(options.flowwing), "run", os.path.abspath(options.script)]
    tally: Counter[str] = Counter()
    for seed in range(options.seed, options.seed + options.count):
        with tempfile.TemporaryDirectory() as folder:
            run = Run(seed, Path(folder))
            findings = list(run.findings(command))
        for finding in findings[:5]:
            print(f"seed {seed}: {finding}")
        tally.update(step.details.get("end", "") for step in run.steps)
        tally.update(faulty=bool(findings), killed=bool(run.signal))
    print(f"{options.count} seeds, {tally['killed']} killed; steps: {tally['ok']} succeeded, "
          f"{tally['failed']} failed, {tally['cancelled']} cancelled; "
          f"{tally['faulty']} seeds found a fault")
    return 1 if tally["faulty"] else 0


if __name__ == "__main__":
    sys.exit(main())
