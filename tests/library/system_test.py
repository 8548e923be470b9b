#!/usr/bin/env python3
"""The library against pipes, terminals and the system's limits."""

import os
import pty
import signal
import subprocess
import time
import unittest
from pathlib import Path

from scripting import FLOWWING, Outcome, ScriptTest


class SystemTest(ScriptTest):
    def command(self, source: str) -> list[object]:
        modules = "".join(f"bring {name}\n" for name in ("file", "io", "sys", "text")
                          if f"{name}::" in source)
        return [FLOWWING, "run", self.write("script.fw", modules + source)]

    def terminal(self) -> tuple[int, int]:
        ends = pty.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        return ends

    def fifo(self) -> Path:
        os.mkfifo(self.folder / "fifo")
        return self.folder / "fifo"


class Waiting(SystemTest):
    def assert_has_no_loop(self, source: str) -> None:
        script = self.start(*self.command(source + 'io::printLogln("ready") sys::sleep(600000)'))
        self.assertEqual(self.read_line(script), "ready")
        process = Path(f"/proc/{script.pid}")
        descriptors = [os.readlink(link) for link in (process / "fd").iterdir()]
        self.assertEqual([name for name in descriptors if name.startswith("anon_inode")], [])
        self.assertEqual(len(list((process / "task").iterdir())), 1)

    def test_sleeping_makes_no_loop_or_thread(self) -> None:
        self.assert_has_no_loop("sys::sleep(2) ")

    def test_files_without_tasks_make_no_loop_or_thread(self) -> None:
        self.assert_has_no_loop("""
            file::writeAtomic("a", text::repeat("line\\n", 500000))
            file::copy("a", "b")
            file::readText("b")
            file::walk(".")
            for var line in file::open("b") { }
        """)

    def test_a_sleeper_is_not_woken_before_its_time(self) -> None:
        script = self.start(*self.command("""
            fun wakes() -> int {
              var status, read := file::readText("/proc/self/status")
              return Int32(text::words(text::slice(status, text::indexOf(status, "voluntary")))[1])
            }
            var before := wakes()
            sys::sleep(300)
            println(wakes() - before)
        """))
        self.assertIn(int(self.finish(script).output), range(1, 10))

    def test_timers_run_while_a_task_reads_a_slow_fifo(self) -> None:
        fifo = self.fifo()
        script = self.start(*self.command("""
            fun read() -> nthg { println(file::readText("fifo")) }
            fun tick() -> nthg {
              for var i: int = 1 to 3 { sys::sleep(1) }
              io::printLogln("ticked")
            }
            spawn read()
            spawn tick()
        """))
        self.assertEqual(self.read_line(script), "ticked")
        fifo.write_text("at last")
        self.assertEqual(self.finish(script), Outcome(0, "at last\n"))

    def test_timers_run_while_a_task_waits_for_input(self) -> None:
        script = self.start(*self.command("""
            fun read() -> nthg { println(io::readLine()) }
            fun tick() -> nthg { sys::sleep(1) io::printLogln("ticked") }
            spawn read()
            spawn tick()
        """))
        self.assertEqual(self.read_line(script), "ticked")
        self.assertEqual(self.finish(script, "typed\n"), Outcome(0, "typed\n"))

    def test_exit_does_not_wait_for_a_fifo(self) -> None:
        self.fifo()
        script = self.start(*self.command("""
            fun read() -> nthg { file::readText("fifo") }
            fun leave() -> nthg { sys::sleep(1) sys::exit(3) }
            spawn read()
            spawn leave()
        """))
        self.assertEqual(self.finish(script), Outcome(3, ""))


