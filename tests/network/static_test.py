#!/usr/bin/env python3
"""Static files: redirects, ranges and conditional requests."""

import contextlib
import http.client
import os
import unittest

from harness import PATIENCE, TestCase, connect, curl, get, read_head, wait_until

DIGITS = b"0123456789"
EARLIER, LATER = "Sun, 06 Nov 1994 08:49:37 GMT", "Fri, 01 Jan 2100 00:00:00 GMT"


class StaticFiles(TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.public = self.folder / "public"
        (self.public / "docs").mkdir(parents=True)
        for name in ("index.html", "docs/index.html", "digits.txt"):
            (self.public / name).write_bytes(DIGITS)
        self.server = self.site()
        self.client = self.enterContext(contextlib.closing(
            http.client.HTTPConnection("127.0.0.1", self.server.port, PATIENCE)))

    def ask(self, headers: dict[str, str], path: str = "/files/digits.txt",
            method: str = "GET") -> tuple[int, bytes]:
        """Uses one connection throughout, so a reply of the wrong length spoils the next."""
        self.client.request(method, path, headers=headers)
        reply = self.client.getresponse()
        self.headers = reply.headers
        return reply.status, reply.read()

    def test_a_folder_is_redirected_to_end_with_a_slash(self) -> None:
        for path, location in [("/files/docs", "/files/docs/"), ("/files", "/files/"),
                               ("/files/docs?a=b", "/files/docs/?a=b")]:
            self.assertEqual((self.ask({}, path)[0], self.headers["Location"]), (301, location))
            self.assertEqual(self.ask({}, location), (200, DIGITS))

    def test_a_redirect_never_names_another_host(self) -> None:
        (self.public / "\\docs").symlink_to("docs")
        site = self.serve("""
            var server := new vortex::Server()
            server.listen(0)
            server.serve(new vortex::Router().static("/", sys::getArg(1)))""", self.public)
        self.assertIn(b"Location: /docs/\r\n", site.exchange(get("//docs")))
        self.assertIn(b"Location: /%5Cdocs/\r\n", site.exchange(get("/\\docs")))

    def test_ranges(self) -> None:
        for asked, status, body, described in [
            ("bytes=2-4", 206, b"234", "bytes 2-4/10"),
            ("bytes=8-", 206, b"89", "bytes 8-9/10"),
            ("bytes=-3", 206, b"789", "bytes 7-9/10"),
            ("bytes=-30", 206, DIGITS, "bytes 0-9/10"),
            ("bytes=9-99999999999999999999999", 206, b"9", "bytes 9-9/10"),
            ("bytes=10-", 416, b"", "bytes */10"),
            ("bytes=-0", 416, b"", "bytes */10"),
            *[(ignored, 200, DIGITS, None)
              for ignored in ("bytes=4-2", "bytes=0-1,3-4", "bytes=-", "bytes=1", "lines=1-2")],
        ]:
            self.assertEqual((*self.ask({"Range": asked}), self.headers["Content-Range"]),
                             (status, body, described), asked)
        self.assertEqual(self.ask({"Range": "bytes=2-4"}, method="HEAD"), (200, b""))

    def test_curl_resumes_a_download(self) -> None:
        contents, copy = os.urandom(1_000_000), self.folder / "copy"
        (self.public / "large").write_bytes(contents)
        copy.write_bytes(contents[:123_456])
        curl("--continue-at", "-", "--output", copy, self.server.url + "/files/large")
        self.assertTrue(copy.read_bytes() == contents)

    def test_conditions(self) -> None:
        self.ask({})
        tag, modified = self.headers["ETag"], self.headers["Last-Modified"]
        for headers, status in [
            ({"If-None-Match": tag}, 304),
            ({"If-None-Match": f'"other" , W/{tag}'}, 304),
            ({"If-None-Match": "*"}, 304),
            ({"If-None-Match": '"other"', "If-Modified-Since": LATER}, 200),
            ({"If-Modified-Since": modified}, 304),
            ({"If-Modified-Since": "Fri Jan  1 00:00:00 2100"}, 304),
            ({"If-Modified-Since": EARLIER}, 200),
            ({"If-Modified-Since": "soon"}, 200),
            ({"If-Match": tag}, 200),
            ({"If-Match": f"W/{tag}"}, 412),
            ({"If-Unmodified-Since": EARLIER}, 412),
            ({"Range": "bytes=1-", "If-Range": tag}, 206),
            ({"Range": "bytes=1-", "If-Range": modified}, 206),
            ({"Range": "bytes=1-", "If-Range": '"other"'}, 200),
        ]:
            self.assertEqual(self.ask(headers)[0], status, headers)
        (self.public / "digits.txt").write_text("changed")
        self.assertEqual(self.ask({"If-None-Match": tag}), (200, b"changed"))

    def test_a_file_that_shrinks_while_it_is_sent_is_reported(self) -> None:
        large = self.public / "large"
        large.touch()
        os.truncate(large, 1 << 30)
        with connect(self.server.port) as connection, contextlib.suppress(ConnectionError):
            connection.sendall(get("/files/large"))
            read_head(connection)
            os.truncate(large, 0)
            while connection.recv(1 << 20):
                pass
        wait_until(lambda: "the file shrank" in self.server.errors())


if __name__ == "__main__":
    unittest.main()
