#!/usr/bin/env python3
"""The command line, `test`, `check` and `fmt`."""

import json
import os
import re
import signal
import time
import unittest
from xml.etree import ElementTree

from scripting import FLOWWING, Outcome, ScriptTest


class CommandTest(ScriptTest):
    def flowwing(self, *words: str, stdin: str = "") -> Outcome:
        return self.finish(self.start(FLOWWING, *words), stdin)

    def read(self, name: str) -> str:
        return (self.folder / name).read_bytes().decode()


class Usage(CommandTest):
    def test_every_subcommand_and_option_has_help(self) -> None:
        listed = re.findall(r"^  (\w+) +\w", self.flowwing("--help").output, re.M)
        self.assertLessEqual({"run", "repl", "test", "check", "fmt", "lsp", "disasm"}, {*listed})
        for command in listed:
            outcome = self.flowwing(command, "--help")
            self.assertEqual(outcome.status, 0)
            self.assertIn(f"Usage: flowwing {command}", outcome.output)

    def test_wrong_usage(self) -> None:
        for words in ["run", "--wrong", "missing.fw", "check", "check missing.fw", "fmt", "test",
                      "test missing", "test --filter (", "test --timeout 0", "repl extra",
                      "lsp --wrong", "run --no-jit --jit-eager -e 1", "run --trace no/such -e 1",
                      "run --profile no/such -e 1", "run --workers 2 --trace t -e 1"]:
            with self.subTest(words):
                outcome = self.flowwing(*words.split())
                self.assertEqual((outcome.status, outcome.output), (2, ""))
                self.assertNotEqual(outcome.errors, "")


class Test(CommandTest):
    def golden(self, name: str, source: str, expected: str) -> None:
        self.write(f"{name}.fw", source)
        self.write(f"{name}.expect", expected)

    def test_passing_scripts(self) -> None:
        self.golden("deep/input", "bring io\nprintln(io::readLine())", "typed\r\n")
        self.write("deep/input.stdin", "typed\n")
        self.golden("env", '/; ENV: A=b c\nbring sys\nprintln(sys::getEnv("A"))', "b c\n")
        self.golden("folder", 'bring sys\nprint(sys::exec("ls; touch litter"))', "")
        self.write("error.fw", "/; EXPECT_ERROR: Modulo by zero\nprintln(1 % 0)")
        self.write("library.fw", "not a test")
        self.assertEqual(self.flowwing("test"), Outcome(0, "4 passed, 0 failed\n"))
        self.assertFalse((self.folder / "litter").exists())

    def test_a_difference_is_shown_and_can_be_accepted(self) -> None:
        self.golden("a", "for var i := 1 to 9 { println(i) }", "1\n2\n3\n4\nfive\n6\n7\n8\n9\n")
        self.assertEqual(self.flowwing("test"), Outcome(
            1, "FAIL a.fw: the output differs\n@@ from line 3: - expected, + actual @@\n"
               "  3\n  4\n- five\n+ 5\n  6\n  7\n0 passed, 1 failed\n"))
        self.write("new.fw", "println(1)")
        self.assertEqual(self.flowwing("test", "--update", "a.fw", "new.fw").status, 0)
        self.assertEqual(self.flowwing("test"), Outcome(0, "2 passed, 0 failed\n"))

    def test_update_does_not_accept_an_error(self) -> None:
        self.golden("a", "println(1 % 0)", "1\n")
        self.assertIn("exit status 1", self.flowwing("test", "--update").output)
        self.assertEqual(self.read("a.expect"), "1\n")

    def test_an_expected_error_must_happen(self) -> None:
        self.write("none.fw", "/; EXPECT_ERROR: Modulo\nprintln(1)")
        self.write("Overflow.fw", "/; EXPECT_ERROR: Overflow\nprintln(1 % 0)")
        output = self.flowwing("test").output
        self.assertIn("none.fw: exit status 0, not 1", output)
        self.assertIn("no error says 'Overflow'", output)

    def test_functions_run_apart(self) -> None:
        self.write("t.fw", "bring test\nvar n := 0\n"
                           "fun test_a() { test::equal((n += 1), 1) }\n"
                           "fun test_b() { test::equal((n += 1), 1) }\n"
                           'fun test_c() { test::check(false, "<b> & \\x01\\xff") }')
        self.assertEqual(self.flowwing("test", "--filter", "_[ab]$").output, "2 passed, 0 failed\n")
        with open(os.devnull, "wb") as nowhere:
            run = self.start(FLOWWING, "test", "--junit", "out.xml", stdout=nowhere.fileno())
        self.assertEqual(self.finish(run).status, 1)
        suite = ElementTree.parse(self.folder / "out.xml").getroot()
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("3", "1"))
        self.assertIn("<b> & \ufffd\ufffd", suite.findtext("*[@name='t.fw::test_c']/failure", ""))

    def test_an_exit_fails_a_function(self) -> None:
        self.write("top.fw", "bring sys\nsys::exit(0)\nfun test_a() {}")
        self.write("t.fw", "bring sys\nfun leave() { sys::exit(0) }\n"
                           "fun test_a() { leave() }\nfun test_b() { spawn leave() }")
        output = self.flowwing("test").output
        self.assertEqual(output.count("it exited before its end"), 3, output)

    def test_a_check_that_fails_in_a_task_is_not_hidden(self) -> None:
        start = "bring task\nbring test\n"
        hidden = "print(task::timeout(60000, fun() -> nthg { test::equal(1, 2) }).isOk())"
        self.write("t.fw", f"{start}fun test_a() {{ {hidden} }}")
        self.golden("g", start + hidden, "false")
        output = self.flowwing("test").output
        self.assertEqual(output.count("hid this error: Check failed: the values differ"), 2, output)

    def test_a_status_can_be_pinned(self) -> None:
        for name, ending in [("right", "sys::exit(3)"), ("wrong", "sys::exit(4)"), ("none", "")]:
            self.write(f"{name}.fw", f"/; EXPECT_STATUS: 3\nbring sys\n{ending}")
        self.assertEqual(sorted(self.flowwing("test").output.splitlines()), [
            "1 passed, 2 failed", "FAIL none.fw: exit status 0, not 3",
            "FAIL wrong.fw: exit status 4, not 3"])
        self.write("word.fw", "/; EXPECT_STATUS: three")
        self.assertIn("a number from 0 to 255", self.flowwing("test").errors)

    def test_a_syntax_error_fails_the_functions(self) -> None:
        self.write("t.fw", "fun test_a() { var }")
        self.assertIn("0 passed, 1 failed", self.flowwing("test").output)

    def test_timeout(self) -> None:
        self.golden("a", "while true {}", "")
        self.assertIn("a.fw: did not end within", self.flowwing("test", "--timeout", ".1").output)

    def test_interrupting_ends_the_tests(self) -> None:
        note = self.folder / "pid"
        self.golden("a", f'bring sys\nbring file\nfile::writeAtomic("{note}", "" + sys::pid())\n'
                         "while true {}", "")
        run = self.start(FLOWWING, "test")
        while not note.exists() and run.poll() is None:
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
        self.assertEqual(self.finish(run).status, 1)
        self.assertFalse(os.path.exists(f"/proc/{note.read_text()}"))


