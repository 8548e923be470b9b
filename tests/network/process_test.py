#!/usr/bin/env python3
"""What a script's process gives to, and gets from, the processes around it."""

import os
import pty
import signal
import subprocess
import unittest
from pathlib import Path

from harness import FLOWWING, PATIENCE, TestCase, run, wait_until


def is_running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Children(TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.pids = self.folder / "pids"
        self.pids.touch()
        # It notes its pid. It ends by itself in the end, should a test fail.
        self.sleeper = f"sh -c 'echo $$ >>{self.pids}; exec sleep {2 * PATIENCE}' 2>/dev/null"

    def sleepers(self) -> list[int]:
        return [int(word) for word in self.pids.read_text().split()]

    def test_cancelling_ends_all_that_the_call_started(self) -> None:
        for command in ("{0} | {0}", "{0} >/dev/null & ({0}; true); true", "{0} & {0} &"):
            self.pids.write_text("")
            self.script("""bring file
                bring text
                var running := task::start(fun() -> nthg { sys::run(sys::getArg(1)) })
                while text::lines(file::readText(sys::getArg(2))).length() < 2 { sys::sleep(5) }
                running.cancel()""", command.format(self.sleeper), self.pids)
            wait_until(lambda: not any(map(is_running, self.sleepers())))

    def test_cancelling_spares_what_other_calls_started(self) -> None:
        lines = self.script("""bring process
            var running := task::start(fun() -> nthg { sys::run("sleep 100 | sleep 100") })
            sys::yield()
            var cat, _ := process::start(["cat"])
            running.cancel()
            var _ := running.join()
            cat.stdin.write("alive")
            println(cat.wait().stdout)""")
        self.assertEqual(lines, ["alive"])

    def test_ctrl_c_reaches_a_pipeline(self) -> None:
        keyboard, terminal = pty.openpty()
        command = ["setsid", "--ctty", FLOWWING, str(self.save("sys::run(sys::getArg(1))")),
                   f"{self.sleeper} | {self.sleeper}"]
        with subprocess.Popen(command, stdin=terminal,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)):
            wait_until(lambda: len(self.sleepers()) == 2)
            os.write(keyboard, b"\x03")
            wait_until(lambda: not any(map(is_running, self.sleepers())))
        os.close(keyboard)
        os.close(terminal)

    def test_blocked_signals_are_neither_waited_for_in_vain_nor_passed_on(self) -> None:
        script = self.save("""bring process
            print(process::run(["grep", "SigBlk", "/proc/self/status"]).stdout)
            var signals := new task::Channel(1)
            sys::onSignal("SIGUSR1", fun() -> nthg { signals.send(true) })
            sys::run("kill -USR1 " + sys::pid())
            println(signals.receive())""")
        result = run("env", "--block-signal=CHLD,USR1,USR2", FLOWWING, script)
        self.assertEqual(result.stdout, b"SigBlk:\t0000000000000000\ntrue\n")

    def test_a_child_gets_the_first_limit_on_descriptors(self) -> None:
        script = self.save('print(sys::exec("ulimit -Sn; ulimit -Hn"))')
        self.assertEqual(run("prlimit", "--nofile=100:200", FLOWWING, script).stdout, b"100\n200\n")

    def test_a_program_is_sought_in_each_folder_of_the_path(self) -> None:
        for name in ("true", "forbidden", "shapeless"):
            (self.folder / name).write_text("echo ran")
        (self.folder / "shapeless").chmod(0o700)
        lines = self.script("""bring process
            for var name in ["true", "forbidden", "shapeless", "missing", ""] {
              var output, result := process::run([name])
              println(output.status, " ", result.details)
            }""", PATH=f"/nowhere:{self.folder}:/usr/bin")
        self.assertEqual([line.lower() for line in lines],
                         ["0 ", "-1 permission denied", "-1 exec format error",
                          *["-1 no such file or directory"] * 2])


class ClosedOutput(TestCase):
    def test_a_closed_pipe_ends_a_printer_quietly(self) -> None:
        listening = "var listener, _ := net::listen(0)\n"
        for options, source in [
            ("", "while true { println(1) }"),
            ("", "task::start(fun() -> nthg { while true { println(1) } })"),
            ("", "println(1)"),
            ("", "println(1) sys::exit(0)"),
            ("--workers 2", listening + "while true { println(1) }"),
        ]:
            unread, output = os.pipe()
            os.close(unread)
            result = subprocess.run([FLOWWING, "run", *options.split(), self.save(source)],
                                    stdout=output, stderr=subprocess.PIPE, timeout=PATIENCE)
            os.close(output)
            self.assertEqual((result.returncode, result.stderr), (141, b""), source)


if __name__ == "__main__":
    unittest.main()
