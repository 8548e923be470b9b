#!/usr/bin/env python3
"""Runs each example in the manual that shows its output, and compiles the others."""

import re
import unittest
from pathlib import Path

from scripting import FLOWWING, Outcome, ScriptTest

EXAMPLE = re.compile(r"^```flowwing\n((?:(?!^```$).)*)^```$(?:\s*^```output\n(.*?)^```$)?",
                     re.MULTILINE | re.DOTALL)


class Examples(ScriptTest):
    def check(self, source: str, expected: str | None) -> None:
        self.setUp()
        self.write("example.fw", source)
        if expected is None:
            outcome = self.finish(self.start(FLOWWING, "check", "example.fw"))
            self.assertEqual(outcome, Outcome(0, outcome.output))
        else:
            outcome = self.finish(self.start(FLOWWING, "run", "example.fw"))
            self.assertEqual(outcome.output + outcome.errors, expected)

    def test_every_page(self) -> None:
        count = 0
        for page in [*Path().glob("README.md"), *sorted(Path("docs").glob("*.md"))]:
            text = page.read_text()
            for example in EXAMPLE.finditer(text):
                count += 1
                with self.subTest(page=str(page), line=text.count("\n", 0, example.start()) + 1):
                    self.check(example[1], example[2])
        self.assertGreater(count, 0)


if __name__ == "__main__":
    unittest.main()
