#!/usr/bin/env python3
"""The TextMate grammar keeps up with the lexer."""

import json
import re
import unittest
from pathlib import Path

RULES = json.loads(Path("tools/editors/flowwing.tmLanguage.json").read_text())["patterns"]
TOKENS = Path("runtime/syntax/token.h").read_text()


def spellings(table: str) -> list[str]:
    return re.findall(r'"(.+?)"\)', TOKENS.split(f"#define {table}(X)")[1].split("\n\n")[0])


def scope_of(text: str) -> str:
    """The scope of the first rule that matches at the start, if it takes all the text."""
    for rule in RULES:
        if found := re.match(rule.get("match") or rule["begin"], text):
            return str(rule["name"]) if found[0] == text else ""
    return ""


class Grammar(unittest.TestCase):
    def test_every_keyword(self) -> None:
        self.assertIn("spawn", spellings("FW_KEYWORDS"))
        self.assertEqual([word for word in spellings("FW_KEYWORDS") if not scope_of(word)], [])

    def test_every_operator(self) -> None:
        plain = {symbol for symbol in spellings("FW_SYMBOLS") if not scope_of(symbol)}
        self.assertEqual(plain, {*"()[]{},.:", "::"})

    def test_literals_and_names(self) -> None:
        for number in ["7", "0xFFl", "5l", "2.", "1e5", "2.5e-2f"]:
            self.assertEqual(scope_of(number), "constant.numeric.flowwing", number)
        self.assertEqual(scope_of("/; if"), "comment.line.flowwing")
        self.assertEqual(scope_of("format"), "")


if __name__ == "__main__":
    unittest.main()
