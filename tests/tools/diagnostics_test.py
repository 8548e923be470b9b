#!/usr/bin/env python3
"""Every kind of compile error is shown by a golden test."""

import ast
import re
import unittest
from pathlib import Path

DIAG = re.compile(r'constexpr Diag<[^>]*> (k\w+)\{\s*"(\w+)",\s*("(?:[^"\\]|\\.)*")')

# What these need is too large to keep, or is not a script. limits_test.py makes it.
TESTED_ELSEWHERE = {"kNestedTooDeeply", "kBroughtTooDeeply", "kNotUtf8", "kFileUnreadable",
                    "kStrayByte"}
TESTED_ELSEWHERE.add("kLibraryNotFound")  # It needs an option, which tests/foreign gives.


def pattern_of(code: str, message: str) -> str:
    pieces = re.split(r"\{\d\}", message)
    text = ".+".join(re.escape(piece.replace("{{", "{").replace("}}", "}")) for piece in pieces)
    return rf"error\[{code}\]: {text}$"


class Coverage(unittest.TestCase):
    def test_every_diagnostic_has_a_golden_test(self) -> None:
        shown = "".join(path.read_text(errors="replace")
                        for path in Path("tests/golden").rglob("*.expect"))
        declared = "".join(Path(f"runtime/{stage}/errors.h").read_text()
                           for stage in ["syntax", "sema", "frontend", "foreign"])
        diags = DIAG.findall(declared)
        self.assertEqual(len(diags), declared.count("constexpr Diag<"))
        missing = [name for name, code, message in diags
                   if name not in TESTED_ELSEWHERE
                   and not re.search(pattern_of(code, ast.literal_eval(message)), shown, re.M)]
        self.assertEqual(missing, [])


if __name__ == "__main__":
    unittest.main()
