#!/usr/bin/env python3
"""What the language server does across the files of a project."""

import json
import re
import shutil
import subprocess
import unittest
from pathlib import Path
from typing import Any

from scripting import FLOWWING, ScriptTest

# In these, ‹ and › stand around each place of one name.
PROJECTS = {
    "a function, in brings and holes": {
        "util.fw": "fun ‹half›(n: int) -> int => n < 2 ? n : ‹half›(n // 2)  /; half",
        "a.fw": 'bring {‹half›} from "util.fw"\nprintln("😀half", $"{‹half›(4):>{‹half›(8)}}")',
        "sub/b.fw": 'bring "../util.fw"\nprintln([1].map(‹half›))\n{ var half := 1 print(half) }',
        "other.fw": "fun half() {}\nhalf()"},
    "a module's constant, above its declaration": {
        "m-module.fw": "module [m]\ntype Row = {cells: int[‹SIZE›], n: int = ‹SIZE›}\n"
                       "const ‹SIZE› := 3",
        "a.fw": "bring m\nvar SIZE := m::‹SIZE›\nprintln(SIZE)"},
    "a method and its overrides": {
        "base.fw": "class Pet { ‹say›() -> str => ``\n"
                   "  twice() -> str => ‹say›() + self.‹say›() }",
        "dog.fw": 'bring "base.fw"\n'
                  'class Dog extends Pet { ‹say›() -> str => super.‹say›() + "!" }\n'
                  'class Radio { say() {} }\nnew Radio().say()\nvar f := (new Dog()).‹say›',
        "cat.fw": 'bring "base.fw"\nclass Cat extends Pet { ‹say›() -> str => "m" }'},
    "methods that one generic calls": {
        "lib.fw": "fun total<T>(all: T[]) -> int => all.map(fun(x) => x.‹area›()).sum()\n"
                  "class A { ‹area›() -> int => 1 }\nclass B { ‹area›() -> int => 2 }",
        "a.fw": 'bring "lib.fw"\nfun f() -> int => total([new A()]) + total([new B()])'},
    "a generic method that is given a closure": {
        "a.fw": "class Box { ‹apply›<T>(f: [(int) -> T]) -> T => f(1) }\n"
                "println(new Box().‹apply›(fun(n) => n + 1))"},
    "a class's field": {
        "a.fw": "class A { var ‹n› := 1\n  init(n: int) { self.‹n› = n }\n  get() -> int => ‹n› }\n"
                "class B extends A { var ‹n›: int = 2 }\nvar b := new B(1)\nb.‹n› += 1"},
    "a record's field, through literals and conversions": {
        "p.fw": "type P = {‹x›: int, y: int}\ntype Q = {x: str}\nfun f(p: P) -> int => p.‹x›",
        "a.fw": 'bring "p.fw"\nvar all: P[] = [{‹x›: 1}]\nvar loose := {‹x›: 2}\n'
                'var q: Q = {x: ""}\nprintln(f(loose), loose.‹x›, all[0].‹x›, q.x)'},
    "a case": {
        "t.fw": "type Tree<T> = Leaf | ‹Node›(item: T)\ntype Node = {n: int}",
        "a.fw": 'bring "t.fw"\nvar t := Tree.‹Node›(1)\nvar u: Node\n'
                "switch t { case ‹Node›(n): print(n) case Leaf: {} }\n"
                "println(t is ‹Node›, t is Tree<int>.‹Node›)"},
    "a type": {
        "t.fw": "class ‹Pet› { init() {} }\nclass Dog extends ‹Pet› { var Pet: ‹Pet›? }",
        "a.fw": 'bring "t.fw"\nvar all: [str: ‹Pet›[]] = ["a": [new ‹Pet›()]]\n'
                'println(all["a"][0] is ‹Pet›)'},
    "a local": {
        "a.fw": 'var format := 1\nfun f(‹format›: int) {\n  defer println($"{‹format›:>3}")\n'
                "  spawn fun() { print(‹format›) }()\n}\nprintln(format)"},
    "a type parameter": {"a.fw": "fun id<‹T›>(x: ‹T›) -> ‹T›[] => [x]\nfun other<T>(x: T) {}"},
}


