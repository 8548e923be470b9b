#!/usr/bin/env python3
"""`--watch`, for `run` and `test`."""

import signal
import subprocess
import unittest
from pathlib import Path

from scripting import FLOWWING, PATIENCE, ScriptTest


class Watch(ScriptTest):
    def watch(self, *words: str) -> None:
        signal.alarm(PATIENCE)
        self.addCleanup(signal.alarm, 0)
        self.process = self.enterContext(subprocess.Popen(
            [FLOWWING, *words], cwd=self.folder, text=True, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
        self.addCleanup(self.process.terminate)

    def until(self, text: str) -> str:
        """Gives all that it prints, up to the line that holds the text."""
        printed = ""
        while text not in printed:
            assert self.process.stdout
            line = self.process.stdout.readline()
            self.assertNotEqual(line, "", printed)
            printed += line
        return printed

    def round(self) -> str:
        return self.until("waiting for a change")

    def save_by_rename(self, name: str, content: str) -> None:
        self.write(f"{name}.swap", content).rename(self.folder / name)

    def test_any_brought_file_and_any_way_of_saving(self) -> None:
        self.write("main.fw", 'bring "lib/near.fw"\nbring sys\nprintln(near(), sys::args())')
        self.write("lib/near.fw", 'bring "far.fw"\nfun near() -> int => far')
        self.write("lib/far.fw", "var far := 1")
        self.watch("run", "--watch", "main.fw", "x")
        self.assertEqual(self.round(),
                         '1[ "x" ]\nflowwing: ended with status 0; waiting for a change\n')
        for number in [2, 3]:
            self.save_by_rename("lib/far.fw", f"var far := {number}")
            self.assertIn(f"flowwing: lib/far.fw changed; running again\n{number}[", self.round())
        with (self.folder / "lib/far.fw").open("r+") as file:
            file.write("var far := 4")
        self.assertIn("\n4[", self.round())
        self.save_by_rename("main.fw", "println(5)")
        self.assertIn("\n5\n", self.round())

    def test_it_goes_on_after_errors(self) -> None:
        self.write("main.fw", 'bring "part.fw"\nprintln(part')
        self.watch("--watch", "main.fw")
        self.assertIn("ended with status 1", self.round())
        self.save_by_rename("main.fw", 'bring "part.fw"\nprintln(part)')
        self.assertIn("FileNotFound", self.round())
        self.save_by_rename("part.fw", "var part := nothing")
        self.assertIn("'nothing' is not declared", self.round())
        self.save_by_rename("part.fw", "var part := 1")
        self.assertIn("\n1\n", self.round())
        (self.folder / "main.fw").unlink()
        self.assertIn("cannot read main.fw", self.round())
        self.save_by_rename("main.fw", "println(2)")
        self.assertIn("\n2\n", self.round())

    def test_a_run_that_goes_on_is_ended_with_all_that_it_started(self) -> None:
        server = """bring sys
            sys::onSignal("SIGTERM", fun() { println("closing") sys::exit(0) })
            println("child ", sys::exec("sleep 3600 >/dev/null 2>&1 & echo $!").trim())
            sys::sleep(3600000)"""
        self.write("main.fw", server)
        self.watch("run", "--watch", "main.fw")
        first = self.until("child").split()[-1]
        self.save_by_rename("main.fw", server)
        printed = self.until("child")
        self.assertIn("closing\n", printed)
        self.process.send_signal(signal.SIGINT)
        self.assertEqual(self.process.wait(), 0)
        for child in [first, printed.split()[-1]]:
            while self.is_alive(child):
                continue

    @staticmethod
    def is_alive(pid: str) -> bool:
        try:
            return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
        except OSError:
            return False

    def test_tests_are_run_again(self) -> None:
        self.write("lib/answer.fw", "var answer := 41")
        self.write("tests/golden.fw", 'bring "../lib/answer.fw"\nprint(answer)')
        self.write("tests/golden.expect", "42")
        self.watch("test", "--watch", "tests")
        self.assertIn("0 passed, 1 failed", self.round())
        self.save_by_rename("lib/answer.fw", "var answer := 42")
        self.assertIn("1 passed, 0 failed", self.round())
        self.save_by_rename("tests/new.fw", "fun test_new() {}")
        self.assertIn("2 passed, 0 failed", self.round())
        self.save_by_rename("tests/golden.expect", "43")
        self.assertIn("1 passed, 1 failed", self.round())

    def test_what_cannot_be_watched(self) -> None:
        for words in ["run --watch missing.fw", "run --watch -e 1", "run --watch -",
                      "test --watch missing", "test --watch --update"]:
            with self.subTest(words):
                self.assertEqual(self.finish(self.start(FLOWWING, *words.split())).status, 2)


if __name__ == "__main__":
    unittest.main()
