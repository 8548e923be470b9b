#!/usr/bin/env python3
"""One instance of the tracker, driven with curl."""

import contextlib
import re
import shutil
import sqlite3
import unittest

from harness import (FLOWWING, PATIENCE, Server, TestCase, connect, get, is_listening, read_head,
                     run, wait_until)
from visitor import MAIN, PASSWORD, Visitor, start_tracker


class Service(TestCase):
    def database(self) -> str:
        return str(self.folder / "tracker.db")

    def sql(self, statement: str) -> None:
        with contextlib.closing(sqlite3.connect(self.database())) as db:
            db.executescript(statement)

    def setUp(self) -> None:
        super().setUp()
        self.server = self.enterContext(start_tracker(self.folder, self.database()))
        self.al = self.visitor()
        self.assertEqual(self.al.enter("/signup", "al").status, 303)
        self.ticket = self.al.send("POST", "/api/tickets", {"title": " First "}).json()

    def tearDown(self) -> None:
        self.assertEqual(self.server.errors(), "")

    def visitor(self) -> Visitor:
        return Visitor(self.folder, self.server.url)

    def test_signing_up_and_logging_in(self) -> None:
        other = self.visitor()
        self.assertEqual(other.ask("/").headers["location"], ["/login"])
        for path in "/api/tickets", "/api/events":
            self.assertEqual(other.ask(path).status, 401)
        for path, name, password, status in [
                ("/signup", "al", "another password", 409), ("/signup", "<bo>", PASSWORD, 422),
                ("/signup", "bo", "short", 422), ("/login", "al", "another password", 401),
                ("/login", "bo", PASSWORD, 401), ("/login", "al' --", PASSWORD, 401)]:
            self.assertEqual(other.enter(path, name, password).status, status, (path, name))
        cookie = other.enter("/login", "al").headers["set-cookie"][0]
        self.assertLessEqual({"HttpOnly", "SameSite=Lax"}, set(cookie.split("; ")))
        self.assertEqual(other.ask("/api/session").json()["name"], "al")

    def test_a_session_ends_at_logout_or_with_age(self) -> None:
        other = self.visitor()
        other.enter("/login", "al")
        cookies = other.jar.read_text()
        self.assertEqual(other.submit("/logout").status, 303)
        other.jar.write_text(cookies)
        self.assertEqual(other.ask("/api/session").status, 401)
        self.assertEqual(self.al.ask("/api/session").status, 200)
        self.sql("UPDATE sessions SET expires = 1")
        self.assertEqual(self.al.ask("/api/session").status, 401)

    def test_forged_requests_change_nothing(self) -> None:
        other = self.visitor()
        other.enter("/signup", "bo")
        for proof in "", f"&csrf={other.csrf}":
            self.assertEqual(self.al.ask("/tickets", "-d", "title=x" + proof).status, 403)
        self.assertEqual(self.al.ask("/api/tickets", "--json", '{"title": "x"}').status, 403)
        for header in "Origin: http://elsewhere.test", "Origin: null", "Sec-Fetch-Site: same-site":
            self.assertEqual(self.al.submit("/tickets", "-F", "title=x", "-H", header).status, 403)
            login = self.al.ask("/login", "-d", f"name=bo&password={PASSWORD}", "-H", header)
            self.assertEqual(login.status, 403)
            self.assertEqual(self.al.ask("/api/tickets", "-H", header).json(), [self.ticket])
        own = self.al.submit("/tickets", "-F", "title=x", "-H", f"Origin: {self.server.url}")
        self.assertEqual(own.status, 303)

    def test_the_api(self) -> None:
        self.assertEqual(self.ticket, {"id": 1, "title": "First", "status": "Open", "author": "al"})
        closed = self.al.send("PATCH", "/api/tickets/1", {"status": "Closed"}).json()
        self.assertEqual(closed, self.ticket | {"status": "Closed"})
        self.assertEqual(self.al.ask("/api/tickets/1").json(), closed)
        second = self.al.send("POST", "/api/tickets", {"title": "'); DROP TABLE tickets; -- é"})
        self.assertEqual(second.status, 201)
        self.assertEqual(self.al.ask("/api/tickets").json(), [second.json(), closed])
        self.assertEqual(self.al.ask("/api/tickets?before=2").json(), [closed])

    def test_bad_input_is_refused_with_its_cause(self) -> None:
        for method, path, value, status, cause in [
                ("POST", "", {}, 400, "title"), ("POST", "", {"title": 5}, 400, "a string"),
                ("POST", "", {"title": " "}, 422, "1 to 200"),
                ("POST", "", {"title": "x" * 201}, 422, "1 to 200"),
                ("POST", "", {"title": "a\0b"}, 422, "one line"),
                ("PATCH", "/1", {"status": "Gone"}, 400, "Closed"),
                ("PATCH", "/2", {"status": "Open"}, 404, "no such ticket"),
                ("PATCH", "/" + "9" * 30, {"status": "Open"}, 404, "no such ticket")]:
            reply = self.al.send(method, "/api/tickets" + path, value)
            self.assertEqual(reply.status, status, value)
            self.assertIn(cause, reply.json()["error"])
        for title in "%FF", "%ED%A0%80", "%E0%80%80", "%F4%90%80%80":
            form = f"csrf={self.al.csrf}&title={title}"
            self.assertEqual(self.al.ask("/tickets", "-d", form).status, 422, title)
        self.assertEqual(self.al.ask("/api/tickets").json(), [self.ticket])

    def test_pages_keep_text_as_text(self) -> None:
        self.al.submit("/tickets", "--form-string", 'title=</title><b id="x">')
        for path in "/", "/tickets/2":
            page = self.al.ask(path)
            self.assertEqual(page.headers["content-type"], ["text/html; charset=utf-8"])
            self.assertIn(b"&lt;/title&gt;&lt;b id=&quot;x&quot;&gt;", page.body)
            self.assertNotIn(b"<b ", page.body)

    def test_an_upload_is_kept_under_a_name_of_ours(self) -> None:
        content = bytes(range(256)) * 1000
        (self.folder / "sent").write_bytes(content)
        field = f"file=@{self.folder}/sent;filename=../é <1>.html"
        self.assertEqual(self.al.submit("/tickets/1/files", "-F", field).status, 303)
        [stored] = (self.folder / "uploads").iterdir()
        self.assertRegex(stored.name, "^[0-9a-f]{32}$")
        page = self.al.ask("/tickets/1").body.decode()
        [link] = re.findall(r'href="(.*?)">é &lt;1&gt;.html<', page)
        download = self.al.ask(link)
        self.assertEqual(download.body, content)
        self.assertEqual(download.headers["content-disposition"],
                         ["attachment; filename*=UTF-8''%C3%A9%20%3C1%3E.html"])
        self.assertEqual(self.visitor().ask(link).status, 303)
        self.assertEqual(self.al.ask("/tickets/1/files/2").status, 404)
        self.assertEqual(self.al.submit("/tickets/1/files").status, 400)

    def test_live_updates(self) -> None:
        with self.al.watching() as events:
            with self.al.watching():
                self.al.send("POST", "/api/tickets", {"title": "Second"})
            self.al.send("PATCH", "/api/tickets/1", {"status": "Closed"})
            self.assertEqual([next(events), next(events)], ["2", "1"])

    def test_a_stop_finishes_requests_and_ends_streams(self) -> None:
        form = f"name=bo&password={PASSWORD}".encode()
        with self.al.watching() as events, connect(self.server.port) as slow:
            slow.sendall(get("/signup", f"Content-Length: {len(form)}", "Expect: 100-continue",
                             "Content-Type: application/x-www-form-urlencoded", method="POST"))
            self.assertIn(b" 100 ", read_head(slow))
            self.server.process.terminate()
            wait_until(lambda: not is_listening(self.server.port))
            slow.sendall(form)
            self.assertIn(b" 303 ", read_head(slow))
            self.assertEqual(list(events), [])
        self.assertEqual(self.server.process.wait(PATIENCE), 0)

    def test_a_start_runs_only_the_migrations_that_are_new(self) -> None:
        self.sql("DROP TABLE attachments; DELETE FROM migrations WHERE step = 1")
        for _ in range(2):
            with start_tracker(self.folder, self.database()) as again:
                self.al.url = again.url
                self.assertIn(b"First", self.al.ask("/tickets/1").body)


