#!/usr/bin/env python3
"""Files and databases against other processes, other users and the system's calls."""

import contextlib
import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import time
import unittest

from scripting import FLOWWING, PATIENCE, Outcome, ScriptTest

NOBODY = 65534
FILL = """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {})
          INSERT INTO t SELECT zeroblob(1000) FROM n"""


class DurabilityTest(ScriptTest):
    def command(self, source: str, *options: str) -> list[object]:
        modules = sorted(set(re.findall(r"\b(\w+)::", source)))
        script = self.write("script.fw", "".join(f"bring {name}\n" for name in modules) + source)
        return [FLOWWING, "run", *options, script]

    def run_script(self, source: str, *options: str) -> Outcome:
        return self.finish(self.start(*self.command(source, *options)))

    def connect(self, timeout: float = PATIENCE) -> "contextlib.closing[sqlite3.Connection]":
        return contextlib.closing(sqlite3.connect(self.folder / "a.db", timeout,
                                                  isolation_level=None))

    def query(self, sql: str) -> object:
        with self.connect() as database:
            return database.execute(sql).fetchone()[0]

    def resume(self, script: "subprocess.Popen[str]") -> None:
        assert script.stdin
        print(file=script.stdin, flush=True)


class Locks(DurabilityTest):
    def assert_is_locked(self, sql: str) -> None:
        with self.connect(timeout=0) as database:
            self.assertRaisesRegex(sqlite3.OperationalError, "locked", database.execute, sql)

    def test_reading_an_open_database_loses_no_row(self) -> None:
        script = self.start(*self.command("""
            var db, _ := sqlite::open("a.db")
            db.executeScript("PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 1 AS v").orExit()
            file::copy("a.db", "backup").orExit()
            file::readText("a.db-shm")
            println("copied")
            io::readLine()
            for var i := 2 to 10 { db.execute("INSERT INTO t VALUES (?)", [i]).orExit() }
            sys::exit(0)
        """))
        self.assertEqual(self.read_line(script), "copied")
        self.assertEqual(self.query("SELECT count(*) FROM t"), 1)
        self.assertEqual(self.finish(script, "\n"), Outcome(0, ""))
        self.assertEqual(self.query("SELECT count(*) FROM t"), 10)

    def test_connections_of_one_process_share_their_locks(self) -> None:
        with self.connect() as database:
            database.execute("CREATE TABLE t AS SELECT 1 AS v")
        script = self.start(*self.command("""
            fun pause(state: str) -> nthg {
              file::readText("a.db")
              println(state)
              io::readLine()
            }
            var reader, _ := sqlite::open("a.db", true)
            reader.executeScript("BEGIN; SELECT * FROM t").orExit()
            pause("reading")
            var writer, _ := sqlite::open("a.db")
            writer.executeScript("BEGIN IMMEDIATE; ROLLBACK").orExit()
            pause("reading")
            writer.executeScript("BEGIN; SELECT * FROM t").orExit()
            reader.close()
            pause("reading")
            writer.executeScript("INSERT INTO t VALUES (2); COMMIT").orExit()
            pause("idle")
        """))
        while (state := self.read_line(script)) == "reading":
            self.assert_is_locked("BEGIN EXCLUSIVE")
            self.resume(script)
        self.assertEqual(state, "idle")
        with self.connect(timeout=0) as database:
            self.assertEqual(database.execute("DELETE FROM t").rowcount, 2)

    def test_a_change_of_journal_mode_waits_for_a_writer(self) -> None:
        for call in "execute", "executeScript":
            with self.connect() as database:
                database.execute("PRAGMA journal_mode = DELETE")
                database.execute("BEGIN IMMEDIATE")
                script = self.start(*self.command(f"""
                    var db, _ := sqlite::open("a.db")
                    var changer := task::start(fun() -> nthg {{
                      db.{call}("PRAGMA journal_mode = WAL").orExit()
                    }})
                    sys::sleep(50)
                    println("waiting")
                    changer.join().orExit()
                """))
                self.assertEqual(self.read_line(script), "waiting")
            self.assertEqual(self.finish(script), Outcome(0, ""))
            self.assertEqual(self.query("PRAGMA journal_mode"), "wal")

    def test_a_failed_handler_gives_up_its_transaction(self) -> None:
        script = self.start(*self.command("""
            var db, _ := sqlite::open("a.db")
            db.execute("CREATE TABLE t (v)").orExit()
            var server := new vortex::Server()
            server.listen(0, "127.0.0.1").orExit()
            server.serve(fun(request: vortex::Request, response: vortex::Response) -> nthg {
              db.executeScript("BEGIN; INSERT INTO t VALUES (1)").orExit()
              println(Int32(request.path))
            })
        """))
        port = int(self.read_line(script).split()[-1])
        with socket.create_connection(("127.0.0.1", port), PATIENCE) as client:
            client.sendall(b"GET / HTTP/1.1\r\nHost: test\r\n\r\n")
            self.assertIn(b" 500 ", client.recv(1000))
            with self.connect(timeout=0) as database:
                self.assertEqual(database.execute("DELETE FROM t").rowcount, 0)


