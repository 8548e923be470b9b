#!/usr/bin/env python3
"""The postgres module against a real server. Each postgres/NAME.fw prints postgres/NAME.expect."""

import os
import socket
import subprocess
import unittest

from golden import HERE, GoldenTest
from postgres_server import PASSWORD, PostgresServer
from scripting import FLOWWING, Outcome

PRELUDE = """bring Err
bring io
bring postgres
bring sys
bring task
var url := sys::getEnv("DATABASE_URL")
"""

WRITERS = """
var db := postgres::open(url, 4)
var isOver := false
var next := 0
var writers := new task::Group()
fun write(n: int) -> Err::Result {
  if n % 2 == 0 { return db.execute($"INSERT INTO t VALUES ({n}, 1), ({n}, 2)") }
  return db.transaction(fun() -> Err::Result {
    var first := db.execute($"INSERT INTO t VALUES ({n}, 1)")
    var second := db.execute($"INSERT INTO t VALUES ({n}, 2)")
    return first.isErr() ? first : second
  })
}
for var i := 1 to 8 {
  writers.start(fun() {
    while !isOver {
      next += 1
      var n := next
      var result := write(n)
      println(result.isOk() ? $"done {n}" : "failed " + result.details)
      sys::sleep(result.isOk() ? 1 : 50)
    }
  })
}
io::readLine()
isOver = true
writers.wait()
"""


