#!/usr/bin/env python3
"""Calls of C in libraries that -l names."""

import os
import shutil
import unittest
import zlib
from pathlib import Path
from unittest import mock

from scripting import FLOWWING, Outcome, ScriptTest

HERE = Path("tests/foreign").absolute()
LIBRARY = HERE / "libshapes.so"
NEGATE = 'fun negate(n: int8) -> int8 decl println("started") println(negate(4))'


class Calls(ScriptTest):
    def flowwing(self, *arguments: object) -> Outcome:
        return self.finish(self.start(FLOWWING, *arguments))

    def test_every_shape_in_every_mode(self) -> None:
        expected = Outcome(0, (HERE / "shapes.expect").read_text())
        for mode, stress in [("--no-jit", "0"), ("--jit-eager", "0"), ("--jit-eager", "1")]:
            with self.subTest(mode=mode), mock.patch.dict(os.environ, FW_GC_STRESS=stress):
                self.assertEqual(self.flowwing(mode, "-l", LIBRARY, HERE / "shapes.fw"), expected)

    def test_ways_to_name_a_library(self) -> None:
        shutil.copy(LIBRARY, self.folder / "libshapes.so.2")
        expected = Outcome(0, "started\n-4\n")
        self.assertEqual(self.flowwing("-l", "libshapes.so.2", "-e", NEGATE), expected)
        with mock.patch.dict(os.environ, LD_LIBRARY_PATH=str(self.folder)):
            self.assertEqual(self.flowwing("-lm", "-l", "shapes", "-e", NEGATE), expected)

    def test_what_is_missing_is_an_error_before_the_run(self) -> None:
        for options, cause in [(["-l", "m"], "there is no C function 'negate'"),
                               (["-l", "absent"], "error[LibraryNotFound]"),
                               (["-l", "./absent.so"], "./absent.so")]:
            with self.subTest(options=options):
                outcome = self.flowwing(*options, "-e", NEGATE)
                self.assertEqual(outcome[:2], (1, ""))
                self.assertIn(cause, outcome.errors)

    def test_types_that_cannot_cross(self) -> None:
        for signature, argument, cause in [("(n) -> int", "1", "no type like dyn"),
                                           ("(n: str[]) -> int", "[]", "no type like str[]"),
                                           ("(n: int) -> int[2]", "1", "no type like int[2]"),
                                           ("(n: int) -> int, int", "1", "only one result")]:
            with self.subTest(signature=signature):
                outcome = self.flowwing("-e", f"fun abs{signature} decl println(0) abs({argument})")
                self.assertEqual(outcome[:2], (1, ""))
                self.assertIn(cause, outcome.errors)

    def test_output_survives_an_exit_in_c(self) -> None:
        script = 'fun exit(status: int) -> nthg decl println("kept") exit(3)'
        # From a task's stack, the leak checker cannot see what main still holds.
        with mock.patch.dict(os.environ, ASAN_OPTIONS="detect_leaks=0"):
            self.assertEqual(self.flowwing("-e", script), Outcome(3, "kept\n"))

    def test_a_crash_in_c_is_an_error_and_loses_nothing(self) -> None:
        for declaration, call, cause in [("atoi(s: int64) -> int", "atoi(8)", "Segmentation fault"),
                                         ("abort() -> nthg", "abort()", "Aborted")]:
            outcome = self.flowwing("-e", f'fun {declaration} decl println("kept") {call}')
            self.assertEqual(outcome[:2], (1, "kept\n"))
            self.assertIn(f"C code crashed: {cause}", outcome.errors)

    def test_the_prompt_outlives_a_missing_function(self) -> None:
        entries = ("fun absent() -> int decl\nabsent()\n"
                   "fun negate(n: int8) -> int8 decl\nnegate(4)\n")
        outcome = self.finish(self.start(FLOWWING, "repl", "-l", LIBRARY), entries)
        self.assertEqual(outcome.output, "-4\n")
        self.assertIn("'absent'", outcome.errors)

    def test_the_zlib_sample(self) -> None:
        sample = ["-l", "z", Path("samples/zlib.fw").absolute()]
        original = bytes(range(256)) * 100
        (self.folder / "a").write_bytes(original)
        self.assertEqual(self.flowwing(*sample, "pack", "a", "b").status, 0)
        self.assertEqual(zlib.decompress((self.folder / "b").read_bytes()), original)
        self.assertEqual(self.flowwing(*sample, "unpack", "b", "c").status, 0)
        self.assertEqual((self.folder / "c").read_bytes(), original)
        self.assertEqual(self.flowwing(*sample, "unpack", "a", "d"),
                         Outcome(1, "", "Error: Cannot unpack a: data error\n"))


if __name__ == "__main__":
    unittest.main()
