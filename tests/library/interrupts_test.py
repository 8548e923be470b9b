#!/usr/bin/env python3
"""Code that never waits is still stopped by a deadline or by a second signal, on the real clock."""

import signal
import subprocess
import time
import unittest

from scripting import FLOWWING, Outcome, ScriptTest

ENGINES = ["--no-jit", "--jit-eager"]


class Interrupts(ScriptTest):
    def signal_until_it_ends(self, process: "subprocess.Popen[str]", number: int) -> Outcome:
        for _ in range(600):
            if process.poll() is None:
                process.send_signal(number)
                time.sleep(0.1)
        return self.finish(process)

    def test_a_second_signal_ends_a_task_that_loops(self) -> None:
        self.write("a.fw", """bring io
            bring sys
            bring task
            fun spin() -> nthg { while true {} }
            sys::onSignal("SIGTERM", fun() { println("handled") })
            println("ready")
            io::flush()
            print("kept")
            _ = task::start(spin).join()""")
        for engine in ENGINES:
            process = self.start(FLOWWING, "run", engine, "a.fw")
            self.assertEqual(self.read_line(process), "ready")
            time.sleep(0.2)
            outcome = self.signal_until_it_ends(process, signal.SIGTERM)
            self.assertEqual(outcome[:2], (128 + signal.SIGTERM, "kept"))
            self.assertRegex(outcome.errors, r"(?s)second SIGTERM.*at spin \(a.fw:4:")

    def test_a_second_signal_ends_a_handler_that_loops(self) -> None:
        self.write("a.fw", """bring sys
            sys::onSignal("SIGINT", fun() { while true {} })
            println("ready")
            sys::sleep(600000)""")
        process = self.start(FLOWWING, "run", "a.fw")
        self.assertEqual(self.read_line(process), "ready")
        outcome = self.signal_until_it_ends(process, signal.SIGINT)
        self.assertEqual(outcome.status, 128 + signal.SIGINT)
        self.assertIn("at <closure> (a.fw:2:", outcome.errors)

    def test_each_signal_is_handled_while_tasks_wait(self) -> None:
        self.write("a.fw", """bring sys
            sys::onSignal("SIGTERM", fun() { println("handled") })
            println("ready")
            sys::sleep(600000)""")
        process = self.start(FLOWWING, "run", "a.fw")
        self.assertEqual(self.read_line(process), "ready")
        for _ in range(3):
            process.terminate()
            self.assertEqual(self.read_line(process), "handled")

    def test_a_deadline_stops_a_loop(self) -> None:
        self.write("a.fw", """bring task
            println(task::timeout(30, fun() { while true {} }).message)""")
        for engine in ENGINES:
            process = self.start(FLOWWING, "run", engine, "a.fw")
            self.assertEqual(self.finish(process), Outcome(0, "Timed out after 30 ms\n"))

    def test_a_failure_that_nothing_joins_is_printed_while_the_program_runs(self) -> None:
        self.write("a.fw", """bring io
            bring task
            var held := task::start(fun() { println([1][Int32("1")]) })
            var group := new task::Group()
            group.start(fun() { println(1 // Int32("0")) })
            var line, _ := io::readLine()""")
        process = self.start(FLOWWING, "run", "a.fw")
        assert process.stderr
        for message in ["Index Out of Bounds", "Division by zero"]:
            self.assertTrue(any(message in line for line in process.stderr))
        self.assertEqual(self.finish(process, "\n").status, 1)


if __name__ == "__main__":
    unittest.main()
