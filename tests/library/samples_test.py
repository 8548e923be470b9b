#!/usr/bin/env python3
"""Runs the samples that need no network, and the library's benchmark."""

import json
import os
import subprocess
import re
import unittest
from pathlib import Path

from scripting import FLOWWING, Outcome, ScriptTest

SAMPLES = Path("samples").absolute()


class Samples(ScriptTest):
    def launch(self, name: str, *arguments: object) -> "subprocess.Popen[str]":
        return self.start(FLOWWING, "run", SAMPLES / f"{name}.fw", *arguments)

    def outcome(self, name: str, *arguments: object, stdin: str = "") -> Outcome:
        return self.finish(self.launch(name, *arguments), stdin)

    def rows(self, name: str, *arguments: object) -> list[list[str]]:
        outcome = self.outcome(name, *arguments)
        self.assertEqual(outcome, Outcome(0, outcome.output))
        return [line.split() for line in outcome.output.splitlines()]

    def test_log_report(self) -> None:
        rows = self.rows("log_report")
        self.assertEqual(" ".join(rows[0]), "10 requests, 21.0 KiB sent, 1 lines not understood")
        busiest = rows.index(["Busiest", "pages"])
        self.assertEqual(rows[busiest + 1:busiest + 3],
                         [["/", "3", "#" * 12], ["/search", "2", "#" * 8]])

    def test_log_report_reads_any_line_ends(self) -> None:
        entry = '::1 - - [01/Jan/2027:10:00:00 +0000] "GET / HTTP/1.1" 200 512'
        rows = self.rows("log_report", self.write("log", f"\ufeff{entry}\r{entry}\r\n \n\n{entry}"))
        self.assertEqual(" ".join(rows[0]), "3 requests, 1.5 KiB sent, 0 lines not understood")

    def test_overlap(self) -> None:
        self.assertCountEqual(map(" ".join, self.rows("overlap")), [
            "tick 1", "tick 2", "tick 3", "read 248893 bytes", "the child ended"])

    def test_csv_report(self) -> None:
        self.assertEqual(self.rows("csv_report")[1:], [
            ["North", "3", "2104.25", "701.42", "1250.50"],
            ["South", "2", "1295.75", "647.88", "1250.50"],
            ["Zürich", "1", "899.00", "899.00", "899.00"],
        ])

    def test_csv_report_reads_what_a_spreadsheet_saves(self) -> None:
        self.write("saved.csv", '\ufeff"who";paid\r\nal;2\r\nal;3\r\n;\r\n')
        self.assertEqual(self.rows("csv_report", "saved.csv", "who", "paid", ";")[1:],
                         [["al", "2", "5.00", "2.50", "3.00"]])

    def test_csv_report_names_a_bad_cell(self) -> None:
        self.write("bad.csv", 'who,paid\nal,2\nbo,"1,5"\n')
        self.assertEqual(self.outcome("csv_report", "bad.csv", "who", "paid"),
                         Outcome(1, "", 'Error: Not a number: "1,5" (Details: bad.csv, line 3)\n'))

    def test_json_query(self) -> None:
        users = SAMPLES / "data/users.json"
        self.assertEqual(self.rows("json_query", users, "users.*.id"), [[str(2**53 + 1)], ["2"]])
        self.assertEqual(self.rows("json_query", users, "users.1.name"), [['"Zoë"']])
        pretty = json.dumps(json.loads(users.read_text()), indent=2, ensure_ascii=False)
        self.assertEqual(self.outcome("json_query", users), Outcome(0, pretty + "\n"))

    def test_a_missing_file_stops_each_sample(self) -> None:
        for name, *rest in [["csv_report", "a", "b"], ["diff", "absent"], ["json_query"],
                            ["log_report"], ["site", "out"], ["watch"], ["word_count"]]:
            with self.subTest(name):
                outcome = self.outcome(name, "absent", *rest)
                self.assertEqual(outcome[:2], (1, ""))
                self.assertRegex(outcome.errors, rf"(?s)^Runtime Error: .*absent.*{name}\.fw:")

    def test_grep(self) -> None:
        self.write("notes/a.txt", "one\nTwo\n")
        self.write("notes/old/b.txt", "two\r\n")
        self.assertEqual(self.outcome("grep", "-i", "^two$", "notes"),
                         Outcome(0, "notes/a.txt:2:Two\nnotes/old/b.txt:1:two\n"))
        self.assertEqual(self.outcome("grep", r"\d", stdin="a\nb2\n"), Outcome(0, "b2\n"))
        self.assertEqual(self.outcome("grep", "three", "notes"), Outcome(1, ""))
        self.assertEqual(self.outcome("grep", "(", "notes").status, 2)

    def test_diff(self) -> None:
        self.write("old", "a\nb\nc\n")
        self.write("new", "a\nc\nd\n")
        self.assertEqual(self.outcome("diff", "old", "new"), Outcome(1, "-    2 b\n+    3 d\n"))
        self.assertEqual(self.outcome("diff", "old", "old"), Outcome(0, ""))

    def test_site(self) -> None:
        self.assertEqual(self.outcome("site"), Outcome(0, "Built 2 pages in public\n"))
        public = self.folder / "public"
        self.assertIn('<a href="posts/first-flight.html">the first flight</a>',
                      (public / "index.html").read_text())
        self.assertIn("<li>wind, <code>speed &gt; 10</code></li>\n</ul>\n<pre>\nif wind &lt; 10",
                      (public / "posts/first-flight.html").read_text())
        self.assertIn("Kites &amp; gliders", (public / "pages.html").read_text())
        self.assertTrue((public / "style.css").is_file())

    def test_site_keeps_text_as_text(self) -> None:
        self.write("in/a.md", '<b> [x](javascript:go) [y](a"b)')
        self.rows("site", "in", "out")
        self.assertIn('&lt;b&gt; x <a href="a&quot;b">y</a>',
                      (self.folder / "out/a.html").read_text())

    def test_watch(self) -> None:
        note = self.write("notes/todo", "")
        watcher = self.launch("watch", "notes", "ls notes | wc -l")
        self.assertEqual(self.read_line(watcher), "Watching notes")
        note.unlink()
        self.assertRegex(self.read_line(watcher), r"^\d\d:\d\d:\d\d removed todo$")
        self.assertEqual([self.read_line(watcher) for _ in range(2)], ["0", "exit status 0"])

    def test_word_count_overlaps_timers_and_reads(self) -> None:
        os.mkfifo(self.folder / "slow")
        self.write("quick", "one two\nthree\n")
        counter = self.launch("word_count", "slow", "quick")
        self.assertEqual(self.read_line(counter).split(), "2 lines 3 words quick".split())
        self.assertEqual(self.read_line(counter), "still reading slow")
        (self.folder / "slow").write_text("late")
        self.assertEqual(self.finish(counter).output.split()[-5:], "1 lines 1 words slow".split())

    def test_interpreter(self) -> None:
        self.assertEqual(self.outcome("interpreter"), Outcome(0, "6765\n42\n6\n"))

    def test_interpreter_names_the_line_of_a_mistake(self) -> None:
        for program, problem in {
            "print (1": "expected ), but found the end",
            "x = 1 +": "expected a name, but found the end",
            "while 1 { @ }": "expected a name, but found @",
            "print x": "x has no value",
            "print 1 / (2 - 2)": "division by zero",
            "print f()": "there is no function f",
            "def f(a, b) { } print f(1)": "f takes (a, b)",
            "def f() { return f() } print f()": "the calls are too deep",
        }.items():
            self.assertEqual(self.outcome("interpreter", self.write("bad", f"# A\r\n{program}")),
                             Outcome(1, "", f"Error: line 2: {problem}\n"))

    def plan(self, *command: str) -> list[str]:
        return [*map(" ".join, self.rows("route_planner", SAMPLES / "data/network.csv", *command))]

    def test_route_planner(self) -> None:
        self.assertEqual(self.plan("fastest", "harbour", "airport"), [
            "walk Harbour to Market 6 min", "Red line Market to Stadium 11 min",
            "Blue line Stadium to Airport 12 min", "37 min, 2 changes, fare 7.00"])
        self.assertEqual(self.plan("simplest", "Airport", "Harbour"),
                         ["bus 12 Airport to Harbour 1 h 10", "1 h 10, 0 changes, fare 3.00"])
        self.assertEqual(self.plan("cheapest", "Harbour", "Museum"),
                         ["walk Harbour to Museum 26 min", "26 min, 0 changes, fare 0.00"])
        self.assertEqual(self.plan("within", "Harbour", "14"),
                         ["0 min Harbour", "6 min Market", "14 min Central"])
        self.assertEqual(self.plan("zones")[1:], ["2: Lighthouse, Village"])

    def test_route_planner_refuses_what_it_cannot_plan(self) -> None:
        network = SAMPLES / "data/network.csv"
        self.write("bad.csv", "from,to,mode,name,minutes,cents\na,b,walk,,-1,0\n")
        for *arguments, problem in [
            (network, "fastest", "Harbour", "Village", "Nothing goes from Harbour to Village"),
            (network, "fastest", "Harbour", "Moon", "There is no stop Moon"),
            ("bad.csv", "zones", "-1 is out of range (Details: bad.csv, line 2)"),
        ]:
            self.assertEqual(self.outcome("route_planner", *arguments),
                             Outcome(1, "", f"Error: {problem}\n"))

    def test_invoice_report(self) -> None:
        lines = [*map(" ".join, self.rows("invoice_report"))]
        self.assertEqual(lines[0], "2024-04-15: 4 invoices, 4,473.32 billed, 3,176.12 owed")
        for line in ["Kite & Co 2 1,407.42 110.22", "A-102 Zürich Gliders 40 2,918.90",
                     "Kite 45 1,004.50", "5% 142.02 7.10"]:
            self.assertIn(line, lines)
        self.assertIn(["Overdue:", "none"],
                      self.rows("invoice_report", SAMPLES / "data/invoices.csv", "2024-02-09"))

    def test_invoice_report_names_a_bad_cell(self) -> None:
        self.write("bad.csv", (SAMPLES / "data/invoices.csv").read_text().replace("1.99", "1.999"))
        self.assertEqual(self.outcome("invoice_report", "bad.csv"), Outcome(
            1, "", 'Error: Not an amount: "1.999" (Details: bad.csv, line 3)\n'))

    def test_the_speed_sweep_runs_every_case(self) -> None:
        scripts = [path.absolute() for path in Path("tests/bench/sweep").glob("*.fw")
                   if path.stem != "measure"]
        for script in scripts:
            run = self.start(FLOWWING, "run", script, 20, "", "once")
            outcome = self.finish(run, "a line of standard input\n" * 60)
            self.assertEqual(outcome.status, 0, outcome.errors)
        cases = [name for script in scripts
                 for name in re.findall(r'^(?:measure|each)\("(.*?)"', script.read_text(), re.M)]
        timings = (self.folder / "timings.tsv").read_text().splitlines()
        self.assertEqual([line.split("\t")[0] for line in timings], cases)


if __name__ == "__main__":
    unittest.main()