class Settings(TestCase):
    def test_a_flag_outranks_the_file(self) -> None:
        config = self.folder / "tracker.toml"
        config.write_text('port = 1\ndatabase = "/missing/a.db"\nmax-upload-bytes = 1000\n')
        with start_tracker(self.folder, ":memory:", "--config", config, "--log") as server:
            self.assertNotEqual(server.port, 1)
            large = Visitor(self.folder, server.url).submit("/signup", "-F", "name=" + "x" * 2000)
            self.assertEqual(large.status, 413)
            server.request("/login")
            self.assertIn('"GET /login HTTP/1.1" 200', server.read_line())

    def test_the_sample_file(self) -> None:
        # Bazel gives us links to the files, which Router.static would not follow.
        copy = shutil.copytree(MAIN.parent, self.folder / "tracker")
        with Server(copy / "main.fw", "--config", copy / "tracker.toml", "--port", 0,
                    "--database", ":memory:", "--uploads", self.folder) as server:
            self.assertEqual(server.request("/public/live.js")[0], 200)

    def test_mistakes_are_named(self) -> None:
        config = self.folder / "tracker.toml"
        config.write_text('port = "high"\n')
        for flags, status, cause in [(["--config", str(config)], 1, b"port: expected"),
                                     (["--port", "high"], 2, b"--port")]:
            result = run(FLOWWING, "run", MAIN, *flags)
            self.assertEqual(result.returncode, status)
            self.assertIn(cause, result.stderr)


if __name__ == "__main__":
    unittest.main()