class Syncing(DurabilityTest):
    def assert_syncs_folder_after(self, step: str, source: str) -> None:
        tracer = "strace -fyo trace -e trace=/sync,/unlink,/rename -E ASAN_OPTIONS=detect_leaks=0"
        outcome = self.finish(self.start(*tracer.split(), *self.command(source)))
        self.assertEqual(outcome, Outcome(0, ""))
        calls = (self.folder / "trace").read_text().splitlines()
        last = max(i for i, call in enumerate(calls) if re.search(step, call))
        self.assertRegex(calls[last + 1], rf"sync\(\d+<{re.escape(str(self.folder.resolve()))}>")

    def test_a_commit(self) -> None:
        self.assert_syncs_folder_after("unlink.*a.db-journal", """
            sqlite::open("a.db").execute("CREATE TABLE t (v)").orExit()
        """)

    def test_a_commit_to_an_attached_file(self) -> None:
        self.assert_syncs_folder_after("unlink.*a.db-journal", """
            var db, _ := sqlite::open(":memory:")
            db.executeScript("ATTACH 'a.db' AS a; CREATE TABLE a.t (v)").orExit()
        """)

    def test_an_atomic_write(self) -> None:
        self.assert_syncs_folder_after("rename", 'file::writeAtomic("data", "x").orExit()')


class Ending(DurabilityTest):
    LARGE_WRITE = """
        var large := text::repeat("x", 50000000)
        task::start(fun() -> nthg { file::writeText("data", large) })
        task::start(fun() -> nthg { file::writeAtomic("other", large) })
        sys::yield()
    """

    def test_an_exit_or_a_signal_tears_no_write(self) -> None:
        for ending in "sys::exit(0)", 'io::printLogln("writing") while true { }':
            script = self.start(*self.command(self.LARGE_WRITE + ending))
            if self.read_line(script):
                script.send_signal(signal.SIGTERM)
            self.assertEqual(self.finish(script).errors, "")
            self.assertEqual((self.folder / "data").stat().st_size, 50000000)

    def test_processes_append_whole_lines(self) -> None:
        command = self.command("""
            var line := text::repeat(sys::args()[0], 3000000) + "\\n"
            task::start(fun() -> nthg { sys::sleep(600000) })
            for var i := 1 to 10 { file::appendText("log", line) }
            sys::exit(0)
        """)
        for script in [self.start(*command, letter) for letter in "ab"]:
            self.assertEqual(self.finish(script), Outcome(0, ""))
        lines = (self.folder / "log").read_text().splitlines()
        self.assertEqual(sorted(line.count("a") for line in lines), 10 * [0] + 10 * [3000000])


