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
        for page in [*Path().glob("*.md"), *sorted(Path("docs").glob("*.md"))]:
            text = page.read_text()
            for example in EXAMPLE.finditer(text):
                count += 1
                with self.subTest(page=str(page), line=text.count("\n", 0, example.start()) + 1):
                    self.check(example[1], example[2])
        self.assertGreater(count, 0)

    def test_the_walkthrough_shows_what_disasm_prints(self) -> None:
        text = Path("docs/walkthrough.md").read_text()
        self.write("total.fw", EXAMPLE.findall(text)[0][0])
        output = self.finish(self.start(FLOWWING, "disasm", "total.fw")).output
        bytecode, ssa, body = re.findall(r"```disasm\n(.*?)```", text, re.DOTALL)
        self.assertIn(f" slots\n{bytecode}SSA:\n{ssa}machine code:\n", output)
        self.assertIn(body, output)

    def test_the_page_on_tools_shows_what_doc_prints(self) -> None:
        [(name, page)] = re.findall(r"\$ flowwing doc (.*?)\n(.*?)```",
                                    Path("docs/tools.md").read_text(), re.DOTALL)
        self.assertEqual(self.finish(self.start(FLOWWING, "doc", name)), Outcome(0, page))

    def test_contributing_quotes_the_source_as_it_is(self) -> None:
        sources = "".join(path.read_text() for folder in ["runtime", "stdlib"]
                          for path in Path(folder).rglob("*") if path.suffix in (".cc", ".h"))
        quotes = re.findall(r"```cpp\n(.*?)```", Path("CONTRIBUTING.md").read_text(), re.DOTALL)
        lines = [line.strip() for quote in quotes for line in quote.splitlines()]
        self.assertTrue(lines)
        self.assertEqual([line for line in lines if line not in sources], [])


if __name__ == "__main__":
    unittest.main()
