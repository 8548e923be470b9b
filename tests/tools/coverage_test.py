#!/usr/bin/env python3
"""`flowwing test --coverage`."""

import re
import unittest
from pathlib import Path

from scripting import FLOWWING, Outcome, ScriptTest

# Each line that counts ends with how often the tests below run it.
SHAPES = """\
module [shapes]

type Shape = Square(side: int) | Dot

fun area(shape: Shape) -> int {
  switch shape {  /; 2
    case Square(side): return side * side  /; 2
    case Dot: return 0  /; 0
  }
}

fun sign(n: int) -> int {
  if n < 0 {  /; 1
    return -1  /; 0
  } or if n == 0 {  /; 1
    return 0  /; 0
  }
  return 1  /; 1
}

fun first<T>(items: T[]) -> T {
  for var item in items {  /; 2
    return item  /; 2
  }
  return items[0]  /; 0
}

fun neverCalled() -> nthg {
  println("never")  /; 0
}

fun neverInstantiated<T>(items: T[], shape: T) -> nthg {
  switch shape {  /; 0
    case Dot: items.map(fun(item) {  /; 0
      println(item)  /; 0
    })
  }
}

class Counter {
  var count := 0
  add() -> nthg { add(1) }  /; 0
  add(n: int) -> nthg {
    var left := n  /; 1
    while left > 0 {  /; 4
      left -= 1  /; 3
    }
  }
}
"""

TESTS = """\
bring shapes
bring test

fun test_area() {
  test::equal(shapes::area(shapes::Shape.Square(2)), 4)
  test::equal(shapes::first([1]) + shapes::sign(5), 2)
}

fun test_more() {
  test::equal(shapes::area(shapes::Shape.Square(3)), 9)
  test::equal(shapes::first(["a"]), "a")
  new shapes::Counter().add(3)
}
"""


class Coverage(ScriptTest):
    def cover(self, *words: str) -> Outcome:
        return self.finish(self.start(FLOWWING, "test", "--coverage", "out.info", *words))

    def records(self) -> dict[str, str]:
        text = (self.folder / "out.info").read_text()
        folder = re.escape(str(self.folder.resolve()))
        return dict(re.findall(f"SF:{folder}/(.*?)\n(.*?)end_of_record", text, re.DOTALL))

    def lines(self, name: str) -> dict[int, int]:
        return {int(line): int(times)
                for line, times in re.findall(r"^DA:(\d+),(\d+)$", self.records()[name], re.M)}

    def write_project(self) -> None:
        self.write("lib/shapes-module.fw", SHAPES)
        self.write("shapes_test.fw", TESTS)
        self.write("main.fw", 'println("no test brings this")\n')

    def test_each_line_and_function_is_counted_in_every_engine(self) -> None:
        self.write_project()
        expected = {number: int(line.rpartition("/; ")[2])
                    for number, line in enumerate(SHAPES.splitlines(), 1) if "/; " in line}
        for engine in ["--no-jit", "--jit-eager"]:
            with self.subTest(engine):
                self.assertEqual(self.cover(engine).status, 0)
                self.assertEqual(self.lines("lib/shapes-module.fw"), expected)
                self.assertEqual(
                    re.findall("FNDA:(.*)", self.records()["lib/shapes-module.fw"]),
                    ["2,area", "1,sign", "2,first", "0,neverCalled", "0,neverInstantiated",
                     "0,Counter.add", "1,Counter.add#2"])
                self.assertEqual(self.lines("main.fw"), {1: 0})

    def test_the_summary_is_as_the_manual_shows_it(self) -> None:
        self.write_project()
        [shown] = re.findall("```\n(File .*?)```", Path("docs/tools.md").read_text(), re.DOTALL)
        self.assertEqual(self.cover(), Outcome(0, shown + "2 passed, 0 failed\n"))

    def test_genhtml_accepts_the_file(self) -> None:
        self.write_project()
        self.cover()
        outcome = self.finish(self.start("genhtml", "-o", "html", "out.info"))
        self.assertEqual((outcome.status, outcome.errors), (0, ""))
        self.assertIn("(15 of 25 lines)", outcome.output)
        self.assertIn("(6 of 9 functions)", outcome.output)
        [page] = self.folder.glob("html/**/shapes-module.fw.gcov.html")
        self.assertRegex(page.read_text(), "(lineNoCov|tlaUNC).*println")

    def test_what_ran_counts_however_the_test_ends(self) -> None:
        self.write("exits.fw", '/; EXPECT_STATUS: 3\nbring sys\nsys::exit(3)\nprintln("after")')
        self.write("fails.fw", "fun test_it() {\n  println([1][1])\n  println(2)\n}")
        self.write("killed.fw",
                   'bring sys\nfun test_it() {\n  sys::run($"kill -9 {sys::pid()}")\n}')
        self.write("wrong.fw", "/; EXPECT_ERROR: not declared\nprintln(nothing)")
        self.write("unparsed.fw", "fun (")
        self.assertEqual(self.cover().status, 1)
        self.assertEqual({name: self.lines(name) for name in self.records()}, {
            "exits.fw": {3: 1, 4: 0}, "fails.fw": {2: 1, 3: 0}, "killed.fw": {3: 1}})

    def test_parallel_functions_and_tasks_count(self) -> None:
        self.write("a.fw", """bring parallel
            fun work(n: int) -> nthg {
              var square := n * n
            }
            fun test_it() {
              parallel::each([1000 fill 1], work)
              spawn work(2)
            }""")
        self.assertEqual(self.cover().status, 0)
        self.assertEqual(self.lines("a.fw")[3], 1001)

    def test_a_file_that_cannot_be_written_is_an_error(self) -> None:
        self.write_project()
        outcome = self.finish(self.start(FLOWWING, "test", "--coverage", "no/such.info"))
        self.assertEqual(outcome.status, 2)
        self.assertIn("cannot write no/such.info", outcome.errors)


if __name__ == "__main__":
    unittest.main()
