#!/usr/bin/env python3
"""The TextMate grammar keeps up with the lexer."""

import json
import re
import unittest
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

Rule = dict[str, Any]

GRAMMAR: Rule = json.loads(Path("tools/editors/flowwing.tmLanguage.json").read_text())
TOKENS = Path("runtime/syntax/token.h").read_text().replace(r"\?", "?")


def spellings(table: str) -> list[str]:
    return re.findall(r'"(.+?)"\)', TOKENS.split(f"#define {table}(X)")[1].split("\n\n")[0])


def rules_in(rule: Rule) -> Iterator[Rule]:
    for each in rule.get("patterns", []):
        if name := each.get("include"):
            each = GRAMMAR if name == "$self" else GRAMMAR["repository"][name[1:]]
        yield from [each] if "match" in each or "begin" in each else rules_in(each)


def scopes(line: str) -> list[tuple[str, str]]:
    """The pieces that have a scope, found as an editor does: the earliest match wins."""
    names = [""] * len(line)
    stack, at = [GRAMMAR], 0
    while at < len(line):
        choices = [(stack[-1], "end")] * (len(stack) > 1)
        choices += [(each, "match" if "match" in each else "begin") for each in rules_in(stack[-1])]
        hits = [(found, rule, key) for rule, key in choices
                if (found := re.compile(rule[key]).search(line, at))]
        if not hits:
            break
        found, rule, key = min(hits, key=lambda hit: hit[0].start())
        names[at:found.end()] = [stack[-1].get("name", "")] * (found.end() - at)
        captures = rule.get(f"{key}Captures", rule.get("captures", {}))
        for group, named in [("0", rule), *captures.items()]:
            start, end = found.span(int(group))
            names[start:end] = [named.get("name", "")] * (end - start)
        stack = {"match": stack, "begin": [*stack, rule], "end": stack[:-1]}[key]
        at = found.end()
    runs = groupby(zip(line, names), key=lambda pair: pair[1])
    return [("".join(letter for letter, _ in run), name) for name, run in runs if "." in name]


def scope_of(text: str) -> str:
    """Empty unless one scope takes all the text."""
    return dict(scopes(text)).get(text, "")


def pieces(line: str, scope: str) -> list[str]:
    return [text for text, name in scopes(line) if name.startswith(scope)]


class Grammar(unittest.TestCase):
    def test_every_keyword(self) -> None:
        self.assertIn("spawn", spellings("FW_KEYWORDS"))
        self.assertEqual([word for word in spellings("FW_KEYWORDS") if not scope_of(word)], [])

    def test_every_operator(self) -> None:
        plain = {symbol for symbol in spellings("FW_SYMBOLS") if not scope_of(symbol)}
        self.assertEqual(plain, {*"()[]{},.:", "::"})

    def test_literals_and_names(self) -> None:
        for number in ["7", "0xFFl", "5l", "2.", "1e5", "2.5e-2f", "1_000l", "0xff_ff", "1_0.2_5"]:
            self.assertEqual(scope_of(number), "constant.numeric.flowwing", number)
        self.assertEqual(scope_of("/; if"), "comment.line.flowwing")
        self.assertEqual(scope_of("format"), "")

    def test_holes_hold_code(self) -> None:
        line = r"""$"a {{ \u{e9} {n + 1:>{w}.2f} {m["}"]} { {x: 2} }" if"""
        self.assertEqual(pieces(line, "constant.numeric"), ["1", "2"])
        self.assertEqual(pieces(line, "constant.character"), ["{{", r"\u{e9}"])
        self.assertEqual(pieces(line, "constant.other"), [":>{w}.2f"])
        self.assertEqual(pieces(line, "string.quoted"), ['"}"'])
        self.assertEqual(scopes(line)[-2:], [('"', "string.interpolated.flowwing"),
                                             ("if", "keyword.control.flowwing")])
        self.assertEqual(pieces(r'$`\n "{true}"` "{false}"', "constant"), ["true"])

    def test_is_is_a_keyword_only_between_a_value_and_a_type(self) -> None:
        for line in ["pet is Dog", "f(x) is int", "a[0] is [str: int]"]:
            self.assertEqual(pieces(line, "keyword"), ["is"], line)
        for line in ["var is := 1", "f(is, is)", "for var is in all", "this is"]:
            self.assertNotIn("is", pieces(line, "keyword"), line)

    def test_slow_and_package_are_keywords_only_where_they_speak_of_c(self) -> None:
        self.assertEqual(pieces("fun f() -> int slow decl", "storage.modifier"), ["slow", "decl"])
        self.assertEqual(pieces("fun f(slow) -> slow decl", "storage.modifier"), ["decl"])
        self.assertIn("package", pieces('module [z] from "z" package "zlib1g"', "keyword"))
        self.assertEqual(pieces("send(package)", "keyword"), [])

    def test_type_arguments(self) -> None:
        for line, types in {"decode<Config>(n)": ["Config"], "class Box<T = str> {": ["Box", "T"],
                            "var b: Box<Box<int>> = n": ["Box", "Box"],
                            "make<[(Row) -> Box<T>]>(n)": ["Row", "Box", "T"],
                            "a < B && c > (d)": [], "if a<b { f(c) }": []}.items():
            self.assertEqual(pieces(line, "entity.name.type"), types, line)
        self.assertEqual(pieces("decode<Config>(n)", "entity.name.function"), ["decode"])
        self.assertEqual(pieces("var b: Box<Box<int>> = n >> 1", "keyword.operator"), ["=", ">>"])


if __name__ == "__main__":
    unittest.main()
