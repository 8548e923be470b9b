#!/usr/bin/env python3
"""The REPL, through a pipe and through a pseudo-terminal."""

import fcntl
import os
import pty
import re
import select
import signal
import socket
import subprocess
import termios
import unittest

from scripting import FLOWWING, PATIENCE, Outcome, ScriptTest

UP, LEFT, HOME, CTRL_C, CTRL_D = "\x1b[A", "\x1b[D", "\x01", "\x03", "\x04"


class Piped(ScriptTest):
    def enter(self, *lines: str, mode: str = "--jit-eager") -> Outcome:
        return self.finish(self.start(FLOWWING, "repl", mode), "\n".join(lines))

    def test_values(self) -> None:
        self.assertEqual(
            self.enter("1 + 2", '"a"', "var xs := [1, 2]", "xs.push(3)", "xs", "xs[0] = 5", "null",
                       "fun two() -> int, char { return 1, 'c' }", "two()", "({x: [1.5]})", "",
                       "/; nothing", ":type xs", ":type two()", ":type two", 'print("out")'),
            Outcome(0, '3\n"a"\n[ 1, 2, 3 ]\nnull\n1, \'c\'\n{ x: [ 1.5 ] }\n'
                       "int[]\nint, char\n[() -> int, char]\nout"))

    def test_a_result_says_what_it_holds(self) -> None:
        outcome = self.enter("bring Err", 'Err::error("gone")', "var unset: Err::Result unset")
        self.assertEqual(outcome, Outcome(0, "Error: gone\n(null)\n"))

    def test_compiled_code_sees_json_links_that_a_later_entry_assigns(self) -> None:
        outcome = self.enter(
            "bring json", "var array := json::newArray()",
            "for var i := 0 to 99 { array.push(json::newInt(i)) }",
            "fun look() -> int64 { return array.size() * 1000 + array.getAt(50).intVal }",
            "for var i := 1 to 100000 { look() }", "look()",
            "array.getAt(10).nextSibling = array.getAt(21)", "look()")
        self.assertEqual(outcome, Outcome(0, "100050\n90060\n"))

    def test_a_generic_takes_new_types_in_later_entries(self) -> None:
        for mode in ["--no-jit", "--jit-eager"]:
            self.assertEqual(self.enter(
                "fun twice<T>(value: T) -> T[] => [value, value]", "twice(1)",
                "class Box<T> { var held: T init(held: T) { self.held = held } }",
                "type Point = {x: int}", "var point: Point = {x: 2}", "twice(point)",
                "var box := new Box(twice('c'))", "box.held", ":type box", "(new Box(point)).held",
                "twice(3).map(fun(n) => n / 2)", mode=mode),
                Outcome(0, "[ 1, 1 ]\n[ { x: 2 }, { x: 2 } ]\n[ 'c', 'c' ]\nBox<char[]>\n"
                           "{ x: 2 }\n[ 1.5, 1.5 ]\n"))

    def test_a_failed_instantiation_leaves_nothing_behind(self) -> None:
        for generic, call in [("fun half<T>(n: T) -> T => n // 2", "half({})"),
                              ("class Half<T> { var n: T init(n: T) { self.n = n // 2 } }",
                               "(new Half({})).n")]:
            outcome = self.enter(generic, *map(call.format, ['"a"', 8, '"a"', "6l"]))
            self.assertEqual(outcome.output, "4\n3\n")
            self.assertEqual(outcome.errors.count("error[InvalidBinaryOperationWithTypes]"), 2)

    def test_variants_and_optionals_are_echoed(self) -> None:
        self.assertEqual(self.enter(
            "type Shape = Circle(radius: deci) | Named(name: str) | Empty", "Shape.Circle(2)",
            '[Shape.Named("a"), Shape.Empty]', "var name: str?", "name", 'name = "Al"', "name",
            '$"{name}!"', ":type name", '["a": 1].get("b") ?? 7', '"x".parseInt() or 0'),
            Outcome(0, 'Circle(2)\n[ Named("a"), Empty ]\nnull\n"Al"\n"Al!"\nstr?\n7\n0\n'))

    def test_an_entry_goes_on_after_an_arrow_or_a_bar(self) -> None:
        self.assertEqual(self.enter("type Light = Red |", "Green", "fun go() -> Light =>",
                                    "Light.Green", "$`{go()}", "{1 + 1}`.lines()"),
                         Outcome(0, '[ "Green", "2" ]\n'))

    def test_deep_nesting(self) -> None:
        outcome = self.enter(*(f"{'(' * depth}1{')' * depth}" for depth in [100_000, 2000]))
        self.assertEqual(outcome[:2], (1, "1\n"))

    def test_an_entry_goes_on_until_it_is_complete(self) -> None:
        self.assertEqual(
            self.enter("fun f(n: int) -> int", "{", "", "  return n +", "1", "}", "f(", "1)",
                       "if false { println(1) }", "else { println(`a", "b`) }"),
            Outcome(0, "2\na\nb\n"))
        self.assertIn("never closed", self.enter("fun f() {").errors)

    def test_a_redefined_function_takes_effect_in_its_callers(self) -> None:
        for mode in ["--no-jit", "--jit-eager", "--max-heap=100"]:
            self.assertEqual(self.enter(
                "fun unit() -> int { return 1 }",
                "fun sum() -> int { var n := 0 for var i := 1 to 100000 { n += unit() } return n }",
                "sum()", "sum()", "fun unit() -> int { return 2 }", "sum()",
                "fun unit() -> int { return 3 }", "sum()",
                'fun unit() -> str { return "other" }', "unit()", "sum()", mode=mode),
                Outcome(0, '100000\n100000\n200000\n300000\n"other"\n300000\n'))

    def test_variables_and_classes_can_be_redefined(self) -> None:
        self.assertEqual(self.enter(
            "var xs := [1]", "fun show() { println(xs) }", "var xs := [xs[0] + 1]", "show()",
            'var xs := "text"', "xs", "show()",
            "class A { name() -> str { return \"old\" } }", "var a := new A()",
            "fun ask(it: A) -> str { return it.name() }", "ask(a)",
            "class B extends A { name() -> str { return \"heir\" } }", "ask(new B())",
            "class A { name() -> str { return \"new\" } }", "new A().name() + a.name()"),
            Outcome(0, '[ 2 ]\n"text"\n[ 2 ]\n"old"\n"heir"\n"newold"\n'))

    def test_a_variable_declared_again_without_a_value_has_its_default(self) -> None:
        self.assertEqual(self.enter("var x := 5", "var x: int", "x"), Outcome(0, "0\n"))

    def test_a_failed_declaration_leaves_its_name_as_it_was(self) -> None:
        outcome = self.enter("var a: int = 1 % 0", "a", "var a: int = 1", 'var a: str = "" + 1 % 0',
                             "var b := 2 var c := 1 % 0", "fun a() { missing }", "a + b")
        self.assertEqual(outcome[:2], (1, "3\n"))
        self.assertIn("'a' is not declared", outcome.errors)

    def test_earlier_entries_stay_alive(self) -> None:
        outcome = self.enter('fun f(n: int) { println("a long constant", 1 % n) }', "bring sys",
                             "sys::collect()", "f(0)")
        self.assertEqual(outcome.output, "a long constant")
        self.assertIn('1 | fun f(n: int) { println("a long', outcome.errors)
        self.assertIn("at f (<entry 1>:1:44)", outcome.errors)

    def test_files(self) -> None:
        self.write("once.fw", 'println("once")\nvar items := [7]')
        self.write("load me.fw", "fun f() -> int { return 1 }\nf()")
        outcome = self.enter('bring "once.fw" missing', ":load load me.fw", 'bring "once.fw"',
                             "items[0] + f()", ":load missing.fw", ":wrong", ":time f()")
        self.assertRegex(outcome.output, r"\Aonce\n8\n1\n[\d.]+ ms\n\Z")
        self.assertIn("cannot read missing.fw", outcome.errors)
        self.assertIn("there is no command :wrong", outcome.errors)

    def test_a_module_is_set_up_though_its_entry_fails(self) -> None:
        self.write("fails.fw", "println(1 % 0)")
        for failure in 'bring "fails.fw"', "fun no_such_function() decl no_such_function()":
            outcome = self.enter(f"{failure} bring math", "bring math", "math::PI > 3")
            self.assertEqual(outcome[:2], (1, "true\n"))

    def test_tasks_survive_errors_and_deadlocks(self) -> None:
        outcome = self.enter(
            "bring task", "bring sys", "var channel := new task::Channel()",
            "fun worker() { for var n in channel { sys::sleep(1) println(n) } }", "spawn worker()",
            "spawn fun() { println(1 % 0) }()", "new task::Channel().receive()", ":tasks",
            "var sent := channel.send(5)")
        self.assertEqual(outcome.output, "task 1, worker (<entry 4>:1:5), waits for a task\n5\n")
        self.assertRegex(outcome.errors, r"(?s)Modulo by zero.*Deadlock")


