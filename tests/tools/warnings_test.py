#!/usr/bin/env python3
"""What `check` warns of, and what it lets through."""

import json
import re
import unittest
from pathlib import Path

from scripting import FLOWWING, Outcome, ScriptTest

MARK = re.compile(r"/; (\w+)$")


class Warnings(ScriptTest):
    def check(self, *words: object) -> Outcome:
        return self.finish(self.start(FLOWWING, "check", *words))

    def expect(self, source: str) -> None:
        """Each line that ends with the code of a warning gets that one, and no other gets any."""
        marked = [(number, mark[1]) for number, line in enumerate(source.split("\n"), 1)
                  if (mark := MARK.search(line))]
        plain = "\n".join(MARK.sub("", line) for line in source.split("\n"))
        for line_end in ["\n", "\r\n"]:
            self.write("a.fw", plain.replace("\n", line_end))
            found = json.loads(self.check("--json", "a.fw").output)
            self.assertEqual([(each["line"], each["code"]) for each in found], marked)

    def test_text_json_and_strict(self) -> None:
        self.write("a.fw", "fun f() {\n  var idle := 1\n}\nf()\n")
        text = ("a.fw:2:7: warning[UnusedName]: the variable 'idle' is never used\n"
                "    2 |   var idle := 1\n      |       ^^^^\n"
                "  hint: remove it, or name it '_idle' to keep it\n")
        self.assertEqual(self.check("a.fw"), Outcome(0, "", text))
        self.assertEqual(self.check("--strict", "a.fw"), Outcome(1, "", text))
        outcome = self.check("--json", "--strict", "a.fw")
        self.assertEqual((outcome.status, json.loads(outcome.output)[0]["severity"]),
                         (1, "warning"))
        self.assertEqual(self.finish(self.start(FLOWWING, "run", "a.fw")), Outcome(0, ""))

    def test_a_file_with_an_error_gets_no_warnings(self) -> None:
        self.expect("fun f() {\n  var count := 1\n  println(cuont)  /; VariableNotFound\n}")

    def test_only_the_named_files_get_them(self) -> None:
        self.write("lib.fw", "fun f() { var idle := 1 }")
        self.write("main.fw", 'bring "lib.fw"\nf()')
        self.assertEqual(self.check("--strict", "main.fw"), Outcome(0, ""))
        self.assertEqual(self.check(".").errors.count("warning["), 1)

    def test_a_file_that_another_brings_is_no_script(self) -> None:
        self.write("lib/noisy.fw", 'println("Loading")\nfun offered() {}')
        self.write("main.fw", 'bring "lib/noisy.fw"')
        self.assertEqual(self.check("--strict", "."), Outcome(0, ""))

    def test_our_samples_get_none(self) -> None:
        self.assertGreater(len(list(Path("samples").rglob("*.fw"))), 10)
        self.assertEqual(self.check("--strict", Path("samples").absolute()), Outcome(0, ""))

    def test_unused_locals(self) -> None:
        self.expect("""
            fun pair() -> int, int { return 1, 2 }
            fun f(ignored: int) -> int {
              var idle := 1  /; UnusedName
              var written := 1  /; UnusedName
              written += 1
              const SPARE := 3  /; UnusedName
              const SIZE := 2
              var _kept := 1
              var cells: int[SIZE]
              var first, second := pair()
              var captured, shown, counter, stepped := 1, 2, 0, 0
              for counter = 0 to 3 {}
              for var key, value in ["a": 1] {}
              var get := fun() => captured
              return cells[0] + first + get() + $"{shown}".length() + (stepped += 1)
            }""")

    def test_unused_locals_of_a_generic_that_nothing_uses(self) -> None:
        self.expect("""
            fun f<T>(items: T[], shape: T) -> T[] {
              var idle := 1  /; UnusedName
              var limit, tag := 1, 2
              switch shape { default: println(tag) }
              return items.filter(fun(item) => item > limit)
            }""")

    def test_unused_brings(self) -> None:
        self.write("lib.fw", "fun one() {}\nfun two() {}")
        self.write("effects.fw", "println(1)")
        self.expect("""
            bring math
            bring text  /; UnusedName
            bring "effects.fw"
            bring {one, two} from "lib.fw"  /; UnusedName
            one()
            var text := $"{math::PI}".trim()""")

    def test_file_level_names_that_no_other_file_can_want(self) -> None:
        self.expect("""
            var idle := 1  /; UnusedName
            fun helper() {}  /; UnusedName
            type Spare = {x: int}  /; UnusedName
            fun test_it() {}
            println("A script.")""")
        self.expect('var table: [str: int]\ntable["a"] = 1\nfun offered() {}')
        self.expect("bring sys\nfun offered() {}\nif sys::isMain() { println(1) }")
        self.expect("""module [m]
            fun _idle() {}  /; UnusedName
            fun _used() {}
            fun offered() { _used() }""")

    def test_unreachable_code(self) -> None:
        self.expect("""
            bring sys
            bring Err
            fun f(n: int) -> int {
              for var i := 1 to n {
                if i > 2 { break } else { continue }
                print(i)  /; UnreachableCode
                print(i)
              }
              while true { if n > 0 { break } }
              switch n { case 1: break default: return 0 }
              if n > 5 {
                Err::raise("no")
                return 0
              }
              return 1
              return 2  /; UnreachableCode
            }
            sys::exit(0)
            fun later() {}
            later()  /; UnreachableCode""")

    def test_a_path_with_no_return(self) -> None:
        self.expect("""
            bring Err
            type Light = Red | Green
            fun sign(n: int) -> int {  /; MissingReturn
              if n > 0 { return 1 } else if n < 0 { return -1 }
            }
            fun first(all: int[]) -> int {  /; MissingReturn
              for var each in all { return each }
            }
            var pick := fun(n: int) -> int { switch n { case 1: return 2 } }  /; MissingReturn
            fun both(n: int) -> int { if n > 0 { return 1 } else { return 2 } }
            fun all(it: Light) -> int { switch it { case Red: return 1 case Green: return 2 } }
            fun spin(n: int) -> int { while true { switch n { case 1: return 1 } } }
            fun raises() -> int { Err::raise("no") }
            fun fails() -> int { fail() }
            fun fail() { Err::raise("no") }
            fun untyped(n: int) { if n > 0 { return 1 } }
            fun unused<T>(value: T) -> T { return value }""")

    def test_self_assignment(self) -> None:
        self.expect("""
            var x, all := 1, [1, 2]
            fun next() -> int => x += 1
            x = x  /; SelfAssignment
            all[x] = all[x]  /; SelfAssignment
            all[0] = all[1]
            all[next()] = all[next()]
            x += x
            class Pet {
              var name: str
              init(name: str) { name = name }  /; SelfAssignment
              reset() { self.name = name }  /; SelfAssignment
              rename(name: str) { self.name = name }
              copy(other: Pet) { self.name = other.name }
            }""")

    def test_a_division_that_looks_like_a_comment(self) -> None:
        self.expect("""
            var count := 2
            fun old(n: int) -> int => n
            var a := 10   // count  /; DivisionAsComment
            var b := 10 //count  /; DivisionAsComment
            var c := 10
            // old(2)  /; DivisionAsComment
            var d := 10 // count
            var e := 10//count
            var f := (a + b)
                // count""")

    def test_a_shared_array(self) -> None:
        self.expect("""
            var first: int[2] = [1, 2]
            var backup: int[2] = first  /; SharedArray
            first[0] = 3
            var other: int[2] = [1, 2]
            var alias: int[2] = other
            var wider: int[3] = other
            wider[0] = 1
            fun f() {
              var copy: int[2] = other
              copy[0] = 1
            }""")

    def test_breaks_out_of_habit(self) -> None:
        self.expect("""
            for var i := 1 to 3 {
              switch i {
                case 1: { print(1) break }  /; BreakInSwitch
                default: { print(2) break }  /; BreakInSwitch
              }
            }
            for var i := 1 to 3 {
              switch i { case 1: { print("bye") break } case 2: print(2) default: break }
              switch i { case 1: break case 2: break default: print(3) }
            }
            switch 1 { case 1: { print(1) break } case 2: { print(2) break } }""")

    def test_text_that_prints_in_quotes(self) -> None:
        self.expect("""
            var name, count = "Ann", 1
            var meant: dyn = "Bob"
            var changed = ""
            changed = 5
            fun greet(who, times) {
              println("Hi ", who)  /; QuotedText
              println("Hi " + who, times)
            }
            println(name)  /; QuotedText
            println($"{name}", count, meant, changed)
            greet("Cy", 2)""")


if __name__ == "__main__":
    unittest.main()
