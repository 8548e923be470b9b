#!/usr/bin/env python3
"""Formats a copy of the conformance suite, and checks that only white space changed, that a second
pass changes nothing, and that the copy still passes. Usage: FLOWWING SUITE [RUN_OPTIONS]"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def without_space(script: Path) -> bytes:
    return b"".join(script.read_bytes().removeprefix(b"\xef\xbb\xbf").split())


def main(flowwing: str, suite: Path, run_options: list[str]) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(suite, Path(scratch, "suite")))
        subprocess.run(["chmod", "-R", "u+w", copy], check=True)
        # Some of the scripts have syntax errors, which give status 1.
        if subprocess.run([flowwing, "fmt", copy], capture_output=True).returncode not in (0, 1):
            sys.exit("fmt failed")
        unstable = subprocess.run([flowwing, "fmt", "--check", copy], capture_output=True).stdout
        damaged = [str(script) for script in copy.rglob("*.f[gw]")
                   if without_space(script) != without_space(suite / script.relative_to(copy))]
        if unstable or damaged:
            sys.exit(f"not stable: {unstable.split()}\ndamaged: {damaged}")
        return subprocess.run([copy / "run", flowwing, *run_options]).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:]))
