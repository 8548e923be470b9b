#!/usr/bin/env python3
"""Sockets and replies whose peers fail, leave, or stop reading."""

import socket
import ssl
import unittest

from harness import (FLOWWING, Server, TestCase, connect, documented, get, read_head,
                     read_to_end, reset, run)

CONNECT = 'bring text\nvar socket, _ := net::connect("127.0.0.1", Int32(sys::getArg(1)))\n'


class Failures(TestCase):
    def test_a_loop_reports_a_reset(self) -> None:
        def cut(peer: socket.socket) -> None:
            peer.recv(1)
            peer.sendall(b"whole\nhal")
            reset(peer)

        script = self.save(CONNECT + """
            socket.write("?")
            for var line in socket { println(line) }""")
        result = run(FLOWWING, "run", script, self.peer(cut))
        self.assertEqual((result.returncode, result.stdout), (1, b"whole\n"))
        self.assertRegex(result.stderr, rb"(?s)Cannot read from 127.0.0.1:\d+.*reset by peer")

    def test_a_reset_that_a_write_met_first_still_fails_the_read(self) -> None:
        def cut(peer: socket.socket) -> None:
            peer.recv(1)
            reset(peer)

        lines = self.script(CONNECT + """
            while socket.write("?").isOk() { sys::sleep(1) }
            socket.write("Nobody need check this.")
            socket.shutdown()
            var _, result := socket.readAll()
            println(result.details)""", self.peer(cut))
        self.assertEqual(lines, ["connection reset by peer"])

    def test_the_documented_server_outlives_a_reset(self) -> None:
        serving = documented("flowwing", "net::listen").split("var socket")[0]
        script = self.folder / "shout.fw"
        script.write_text(serving + "println(listener.port())")
        server = self.enterContext(Server(script))
        connection = connect(server.port)
        connection.sendall(b"one\n")
        connection.recv(1)
        reset(connection)
        self.assertEqual(server.exchange(b"two\n"), b"TWO\n")

    def test_output_that_is_given_up_on_fails_the_run_and_resets_the_peer(self) -> None:
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        script = self.save(CONNECT + """
            socket.dropWhenBehind()
            socket.write(text::repeat("x", 30000000))""")
        result = run(FLOWWING, "run", script, listener.getsockname()[1])
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, rb"\d+ bytes were not sent, because 127.0.0.1:\d+ stopped")
        with listener.accept()[0] as peer:
            self.assertRaises(ConnectionResetError, read_to_end, peer)


class SlowReaders(TestCase):
    SERVER = """bring text
        var large := text::repeat("0123456789", 2000000)
        var server := new vortex::Server()
        if sys::getArgCount() > 1 {
          server.listenTls(0, sys::getArg(1), sys::getArg(2))
        } else {
          server.listen(0)
        }
        server.serve(fun(request: vortex::Request, response: vortex::Response) -> nthg {
          if request.path == "/whole" {
            response.send(large)
          } else {
            response.streamBegin("text/plain")
            if request.path == "/hasty" { response.dropWhenBehind(1000) }
            for var part in [large, "and", large] { response.streamWrite(part) }
            println(response.isConnected())
            response.streamEnd()
          }
        })"""
    LARGE = b"0123456789" * 2_000_000

    def test_many_share_one_copy(self) -> None:
        certificate, key = self.certificate()
        context = ssl.create_default_context(cafile=certificate)
        for is_secure in (False, True):
            identity = [certificate, key] if is_secure else []
            # AddressSanitizer would count freed memory too.
            server = self.enterContext(Server(self.save(self.SERVER), *identity,
                                              ASAN_OPTIONS="quarantine_size_mb=1"))
            clients = []
            for number in range(21):
                client = connect(server.port)
                if is_secure:
                    client = context.wrap_socket(client, server_hostname="localhost")
                clients.append(self.enterContext(client))
                client.sendall(get("/stream" if number % 2 else "/whole", "Connection: close"))
                read_head(client)
                if number == 0:
                    peak_with_one = server.peak_mebibytes()
            self.assertLess(server.peak_mebibytes() - peak_with_one, 60)
            self.assertTrue(read_to_end(clients[0]) == self.LARGE)
            chunks = [b"%x\r\n%s\r\n" % (len(part), part)
                      for part in (self.LARGE, b"and", self.LARGE, b"")]
            self.assertTrue(read_to_end(clients[1]) == b"".join(chunks))

    def test_a_stream_may_drop_its_client_instead_of_waiting(self) -> None:
        server = self.serve(self.SERVER)
        with connect(server.port) as stalled:
            stalled.sendall(get("/hasty"))
            self.assertEqual(server.read_line(), "false")


if __name__ == "__main__":
    unittest.main()
