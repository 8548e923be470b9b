#!/usr/bin/env python3
"""The language server, with Neovim as its client, and with messages that no client would send."""

import json
import os
import re
import subprocess
import unittest
from typing import Any

from scripting import FLOWWING, PATIENCE, ScriptTest

LIBRARY = """module [shapes]
class Square {
  var side := 1
  /; In square metres.
  area(scale: int = 1) -> int { return side * side * scale }
}
"""
MAIN = """bring shapes
bring text
var square := new shapes::Square()
fun show(label: str) {
  println("😀", label, square.area(), lable)
}
"""
GENERIC = """type Shape = Circle(radius: deci) | Empty
/; The greater of two.
fun larger<T>(a: T, b: T) -> T => a > b ? a : b
class Box<T> { var held: T }
var box, label := new Box<int>(), "a"
println(Shape.Circle(1), larger(1, 2), box.held, label.trim(), $"é {label:>4}")
println(larger(box, box))
"""


class WithNeovim(ScriptTest):
    def drive(self, *steps: list[object], main: str = MAIN) -> list[Any]:
        self.write("my project/shapes-module.fw", LIBRARY)
        self.write("my project/main.fw", main)
        self.write("steps.json", json.dumps(steps))
        client = os.path.abspath("tests/tools/lsp_client.lua")
        editor = subprocess.run(
            ["nvim", "--headless", "--clean", "-n", "my project/main.fw", "-S", client, "+qa!"],
            cwd=self.folder, env=dict(os.environ, FLOWWING=FLOWWING, HOME=str(self.folder)),
            stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=2 * PATIENCE)
        self.assertTrue((self.folder / "results.json").exists(), editor.stderr)
        return list(json.loads((self.folder / "results.json").read_text()))

    def test_diagnostics_follow_edits(self) -> None:
        first, _, mended = self.drive(["diagnostics", 1], ["edit", 4, "text::trim(label)"],
                                      ["diagnostics", 0])
        self.assertEqual(first, [[4, 40, "'lable' is not declared\nhint: did you mean 'label'?"]])
        self.assertEqual(mended, [])

    def test_hover(self) -> None:
        *hovers, blank = self.drive(*(["ask", "hover", 4, at] for at in [18, 25, 33, 0]))
        self.assertEqual([hover["contents"]["value"] for hover in hovers], [
            "var label: str", "var square: shapes::Square",
            "fun area(scale: int = 1) -> int\n\nIn square metres."])
        self.assertIsNone(blank)

    def test_definition(self) -> None:
        uses = [(4, 18), (4, 33), (2, 28), (0, 7)]
        places = self.drive(*(["ask", "definition", *at] for at in uses))
        folder = (self.folder / "my project").as_uri()
        self.assertEqual(
            [(place["uri"], place["range"]["start"]["line"]) for place in places],
            [(f"{folder}/main.fw", 3), *((f"{folder}/shapes-module.fw", n) for n in [4, 1, 0])])

    def test_completion_in_unfinished_lines(self) -> None:
        wanted = {"square.": ["area", "side"], "println(1 + la": ["label"], "shapes::": ["Square"],
                  "if text::pad": ["padLeft", "padRight"],
                  "[1].re": ["reduce", "removeAt", "reverse"],
                  "var r := {a: [square.s": ["side"], "whi": ["while"], "/; squ": [], '"squ': []}
        steps: list[list[object]] = []
        for line in wanted:
            steps += [["edit", 4, line], ["ask", "completion", 4, len(line)]]
        offered = [[item["label"] for item in items] for items in self.drive(*steps)[1::2]]
        self.assertEqual(dict(zip(wanted, offered)), wanted)

    def ask_about(self, method: str, *words: str) -> list[Any]:
        line = GENERIC.splitlines()[5].encode()
        return self.drive(*(["ask", method, 5, line.index(word.encode())] for word in words),
                          main=GENERIC)

    def test_an_error_in_a_generic_is_shown_there_and_at_its_use(self) -> None:
        errors, _, mended = self.drive(
            ["diagnostics", 2], ["edit", 6, ""], ["diagnostics", 0], main=GENERIC)
        self.assertEqual((sorted(line for line, _, _ in errors), mended), ([2, 6], []))
        for _, _, message in errors:
            self.assertIn("'>' does not work on Box<int> and Box<int>", message)

    def test_hover_on_cases_generics_string_methods_and_holes(self) -> None:
        hovers = self.ask_about("hover", "Circle", "larger", "held", "trim", "label:")
        self.assertEqual([hover and hover["contents"]["value"] for hover in hovers], [
            "Shape.Circle(radius: deci)", "fun larger<T>(a: T, b: T) -> T\n\nThe greater of two.",
            "held: int", "fun trim() -> str\n\nDrop Unicode's white space, such as a no-break "
            "space, from both ends or from one.", "var label: str"])

    def test_definition_of_cases_generics_and_names_in_holes(self) -> None:
        places = self.ask_about("definition", "Circle", "larger", "held", "label:")
        starts = [place and place["range"]["start"] for place in places]
        self.assertEqual([start and (start["line"], start["character"]) for start in starts],
                         [(0, 13), (2, 4), (3, 19), (4, 9)])

    def test_completion_of_cases_generics_string_methods_and_holes(self) -> None:
        wanted = {"Shape.": ["Circle", "Empty"], "larg": ["larger"], "box.": ["held"],
                  "label.trimS": ["trimStart"], "f([1].sortByK": ["sortByKey"],
                  'println($"a {lab': ["label"], 'println($"{box.h': ["held"], 'println($"lab': []}
        steps: list[list[object]] = []
        for line in wanted:
            steps += [["edit", 6, line], ["ask", "completion", 6, len(line)]]
        offered = [[item["label"] for item in items]
                   for items in self.drive(*steps, main=GENERIC)[1::2]]
        self.assertEqual(dict(zip(wanted, offered)), wanted)

    def test_renaming_in_a_file_that_is_not_open(self) -> None:
        lines = self.drive(["rename", 4, 33, "surface"])[0]
        self.assertEqual(lines, {name: text.replace("area", "surface").splitlines() for name, text
                                 in {"main.fw": MAIN, "shapes-module.fw": LIBRARY}.items()})

    def test_formatting(self) -> None:
        lines = self.drive(["edit", 4, 'println( "😀"+label )'], ["format"])[1]
        self.assertEqual(lines, [*MAIN.splitlines()[:4], '  println("😀" + label)', "}"])


