#!/usr/bin/env python3
"""What `cli::parse` does with a process's own arguments, streams and exit status."""

import unittest

from scripting import FLOWWING, Outcome, ScriptTest


class CommandLine(ScriptTest):
    def run_with(self, *arguments: str) -> Outcome:
        self.write("serve.fw", "bring cli\ntype Options = {\n  port: int = 80 /; To listen on\n}\n"
                   "println(cli::parse<Options>().port)\n")
        return self.finish(self.start(FLOWWING, "serve.fw", *arguments))

    def test_flags_reach_the_script(self) -> None:
        self.assertEqual(self.run_with("--port", "8080"), Outcome(0, "8080\n"))

    def test_help_goes_to_standard_output_and_succeeds(self) -> None:
        outcome = self.run_with("--help")
        self.assertEqual(outcome, Outcome(0, outcome.output))
        self.assertRegex(outcome.output, r"(?s)^Usage: serve.fw .*--port INT=80 +To listen on\s*$")

    def test_wrong_usage_goes_to_standard_error_and_exits_with_2(self) -> None:
        self.assertEqual(self.run_with("--port", "http"), Outcome(
            2, "", '--port: expected a whole number, found "http"\n'
            "Run with --help for more information.\n"))


if __name__ == "__main__":
    unittest.main()
