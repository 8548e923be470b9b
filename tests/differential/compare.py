#!/usr/bin/env python3
"""Checks that generated programs do the same in compiled code as in the interpreter.

Output, errors and exit status must all match. Program N of a campaign has the seed S + N, so
`--seed THAT --count 1` repeats it. A program that differs is shrunk, and then printed.
"""

import argparse
import difflib
import sys
from collections import Counter
from pathlib import Path

from engines import INTERPRETED, Mode, Outcome, run
from programs import Program, generate
from reducer import reduce


def modes_for(program: Program, seed: int, has_failed: bool) -> list[Mode]:
    """At least one of them requires compiled code."""
    eager = Mode(("--jit-eager",), is_stressed=seed % 16 == 0, requires_jit=True)
    if not program.has_hot_loop:
        return [eager]
    # The default mode enters loops midway, and inlines what the interpreter saw being called.
    # An error may come before the main loop is hot, and any other loop may never be reached.
    default = Mode((), is_stressed=seed % 64 == 0, requires_jit=program.is_hot and not has_failed)
    return [default] if default.requires_jit and seed % 2 == 0 else [default, eager]


def describe(outcome: Outcome) -> list[str]:
    text = (outcome.output + outcome.errors).decode(errors="backslashreplace")
    return [*text.splitlines(), f"exit status {outcome.status}"]


def report(flowwing: str, mode: Mode, source: str) -> str:
    """The smallest form of the program that still differs, headed by how it does."""
    mode = mode._replace(requires_jit=False)  # Shrinking may leave nothing hot.

    def differs(candidate: str) -> bool:
        expected = run(flowwing, INTERPRETED, candidate, cpu_seconds=1)
        return expected.has_run() and run(flowwing, mode, candidate, cpu_seconds=1) != expected

    source = reduce(source, differs)
    outcomes = (describe(run(flowwing, each, source)) for each in (INTERPRETED, mode))
    difference = list(difflib.unified_diff(next(outcomes), next(outcomes), str(INTERPRETED),
                                           str(mode), lineterm="", n=0))
    return source + "".join(f"/; {line}\n" for line in difference[:20])


def check(flowwing: str, seed: int, shrinks: bool) -> tuple[str, str | None]:
    """How the program ended, and what to tell if that is a fault."""
    program = generate(seed)
    expected = run(flowwing, INTERPRETED, program.source)
    if not expected.has_run():
        return "did not run", "".join(f"/; {line}\n" for line in describe(expected)[-20:])
    for mode in modes_for(program, seed, expected.status != 0):
        outcome = run(flowwing, mode, program.source)
        if b"FW_REQUIRE_JIT" in outcome.errors:
            return "compiled nothing", f"/; {mode}\n"
        if outcome != expected:
            return "differed", report(flowwing, mode, program.source) if shrinks else f"/; {mode}\n"
    return "ended in the same error" if expected.status else "agreed", None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flowwing", default="bazel-bin/cmd/flowwing/flowwing")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--shrink", type=int, default=5, metavar="N",
                        help="shrink only the first N that differ")
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="also write them here")
    parser.add_argument("--print", action="store_true", help="only print the program of --seed")
    args = parser.parse_args()
    if args.print:
        print(generate(args.seed).source, end="")
        return 0

    tally: Counter[str] = Counter()
    for seed in range(args.seed, args.seed + args.count):
        ending, fault = check(args.flowwing, seed, tally["differed"] < args.shrink)
        tally[ending] += 1
        if fault:
            print(f"/; Seed {seed} {ending}.\n{fault}", flush=True)
            if args.save:
                args.save.mkdir(parents=True, exist_ok=True)
                (args.save / f"{seed}.fw").write_text(fault)
    print(", ".join(f"{count} {ending}" for ending, count in tally.most_common()))
    return 1 if tally["differed"] or tally["did not run"] or tally["compiled nothing"] else 0


if __name__ == "__main__":
    sys.exit(main())