class Owners(DurabilityTest):
    def owned(self, content: str, mode: int) -> tuple[int, int, int]:
        """Makes the file `kept`, for another user if we may, and gives what must stay the same."""
        path = self.write("kept", content)
        if os.geteuid() == 0:
            with contextlib.suppress(OSError):  # A user namespace may have no other user.
                os.chown(path, NOBODY, NOBODY)
        path.chmod(mode)
        return self.owner_and_mode()

    def owner_and_mode(self) -> tuple[int, int, int]:
        info = (self.folder / "kept").stat()
        return info.st_uid, info.st_gid, info.st_mode

    def test_a_replaced_file_keeps_its_owner_and_mode(self) -> None:
        self.write("source", "new")
        for call in 'file::writeAtomic("kept", "new")', 'file::copy("source", "kept")':
            before = self.owned("old", 0o600)
            self.assertEqual(self.run_script(call + ".orExit()"), Outcome(0, ""))
            self.assertEqual((self.folder / "kept").read_text(), "new")
            self.assertEqual(self.owner_and_mode(), before)

    def test_so_does_one_that_a_tool_replaces(self) -> None:
        script = self.write("script.fw", "println(1)\n")
        for arguments in ["fmt", "kept"], ["build", str(script), "-o", "kept"]:
            before = self.owned("println( 1 )", 0o711)
            self.assertEqual(self.finish(self.start(FLOWWING, *arguments)).status, 0)
            self.assertNotEqual((self.folder / "kept").read_bytes(), b"println( 1 )")
            self.assertEqual(self.owner_and_mode(), before)

    def test_an_owner_that_cannot_be_kept_is_a_failure(self) -> None:
        if self.owned("old", 0o666)[0] != NOBODY or not shutil.which("setpriv"):
            self.skipTest("only root can make another user's file")
        command = self.command('print(file::writeAtomic("kept", "new").details)')
        outcome = self.finish(self.start("setpriv", "--bounding-set=-chown", *command))
        self.assertRegex(outcome.output, "could not keep its owner.*writeText")
        self.assertEqual((self.folder / "kept").read_text(), "old")
        self.assertEqual(sorted(os.listdir(self.folder)), ["kept", "script.fw"])


class Resources(DurabilityTest):
    def test_what_only_failed_tasks_held_is_closed(self) -> None:
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0), backlog=200))
        script = self.start(*self.command(f"""
            var none: int[]
            process::run(["true"])
            println(file::listDir("/proc/self/fd").length())
            for var i := 1 to 40 {{
              var _ := task::timeout(i % 2 == 0 ? 60000 : 5, fun() -> nthg {{
                var child, _ := process::start(["cat"])
                var peer, _ := net::connect("127.0.0.1", {listener.getsockname()[1]})
                var db, _ := sqlite::open("a.db")
                if i % 2 == 1 {{ sys::sleep(600000) }}
                println(none[0], child, peer, db)
              }})
            }}
            println("idle")
            sys::sleep(600000)
        """))
        allowed = int(self.read_line(script)) + 6  # A stale word may keep what one task held.
        self.assertEqual(self.read_line(script), "idle")
        deadline = time.monotonic() + PATIENCE
        while (count := len(os.listdir(f"/proc/{script.pid}/fd"))) > allowed:
            self.assertLess(time.monotonic(), deadline, f"{count} descriptors are open")
            time.sleep(0.01)

    def test_dropped_databases_are_collected(self) -> None:
        with self.connect() as database:
            database.executescript("CREATE TABLE t (v);" + FILL.format(2000))
        outcome = self.run_script("""
            var most := 0
            for var i := 1 to 100 {
              sqlite::open("a.db").first("SELECT sum(length(hex(v))) FROM t")
              most = math::max(most, file::listDir("/proc/self/fd").length())
            }
            println(most < 40)
        """, "--max-heap", "64")
        self.assertEqual(outcome, Outcome(0, "true\n"))

    def test_memory_outside_the_heap_counts_against_the_limit(self) -> None:
        self.write("data", "line\n")
        for source in (
            f'sqlite::open(":memory:").executeScript(`CREATE TABLE t (v); {FILL.format(100000)}`)',
            """var files: file::File[]
               for var i := 1 to 900 {
                 files.push(file::open("data"))
                 files[i - 1].readLine()
               }""",
        ):
            outcome = self.run_script(source, "--max-heap", "16")
            self.assertEqual(outcome.status, 1)
            self.assertIn("Out of memory", outcome.errors)

    def test_page_caches_stay_within_the_limit(self) -> None:
        outcome = self.run_script(f"""
            var db, _ := sqlite::open("a.db")
            db.executeScript(`CREATE TABLE t (v); {FILL.format(20000)}`).orExit()
            var total := 0
            for var row in db.query("SELECT v FROM t") {{ total += text::length(row[0]) }}
            println(total)
        """, "--max-heap", "8")
        self.assertEqual(outcome, Outcome(0, "20000000\n"))


if __name__ == "__main__":
    unittest.main()
