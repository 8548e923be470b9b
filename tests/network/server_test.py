#!/usr/bin/env python3
"""The HTTP server, byte by byte: what it answers, and what bad clients cost it."""

import email.utils
import re
import socket
import time
import unittest

from harness import (FLOWWING, PATIENCE, SCRIPTS, Server, TestCase, connect, curl, get, read_head,
                     read_to_end, reset, run, wait_until)

HELLO = b"GET / HTTP/1.1\r\nHost: a\r\n\r\n"


def statuses(replies: bytes) -> list[int]:
    return [int(code) for code in re.findall(rb"HTTP/1\.1 (\d{3})", replies)]


def undated(reply: bytes) -> bytes:
    return re.sub(rb"Date: [^\r]*\r\n", b"", reply)


class Replies(TestCase):
    def test_exact_bytes(self) -> None:
        site = self.site()
        head = (b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\nConnection: %s\r\n"
                b"Content-Type: text/plain\r\n\r\n")
        self.assertEqual(undated(site.exchange(HELLO)), head % b"keep-alive" + b"hello")
        self.assertEqual(undated(site.exchange(get("/", method="HEAD"))), head % b"keep-alive")
        self.assertEqual(undated(site.exchange(b"GET http://a HTTP/1.0\r\n\r\n" + HELLO)),
                         head % b"close" + b"hello")
        self.assertEqual(undated(site.exchange(get("/status/204"))),
                         b"HTTP/1.1 204 No Content\r\nConnection: keep-alive\r\n\r\n")
        self.assertIn(b"429 Too Many Requests", site.exchange(get("/status/429")))

    def test_streams_are_chunked_unless_the_client_is_too_old(self) -> None:
        site = self.site()
        chunks = b"".join(b"1\r\n%c\r\n" % letter for letter in b"abcde") + b"0\r\n\r\n"
        self.assertEqual(site.exchange(get("/stream/0")).split(b"\r\n\r\n", 1)[1], chunks)
        self.assertTrue(site.exchange(b"GET /stream/0 HTTP/1.0\r\n\r\n").endswith(b"\r\n\r\nabcde"))

    def test_routes(self) -> None:
        site = self.site()
        reply = site.exchange(get("/users/a%2Fb/c/d?x&q=1+%26", "X-TAG: t"))
        self.assertTrue(reply.endswith(b"\r\n\r\na/b|c/d|1 &|t"), reply)
        self.assertEqual(site.request("/users//c")[0], 404)
        self.assertRegex(site.exchange(get("/echo")), rb"(?s)^HTTP/1.1 405 .*Allow: POST\r\n")
        self.assertIn(b"Allow: GET, HEAD\r\n", site.exchange(get("/", method="PUT")))

    def test_a_reply_has_one_date_and_one_type(self) -> None:
        site = self.site()

        def values(path: str, name: str) -> list[str]:
            return re.findall(rf"(?i)\n{name}: (.*)\r", site.exchange(get(path)).decode())

        [date] = values("/", "Date")
        moment = email.utils.parsedate_to_datetime(date)
        self.assertEqual(email.utils.format_datetime(moment, usegmt=True), date)
        self.assertAlmostEqual(moment.timestamp(), time.time(), delta=PATIENCE)
        self.assertEqual(values("/header?name=date&value=never", "Date"), ["never"])
        self.assertEqual(values("/status/200", "Content-Type"), ["text/plain"])
        self.assertEqual(values("/repeat?name=Content-Type", "Content-Type"), ["second"])
        self.assertEqual(values("/repeat?name=Set-Cookie", "Set-Cookie"), ["first", "second"])

    def test_a_request_names_one_host(self) -> None:
        site = self.site()
        for request in (get("/").replace(b"Host", b"Other"), get("/", "Host: b")):
            self.assertEqual(statuses(site.exchange(request)), [400])
        self.assertTrue(site.exchange(get("http://b:1/host")).endswith(b"\r\n\r\nb:1"))

    def test_an_unfinished_reply_to_an_old_client_ends_in_a_reset(self) -> None:
        self.assertEqual(curl("--http1.0", self.site().url + "/fail?streaming").returncode, 56)

    def test_an_endless_stream_ends_when_nobody_gets_it(self) -> None:
        site = self.site()
        self.assertEqual(curl("--head", site.url + "/events?tick").returncode, 0)
        self.assertEqual(site.read_line(), "events over")
        for leave in (reset, socket.socket.close):
            connection = connect(site.port)
            connection.sendall(get("/events"))  # It writes nothing, so no write can fail.
            read_head(connection)
            leave(connection)
            self.assertEqual(site.read_line(), "events over")

    def test_pipelined_replies_keep_their_order(self) -> None:
        replies = self.site().exchange(get("/status/201") + get("/sleep/20") + get("/status/202"))
        self.assertEqual(statuses(replies), [201, 200, 202])

    def test_a_slow_handler_holds_back_neither_other_clients_nor_earlier_replies(self) -> None:
        site = self.site()
        with connect(site.port) as slow:
            slow.sendall(HELLO + get("/sleep/1000000"))
            self.assertTrue(slow.recv(1000).endswith(b"hello"))
            self.assertEqual(site.request("/"), (200, "hello"))

    def test_a_request_may_come_a_byte_at_a_time(self) -> None:
        with connect(self.site().port) as connection:
            for byte in (b"POST /echo HTTP/1.1\r\nHost: a\r\nConnection: close\r\n"
                         b"Transfer-Encoding: chunked\r\n\r\n2\r\n\0\xff\r\n1\r\n!\r\n0\r\n\r\n"):
                connection.sendall(bytes([byte]))
                time.sleep(0.001)
            self.assertTrue(read_to_end(connection).endswith(b"\r\n\r\n\0\xff!"))

    def test_a_script_cannot_be_made_to_forge_a_header(self) -> None:
        site = self.site()
        for query in ("name=A&value=1%0D%0AEvil:+1", "name=Evil:+1%0AA&value=1", "name=&value=1"):
            reply = site.exchange(get("/header?" + query))
            self.assertEqual(statuses(reply), [500])
            self.assertNotIn(b"Evil", reply)
        self.assertNotIn(b"99", site.exchange(get("/header?name=content-length&value=99")))
        self.assertEqual(site.request("/status/42")[0], 500)

    def test_an_old_response_cannot_touch_the_next_request(self) -> None:
        site = self.site()
        replies = site.exchange(get("/twice") * 2)
        self.assertEqual(statuses(replies), [200, 200])
        self.assertNotIn(b"Stale", replies)
        self.assertEqual([site.read_line(), site.read_line()],
                         ["Stream has not been started.", "Response already sent/streaming."])

    def test_a_handler_that_fails_is_logged_and_answered(self) -> None:
        site = self.site()
        replies = site.exchange(get("/fail") + HELLO)
        self.assertEqual(statuses(replies), [500, 200])
        self.assertNotIn(b"X-Early", replies)
        self.assertRegex(site.errors(), r"(?s)Invalid input.*site\.fw:\d+")
        self.assertFalse(site.exchange(get("/fail?streaming")).endswith(b"0\r\n\r\n"))
        site.request("/close")
        self.assertEqual(site.process.wait(PATIENCE), 0)

    def test_static_folders_cannot_be_climbed_out_of(self) -> None:
        public = self.folder / "public"
        (public / "docs").mkdir(parents=True)
        for name in ("public/docs/index.html", "public/a b.css", "public/.env", "public-secret"):
            (self.folder / name).write_text(name)
        (public / "link").symlink_to(self.folder / "public-secret")
        site = self.site()
        self.assertEqual(site.request("/files/docs/"), (200, "public/docs/index.html"))
        self.assertIn(b"Content-Type: text/css", site.exchange(get("/files/a%20b.css")))
        for path in ("../public-secret", "%2e%2e%2fpublic-secret", f"{self.folder}/public-secret",
                     "link", ".env", "a%20b.css%00", "", "missing"):
            self.assertEqual(site.request("/files/" + path), (404, "File Not Found"), path)