class Protocol(ScriptTest):
    def answers(self, messages: list[str]) -> list[Any]:
        outcome = self.finish(self.start(FLOWWING, "lsp"), "".join(
            f"Content-Length: {len(body)}\r\n\r\n{body}" for body in messages))
        self.assertEqual(outcome.status, 0)
        replies = map(json.loads, re.split(r"Content-Length: \d+\s+", outcome.output)[1:])
        return [each for each in replies if "id" in each]

    def format_after(self, change: dict[str, Any]) -> Any:
        about: dict[str, Any] = {"textDocument": {"uri": "untitled:1", "text": "var  old := 1\n"}}
        return self.answers([json.dumps(message) for message in [
            {"method": "textDocument/didOpen", "params": about},
            {"method": "textDocument/didChange", "params": {**about, "contentChanges": [change]}},
            {"id": 1, "method": "textDocument/formatting", "params": about},
            {"id": 2, "method": "shutdown"}, {"method": "exit"}]])[0]

    def test_bad_messages_are_refused_and_the_server_goes_on(self) -> None:
        document = {"uri": "untitled:1", "text": "var n := 1"}
        far = {"textDocument": document, "position": {"line": 99, "character": 99}}
        messages = ["{", "[]", *map(json.dumps, [
            {"id": 1, "method": "unheard"}, {"id": 2, "method": "textDocument/hover"},
            {"id": 3, "method": "textDocument/hover", "params": far},
            {"method": "textDocument/didOpen", "params": 5},
            {"method": "textDocument/didOpen", "params": {"textDocument": document}},
            {"id": 4, "method": "textDocument/hover", "params": far},
            {"id": 5, "method": "shutdown"}, {"method": "exit"}])]
        got = [(each["id"], each.get("error", {}).get("code")) for each in self.answers(messages)]
        self.assertEqual(got, [(None, -32700), (None, -32600), (1, -32601), (2, -32602),
                               (3, -32602), (4, None), (5, None)])

    def test_formatting_keeps_an_edit_that_is_not_unicode(self) -> None:
        edits = self.format_after({"text": 'var  now := "\ud83d"+"!"\n'})["result"]
        self.assertEqual(
            [(edit["range"]["start"]["character"], edit["newText"]) for edit in edits],
            [(0, 'var now := "'), (14, '" + "!"\n')])
        self.assertEqual(edits[0]["range"]["end"], {"line": 0, "character": 13})

    def test_formatting_follows_a_change_of_a_range(self) -> None:
        word = {"start": {"line": 0, "character": 5}, "end": {"line": 0, "character": 8}}
        edits = self.format_after({"range": word, "text": "newer"})["result"]
        self.assertEqual([edit["newText"] for edit in edits], ["var newer := 1\n"])

    def test_a_malformed_change_does_not_bring_back_the_old_text(self) -> None:
        self.assertIn("not open", self.format_after({"text": 5})["error"]["message"])

    def test_unframed_input(self) -> None:
        outcome = self.finish(self.start(FLOWWING, "lsp"), "hello\r\n\r\n")
        self.assertEqual(outcome.status, 2)
        self.assertIn("Content-Length", outcome.errors)


if __name__ == "__main__":
    unittest.main()
