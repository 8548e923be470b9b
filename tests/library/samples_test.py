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
