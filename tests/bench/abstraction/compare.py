#!/usr/bin/env python3
"""Times each program beside its twin, which is written by hand without the abstraction."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

TWIN = "_by_hand"


def run(binary: str, script: Path) -> tuple[float, bytes]:
    """The processor time that it takes, and its output."""
    with subprocess.Popen([binary, "run", script], stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{script} failed.")
    return usage.ru_utime + usage.ru_stime, output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flowwing")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    for twin in sorted(Path(__file__).parent.glob(f"*{TWIN}.fw")):
        script = twin.with_name(twin.name.replace(TWIN, ""))
        runs = [(run(options.flowwing, script), run(options.flowwing, twin))
                for _ in range(options.runs)]
        time, output = min(ours for ours, _ in runs)
        by_hand, expected = min(twins for _, twins in runs)
        if output != expected:
            sys.exit(f"{script} and its twin differ in their output.")
        print(f"{script.stem:14} {time:.3f} s, by hand {by_hand:.3f} s: {time / by_hand:.2f}")


if __name__ == "__main__":
    main()
