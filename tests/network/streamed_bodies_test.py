#!/usr/bin/env python3
"""`vortex::fetchStream`, `vortex::startRequest`, and redirects that are not followed."""

import socket
import unittest

from harness import TestCase, read_head, read_to_end

CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nX-A: 1\r\n\r\n"
ECHO = """var server := new vortex::Server()
server.listen(0)
server.serve(fun(request: vortex::Request, response: vortex::Response) -> nthg {
  if request.path == "/old" {
    response.setCookie("a", "1").redirect("/new", 307)
  } else {
    response.send(request.method + " " + request.header("Content-Length") + " " + request.body)
  }
})"""


class StreamedBodies(TestCase):
    def answering(self, reply: bytes) -> int:
        def converse(client: socket.socket) -> None:
            read_head(client)
            client.sendall(reply)

        return self.peer(converse)

    def test_redirects_can_be_turned_off(self) -> None:
        self.assertEqual(self.script("""
            var url := sys::getArg(1) + "/old"
            var reply := vortex::fetch(url, "GET", "", [:], false)
            println(reply.status, " ", reply.headers["location"], " ", reply.cookies.length())
            println(vortex::fetchStream(url, "GET", "", [:], false).status)
            var followed := vortex::fetchStream(url, "PUT", "abc")
            println(followed.url == sys::getArg(1) + "/new", " ", followed.readLine())""",
                                     self.serve(ECHO).url), ["307 /new 1", "307", "true PUT 3 abc"])

    def test_lines_are_read_before_the_body_ends(self) -> None:
        def converse(client: socket.socket) -> None:
            read_head(client)
            client.sendall(CHUNKED + b"a\r\n\xef\xbb\xbfone\r\ntw\r\n2\r\no\n\r\n")
            client.recv(1)

        self.assertEqual(self.script("""
            var reply := vortex::fetchStream("127.0.0.1:" + sys::getArg(1))
            println(reply.status, " ", reply.headers["x-a"])
            for var line in reply {
              println(line)
              if line == "two" { reply.close() }
            }""", self.peer(converse)), ["200 1", "one", "two"])

    def test_a_reply_that_is_cut_short_keeps_failing(self) -> None:
        port = self.answering(CHUNKED + b"5\r\nab")
        self.assertEqual(self.script("""
            var reply := vortex::fetchStream("127.0.0.1:" + sys::getArg(1))
            for var i := 1 to 2 {
              var line, result := reply.readLine()
              println(line, result.details)
            }""", port), ["the server hung up before the reply was complete"] * 2)

    def test_a_streamed_reply_may_pass_the_limit_of_fetch(self) -> None:
        port = self.answering(b"HTTP/1.0 200 OK\r\n\r\n" + b"x\n" * 3000)
        self.assertEqual(self.script("""
            var count := 0
            for var line in vortex::fetchStream("127.0.0.1:" + sys::getArg(1)) { count += 1 }
            println(count)""", port, FW_HTTP_CLIENT_MAX_BODY_KB="1"), ["3000"])

    def test_a_request_is_sent_in_chunks_or_with_its_length(self) -> None:
        self.assertEqual(self.script("""
            for var length in [-1, 5, 6, 4] {
              var request := vortex::startRequest(sys::getArg(1), "PUT", [:], length)
              for var piece in ["ab", "", "cde"] { print(request.write(piece).details) }
              var reply, result := request.finish()
              println("|", reply.body, result.details, "|", request.write("late").details)
            }""", self.serve(ECHO).url), [
                "|PUT  abcde|already closed", "|PUT 5 abcde|already closed",
                "|the body is shorter than the length that was given|already closed",
                "the body is longer than the length that was given"
                "|the body is shorter than the length that was given|already closed"])

    def test_a_refusal_of_the_body_is_the_reply(self) -> None:
        self.assertEqual(self.script("""
            var request := vortex::startRequest(sys::getArg(1), "PUT", [:], 1000000000000)
            var block := "0123456789abcdef"
            for var i := 1 to 12 { block += block }
            for var i := 1 to 100 { _ = request.write(block) }
            while request.write(block).isOk() { sys::sleep(10) }
            println(request.finish().status)""", self.serve(ECHO).url), ["413"])

    def test_a_request_that_is_given_up_never_looks_whole(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.script("""vortex::startRequest("127.0.0.1:" + sys::getArg(1)).write("abc")""",
                        listener.getsockname()[1])
            with listener.accept()[0] as client:
                self.assertEqual(read_to_end(client).partition(b"\r\n\r\n")[2], b"3\r\nabc\r\n")


if __name__ == "__main__":
    unittest.main()
