#!/usr/bin/env python3
"""WebSocket, against Node's `ws` package and against frames that break the rules."""

import socket
import unittest

from harness import (PATIENCE, SCRIPTS, Server, TestCase, connect, documented, read_head,
                     read_to_end, reset, run, wait_until)

HANDSHAKE = (b"GET /socket HTTP/1.1\r\nHost: site\r\nUpgrade: websocket\r\n"
             b"Connection: keep-alive, Upgrade\r\nSec-WebSocket-Version: 13\r\n"
             b"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n")


def frame(first: int, payload: bytes) -> bytes:
    return bytes([first, 0x80 | len(payload), 0, 0, 0, 0]) + payload


def closing(code: int) -> bytes:
    return b"\x88\x02" + code.to_bytes(2)


class WebSocket(TestCase):
    def open(self, site: Server, path: bytes = b"/socket") -> socket.socket:
        connection: socket.socket = self.enterContext(connect(site.port))
        connection.sendall(HANDSHAKE.replace(b"/socket", path) + b"Origin: https://site\r\n\r\n")
        self.assertIn(b"Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=", read_head(connection))
        return connection

    def test_node(self) -> None:
        talk = run("node", SCRIPTS / "websocket_client.js",
                   f"ws://127.0.0.1:{self.site().port}/socket", NODE_PATH="/usr/share/nodejs")
        self.assertEqual((talk.stdout, talk.stderr), (b"closed 4000 as asked\n", b""))

    def test_refused_handshakes(self) -> None:
        site = self.site()
        for request, status in [(b"GET /socket HTTP/1.1\r\nHost: a\r\n", b"400"),
                                (HANDSHAKE.replace(b": 13", b": 8"), b"426"),
                                (HANDSHAKE + b"Origin: https://elsewhere\r\n", b"403"),
                                (HANDSHAKE + b"Origin: null\r\n", b"403")]:
            self.assertEqual(site.exchange(request + b"\r\n").split()[1], status)

    def test_bad_frames_close_with_the_right_code(self) -> None:
        site = self.site()
        for frames, code in [
            (b"\x81\x01x", 1002),  # Not masked.
            (frame(0xC1, b"reserved bit"), 1002),
            (frame(0x80, b"continues nothing"), 1002),
            (frame(0x01, b"begun") + frame(0x81, b"begun again"), 1002),
            (frame(0x09, b"a ping in pieces"), 1002),
            (frame(0x88, b"\x03"), 1002),
            (frame(0x81, b"\xff"), 1007),
            (b"\x82\xff" + b"\xff" * 8, 1009),
            (frame(0x88, (3001).to_bytes(2)), 3001),
        ]:
            connection = self.open(site)
            connection.sendall(frames)
            self.assertEqual(read_to_end(connection), closing(code), frames)

    def test_a_silent_client_is_pinged_and_then_dropped(self) -> None:
        connection = self.open(self.site(FW_HTTP_IDLE_TIMEOUT_MS="300"))
        self.assertEqual(connection.recv(2), b"\x89\0")
        connection.sendall(frame(0x8A, b""))
        self.assertEqual(read_to_end(connection), b"\x89\0")

    def test_a_handler_that_never_receives_answers_ping_and_close(self) -> None:
        site = self.site()
        connection = self.open(site, b"/feed")
        connection.sendall(frame(0x81, b"never read") + frame(0x89, b"?"))
        self.assertEqual(connection.recv(3), b"\x8a\x01?")
        connection.sendall(frame(0x88, (1000).to_bytes(2)))
        self.assertEqual(read_to_end(connection), closing(1000))
        self.assertEqual((site.read_line(), site.errors()), ("the connection has closed", ""))

    def test_messages_are_answered_before_the_close_that_follows_them(self) -> None:
        connection = self.open(self.site())
        connection.sendall(frame(0x81, b"a") + frame(0x82, b"b") + frame(0x88, b""))
        self.assertEqual(read_to_end(connection), b"\x81\x01a\x82\x01b" + closing(1000))

    def test_a_loop_reports_a_failure_and_not_a_hang_up(self) -> None:
        site = self.site()
        for frames in (b"", frame(0x01, b"unfinished")):
            connection = self.open(site)
            connection.sendall(frames)
            connection.shutdown(socket.SHUT_WR)
            read_to_end(connection)
        reset(self.open(site))
        wait_until(lambda: "reset by peer" in site.errors())
        self.assertIn("in the middle of a message", site.errors())
        self.assertEqual(site.errors().count("Cannot receive"), 2)

    def test_the_documented_broadcast_drops_a_client_that_does_not_read(self) -> None:
        script = self.folder / "broadcast.fw"
        script.write_text(documented("flowwing", "vortex::upgrade").replace("8080", "0"))
        site = self.enterContext(Server(script, FW_HTTP_IDLE_TIMEOUT_MS="1000000"))
        stalled, talker = self.open(site), self.open(site)
        text = b"x" * 60000
        echo = b"\x81\x7e" + len(text).to_bytes(2) + text
        with talker.makefile("rb") as replies:
            for _ in range(400):
                talker.sendall(b"\x81\xfe" + len(text).to_bytes(2) + bytes(4) + text)
                self.assertTrue(replies.read(len(echo)) == echo)
        self.assertRaises(ConnectionResetError, read_to_end, stalled)
        self.assertEqual((site.request("/")[0], site.errors()), (400, ""))

    def test_a_closing_server_says_that_it_is_going_away(self) -> None:
        site = self.site()
        connection = self.open(site)
        site.request("/close")
        self.assertEqual(read_to_end(connection), closing(1001))
        connection.close()
        self.assertEqual(site.process.wait(PATIENCE), 0)


if __name__ == "__main__":
    unittest.main()
