#!/usr/bin/env python3
"""`vortex::fetch` and `vortex::Client`, against a server that plays back exact bytes."""

import contextlib
import gzip
import re
import socket
import threading
import time
import unittest

from harness import FLOWWING, TestCase, read_head, read_to_end, reset, run

SHOW = """
fun show(url: str, method: str = "GET", body: str = "", headers: [str: str] = [:]) -> nthg {
  var reply: vortex::Reply, result: Err::Result = vortex::fetch(url, method, body, headers)
  println(result.isOk() ? reply.status + " " + reply.body : result.details)
}
var url := sys::getArg(1)
"""
OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
HANG_UP = b""
STALL = b"<stall>"


def redirect(status: int, location: str) -> bytes:
    return f"HTTP/1.1 {status} X\r\nLocation: {location}\r\nContent-Length: 0\r\n\r\n".encode()


def gzipped(body: bytes) -> bytes:
    head = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: %d\r\n\r\n"
    return head % len(body) + body


class Playback:
    """Each list is one connection's replies; it hangs up after the last, unless that stalls."""

    def __init__(self, *connections: list[bytes]) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.requests: list[str] = []
        threading.Thread(target=self._serve, args=(connections,), daemon=True).start()

    def _serve(self, connections: tuple[list[bytes], ...]) -> None:
        with self._listener:
            for replies in connections:
                with self._listener.accept()[0] as peer, contextlib.suppress(ConnectionError):
                    for reply in replies:
                        self._answer(peer, reply)

    def _answer(self, peer: socket.socket, reply: bytes) -> None:
        request = read_head(peer)
        if length := re.search(rb"Content-Length: ([1-9]\d*)", request):
            request += peer.recv(int(length[1]), socket.MSG_WAITALL)
        self.requests.append(request.decode())
        peer.sendall(reply.removesuffix(STALL))
        if reply.endswith(STALL):
            read_to_end(peer)


