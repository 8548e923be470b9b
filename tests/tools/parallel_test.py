#!/usr/bin/env python3
"""`parallel` under each way to run a program, and what becomes of its processes."""

import os
import signal
import time
import unittest
from pathlib import Path

from scripting import FLOWWING, PATIENCE, Outcome, ScriptTest

SQUARES = "bring parallel\nprintln(parallel::map([1, 2, 3], fun(n) => n * n))\n"
PROCESSES = """bring io bring parallel bring sys
fun getpid() -> int decl
fun getppid() -> int decl
println(parallel::run(fun() => $"{getpid()} {getppid()}"))
io::flush()
"""


def has_ended(process: int) -> bool:
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        try:
            if Path(f"/proc/{process}/stat").read_text().split()[2] == "Z":
                return True
        except (FileNotFoundError, ProcessLookupError):
            return True
        time.sleep(0.01)
    return False


class Hosts(ScriptTest):
    def outcome(self, *command: object) -> Outcome:
        return self.finish(self.start(*command))

    def test_the_repl_gives_workers_later_code_and_values(self) -> None:
        entries = ["bring parallel", "bring sys", "var scale := 2", "sys::sleep(1)",
                   'sys::exec("echo a")', "fun scaled(n: int) -> int => n * scale",
                   "for var i := 1 to 100000 { scaled(i) }", "parallel::map([1, 2], scaled)",
                   "scale = 5", "class Box { var held := 7 }",
                   "parallel::run(fun() => scaled((new Box()).held))",
                   "parallel::run(fun() => 1 // (scale - 5))",
                   'parallel::run(fun() => sys::exec("echo b"))']
        for mode in ["--no-jit", "--jit-eager"]:
            outcome = self.finish(self.start(FLOWWING, "repl", mode), "\n".join(entries))
            self.assertEqual(outcome.output, '"a\n"\n[ 2, 4 ]\n35\n"b\n"\n', outcome.errors)
            self.assertIn("Division by zero", outcome.errors)

    def test_a_built_program(self) -> None:
        self.write("main.fw", SQUARES)
        self.assertEqual(self.outcome(FLOWWING, "build", "main.fw", "-o", "app"), Outcome(0, ""))
        self.assertEqual(self.outcome("./app"), Outcome(0, "[ 1, 4, 9 ]\n"))

    def test_each_process_of_a_server(self) -> None:
        self.write("main.fw", SQUARES)
        self.assertEqual(self.outcome(FLOWWING, "run", "--workers", 2, "main.fw"),
                         Outcome(0, "[ 1, 4, 9 ]\n" * 2))

    def test_a_test_function(self) -> None:
        self.write("sum_test.fw", "bring parallel bring test\n"
                   "fun test_sum() -> nthg { test::equal(parallel::run(fun() => 1 + 2), 3) }")
        outcome = self.outcome(FLOWWING, "test", "sum_test.fw")
        self.assertEqual(outcome.status, 0, outcome)
        self.assertIn("1 passed", outcome.output)


class Processes(ScriptTest):
    def test_none_outlives_a_killed_program(self) -> None:
        self.write("main.fw", PROCESSES + "parallel::run(fun() { while true {} })")
        program = self.start(FLOWWING, "main.fw")
        helpers = [int(word) for word in self.read_line(program).split()]
        program.kill()
        self.assertEqual([has_ended(helper) for helper in helpers], [True, True])

    def test_a_killed_zygote_is_an_error(self) -> None:
        self.write("main.fw", PROCESSES + "_ = io::readLine()\nparallel::run(fun() => 1)")
        program = self.start(FLOWWING, "main.fw")
        worker, zygote = map(int, self.read_line(program).split())
        os.kill(zygote, signal.SIGKILL)
        self.assertTrue(has_ended(worker))
        outcome = self.finish(program, "\n")
        self.assertEqual(outcome.status, 1)
        self.assertIn("The process that starts workers was ended", outcome.errors)


if __name__ == "__main__":
    unittest.main()
