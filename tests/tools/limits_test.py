#!/usr/bin/env python3
"""Scripts that are very deep, very large or not clean text get a result or an error, no crash."""

import unittest
from collections.abc import Callable

from scripting import FLOWWING, Outcome, ScriptTest

NESTED: dict[str, Callable[[int], str]] = {
    "parentheses": lambda n: f"println({'(' * n}1{')' * n})",
    "blocks": lambda n: f"{'{' * n}println(1){'}' * n}",
    "brackets": lambda n: f"var a := {'[' * n}1{']' * n}\nprintln(a.length())",
    "ifs": lambda n: f"{'if true ' * n}println(1)",
    "nots": lambda n: f"println(Int32({'!' * n}true))",
    "sums": lambda n: f"var x := 0\nprintln(1{' + x' * n})",
    "ternaries": lambda n: f"var x := false\nprintln({'x ? 0 : ' * n}1)",
    "assignments": lambda n: f"var x := 0\n{'x = ' * n}1\nprintln(x)",
    "members": lambda n: f"type T = {{t: T, n: int}}\nvar t: T\nt = {{n: 1}}\nt.t = t\n"
                         f"println(t{'.t' * n}.n)",
    "list types": lambda n: f"var a: int{'[]' * n}\nprintln(a.length() + 1)",
    "closures": lambda n: f"{'spawn fun() { ' * (n // 2)}println(1){' }()' * (n // 2)}",
}


class Limits(ScriptTest):
    def run_script(self, source: str | bytes, *command: str) -> Outcome:
        (self.folder / "a.fw").write_bytes(source.encode() if isinstance(source, str) else source)
        return self.finish(self.start(FLOWWING, *command, "a.fw"))

    def assert_refused(self, source: str | bytes, words: str, *command: str) -> None:
        outcome = self.run_script(source, *command)
        self.assertEqual((outcome.status, outcome.output), (1, ""), outcome.errors[:500])
        self.assertIn(words, outcome.errors)
        self.assertLess(len(outcome.errors), 10_000)

    def test_a_statement_may_touch_the_number_before_it(self) -> None:
        self.assertEqual(self.run_script("var a = 2println(a) a = 3a = a + 1println(a)"),
                         Outcome(0, "2\n4\n"))

    def test_depth_of_a_thousand_works(self) -> None:
        for name, make in NESTED.items():
            with self.subTest(name):
                self.assertEqual(self.run_script(make(1000), "fmt"), Outcome(0, ""))
                self.assertEqual(self.run_script(make(1000)), Outcome(0, "1\n"))

    def test_depth_of_a_hundred_thousand_is_refused(self) -> None:
        for name, make in NESTED.items():
            with self.subTest(name):
                self.assert_refused(make(100_000), "NestedTooDeeply")

    def test_an_else_if_chain_is_not_deep(self) -> None:
        chain = " else ".join(f"if x == {n} {{ println({n}) }}" for n in range(100_000))
        self.assertEqual(self.run_script(f"var x := 99999\n{chain}"), Outcome(0, "99999\n"))

    def test_many_lines_variables_and_elements(self) -> None:
        lines = "".join(f"var v{n + 1} := v{n} + 1\n" for n in range(100_000))
        self.assertEqual(self.run_script(f"var v0 := 0\n{lines}println(v100000)"),
                         Outcome(0, "100000\n"))
        elements = ", ".join(map(str, range(100_000)))
        self.assertEqual(self.run_script(f"var a: int[100000], b: int[], c: int[1000000] = "
                                         f"[{elements}], [{elements}]\n"
                                         "println(a[99999] + b[99999] + c[999999])"),
                         Outcome(0, "199998\n"))

    def test_many_errors(self) -> None:
        for line in ["println(missing)\n", "var = 1\n", "@\n", "f(;\n", "# remark\n"]:
            self.assert_refused(line * 100_000, "Stopped after 20 errors")

    def test_a_long_chain_of_files(self) -> None:
        for n in range(600):
            self.write(f"f{n}.fw", f'bring "f{n + 1}.fw"')
        self.assert_refused('bring "f0.fw"', "files bring one another more than 500 deep")

    def test_a_brought_file_that_is_too_large(self) -> None:
        with (self.folder / "huge.fw").open("wb") as huge:
            huge.truncate(257 << 20)
        self.assert_refused('bring "huge.fw"', "cannot read huge.fw: File too large")

    def test_saved_on_windows(self) -> None:
        source = "\ufeff/; A comment.\r\nprintln(`a\r\nb` == \"a\\nb\")\r\n"
        self.assertEqual(self.run_script(source), Outcome(0, "true\n"))
        self.assert_refused(source + "oops", "a.fw:4:1:")

    def test_not_text(self) -> None:
        self.assert_refused("println(1)".encode("utf-16"), "save it as UTF-8")
        self.assert_refused("println(1)\0println(2)", "U+0000")
        for latin in [b"var caf\xe9 := 1", b'println("M\xfcller")', b"/; caf\xe9\nprintln(1)"]:
            self.assert_refused(latin, "not UTF-8")
        self.assert_refused(bytes(range(256)) * 1000, "UnexpectedToken")


if __name__ == "__main__":
    unittest.main()