def position(text: str, offset: int) -> dict[str, int]:
    *above, line = text[:offset].split("\n")
    return {"line": len(above), "character": len(line.encode("utf-16-le")) // 2}


def offset_of(text: str, at: dict[str, int]) -> int:
    return next(offset for offset in range(len(text) + 1) if position(text, offset) == at)


def edited(text: str, edits: list[Any]) -> str:
    spans = [(offset_of(text, edit["range"]["start"]), offset_of(text, edit["range"]["end"]),
              edit["newText"]) for edit in edits]
    for start, end, new in sorted(spans, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def unmarked(text: str) -> str:
    return re.sub("[‹›]", "", text)


class Editor(ScriptTest):
    def setUp(self) -> None:
        super().setUp()
        self.server = self.enterContext(subprocess.Popen(
            [FLOWWING, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        self.addCleanup(self.server.kill)
        self.diagnostics: dict[str, list[Any]] = {}
        self.request("initialize", rootUri=self.folder.as_uri())

    def send(self, method: str, id: int | None = None, **parameters: object) -> None:
        assert self.server.stdin
        body = json.dumps({"id": id, "method": method, "params": parameters}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def request(self, method: str, **parameters: object) -> Any:
        """Gives the result, or else the error's message."""
        assert self.server.stdout
        self.send(method, 1, **parameters)
        while True:
            length = int(self.server.stdout.readline().split()[1])
            message = json.loads(self.server.stdout.read(length + 2))
            if "id" in message:
                return message["result"] if "result" in message else message["error"]["message"]
            self.diagnostics[self.name_of(message["params"]["uri"])] = (
                message["params"]["diagnostics"])

    def name_of(self, uri: str) -> str:
        return uri.removeprefix(self.folder.as_uri() + "/")

    def document(self, name: str) -> dict[str, str]:
        return {"uri": (self.folder / name).as_uri()}

    def open(self, name: str, text: str) -> None:
        self.send("textDocument/didOpen", textDocument={**self.document(name), "text": text})

    def close(self, name: str) -> None:
        self.send("textDocument/didClose", textDocument=self.document(name))

    def ask(self, method: str, text: str, name: str = "a.fw", **parameters: object) -> Any:
        """About the first ‹ in the text, which is opened for that."""
        self.open(name, unmarked(text))
        answer = self.request(f"textDocument/{method}", textDocument=self.document(name),
                              position=position(text, text.index("‹")), **parameters)
        self.close(name)
        return answer

    def actions(self, name: str) -> Any:
        """The diagnostics are up to date by the time that they are given."""
        everything = {"start": position("", 0), "end": {"line": 999, "character": 0}}
        return self.request("textDocument/codeAction", textDocument=self.document(name),
                            range=everything)

    def codes(self, name: str) -> list[str]:
        self.actions(name)
        return [each["code"] for each in self.diagnostics[name]]


class Renaming(Editor):
    def test_from_each_place_it_finds_and_changes_all(self) -> None:
        for title, files in PROJECTS.items():
            self.setUp()
            for name, text in files.items():
                self.write(name, unmarked(text))
            self.assertNotIn("error[", self.finish(self.start(FLOWWING, "check", ".")).errors)
            wanted = {name: re.sub("‹.*?›", "renamed", text) for name, text in files.items()
                      if "‹" in text}
            starts = [(name, unmarked(text[:mark.start()]) + text[mark.start():])
                      for name, text in files.items() for mark in re.finditer("‹", text)]
            for name, text in starts:
                with self.subTest(title, start=text):
                    answer = self.ask("rename", text, name, newName="renamed")
                    self.assertIsInstance(answer, dict)
                    changes = {self.name_of(uri): edits for uri, edits in answer["changes"].items()}
                    self.assertEqual({changed: edited(unmarked(files[changed]), edits)
                                      for changed, edits in changes.items()}, wanted)
                    self.assertEqual(len(self.ask("references", text, name)), len(starts))

    def test_references_without_the_declaration_and_to_the_library(self) -> None:
        self.write("b.fw", 'bring text\nprintln(text::trim(""))')
        found = self.ask("references", 'println("".‹trim())')
        self.assertEqual([self.name_of(each["uri"]) for each in found], ["a.fw", "b.fw"])
        found = self.ask("references", "var ‹n := 1\nprintln(n)",
                         context={"includeDeclaration": False})
        self.assertEqual([each["range"]["start"] for each in found], [{"line": 1, "character": 8}])
        self.assertEqual(self.ask("references", "/; ‹n"), [])

    def test_refusals(self) -> None:
        self.write("lib.fw", "fun taken() {}")
        self.write("both.fw", 'bring "a.fw"\nbring "lib.fw"')
        self.write("m-module.fw", "module [m]\nfun offered() {}")
        self.write("a.fw", "")
        for text, name, reason in [
            *(("var ‹a := 1", name, "is not a name") for name in ["", "1a", "a b", "é", " a"]),
            ("var ‹a := 1", "while", "is a keyword"),
            ("var ‹a := 1\nvar b := 2", "b", "error at a.fw:2: 'b' is already declared"),
            ("fun ‹f() {}", "taken", "error at both.fw:2"),
            ("var ‹a := 1\nfun f(b: int) => a", "b", "confused with the 'b' at a.fw:2"),
            ("var b := 1\nfun f(‹a: int) => a + b", "b", "confused with the 'b' at a.fw:2"),
            ("class A { m() {} }\nclass B extends A { ‹n() {} }", "m", "the 'm' at a.fw:1"),
            ("class A { ‹show(n: int) {}\n  m() { show(1) } }", "print", "built-in 'print'"),
            ("class A { ‹show() -> str => \"\" }", "toString", "meaning of its own"),
            ("class A { ‹init() {} }", "start", "meaning of its own"),
            ("type P = {‹x: int, y: int}", "y", "named twice"),
            ("bring m\nm::‹offered()", "_hidden", "error at a.fw:2"),
            ("bring m\n‹m::offered()", "n", "is a module"),
            ('println("".‹trim())', "strip", "standard library"),
            ("bring vec\nclass V extends vec::Vec { ‹size() -> int => 0 }", "n", "standard"),
            ("‹println(1)", "say", "built in"),
            ("/; ‹note", "b", "no name here"),
            ("fun ‹f() {}\nf(1 +)", "g", "no telling what the 'f' at a.fw:2"),
        ]:
            self.assertIn(reason, self.ask("rename", text, newName=name), text)
        self.assertIn("standard library", self.ask("prepareRename", 'println("".‹trim())'))
        self.assertEqual(self.ask("prepareRename", "var a‹b := 1")["start"]["character"], 4)

    def test_it_leaves_an_installed_library_alone(self) -> None:
        self.write("source/greet-module.fw", "module [greet]\nfun hello() {}")
        git = ["git", "-C", "source", "-c", "user.name=a", "-c", "user.email=a@example.com"]
        for command in [[*git, "init"], [*git, "add", "."], [*git, "commit", "-m", "First"],
                        [FLOWWING, "add", (self.folder / "source").as_uri()]]:
            self.assertEqual(self.finish(self.start(*command)).status, 0)
        shutil.rmtree(self.folder / "source")
        self.assertIn("installed library",
                      self.ask("rename", "bring greet\ngreet::‹hello()", newName="hi"))

    def test_it_passes_over_what_is_no_script(self) -> None:
        (self.folder / "loop.fw").symlink_to("loop.fw")
        (self.folder / "binary.fw").write_bytes(b"f\xff\0")
        self.assertEqual(len(self.ask("rename", "fun ‹f() {}", newName="g")["changes"]), 1)

    def test_it_goes_by_unsaved_text(self) -> None:
        self.write("lib.fw", "fun old() {}")
        self.open("lib.fw", "\n\nfun f() {}")
        changes = self.ask("rename", 'bring "lib.fw"\n‹f()', newName="g")["changes"]
        self.assertEqual(changes[self.document("lib.fw")["uri"]][0]["range"]["start"]["line"], 2)


class Diagnosing(Editor):
    def test_a_file_follows_the_unsaved_ones_that_it_brings(self) -> None:
        self.write("lib.fw", "fun f() {}")
        self.write("middle.fw", 'bring "lib.fw"\nfun g() { f() }')
        self.open("a.fw", 'bring "middle.fw"\ng()')
        self.assertEqual(self.codes("a.fw"), [])
        self.open("lib.fw", "fun other() {}")
        self.assertEqual(self.codes("a.fw"), ["FileContainsErrors"])
        self.close("lib.fw")
        self.assertEqual(self.codes("a.fw"), [])
        self.write("lib.fw", "")
        self.send("workspace/didChangeWatchedFiles", changes=[])
        self.assertEqual(self.codes("a.fw"), ["FileContainsErrors"])

    def test_a_file_that_was_never_saved_can_be_brought(self) -> None:
        self.open("a.fw", "bring fresh\nfresh::f()")
        self.assertEqual(self.codes("a.fw"), ["FileNotFound"])
        self.open("fresh-module.fw", "module [fresh]\nfun f() { var idle := 1 }")
        self.assertEqual((self.codes("a.fw"), self.codes("fresh-module.fw")), ([], ["UnusedName"]))
        warning = self.diagnostics["fresh-module.fw"][0]
        self.assertEqual((warning["severity"], warning["tags"]), (2, [1]))

    def test_quick_fixes(self) -> None:
        self.write("lib.fw", "fun f() {}\nfun g() {}")
        for before, after in {
            "var count := 1\nprintln(cuont)": "var count := 1\nprintln(count)",
            "println(True)": "println(true)",
            "bring text\nprintln(trim(``))": "bring text\nprintln(text::trim(``))",
            "/; Pi.\nprintln(math::PI)": "bring math\n/; Pi.\nprintln(math::PI)",
            "module [m]\nbring io\nvar n := math::PI\nio::flush()":
                "module [m]\nbring io\nbring math\nvar n := math::PI\nio::flush()",
            "println(1);": "println(1)",
            "# A note.": "/; A note.",
            "  n := 1": "  var n := 1",
            "var n := 1\nn++": "var n := 1\nn += 1",
            "var n: int := 1": "var n: int = 1",
            "def f() {}": "fun f() {}",
            "bring math\nprintln(1)": "println(1)",
            'bring {f, g} from "lib.fw"\ng()': 'bring {g} from "lib.fw"\ng()',
            "fun f() { var n := 1 }": "fun f() { var _n := 1 }",
            "fun f() -> int {\n  return 1\n  f()\n  f()\n}": "fun f() -> int {\n  return 1\n}",
            "class A { var n: int\n  init(n: int) { n = n } }":
                "class A { var n: int\n  init(n: int) { self.n = n } }",
            'var s = "a"\nprintln(s)': 'var s = "a"\nprintln($"{s}")',
        }.items():
            self.open("a.fw", before)
            fixes = [edited(before, *fix["edit"]["changes"].values())
                     for fix in self.actions("a.fw")]
            self.assertEqual(fixes, [after])
            self.open("a.fw", after)
            self.assertEqual(self.codes("a.fw"), [], after)


class Describing(Editor):
    def test_signature_help(self) -> None:
        before = ("bring math\ntype Shape = Box(width: int, height: int)\n"
                  "class Pet { init(name: str, tags: [str: int] = [:]) {} }\n"
                  "var pick: [(int, str) -> int]\nvar all := [1]\n")
        later = "\nfun pair<A, B>(first: A, join: [(A, B) -> int], last = 1) {}"
        for line, parameter in {
            "pair(‹": "first: A", "pair(1, ‹)": "join: [(A, B) -> int]",
            "pair<int, str>(math::abs(1), [1, (2 + ‹": "join: [(A, B) -> int]",
            'fun f() {\n  println(pair("a,b", null, ‹\n}': "last = 1",
            "new Pet(``, ‹)": "tags: [str: int] = [:]", "Shape.Box(1, ‹": "height: int",
            "math::pow(1, ‹": "exponent: deci", '"a".padLeft(‹)': "width: int",
            "all.insert(0, ‹": "value: T", "pick(1, ‹": "str", "pair(1)‹": None,
            "pair(1, fun(a, b) { ‹": None, "fun g(‹": None,
        }.items():
            help = self.ask("signatureHelp", before + line + later)
            if help:
                signature = help["signatures"][help["activeSignature"]]
                start, end = signature["parameters"][help["activeParameter"]]["label"]
            self.assertEqual(help and signature["label"][start:end], parameter, line)

    def test_hover_shows_what_doc_does(self) -> None:
        for text, name in {"bring file\nfile::‹stem(``)": "file::stem", "[1].‹pop()": "list.pop",
                           "``.‹words()": "str.words", "‹println()": "println",
                           "bring time\ntime::toDate(0).‹day": "time::Date.day",
                           "bring task\nnew task::Channel<int>().‹send(1)": "task::Channel.send",
                           "bring math\n‹math::PI": "math"}.items():
            comment = self.ask("hover", text)["contents"]["value"].split("\n\n")[1]
            page = self.finish(self.start(FLOWWING, "doc", name)).output
            self.assertIn(comment, " ".join(page.split()))

    def test_symbols(self) -> None:
        self.write("sub/b.fw", "module [b]\nfun setArea() {}\nfun other() {}")
        self.open("a.fw", "class A { var n: int\n  area() {} }\ntype L = On | Off\n"
                          "const C := 1\nf(")
        tree = self.request("textDocument/documentSymbol", textDocument=self.document("a.fw"))
        self.assertEqual([(each["name"], each["kind"], [part["name"] for part in each["children"]])
                          for each in tree],
                         [("A", 5, ["n", "area"]), ("L", 10, ["On", "Off"]), ("C", 14, [])])
        self.assertEqual([(each["name"], each["containerName"], Path(each["location"]["uri"]).name)
                          for each in self.request("workspace/symbol", query="aRa")],
                         [("area", "A", "a.fw"), ("setArea", "b", "b.fw")])


if __name__ == "__main__":
    unittest.main()