class OnATerminal(ScriptTest):
    def setUp(self) -> None:
        super().setUp()
        self.keyboard, self.terminal = pty.openpty()
        self.addCleanup(os.close, self.keyboard)
        self.addCleanup(os.close, self.terminal)
        self.modes = termios.tcgetattr(self.terminal)
        self.launch()

    def launch(self) -> None:
        self.screen = ""
        self.process = self.enterContext(subprocess.Popen(
            [FLOWWING], stdin=self.terminal, stdout=self.terminal, stderr=self.terminal,
            cwd=self.folder, env={"HOME": str(self.folder), "TERM": "xterm"},
            start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)))
        self.addCleanup(self.process.kill)
        self.expect("fw> ")

    def expect(self, pattern: str) -> "re.Match[str]":
        while not (found := re.search(pattern, self.screen, re.S)):
            ready = select.select([self.keyboard], [], [], PATIENCE)[0]
            self.assertTrue(ready, f"no {pattern!r} in {self.screen!r}")
            self.screen += os.read(self.keyboard, 65536).decode(errors="replace")
        self.screen = self.screen[found.end():]
        return found

    def type(self, keys: str, answer: str = "") -> "re.Match[str]":
        os.write(self.keyboard, keys.encode())
        return self.expect(answer)

    def enter(self, keys: str, value: str = "") -> "re.Match[str]":
        return self.type(keys + "\r", rf"\n{value}\s*fw> ")

    def test_editing_and_history(self) -> None:
        self.enter(f'"aé!"{LEFT}{LEFT}\x7fλ{HOME}1 + ', '"1aλ!"')
        self.enter(f"{UP} + 2", '"1aλ!2"')
        self.type(CTRL_D)
        self.assertEqual(self.process.wait(PATIENCE), 0)
        history = self.folder / ".flowwing_history"
        self.assertEqual(history.read_text().count("\n"), 3)  # A heading, and each line once.
        self.assertEqual(history.stat().st_mode & 0o777, 0o600)
        self.launch()
        self.enter(UP, '"1aλ!2"')

    def test_completion(self) -> None:
        self.enter("class Shelf { var volumes := [3] }")
        self.enter("var bookcase := new Shelf()")
        self.type("println(bookc\t.v\t.le\t", "ngth")
        self.enter("())", "1")
        self.type("bring rege\t", "x")
        self.enter("")
        self.type("rege\tes\t", "cape")
        self.enter('("a")', '"a"')
        self.type("bookcase.volumes.p\t", r"pop +push")
        self.type(CTRL_C, r"\nfw> ")
        self.type(":ta\t", "sks")
        self.enter("", "No tasks.")

    def test_pasting(self) -> None:
        self.type("fun f() -> int {\r\tif true {\r\t\treturn 7\r\t}\r\telse { return 0 }\r}\r"
                  "var\tn := f()\rn * 6\r", r"\n42\s*fw> ")

    def test_interrupting(self) -> None:
        self.enter("bring sys")
        self.enter("var turns := 0l")
        self.type('while true { if (turns += 1) == 50000000 { println("h" + "ot") } }\r', "hot")
        self.type(CTRL_C, r"Interrupted.*fw> ")
        self.type('println("asl" + "eep") sys::sleep(1000000)\r', "asleep")
        self.type(CTRL_C, r"Interrupted.*fw> ")
        self.type("fun unfinished() {\r", r"\.\.\. ")
        self.type(CTRL_C, "fw> ")
        self.enter("sys::sleep(1) turns >= 50000000", "true")

    def test_a_server_answers_while_a_line_is_typed(self) -> None:
        def ask() -> bytes:
            with socket.create_connection(("127.0.0.1", port), PATIENCE) as client:
                return client.recv(100)

        self.enter("bring net")
        self.enter('fun greeting() -> str { return "hello" }')
        port = int(self.enter("var server, result := net::listen(0) server.port()", r"(\d+)")[1])
        self.enter("spawn fun() { while true { server.accept().write(greeting()) } }()")
        self.type("fun greeting() -> str {", "str {")
        self.assertEqual(ask(), b"hello")
        self.enter(' return "again" }')
        self.type(CTRL_C, "fw> ")
        self.assertEqual(ask(), b"again")
        self.enter(":tasks", "task 1, <closure> .*waits for I/O")

    def test_the_line_is_drawn_again_after_a_task_prints(self) -> None:
        def poke() -> None:
            socket.create_connection(("127.0.0.1", port), PATIENCE).close()

        self.enter("bring net")
        port = int(self.enter("var server := net::listen(0) server.port()", r"(\d+)")[1])
        self.enter('spawn fun() { server.accept() print("one") server.accept() println(1 % 0) }()')
        self.type("40 + ", r"40 \+ ")
        poke()
        self.expect(r"\r\x1b\[Jone\r\n\r?fw> 40 \+")
        poke()
        self.expect(r"\r\x1b\[J.*Modulo by zero.*\n\r?fw> 40 \+")
        self.enter("2", "42")

    def test_the_terminal_is_restored_on_every_exit(self) -> None:
        endings = [(CTRL_D, 0), (":quit\r", 0), ("bring sys sys::exit(3)\r", 3),
                   ("bring sys spawn fun() { sys::sleep(50) sys::exit(4) }()\r", 4),
                   ("", -signal.SIGTERM), ("", -signal.SIGHUP)]
        for keys, status in endings:
            self.assertNotEqual(termios.tcgetattr(self.terminal), self.modes)
            self.type(keys) if keys else self.process.send_signal(-status)
            self.assertEqual(self.process.wait(PATIENCE), status)
            self.assertEqual(termios.tcgetattr(self.terminal), self.modes)
            termios.tcflush(self.keyboard, termios.TCIFLUSH)
            self.launch()


if __name__ == "__main__":
    unittest.main()
