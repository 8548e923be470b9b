#!/usr/bin/env python3
"""Middleware, the access log and gzip that are built on it, cookies and redirects."""

import gzip
import random
import re
import unittest
from urllib.parse import quote

from harness import SCRIPTS, Server, TestCase, curl, get

GZIP = "Accept-Encoding: br, gzip"


class Site(TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.server = self.enterContext(Server(SCRIPTS / "middleware.fw", self.folder))

    def ask(self, path: str, *headers: str) -> tuple[list[str], bytes]:
        head, _, body = self.server.exchange(get(path, *headers)).partition(b"\r\n\r\n")
        return head.decode().split("\r\n"), body

    def header(self, name: str, path: str, *headers: str) -> list[str]:
        return [line.partition(": ")[2] for line in self.ask(path, *headers)[0]
                if line.startswith(name + ":")]


class Middleware(Site):
    def logged(self) -> str:
        line = self.server.read_line()
        entry = re.fullmatch(r"127\.0\.0\.1 - - \[\d\d/\w+/[\d:]+ \+0000\] (.*) \d+\.\d{3}", line)
        return entry[1] if entry else line

    def test_it_sees_the_status_that_was_sent(self) -> None:
        for path, lines in {
            "/none": ["before 0", "after 404", "ended 404", "404 9"],
            "/fail": ["before 0", "ended 500", "500 21"],
            "/later": ["before 0", "after 0", "ended 202", "202 3"],
            "/private": ["403 2"],
        }.items():
            self.ask(path + "?trace")
            lines[-1] = f'"GET {path}?trace HTTP/1.1" {lines[-1]}'
            self.assertEqual([self.logged() for _ in lines], lines)

    def test_the_log_keeps_pipelined_requests_apart_and_their_text_quoted(self) -> None:
        self.server.exchange(get("/text/5") + get('/"é?\\') + get("/text/7", method="HEAD"))
        self.assertEqual([self.logged() for _ in range(3)], [
            '"GET /text/5 HTTP/1.1" 200 5', '"GET /%22%C3%A9?%5C HTTP/1.1" 404 9',
            '"HEAD /text/7 HTTP/1.1" 200 0'])

    def test_text_is_compressed_for_those_who_accept_it(self) -> None:
        head, body = self.ask("/text/5000", GZIP)
        self.assertEqual(gzip.decompress(body), b"a" * 5000)
        self.assertLessEqual({"Content-Encoding: gzip", "Vary: Accept-Encoding",
                              f"Content-Length: {len(body)}"}, set(head))
        for accepted in ["identity", "gzip;q=0", "*, gzip; q=0.0"]:
            head, body = self.ask("/text/5000", f"Accept-Encoding: {accepted}")
            self.assertEqual((body, "Vary: Accept-Encoding" in head), (b"a" * 5000, True))
        self.assertEqual(self.ask("/text/1000", GZIP)[1], b"a" * 1000)
        for name, value in [("Content-Type", "image/png"), ("Content-Encoding", "br"),
                            ("Cache-Control", "no-transform")]:
            self.assertEqual(self.ask(f"/text/5000?name={name}&value={value}", GZIP)[1],
                             b"a" * 5000)

    def test_a_compressed_file_still_answers_conditions_and_ranges(self) -> None:
        content = b"p { color: red }\n" * 20_000
        (self.folder / "a.css").write_bytes(content)
        self.assertEqual(gzip.decompress(self.ask("/files/a.css", GZIP)[1]), content)
        [tag] = self.header("ETag", "/files/a.css", GZIP)
        self.assertEqual([tag], ["W/" + plain for plain in self.header("ETag", "/files/a.css")])
        self.assertIn(" 304 ", self.ask("/files/a.css", GZIP, f"If-None-Match: {tag}")[0][0])
        self.assertEqual(self.ask("/files/a.css", GZIP, "Range: bytes=1-2000")[1], content[1:2001])


class Cookies(Site):
    def test_the_defaults_are_safe(self) -> None:
        path = "/cookie?name=id&value=1"
        self.assertEqual(self.header("Set-Cookie", path), ["id=1; Path=/; HttpOnly; SameSite=Lax"])
        secure = "id=1; Path=/; Secure; HttpOnly; SameSite=Lax"
        self.assertEqual(self.header("Set-Cookie", path, "X-Forwarded-Proto: https"), [secure])
        certificate, key = self.certificate()
        with Server(SCRIPTS / "middleware.fw", self.folder, certificate, key) as tls:
            reply = curl("-i", "--cacert", certificate, f"https://localhost:{tls.port}{path}")
        self.assertIn(secure, reply.stdout.decode())

    def test_options(self) -> None:
        self.assertEqual(self.header("Set-Cookie", "/options"), [
            "a=1; Path=/x%3By; Domain=a.test; Max-Age=60; Secure; SameSite=None",
            "b=; Path=/; Max-Age=0; HttpOnly; SameSite=Lax"])

    def test_any_value_comes_back_through_curls_jar(self) -> None:
        chance = random.Random(6)
        jar = ["-b", self.folder / "jar", "-c", self.folder / "jar"]
        previous = b""
        for value in [b'"a"; Domain=b\r\nX: %41 +', *(chance.randbytes(40) for _ in range(8))]:
            reply = curl(*jar, f"{self.server.url}/cookie?name=id&value={quote(value)}")
            self.assertEqual(reply.stdout, previous)
            previous = value

    def test_one_is_found_among_others(self) -> None:
        for headers, value in [("Cookie: xid=1; id;id = a=b ; id=3", b"a=b"), ("X: id=1", b""),
                               ('Cookie: a=1\r\ncookie: id="%"', b"%"), ("Cookie: ID=1", b"")]:
            self.assertEqual(self.ask("/cookie?name=a", headers)[1], value)

    def test_what_a_browser_would_drop_fails_the_reply(self) -> None:
        for query, cause in [("name=a%3Bb", "a cookie's name"),
                             ("name=a&value=" + "x" * 4096, "over 4096 bytes")]:
            self.assertIn(" 500 ", self.ask("/cookie?" + query)[0][0])
            self.server.read_line()
            self.assertIn(cause, self.server.errors())

    def test_a_redirect_keeps_text_out_of_the_headers(self) -> None:
        head, _ = self.ask("/go?to=" + quote("/\\é b?c=%20#d\r\nX: y"))
        self.assertEqual(head[0], "HTTP/1.1 303 See Other")
        self.assertEqual(head[-1], "Location: /%5C%C3%A9%20b?c=%20#d%0D%0AX:%20y")


if __name__ == "__main__":
    unittest.main()
