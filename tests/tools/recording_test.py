#!/usr/bin/env python3
"""`run --trace`, `--profile` and `--virtual-time`."""

import json
import signal
import unittest
from typing import Any
from xml.etree import ElementTree

from scripting import FLOWWING, Outcome, ScriptTest

Event = dict[str, Any]


class RunTest(ScriptTest):
    def run_script(self, source: str, *options: str, name: str = "a.fw") -> Outcome:
        self.write(name, source)
        return self.finish(self.start(FLOWWING, "run", *options, name))


class Trace(RunTest):
    def arrows(self, events: list[Event]) -> set[tuple[str, str]]:
        """The names of the innermost slices that each arrow joins."""
        def slice_at(point: Event) -> str:
            around = [each for each in events if each["ph"] == "X"
                      and (each["pid"], each["tid"]) == (point["pid"], point["tid"])
                      and each["ts"] <= point["ts"] <= each["ts"] + each["dur"]]
            return str(max(around, key=lambda each: float(each["ts"]))["name"])
        starts = {each["id"]: each for each in events if each["ph"] == "s"}
        return {(slice_at(starts[each["id"]]), slice_at(each))
                for each in events if each["ph"] == "f"}

    def test_timeline(self) -> None:
        outcome = self.run_script("""
            bring sys bring file bring task
            var channel := new task::Channel()
            fun sleeper() { sys::sleep(200) channel.send(1) }
            fun receiver() { channel.receive() sys::collect() }
            fun writer() { file::writeAtomic("out", "text") }
            fun parent() { sys::exec("sleep 0.05") }
            spawn sleeper() spawn receiver() spawn writer() spawn parent()
            """, "--trace", "t.json", name='a"b.fw')
        self.assertEqual(outcome, Outcome(0, ""))
        events = json.loads((self.folder / "t.json").read_text())
        self.assertLessEqual({("<top level>", "sleeper"), ("timer", "sleeper"), ("job", "writer"),
                              ("sleeper", "receiver"), ("I/O event", "parent")},
                             self.arrows(events))
        named = {each["name"]: each for each in reversed(events)}
        self.assertLessEqual({"sleeps", "waits for a task", "waits for I/O", "major collection"},
                             {*named})
        self.assertEqual(named["sleeper"]["args"]["then"], "sleeps")
        self.assertEqual(named["sleeper"]["args"]["declared at"], 'a"b.fw:4:17')
        waits = [each["args"] for each in events if each["name"] == "wait"]
        self.assertTrue(any("bound ms" in details for details in waits))

    def test_is_whole_after_an_error_or_an_exit(self) -> None:
        for ending in ["println(1 % 0)", "sys::exit(1)", "missing"]:
            self.assertEqual(self.run_script(f"bring sys\n{ending}", "--trace", "t.json").status, 1)
            self.assertGreater(len(json.loads((self.folder / "t.json").read_text())), 0)

    def test_a_full_disk_fails_the_run(self) -> None:
        outcome = self.run_script("println(1)", "--trace", "/dev/full")
        self.assertEqual(outcome[:2], (1, "1\n"))
        self.assertIn("cannot write /dev/full", outcome.errors)


class Profile(RunTest):
    def shares(self) -> dict[str, float]:
        boxes = ElementTree.parse(self.folder / "p.svg").getroot().findall("{*}svg")
        return {box.findtext("{*}text", ""): float(box.attrib["width"][:-1]) for box in boxes}

    def test_time_goes_to_the_function_that_spent_it(self) -> None:
        outcome = self.run_script("""bring text
            fun busy() { var n := 1 for var i := 1 to 3000000 { n = Int32(n * 3 + i) } return n }
            fun idle() {}
            for var i := 1 to 20 { busy() idle() text::repeat("ab", 5000000) }
            """, "--profile", "p.svg", name="<i>&.fw")
        self.assertEqual(outcome, Outcome(0, ""))
        shares = self.shares()
        self.assertEqual(shares["<top level> (<i>&.fw:1)"], 100)
        self.assertGreater(shares["busy (<i>&.fw:2)"], shares.get("idle (<i>&.fw:3)", 0))
        self.assertIn("text::repeat", shares)

    def test_is_written_when_the_program_is_stopped(self) -> None:
        for wait in ["while true {}", "sys::sleep(1000000)"]:
            self.write("a.fw", f'bring sys\nprintln("ready")\nsys::sleep(1)\n{wait}')
            run = self.start(FLOWWING, "run", "--profile", "p.svg", "a.fw")
            self.assertEqual(self.read_line(run), "ready")
            run.send_signal(signal.SIGTERM)
            self.assertEqual(self.finish(run).status, 128 + signal.SIGTERM)
            self.assertIn("samples", (self.folder / "p.svg").read_text())


class VirtualTime(RunTest):
    def test_a_day_of_timers(self) -> None:
        outcome = self.run_script("""
            bring sys bring task bring time
            var start, ticks := time::now(), 0
            println(task::timeout(86400500, fun() {
              while true { sys::sleep(1000) ticks += 1 }
            }).message)
            println(ticks, " ", sys::nanos(), " ", time::now() - start)
            """, "--virtual-time")
        self.assertEqual(outcome.output.splitlines(),
                         ["Timed out after 86400500 ms", "86400 86400500000000 86400500"])

    def test_the_clock_waits_for_input_and_output(self) -> None:
        self.assertEqual(self.run_script("""
            bring sys bring task
            println(task::timeout(60000, fun() { sys::exec("sleep 0.05") }).isOk(), sys::nanos())
            println(task::timeout(50, fun() { sys::exec("exec sleep 600") }).isOk(), sys::nanos())
            sys::sleep(86400000)
            """, "--virtual-time"), Outcome(0, "true0\nfalse50000000\n"))


if __name__ == "__main__":
    unittest.main()
