#!/usr/bin/env python3
"""The original compiler's command line."""

import unittest

from scripting import FLOWWING, Outcome, ScriptTest


class OriginalFlags(ScriptTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("app.fg", 'bring sys\nprintln( "ran" )\n')
        self.write("echo.fg", "bring sys\nprintln(sys::args())\n")

    def flowwing(self, *words: str) -> Outcome:
        return self.finish(self.start(FLOWWING, *words), "")

    def test_version(self) -> None:
        version = self.flowwing("--version")
        self.assertRegex(version.output, r"^flowwing \d")
        self.assertEqual(self.flowwing("-V"), version)
        self.assertEqual(self.flowwing("app.fg", "-V"), version)

    def test_running(self) -> None:
        for words in ["-F app.fg", "--file=app.fg -O0", "-O3 app.fg", "app.fg -O2 --other",
                      "-O1 --max-heap 64 app.fg", '-C println("ran")', '--code=println("ran") -O2']:
            with self.subTest(words):
                self.assertEqual(self.flowwing(*words.split()), Outcome(0, "ran\n"))

    def test_building_does_not_run(self) -> None:
        for words in ["app.fg -o app", "-o app app.fg", "-F app.fg -O2 -o app",
                      "app.fg -O3 -l m -o app", '-C println("ran") -o app']:
            with self.subTest(words):
                self.assertEqual(self.flowwing(*words.split()), Outcome(0, ""))
                self.assertEqual(self.finish(self.start("./app")), Outcome(0, "ran\n"))
                (self.folder / "app").unlink()

    def test_formatting(self) -> None:
        for words in ["app.fg -FM", "-FM app.fg", "-F app.fg --format"]:
            with self.subTest(words):
                script = self.write("app.fg", "println( undeclared )\n")
                self.assertEqual(self.flowwing(*words.split()), Outcome(0, ""))
                self.assertEqual(script.read_text(), "println(undeclared)\n")

    def test_a_script_that_reads_its_arguments_keeps_them(self) -> None:
        self.write("reader.fg", "bring sys\nfun read() -> str => sys::getArg(1)")
        for code, output in [
                ("bring sys\nprint(sys::args())", '[ "-o", "x" ]'),
                ("bring sys\nprint(sys::getArgCount())", "3"),
                ('bring "reader.fg"\nvar later := read\nprint(later())', "-o"),
                ('bring cli\ntype Options = {o: str as "-o"}\nprint(cli::parse<Options>().o)',
                 "x")]:
            with self.subTest(code):
                self.write("reads.fg", code)
                self.assertEqual(self.flowwing("reads.fg", "-o", "x"), Outcome(0, output))
                self.assertFalse((self.folder / "x").exists())

    def test_where_the_flags_end(self) -> None:
        for words, output in [("-O2 echo.fg -V --emit", '[ "-V", "--emit" ]'),
                              ("-F echo.fg -O2 a -- -o --", '[ "a", "-o", "--" ]'),
                              ("-O2 echo.fg -- -- a", '[ "--", "a" ]'),
                              ("app.fg -- -o x", "ran"), ("run app.fg -o x", "ran")]:
            with self.subTest(words):
                self.assertEqual(self.flowwing(*words.split()), Outcome(0, output + "\n"))

    def test_a_script_from_a_pipe_keeps_its_arguments(self) -> None:
        for name in ["-", "/dev/stdin"]:
            outcome = self.finish(self.start(FLOWWING, name, "-V"), 'println("piped")')
            self.assertEqual(outcome, Outcome(0, "piped\n"))

    def test_a_script_that_reads_its_arguments_can_be_built(self) -> None:
        self.assertEqual(self.flowwing("-F", "echo.fg", "-o", "echo"), Outcome(0, ""))
        self.assertEqual(self.finish(self.start("./echo", "-o")), Outcome(0, '[ "-o" ]\n'))

    def test_what_is_refused(self) -> None:
        for words, reason in [("app.fg --emit=ir", "flowwing disasm"),
                              ("--emit ir app.fg", "flowwing disasm"),
                              ("app.fg -FP", "flowwing fmt -"),
                              ("-L lib app.fg", "LD_LIBRARY_PATH"),
                              ("app.fg -o", "-o needs something"), ("-O2", "name a script"),
                              ("-F app.fg -C 1", "second program"), ("app.fg -FM -o x", "neither"),
                              ("missing.fg -o x", "cannot read missing.fg")]:
            with self.subTest(words):
                outcome = self.flowwing(*words.split())
                self.assertEqual((outcome.status, outcome.output), (2, ""))
                self.assertIn(reason, outcome.errors)


if __name__ == "__main__":
    unittest.main()
