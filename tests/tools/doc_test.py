#!/usr/bin/env python3
"""`flowwing doc`, and `:doc` at the prompt."""

import re
import unittest

from scripting import FLOWWING, Outcome, ScriptTest

SHAPES = """/; Flat figures.
module [shapes]

/; Four equal sides.
/; Never a circle.
class Square extends Figure {
  /; In metres.
  var side: int
  var _cache: int
  init(side: int) -> nthg { self.side = side }
  /; In square metres.
  area() -> int => side * side
}
class Figure { name() -> str => "figure" }

/; Where it is.
type Point = {x: int, y: int}
const SIDES := 4
fun _hidden() {}
println("This never runs.")
"""
AREA = "fun shapes::Square.area() -> int\n    In square metres.\n"


class Doc(ScriptTest):
    def attempt(self, *name: str) -> Outcome:
        return self.finish(self.start(FLOWWING, "doc", *name))

    def doc(self, *name: str) -> str:
        outcome = self.attempt(*name)
        self.assertEqual(outcome, Outcome(0, outcome.output))
        return outcome.output

    def test_standard_names_of_each_kind(self) -> None:
        for name, page in {
            "text::words": "fun text::words(s: str) -> str[]\n    Splits at runs of white space.\n",
            "str.words": "fun str.words() -> str[]\n    Splits at runs of white space.\n",
            "map.has": "fun map.has(key: K) -> bool\n    Whether the key is there.\n",
            "list.count": "fun list.count(holds: [(T) -> bool]) -> int\n"
                          "    How many elements `holds` is true of.\n",
            "String": "fun String(value) -> str\n"
                      "    The text of a primitive, a variant or a `dyn`.\n",
            "File.close": "fun file::File.close() -> Err::Result\n    Flushes and closes it.\n",
            "net::Socket.available": "fun net::Socket.available() -> int\n"
                                     "    How many bytes can be read without waiting.\n",
            "vortex::Server.port": "fun vortex::Server.port() -> int\n"
                                   "    The port that it listens on.\n"}.items():
            self.assertEqual(self.doc(name), page)
        self.assertEqual(self.doc("math::abs").count("fun math::abs("), 4)
        self.assertIn("fun sys::isMain() -> bool\n", self.doc("isMain"))

    def test_every_public_standard_name_has_a_comment(self) -> None:
        modules = sorted(set(re.findall(r"^(\w+) +\S", self.doc(), re.M)))
        self.assertGreater(len(modules), 25)
        pages = {module: self.doc(module) for module in modules}
        for module in modules:
            for type in re.findall(r"^class (\w+)", pages[module], re.M):
                pages[f"{module}::{type}"] = self.doc(f"{module}::{type}")
        names = {f"{page}.{name}" if "::" in page else name if page == "builtin"
                 else f"{page}.{name}" if page in ("list", "str") else f"{page}::{name}"
                 for page, text in pages.items() if page != "map"
                 for name in re.findall(r"^  (?:fun )?(\w+)[(<:]" if "::" in page
                                        else r"^(?:fun|var|const|class|type) (\w+)", text, re.M)}
        names |= {"map::Map", *(f"map.{name}" for name in re.findall(r"^fun (\w+)", pages["map"],
                                                                     re.M))}
        self.assertGreater(len(names), 600)
        session = "".join(f':doc {name}\nprintln("====")\n' for name in sorted(names))
        shown = self.finish(self.start(FLOWWING, "repl"), session)
        self.assertEqual(shown.errors, "")
        self.assertEqual([name for name, page in zip(sorted(names), shown.output.split("====\n"))
                          if not re.match(r"(\S.*\n)+    \S", page)], [])

    def test_a_users_module(self) -> None:
        self.write("lib/shapes-module.fw", SHAPES.replace("\n", "\r\n"))
        self.assertEqual(self.doc("shapes"), "module [shapes]\n    Flat figures.\n\n"
                         "class Square extends Figure\n    Four equal sides.\n    Never a circle.\n"
                         "class Figure\n\n"
                         "type Point = {x: int, y: int}\n    Where it is.\nconst SIDES := 4\n")
        self.assertEqual(self.doc("shapes::Square").split("\n\n", 1)[1],
                         "  side: int\n      In metres.\n  new Square(side: int)\n\n"
                         "  fun area() -> int\n      In square metres.\n  fun name() -> str\n")
        self.assertEqual(self.doc("shapes::Square.area"), AREA)
        self.assertEqual(self.doc("area"), f"In lib/shapes-module.fw:\n{AREA}")

    def test_a_users_file(self) -> None:
        self.write("util.fw", "/; Twice as much.\nfun twice(n: int) -> int { return 2 * n }\n")
        page = "fun twice(n: int) -> int\n    Twice as much.\n"
        self.assertEqual(self.doc("util.fw"), f"util.fw\n\n{page}")
        self.assertEqual(self.doc("util.fw::twice"), page)
        self.write("bin/tool", "#!/usr/bin/env flowwing\r/; Twice as much.\r"
                               "fun twice(n: int) -> int => 2 * n\r")
        self.assertEqual(self.doc("bin/tool::twice"), page)

    def test_what_cannot_be_shown(self) -> None:
        self.write("shapes-module.fw", SHAPES)
        self.write("broken.fw", "fun f( {")
        for name, reason in {"nothing": "'nothing'", "shapes::_hidden": "nothing public",
                             "text::": "'text::'", "gone::f": "no module or file 'gone'",
                             "broken.fw": "broken.fw:1:", ".": "'.'", "::": "''"}.items():
            outcome = self.attempt(name)
            self.assertNotEqual(outcome.status, 0, name)
            self.assertIn(reason, outcome.errors)

    def test_at_the_prompt(self) -> None:
        self.write("shapes-module.fw", SHAPES.replace("println", "/;"))
        outcome = self.finish(self.start(FLOWWING, "repl"), "\n".join([
            "/; Twice as much.", "fun twice(n: int) -> int => 2 * n", ":doc twice",
            "bring shapes", "var tile := new shapes::Square(2)", ":doc tile.area", ":doc tile",
            ":doc Square.area", ":doc shapes::Point", ":doc gone"]))
        self.assertEqual(outcome.output, "fun twice(n: int) -> int\n    Twice as much.\n"
                         "fun area() -> int\n    In square metres.\nvar tile: shapes::Square\n"
                         f"In shapes-module.fw:\n{AREA}"
                         "type Point = {x: int, y: int}\n    Where it is.\n")
        self.assertIn("nothing public is called 'gone'", outcome.errors)


if __name__ == "__main__":
    unittest.main()
