#!/usr/bin/env python3
"""`flowwing build`, and the programs that it writes."""

import os
import shutil
import unittest

from scripting import FLOWWING, Outcome, ScriptTest


class Build(ScriptTest):
    def outcome(self, *command: object) -> Outcome:
        return self.finish(self.start(*command))

    def build(self, script: str, *options: str) -> Outcome:
        return self.outcome(FLOWWING, "build", script, "-o", "app", *options)

    def test_it_runs_elsewhere_with_its_sources_gone(self) -> None:
        self.write("project/src/main.fw", """
            bring sys
            bring text
            bring greeting
            bring "parts/count.fw"
            bring "link/other.fw"
            count += 1
            println(greet(), " ", text::length("abc"), " ", count, " ", sys::args())
            println(sys::scriptDir())
            sys::exit(7)""")
        self.write("project/fw-modules/greeting-module.fw", 'fun greet() -> str { return "hi" }')
        self.write("project/src/parts/count.fw", "var count := 1")
        self.write("project/src/parts/other.fw", 'bring "count.fw" count *= 10')
        (self.folder / "project/src/link").symlink_to("parts")
        self.assertEqual(self.build("project/src/main.fw"), Outcome(0, ""))

        shutil.rmtree(self.folder / "project")
        self.write("project/src/text-module.fw", "This is not what was built.")
        home = self.folder.resolve() / "bin"
        home.mkdir()
        (self.folder / "app").rename(home / "app")
        self.assertEqual(self.outcome(home / "app", "--version", "run"),
                         Outcome(7, f'hi 3 11 [ "--version", "run" ]\n{home}\n'))

    def test_a_run_time_error_shows_its_line(self) -> None:
        script = self.write("main.fw", "var zero := 0\nprintln(1 // zero)\n")
        expected = self.outcome(FLOWWING, "main.fw")
        self.build("main.fw")
        script.unlink()
        self.assertEqual(self.outcome("./app"), expected)

    def test_it_keeps_its_libraries(self) -> None:
        self.write("main.fw", "fun zError(status: int) -> str decl println(zError(-3))")
        self.assertIn("ForeignFunctionNotFound", self.build("main.fw").errors)
        self.assertEqual(self.build("main.fw", "-l", "z"), Outcome(0, ""))
        self.assertEqual(self.outcome("./app"), Outcome(0, "data error\n"))

    def test_a_running_program_can_be_rebuilt(self) -> None:
        self.write("main.fw", 'bring io println("old") io::readLine()')
        self.build("main.fw")
        old = self.start("./app")
        self.assertEqual(self.read_line(old), "old")
        self.write("main.fw", 'println("new")')
        self.build("main.fw")
        self.assertEqual(self.outcome("./app"), Outcome(0, "new\n"))
        self.assertEqual(self.finish(old, "\n").status, 0)

    def test_a_failure_changes_nothing(self) -> None:
        self.write("bad.fw", "println(missing)")
        self.assertEqual(self.build("bad.fw").status, 1)
        self.write("main.fw", 'bring "part.fw"')
        part = self.write("part.fw", "println(1)")
        for output, reason in [("./part.fw", "it is one of the sources"),
                               (".", "not a regular file"),
                               ("absent/app", "no such file or directory")]:
            self.assertEqual(self.outcome(FLOWWING, "build", "main.fw", "-o", output),
                             Outcome(2, "", f"flowwing: cannot write {output}: {reason}\n"))
        self.assertEqual(sorted(os.listdir(self.folder)), ["bad.fw", "main.fw", "part.fw"])
        self.assertEqual(part.read_text(), "println(1)")

    def test_a_program_that_was_cut_short_says_so(self) -> None:
        self.write("main.fw", "println(1)")
        self.build("main.fw")
        os.truncate(self.folder / "app", (self.folder / "app").stat().st_size - 1)
        outcome = self.outcome("./app")
        self.assertEqual(outcome.status, 2)
        self.assertIn("cut short", outcome.errors)


if __name__ == "__main__":
    unittest.main()