class Fetch(TestCase):
    def test_request_and_reply(self) -> None:
        server = Playback([b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 404 No\r\nX-A: 1\r\nx-a: 2\r\n"
                           b"Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n1\r\nb\r\n0\r\n\r\n"])
        lines = self.script(SHOW + """
            var reply, _ := vortex::fetch(url + "/a b#c", "PUT", "data", ["K": "v"])
            println(reply.status, " ", reply.headers["x-a"], " ", reply.body)""", server.url)
        self.assertEqual(lines, ["404 1, 2 ab"])
        self.assertEqual(server.requests, [
            f"PUT /a%20b HTTP/1.1\r\nHost: {server.url[7:]}\r\nUser-Agent: flowwing\r\n"
            "Accept-Encoding: gzip\r\nContent-Length: 4\r\nK: v\r\n\r\ndata"])

    def test_connections_are_reused_and_only_harmless_requests_repeated(self) -> None:
        server = Playback([OK, OK[:-2], HANG_UP], [OK, HANG_UP])
        lines = self.script(SHOW + 'show(url) show(url, "HEAD") show(url) show(url, "POST")',
                            server.url)
        self.assertEqual(lines, ["200 ok", "200 ", "200 ok",
                                 "the server hung up before the reply was complete"])
        self.assertEqual(len(server.requests), 5)

    def test_redirects_keep_credentials_to_their_origin(self) -> None:
        other = Playback([OK])
        server = Playback([redirect(307, "../b?c"), redirect(302, other.url + "/d")])
        lines = self.script(SHOW + 'show(url + "/x/a", "POST", "data", ["Cookie": "secret"])',
                            server.url)
        self.assertEqual(lines, ["200 ok"])
        self.assertRegex(server.requests[1], r"(?s)^POST /b\?c .*secret.*data$")
        self.assertRegex(other.requests[0], r"^GET /d ")
        self.assertNotRegex(other.requests[0], "secret|data")

    def test_cookies_stay_apart(self) -> None:
        cookies = ["a=1; Expires=Wed, 21 Oct 2037 07:28:00 GMT", "b=2"]
        lines = "".join(f"Set-Cookie: {cookie}\r\n" for cookie in cookies).encode()
        self.assertEqual(self.script("""
            var reply, _ := vortex::fetch(sys::getArg(1))
            for var cookie in reply.cookies { println(cookie) }
            println(reply.headers["set-cookie"])""",
                                     Playback([OK.replace(b"Cont", lines + b"Cont")]).url),
                         cookies * 2)

    def test_gzip_is_decoded(self) -> None:
        text = " ".join(map(str, range(100_000)))
        members = gzip.compress(text[:9].encode()) + gzip.compress(text[9:].encode())
        lines = self.script("""
            var reply, _ := vortex::fetch(sys::getArg(1))
            println(reply.headers.has("content-encoding"), " ", reply.headers["content-length"])
            println(reply.body)""", Playback([gzipped(members)]).url)
        self.assertTrue(lines == [f"false {len(text)}", text])

    def test_a_connection_is_not_reused_after_asking_to_close_it(self) -> None:
        server = Playback([OK + STALL], [OK])
        lines = self.script(SHOW + 'show(url, "GET", "", ["Connection": "close"]) show(url)',
                            server.url, FW_HTTP_CLIENT_READ_MS="10000")
        self.assertEqual(lines, ["200 ok"] * 2)

    def test_a_reply_that_ends_by_closing_fails_at_a_reset(self) -> None:
        def cut(peer: socket.socket) -> None:
            read_head(peer)
            time.sleep(0.05)  # The client is then busy, and meets the data and the reset together.
            peer.sendall(b"HTTP/1.1 200 OK\r\n\r\nhalf")
            reset(peer)

        lines = self.script(SHOW + """
            task::start(fun() -> nthg {
              sys::sleep(20)
              var until := sys::millis() + 300
              while sys::millis() < until {}
            })
            show(url)""", f"127.0.0.1:{self.peer(cut)}")
        self.assertEqual(lines, ["connection reset by peer"])

    def test_bad_servers(self) -> None:
        for replies, expected in [
            ([b"HTTP/1.0 200 OK\r\n\r\nto the end"], "200 to the end"),
            ([OK[:-1]], "the server hung up before the reply was complete"),
            ([b"SSH-2.0-nonsense\r\n"], "the reply is not valid HTTP"),
            ([b"HTTP/1.1 200 OK\r\n\r\n" + b"x" * 2000], "the reply is larger than the limit"),
            ([OK[:-1] + STALL], "timed out"),
            ([gzipped(gzip.compress(bytes(100_000)))], "the reply is larger than the limit"),
            ([gzipped(gzip.compress(b"text")[:-1])], "the reply's compressed body is cut short"),
            ([gzipped(b"plain")], "the reply's compressed body is corrupt; "
                                  "to ask for it plain, send Accept-Encoding: identity"),
            ([redirect(302, "/again")] * 21, "too many redirects"),
            ([redirect(302, "gopher:hole")], "it redirects to something that is not an HTTP URL"),
        ]:
            patience = "50" if expected == "timed out" else ""
            lines = self.script(SHOW + "show(url)", Playback(replies).url,
                                FW_HTTP_CLIENT_READ_MS=patience, FW_HTTP_CLIENT_MAX_BODY_KB="1")
            self.assertEqual(lines, [expected])

    def test_bad_arguments_are_refused_before_anything_is_sent(self) -> None:
        server = Playback([OK])
        lines = self.script(SHOW + r"""
            show(url, "GET /other")
            show(url, "GET", "", ["A": "1\r\nB: 2"])
            show("ftp://127.0.0.1")
            show(url)""", server.url)
        self.assertEqual(lines, ["the method is not a word",
                                 "a header has a line break or other character that it may not",
                                 "the URL's scheme is not http or https", "200 ok"])

    def test_a_cancelled_fetch_closes_its_connection(self) -> None:
        server = Playback([STALL], [OK])
        lines = self.script(SHOW + """
            var _ := task::timeout(300, fun() -> nthg { show(url) })
            show(url)""", server.url)
        self.assertEqual(lines, ["200 ok"])

    def test_a_program_can_answer_itself(self) -> None:
        lines = self.script(SHOW + """
            var server := new vortex::Server()
            server.listen(0)
            var serving := task::start(fun() -> nthg {
              server.serve(fun(q: vortex::Request, r: vortex::Response) -> nthg { r.send(q.path) })
            })
            show("localhost:" + server.port() + "/me")
            server.close()
            println(serving.join().isOk())""")
        self.assertEqual(lines[1:], ["200 /me", "true"])


class Client(TestCase):
    READ = """
        var client := new vortex::Client(sys::getArg(1), "{}")
        print(client.isOk(), " ")
        while !client.isDone() { print(client.readChunk()) }
        client.close()
        println(" ", client.isOk(), client.readChunk())"""

    def test_reads_any_reply_to_its_end(self) -> None:
        for reply, expected in [(OK, "true ok true"), (OK[:-1], "true o false"),
                                (OK.replace(b"200", b"500"), "false ok false"),
                                (HANG_UP, "false  false")]:
            server = Playback([reply])
            self.assertEqual(self.script(self.READ, server.url[7:]), [expected])
            self.assertRegex(server.requests[0], r"(?s)^POST / .*application/json\r\n\r\n\{\}$")

    def test_a_failure_that_nobody_asks_about_fails_the_run(self) -> None:
        script = self.save(self.READ.replace('" ", client.isOk(), ', ""))
        result = run(FLOWWING, "run", script, Playback([OK[:-1]]).url)
        self.assertEqual((result.returncode, result.stdout), (1, b"true o\n"))
        self.assertRegex(result.stderr, rb"(?s)hung up before the reply was complete.*isOk")

    def test_a_bad_url_is_a_finished_stream(self) -> None:
        self.assertEqual(self.script(self.READ, "http://"), ["false  false"])


if __name__ == "__main__":
    unittest.main()
