#!/usr/bin/env python3
"""Multipart forms, both as they arrive and from a body that is in memory."""

import hashlib
import os
import random
import unittest

from harness import SCRIPTS, Server, TestCase, connect, curl, get, read_head, wait_until

TYPE = "Content-Type: multipart/form-data; boundary=edge"
END = b"--edge--\r\n"


def part(disposition: str, content: bytes = b"") -> bytes:
    head = f"--edge\r\nContent-Disposition: form-data; {disposition}\r\n\r\n"
    return head.encode() + content + b"\r\n"


def described(field: str, name: str, content: bytes, kind: str = "") -> str:
    return f"{field}|{name}|{kind}|{len(content)}|{hashlib.md5(content).hexdigest()}"


def post(server: Server, body: bytes, path: str = "/", kind: str = TYPE) -> tuple[int, str]:
    head = get(path, f"Content-Length: {len(body)}", kind, method="POST")
    reply = server.exchange(head + body).decode()
    return int(reply.split()[1]), reply.partition("\r\n\r\n")[2]


class Forms(TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.spool = self.folder / "spool"
        self.spool.mkdir()

    def server(self, *limit: int, **env: str) -> Server:
        return self.enterContext(
            Server(SCRIPTS / "forms.fw", *limit, descriptors=0, TMPDIR=str(self.spool), **env))

    def both(self) -> list[Server]:
        return [self.server(), self.server(1 << 30)]

    def test_what_curl_sends_is_read_and_only_a_moved_file_stays(self) -> None:
        content = bytes(range(256)) * 1000
        (self.folder / "é.png").write_bytes(content)
        form = ["-F", "title=Kite & é", "-F", f"photo=@{self.folder}/é.png"]
        for server in self.both():
            self.assertEqual(curl(*form, server.url).stdout.decode().splitlines(),
                             ["Kite & é", described("photo", "é.png", content, "image/png")])
            curl(*form, "-H", "Transfer-Encoding: chunked", f"{server.url}/keep?as={self.folder}/k")
            self.assertEqual((self.folder / "k").read_bytes(), content)
            self.assertEqual((self.folder / "k").stat().st_mode & 0o777, 0o600)
            (self.folder / "k").unlink()
            self.assertEqual(curl("-d", "title=a+b", server.url).stdout, b"a b")
            self.assertEqual(post(server, b"", "/body"), (200, ""))
            wait_until(lambda: not os.listdir(self.spool))

    def test_any_content_comes_back(self) -> None:
        chance = random.Random(5)
        pieces = [b"\r", b"\n", b"\r\n--edg", b"--", b"\0", b"x--edge", b"x" * 30_000]
        for server in self.both():
            for _ in range(20):
                files = [b"".join(chance.choices(pieces, k=chance.randint(0, 20)))
                         for _ in range(chance.randint(0, 4))]
                body = b"".join(part('name="f"; filename="n"', content) for content in files)
                expected = "\n".join(["t", *(described("f", "n", content) for content in files)])
                self.assertEqual(post(server, body + part("name=title", b"t") + END),
                                 (200, expected))

    def test_a_file_name_is_never_a_path(self) -> None:
        names = {"../../x": "x", r"C:\Users\a.txt": "a.txt", "..": "", "a\tb%22;.txt": 'ab";.txt'}
        body = b"".join(part(f'filename="{name}"; name="f"', b"x") for name in names)
        _, reply = post(self.server(), body + part('name="unused"; filename=""') + END)
        self.assertEqual(reply.splitlines()[1:], [described("f", n, b"x") for n in names.values()])

    def test_a_malformed_form_is_refused_by_its_cause(self) -> None:
        in_memory, streaming = self.both()
        first = part('name="f"; filename="n"', b"x")
        for body, kind, status, cause in [
            (first + part("name=a"), TYPE, 400, "part 2: it ends before its last boundary"),
            (first + part("size=1") + END, TYPE, 400, "part 2: it has no Content-Disposition"),
            ((first + END).replace(b"\r", b""), TYPE, 400, "lines must end in CRLF"),
            (first + END, TYPE + "s", 400, "the boundary that its Content-Type names is not"),
            (first + END, TYPE.partition(";")[0], 400, "has no boundary"),
            (first + part("name=a") * 1000 + END, TYPE, 413, "part 1001: a form may have at most"),
            (part("name=" + "a" * 9000) + END, TYPE, 413, "part 1: its headers are over 8 KiB"),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, post(in_memory, body, kind=kind)[1])
                refusal = post(streaming, body, kind=kind)
                self.assertEqual(refusal[0], status)
                self.assertIn(cause, refusal[1])
                self.assertEqual(os.listdir(self.spool), [])

    def test_limits(self) -> None:
        server = self.server(5000, FW_HTTP_MAX_BODY_KB="1")
        self.assertEqual(post(server, part("name=f; filename=n", b"x" * 4000) + END)[0], 200)
        self.assertEqual(post(server, part("name=title", b"x" * 2000) + END)[0], 413)
        self.assertEqual(post(server, b"x" * 2000, kind="Content-Type: text/plain")[0], 413)
        with connect(server.port) as client:
            client.sendall(get("/", TYPE, "Content-Length: 5001", method="POST"))
            self.assertIn(b" 413 ", read_head(client))
        chunked = curl("-i", "-F", "f=@-", "-H", "Transfer-Encoding: chunked", server.url,
                       stdin=b"x" * 6000)
        self.assertIn(b" 413 ", chunked.stdout)

    def test_without_uploads_a_form_is_a_body_like_any_other(self) -> None:
        server = self.server(FW_HTTP_MAX_BODY_KB="1")
        body = part("name=f; filename=n", b"x") + END
        self.assertEqual(post(server, body, "/body"), (200, body.decode()))
        self.assertEqual(post(server, part("name=f; filename=n", b"x" * 2000) + END)[0], 413)

    def test_a_large_file_takes_little_memory(self) -> None:
        server = self.server(1 << 30, ASAN_OPTIONS="quarantine_size_mb=1")
        post(server, part("name=f; filename=n", b"x" * (1 << 20)) + END)
        before = server.peak_mebibytes()
        content = b"0123456\n" * (8 << 20)
        with connect(server.port) as client:
            body = part("name=photo; filename=n", content) + END
            client.sendall(get(f"/keep?as={self.folder}/k", TYPE, f"Content-Length: {len(body)}",
                               method="POST") + body)
            self.assertIn(b" 200 ", read_head(client))
        self.assertTrue((self.folder / "k").read_bytes() == content)
        self.assertLess(server.peak_mebibytes() - before, 32)

    def test_an_unfinished_upload_leaves_no_file(self) -> None:
        server = self.server(1 << 30)
        for is_server_stopped in [False, True]:
            with connect(server.port) as client:
                client.sendall(get("/", TYPE, "Content-Length: 9999", method="POST") +
                               part("name=f; filename=n", b"x" * 100))
                wait_until(lambda: os.listdir(self.spool))
                server.process.terminate() if is_server_stopped else client.close()
                wait_until(lambda: not os.listdir(self.spool))

    def test_a_disk_that_fails_is_the_servers_fault(self) -> None:
        server = self.server(1 << 30)
        self.spool.rmdir()
        self.assertEqual(post(server, part("name=f; filename=n", b"x") + END), (500, ""))
        self.assertIn("cannot be stored in TMPDIR: no such file", server.errors())


if __name__ == "__main__":
    unittest.main()