class BadClients(TestCase):
    def test_malformed_and_oversized_requests_get_an_empty_refusal(self) -> None:
        site = self.site(FW_HTTP_MAX_BODY_KB="1", FW_HTTP_MAX_HEADER_KB="1")
        post = b"POST /echo HTTP/1.1\r\nHost: a\r\n"
        for request, status in [
            (b"\x16\x03\x01 not http", 400),
            (post + b"Content-Length: 5\r\n\r\nabc", 400),
            (post + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\nab", 400),
            (post + b"Content-Length: 4000000\r\n\r\n" + b"x" * 4000000, 413),
            (post + b"Content-Length: 2000\r\nExpect: 100-continue\r\n\r\n", 413),
            (post + b"A: b\r\n" * 200 + b"\r\n", 413),
        ]:
            reply = site.exchange(request)
            self.assertEqual(statuses(reply), [status], request[:80])
            self.assertTrue(undated(reply).endswith(b"Length: 0\r\nConnection: close\r\n\r\n"))
        self.assertEqual(site.request("/echo", "POST", "x" * 1024), (200, "x" * 1024))

    def test_idle_dripping_and_unanswered_connections_are_dropped(self) -> None:
        site = self.site(FW_HTTP_IDLE_TIMEOUT_MS="300")
        with connect(site.port) as idle, connect(site.port) as drip, connect(site.port) as ignored:
            ignored.sendall(get("/silent"))
            drip.sendall(b"GET / HTTP/1.1\r\nHost: a\r\n")
            for _ in range(10):
                time.sleep(0.05)
                drip.sendall(b"A: b\r\n")
            self.assertEqual(statuses(read_to_end(drip)), [408])
            self.assertEqual((read_to_end(idle), read_to_end(ignored)), (b"", b""))
        self.assertEqual(site.request("/stream/80"), (200, "abcde"))

    def test_a_slow_reader_holds_the_writer_back_and_then_gets_everything(self) -> None:
        site = self.site()
        with connect(site.port) as connection:
            connection.sendall(b"GET /blocks/2000 HTTP/1.0\r\n\r\n")
            time.sleep(0.2)
            self.assertLess(int(site.request("/blocks")[1]), 500)
            self.assertEqual(len(read_to_end(connection).split(b"\r\n\r\n")[1]), 2000 << 16)

    def test_a_limit_that_is_not_a_number_is_pointed_out(self) -> None:
        site = self.site(FW_HTTP_MAX_BODY_KB="1M")
        self.assertEqual(site.request("/echo", "POST", "x" * 2000)[0], 200)
        self.assertRegex(site.errors(), "^flowwing: FW_HTTP_MAX_BODY_KB is ignored; set it .*\n$")

    def test_a_reader_that_stops_is_dropped(self) -> None:
        site = self.site(FW_HTTP_IDLE_TIMEOUT_MS="200")
        with connect(site.port) as connection:
            connection.sendall(get("/blocks/2000000000"))
            self.assertEqual(site.read_line(), "stream over")

    def test_vanished_clients_leave_nothing_behind(self) -> None:
        site = self.site()
        with connect(site.port) as steady:
            steady.sendall(HELLO)
            steady.recv(1000)
            before = site.descriptors()
            for request in [b"", HELLO[:9], HELLO * 50, get("/blocks/2000000000")] * 10:
                connection = connect(site.port)
                connection.sendall(request)
                if request.endswith(b"\n"):
                    connection.recv(1)
                reset(connection)
            self.assertEqual(site.request("/"), (200, "hello"))
            wait_until(lambda: site.descriptors() == before)

    def test_clients_past_the_descriptor_limit_wait_their_turn(self) -> None:
        with Server(SCRIPTS / "site.fw", self.folder, descriptors=64) as site:
            clients = [connect(site.port) for _ in range(200)]
            for client in clients:
                client.sendall(HELLO)
            for client in clients:
                with client:
                    self.assertTrue(client.recv(1000).endswith(b"hello"))


class Sockets(TestCase):
    def test_dropped_sockets_make_room_under_a_low_limit(self) -> None:
        source = """bring net
            var listener, listening := net::listen(0)
            fun pair() -> bool {
              var near, connected := net::connect("127.0.0.1", listener.port())
              var far, accepted := listener.accept()
              return connected.isOk() && accepted.isOk()
            }
            var made := 0
            while made < 1000 && pair() { made += 1 }
            println(made)"""
        result = run("prlimit", "--nofile=64", FLOWWING, "run", "-e", source)
        self.assertEqual((result.stdout, result.stderr), (b"1000\n", b""))


class Endings(TestCase):
    def test_close_lets_requests_in_flight_finish(self) -> None:
        site = self.site()
        with connect(site.port) as idle, connect(site.port) as busy:
            busy.sendall(get("/sleep/300"))
            self.assertEqual(site.read_line(), "sleeping")
            self.assertEqual(site.request("/close"), (200, "closing"))
            self.assertRaises(ConnectionRefusedError, connect, site.port)
            self.assertEqual(read_to_end(idle), b"")
            self.assertRegex(read_to_end(busy), rb"(?s)Connection: close.*slept$")
        self.assertEqual((site.read_line(), site.process.wait(PATIENCE)), ("served", 0))

    def test_close_cancels_what_outlasts_its_grace(self) -> None:
        site = self.site()
        with connect(site.port) as events, connect(site.port) as busy:
            busy.sendall(get("/sleep/1000000"))
            self.assertEqual(site.read_line(), "sleeping")
            events.sendall(get("/events?tick"))
            read_head(events)
            self.assertEqual(site.request("/close?100"), (200, "closing"))
            self.assertEqual(statuses(read_to_end(busy)), [503])
            self.assertFalse(read_to_end(events).endswith(b"0\r\n\r\n"))
        self.assertEqual([site.read_line(), site.read_line()], ["events over", "served"])
        self.assertEqual((site.process.wait(PATIENCE), site.errors()), (0, ""))

    def test_exit_sends_what_is_queued(self) -> None:
        site = self.site()
        self.assertEqual(len(site.request("/exit")[1]), 16000000)
        self.assertEqual(site.process.wait(PATIENCE), 3)

    def test_a_server_that_nobody_waits_on_does_not_keep_the_program_alive(self) -> None:
        with Server(SCRIPTS / "accept.fw") as server, connect(server.port):
            replies = server.exchange(get("/a?20") + get("/b"))
            self.assertEqual(re.findall(rb"GET /\w", replies), [b"GET /a", b"GET /b"])
            self.assertEqual(server.request("/last?5", "PUT", "x"), (201, "PUT /last x"))
            self.assertEqual(server.process.wait(PATIENCE), 0)

    def test_a_busy_port_is_an_error_value(self) -> None:
        port = self.site().port
        self.assertEqual(
            self.script(f"println(new vortex::Server().listen({port}).toString())"),
            [f"Error: Vortex failed to bind to port {port} (Details: address already in use)"])


if __name__ == "__main__":
    unittest.main()