class Check(CommandTest):
    def test_runs_nothing_and_reports_everything(self) -> None:
        self.write("good.fw", "println(1)")
        self.assertEqual(self.flowwing("check", "."), Outcome(0, ""))
        self.assertEqual(self.flowwing("check", "--json", "."), Outcome(0, "[]\n"))
        self.write("bad.fw", "break\n" * 30)
        outcome = self.flowwing("check", ".")
        self.assertEqual((outcome.status, outcome.errors.count("error[")), (1, 30))

    def test_json(self) -> None:
        outcome = self.flowwing("check", "--json", "-", stdin='var count := 1\nprint("é", cuont)')
        self.assertEqual((outcome.status, json.loads(outcome.output)), (1, [{
            "file": "<stdin>", "line": 2, "column": 12, "endLine": 2, "endColumn": 17,
            "severity": "error", "code": "VariableNotFound", "message": "'cuont' is not declared",
            "hint": "did you mean 'count'?"}]))


class Format(CommandTest):
    def test_folders_in_place(self) -> None:
        self.write("a/messy.fw", "var x=1").chmod(0o755)
        self.write("a/broken.fw", "var x=")
        self.write(".hidden/messy.fw", "var x=1")
        self.assertEqual(self.flowwing("fmt", "--check", ".")[:2], (1, "a/messy.fw\n"))
        self.assertEqual(self.read("a/messy.fw"), "var x=1")
        outcome = self.flowwing("fmt", ".")
        self.assertEqual(outcome.status, 1)
        self.assertIn("a/broken.fw:1:", outcome.errors)
        self.assertEqual([*map(self.read, ["a/messy.fw", "a/broken.fw", ".hidden/messy.fw"])],
                         ["var x = 1\n", "var x=", "var x=1"])
        self.assertEqual((self.folder / "a/messy.fw").stat().st_mode & 0o777, 0o755)
        self.assertEqual(self.flowwing("fmt", "--check", "a/messy.fw"), Outcome(0, ""))

    def test_standard_input(self) -> None:
        self.assertEqual(self.flowwing("fmt", "-", stdin="f( 1 )"), Outcome(0, "f(1)\n"))

    def test_generics_variants_optionals_and_holes(self) -> None:
        for messy, tidy in {
            "fun id<T,U=int>( x:T? )->T=>x": "fun id<T, U = int>(x: T?) -> T => x",
            "var b:Box<Box< int >> =new Box<Box<int>>( )":
                "var b: Box<Box<int>> = new Box<Box<int>>()",
            "type Tree<T> =Leaf|Node( item:T )": "type Tree<T> = Leaf | Node(item: T)",
            "type Row={type:str=\"a\",tags:int?[]}": 'type Row = {type: str = "a", tags: int?[]}',
            "f(a??b,c>>>1_000,a<b,x  is  int?1:2)":
                "f(a ?? b, c >>> 1_000, a < b, x is int ? 1 : 2)",
            "for var i:=0 to<n{f(fun(a)=>g(a)or 0)}":
                "for var i := 0 to < n { f(fun(a) => g(a) or 0) }",
            'f( $"a  {{ {n:>4}  {m["k"]}",$`{ {x: 1} }` )':
                'f($"a  {{ {n:>4}  {m["k"]}", $`{ {x: 1} }`)',
        }.items():
            for source in [messy, tidy]:
                with self.subTest(source):
                    self.assertEqual(self.flowwing("fmt", "-", stdin=source),
                                     Outcome(0, tidy + "\n"))


if __name__ == "__main__":
    unittest.main()
