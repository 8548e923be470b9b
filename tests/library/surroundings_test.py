#!/usr/bin/env python3
"""What depends on where a script runs: terminals, processors and a second file system."""

import contextlib
import os
import pty
import subprocess
import tempfile
import termios
import unittest
from pathlib import Path

from scripting import FLOWWING, PATIENCE, Outcome, ScriptTest

PROGRESS = r"""bring io
println(io::isTerminal("stdin"), " ", io::isTerminal(), " ", io::isTerminal("stderr"))
var progress := new io::Progress(200000, "a\n\u{1b}long label")
for var i := 1 to 200000 { progress.advance() }
progress.finish()
progress.finish()
"""


class Terminals(ScriptTest):
    def test_a_bar_is_silent_in_a_pipe(self) -> None:
        outcome = self.finish(self.start(FLOWWING, self.write("bar.fw", PROGRESS)))
        self.assertEqual(outcome, Outcome(0, "false false false\n"))

    def test_a_bar_stays_on_one_line_of_a_terminal(self) -> None:
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        termios.tcsetwinsize(theirs, (24, 54))
        with subprocess.Popen([FLOWWING, self.write("bar.fw", PROGRESS)], stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=theirs,
                              env=os.environ | {"TERM": "xterm"}) as process:
            os.close(theirs)
            shown = b""
            with contextlib.suppress(OSError):
                while piece := os.read(ours, 4096):
                    shown += piece
            self.assertEqual(process.communicate(timeout=PATIENCE)[0], b"false false true\n")
        self.assertTrue(shown.startswith(b"\ra  long labe [" + b" " * 24 + b"]   0% 0/"), shown)
        self.assertTrue(
            shown.endswith(b"\ra  long [" + b"#" * 24 + b"] 100% 200000/200000\x1b[K\r\n"), shown)
        self.assertEqual(shown.count(b"\n"), 1)

    def test_cpu_count_follows_affinity(self) -> None:
        script = self.write("count.fw", "bring sys\nprintln(sys::cpuCount())")
        pinned = self.start("taskset", "--cpu-list", min(os.sched_getaffinity(0)), FLOWWING, script)
        self.assertEqual(self.finish(pinned), Outcome(0, "1\n"))


class MovingBetweenFileSystems(ScriptTest):
    def setUp(self) -> None:
        super().setUp()
        self.other = Path(self.enterContext(tempfile.TemporaryDirectory(dir="/dev/shm")))
        if self.other.stat().st_dev == self.folder.stat().st_dev:
            self.skipTest("there is no second file system")

    def move(self, source: str, target: object) -> str:
        script = self.write("move.fw", "bring file\nbring sys\n"
                            "print(file::move(sys::getArg(1), sys::getArg(2)).details)")
        outcome = self.finish(self.start(FLOWWING, script, source, target))
        self.assertEqual(outcome, Outcome(0, outcome.output))
        return outcome.output

    def test_a_file_replaces_the_target_and_keeps_its_mode_and_time(self) -> None:
        source, target = self.write("a", "new" * 4_000_000), self.other / "b"
        source.chmod(0o640)
        os.utime(source, ns=(1, 1_234_567_890_123))
        target.write_text("old")
        self.assertEqual(self.move("a", target), "")
        self.assertEqual((target.stat().st_mode & 0o777, target.stat().st_mtime_ns),
                         (0o640, 1_234_567_890_123))
        self.assertTrue(target.read_text() == "new" * 4_000_000)
        self.assertEqual((source.exists(), os.listdir(self.other)), (False, ["b"]))

    def test_a_tree_keeps_its_links(self) -> None:
        self.write("tree/deep/file", "text")
        (self.folder / "tree/link").symlink_to("missing")
        self.assertEqual(self.move("tree/", self.other / "tree"), "")
        self.assertEqual((self.other / "tree/deep/file").read_text(), "text")
        self.assertEqual(os.readlink(self.other / "tree/link"), "missing")
        self.assertFalse((self.folder / "tree").exists())

    def test_a_failure_changes_nothing(self) -> None:
        kept = self.write("tree/file", "text")
        (self.other / "full/inside").mkdir(parents=True)
        self.assertEqual(self.move("tree", self.other / "full"), "directory not empty")
        self.assertEqual(self.move("tree/file", f"{self.other}/new/"), "not a directory")
        self.assertIn("busy", self.move("tree/.", self.other / "new"))
        os.mkfifo(self.folder / "tree/pipe")
        self.assertIn("a pipe, socket or device", self.move("tree", self.other / "new"))
        self.assertEqual((kept.read_text(), os.listdir(self.other)), ("text", ["full"]))


if __name__ == "__main__":
    unittest.main()