class Postgres(GoldenTest):
    server: PostgresServer

    @classmethod
    def setUpClass(cls) -> None:
        # Settings that would change how values are written, if the module did not undo them.
        cls.server = cls.enterClassContext(
            PostgresServer("DateStyle = 'SQL, DMY'", "extra_float_digits = 0"))

    def prepare(self) -> None:
        self.server.sql("SET client_min_messages = error;"
                        "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        os.environ["DATABASE_URL"] = self.server.url

    def launch(self, body: str) -> "subprocess.Popen[str]":
        self.prepare()
        return self.start(FLOWWING, "run", self.write("script.fw", PRELUDE + body))

    def open_each(self, *urls: str) -> list[str]:
        body = "".join(f"{{ var _db, result := postgres::open(`{url}`)\n"
                       "println(result.toString()) }\n" for url in urls)
        outcome = self.finish(self.launch(body))
        self.assertEqual(outcome, Outcome(0, outcome.output))
        return outcome.output.splitlines()

    def test_scripts(self) -> None:
        self.check_scripts(HERE / "postgres")

    def test_ways_to_name_the_server(self) -> None:
        port = self.server.port
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            hosts = f"127.0.0.1:{closed.getsockname()[1]},127.0.0.1:{port}"
            self.assertEqual(["OK"] * 3, self.open_each(
                self.server.url.replace("127.0.0.1", "localhost"),
                self.server.url.replace(f"127.0.0.1:{port}", hosts),
                f"host={self.server.folder} port={port} user=tester password={PASSWORD} "
                "dbname=postgres"))

    def test_tls(self) -> None:
        key, certificate = self.server.folder / "key.pem", self.server.folder / "certificate.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key,
                        "-out", certificate, "-subj", "/CN=localhost"],
                       user=self.server.owner, check=True, capture_output=True)
        with PostgresServer("ssl = on", f"ssl_key_file = '{key}'",
                            f"ssl_cert_file = '{certificate}'") as secure:
            by_address = f"{secure.url}?sslmode=verify-full&sslrootcert={certificate}"
            self.assertIn("does not match host name", self.open_each(by_address)[0])
            process = self.launch(f"""
                var db := postgres::open("{by_address.replace("127.0.0.1", "localhost")}")
                var large := "x".repeat(3000000)
                println(db.one<str>("SELECT $1", [large]) == large)
                println(task::timeout(20, fun() {{ db.execute("SELECT pg_sleep(600)") }}).isOk())
                println(db.all<bool>("SELECT DISTINCT ssl FROM pg_stat_ssl"))
            """)
            self.assertEqual(self.finish(process), Outcome(0, "true\nfalse\n[ true ]\n"))

    def test_no_failure_shows_a_password(self) -> None:
        passwords = ["hunter2", "x@hunter2", "x/hunter2", "12/hunter2", "hunter2%zz"]
        wrong, *malformed = self.open_each(
            *(self.server.url.replace(PASSWORD, password) for password in passwords),
            "password=x hunter2")
        self.assertIn("password authentication failed", wrong)
        self.assertEqual([True] * 5, ["the URL is not like" in line for line in malformed])
        self.assertNotIn("hunter2", wrong + "".join(malformed))

    def test_a_silent_server_times_out(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as silent:
            [line] = self.open_each(
                f"postgres://127.0.0.1:{silent.getsockname()[1]}/shop?connect_timeout=1")
        self.assertIn("cannot connect: timed out", line)

    def test_a_missing_library_names_its_package(self) -> None:
        self.hide_library("libpq.so.5")
        self.write("script.fw", PRELUDE + "postgres::open(url)")
        outcome = self.finish(self.start("env", "LD_LIBRARY_PATH=.", FLOWWING, "script.fw"))
        self.assertEqual(outcome.status, 1)
        self.assertIn("install the package libpq5", outcome.errors)

    def test_the_first_call_after_a_restart_works(self) -> None:
        process = self.launch("""
            var db := postgres::open(url)
            var listener := db.listen("news")
            println(db.one<int>("SELECT 1"))
            io::readLine()
            println(db.one<int>("SELECT 2"))
            var _none, gap := listener.next()
            db.notify("news", "again")
            println(gap.isOk(), " ", listener.next())
        """)
        self.assertEqual(self.read_line(process), "1")
        self.server.restart()
        self.assertEqual(self.finish(process, "\n"), Outcome(0, "2\nfalse again\n"))

    def test_restarts_lose_no_write_and_repeat_none(self) -> None:
        process = self.launch('postgres::open(url).execute("CREATE TABLE t (n int, part int)")'
                              + WRITERS)
        lines: list[str] = []

        def await_lines(start: str, count: int) -> None:
            while count > 0:
                lines.append(self.read_line(process))
                self.assertTrue(lines[-1], "The script ended early.")
                count -= lines[-1].startswith(start)

        for mode in "fast", "immediate":
            await_lines("done", 100)
            self.server.stop(mode)
            await_lines("failed", 1)
            self.server.start()
            newest = self.server.sql("SELECT max(n) FROM t")
            while not (lines[-1].startswith("done") and int(lines[-1][5:]) > int(newest)):
                await_lines("done", 1)
        assert process.stdin and process.stdout
        process.stdin.write("\n")
        process.stdin.close()
        lines += process.stdout.read().splitlines()
        self.assertEqual(process.wait(), 0)
        done = {line[5:] for line in lines if line.startswith("done")}
        self.assertLessEqual(done, set(self.server.sql("SELECT n FROM t").split()))
        self.assertEqual("", self.server.sql(
            "SELECT n FROM t GROUP BY n HAVING array_agg(part ORDER BY part) <> '{1,2}'"))
        for line in lines:
            self.assertRegex(line, "^done|connection")

    def test_a_million_rows_stream_in_flat_memory(self) -> None:
        def peak_kib(rows: int) -> int:
            outcome = self.finish(self.launch(f"""
                bring file
                var sum: int64 = 0
                var sql := "SELECT generate_series(1, {rows}), repeat('x', 100)"
                for var row in postgres::open(url).query(sql) {{ sum += Int64(row[0]) }}
                println(sum, " ", file::readText("/proc/self/status").split("VmHWM:")[1])
            """))
            total, peak = outcome.output.split()[:2]
            self.assertEqual(int(total), rows * (rows + 1) // 2)
            return int(peak)

        self.assertLess(peak_kib(1_000_000) - peak_kib(200_000), 16 << 10)


if __name__ == "__main__":
    unittest.main()