class StandardStreams(SystemTest):
    READER = 'for var line in io::lines() { print("[", line, "]") }'

    def test_input_from_a_pipe(self) -> None:
        script = self.start(*self.command(self.READER))
        self.assertEqual(self.finish(script, "\ufeffa\r\nb"), Outcome(0, "[a][b]"))

    def test_input_from_a_file(self) -> None:
        with self.write("input", "a\nb\n").open("rb") as stdin:
            script = self.start(*self.command(self.READER), stdin=stdin)
        self.assertEqual(self.finish(script), Outcome(0, "[a][b]"))

    def test_input_in_utf16_is_refused(self) -> None:
        (self.folder / "input").write_bytes("a\nb\n".encode("utf-16"))
        for reader in self.READER, "var _, read := io::readLine() read.orExit()":
            with (self.folder / "input").open("rb") as stdin:
                outcome = self.finish(self.start(*self.command(reader), stdin=stdin))
            self.assertEqual(outcome[:2], (1, ""))
            self.assertRegex(outcome.errors, "UTF-16 text.*text::decode")

    def test_input_from_a_terminal(self) -> None:
        keyboard, device = self.terminal()
        script = self.start(*self.command(self.READER), stdin=device)
        os.write(keyboard, b"a\nb\n\x04")
        self.assertEqual(self.finish(script), Outcome(0, "[a][b]"))
        self.assertTrue(os.get_blocking(device))

    def test_input_that_is_closed(self) -> None:
        script = self.start("sh", "-c", 'exec "$@" <&-', "sh", *self.command(self.READER))
        self.assertEqual(self.finish(script), Outcome(0, ""))

    def test_a_prompt_shows_before_the_wait(self) -> None:
        script = self.start(*self.command('println("name?") println(io::readLine())'))
        self.assertEqual(self.read_line(script), "name?")
        self.assertEqual(self.finish(script, "Ada\n"), Outcome(0, "Ada\n"))

    def test_colour_on_a_terminal(self) -> None:
        for setting, shown in ("-uNO_COLOR", b"\x1b[31mx\x1b[0m"), ("NO_COLOR=1", b"x"):
            screen, device = self.terminal()
            command = self.command('io::printLog("x", "red")')
            self.finish(self.start("env", setting, *command, stdout=device))
            self.assertEqual(os.read(screen, 100), shown)

    def test_arguments(self) -> None:
        script = self.start(*self.command("print(sys::args(), sys::getArgCount())"), "--", "-a", "")
        self.assertEqual(self.finish(script), Outcome(0, '[ "-a", "" ]3'))


class Files(SystemTest):
    def test_a_buffer_is_flushed_however_the_program_ends(self) -> None:
        for ending, status in ("", 0), ("sys::exit(7)", 7), ('Int32("x")', 1):
            command = self.command(f'file::open("out", "w").write("{status}") {ending}')
            self.assertEqual(self.finish(self.start(*command)).status, status)
            self.assertEqual((self.folder / "out").read_text(), str(status))

    def test_a_loss_at_collection_is_reported(self) -> None:
        outcome = self.finish(self.start(*self.command("""
            for var i: int = 1 to 3 { file::open("/dev/full", "w").write("x") }
            sys::collect()
            sys::exit(0)
        """)))
        loss = "Error: Failed to write to file: /dev/full (Details: no space left on device)\n"
        self.assertEqual(outcome, Outcome(1, "", 3 * loss))

    def test_a_failed_atomic_write_keeps_the_old_file(self) -> None:
        self.write("kept", "old")
        outcome = self.finish(self.start("prlimit", "--fsize=1000", *self.command("""
            var result := file::writeAtomic("kept", text::repeat("x", 5000))
            print(result.details, " ", file::readText("kept"), " ", file::listDir("."))
        """)))
        self.assertEqual(outcome, Outcome(0, 'file too large old [ "kept", "script.fw" ]'))

    def test_dropped_files_give_their_descriptors_back(self) -> None:
        outcome = self.finish(self.start("prlimit", "--nofile=64", *self.command("""
            var ballast: str[] = [300000 fill text::repeat("x", 20)]
            for var i: int = 1 to 10000 {
              file::open("out", "a").write("x").orExit()
              new file::File("out").open("r").orExit()
            }
        """)))
        self.assertEqual(outcome, Outcome(0, ""))
        self.assertEqual((self.folder / "out").stat().st_size, 10000)


class Signals(SystemTest):
    BUSY = """
        file::open("out", "w").write("in a file")
        print("printed")
        io::printErrorLogln("ready")
        print(" and then buffered")
        file::writeText("ready", "")
        while true { }
    """

    def start_busy(self, *prefix: str) -> "subprocess.Popen[str]":
        (self.folder / "ready").unlink(missing_ok=True)
        script = self.start("env", *prefix, *self.command(self.BUSY))
        while script.poll() is None and not (self.folder / "ready").exists():
            time.sleep(0.01)
        return script

    def test_a_busy_script_loses_nothing_to_one(self) -> None:
        for number in signal.SIGHUP, signal.SIGINT, signal.SIGTERM:
            script = self.start_busy("--default-signal")
            script.send_signal(number)
            self.assertEqual(self.finish(script),
                             Outcome(-number, "printed and then buffered", "ready\n"))
            self.assertEqual((self.folder / "out").read_text(), "in a file")

    def test_one_that_was_ignored_stays_so(self) -> None:
        script = self.start_busy("--ignore-signal=HUP")
        script.send_signal(signal.SIGHUP)
        script.send_signal(signal.SIGTERM)
        self.assertEqual(self.finish(script).status, -signal.SIGTERM)


if __name__ == "__main__":
    unittest.main()
