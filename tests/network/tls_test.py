#!/usr/bin/env python3
"""TLS at both ends."""

import contextlib
import os
import queue
import socket
import ssl
import unittest
from pathlib import Path

from harness import FLOWWING, PATIENCE, TestCase, connect, curl, read_head, read_to_end, run

FETCH = """
fun fetch() -> nthg {
  var reply, result := vortex::fetch("https://localhost:" + sys::getArg(1))
  println(result.isOk() ? reply.body : result.details)
}
fetch()
"""


def secure(peer: socket.socket, identity: tuple[Path, Path],
           newest: ssl.TLSVersion = ssl.TLSVersion.TLSv1_3) -> ssl.SSLSocket:
    """The server's side. Its reads fail at an end with no close_notify, and it sends none."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*identity)
    context.maximum_version = newest
    context.options &= ~ssl.OP_IGNORE_UNEXPECTED_EOF
    return context.wrap_socket(peer, server_side=True, suppress_ragged_eofs=False)


class Tls(TestCase):
    def test_curl_over_https_beside_broken_clients(self) -> None:
        certificate, key = self.certificate()
        site, body = self.site(certificate, key), os.urandom(3_000_000)
        url = f"https://localhost:{site.port}"
        with connect(site.port) as stalled:
            stalled.sendall(b"\x16\x03")
            with contextlib.suppress(OSError):  # A reset, if the server leaves some of it unread.
                self.assertNotIn(b"hello", site.exchange(b"GET / HTTP/1.1\r\nHost: a\r\n\r\n"))
            self.assertEqual(curl(url).returncode, 60)  # It does not trust the certificate.
            for version in ("1.2", "1.3"):
                echoed = curl("--cacert", certificate, "--tls-max", version, "--data-binary", "@-",
                              url + "/echo", stdin=body)
                self.assertTrue(echoed.stdout == body)
            self.assertEqual(curl("--cacert", certificate, url + "/stream/0").stdout, b"abcde")

    def test_the_client_checks_the_chain_and_the_name(self) -> None:
        lines = self.script("""
            var certificate := sys::getArg(1)
            var listener, _ := net::listenTls(0, certificate, sys::getArg(2))
            fun greet(peer: net::Socket) -> nthg {
              peer.write("welcome ")
              var text, _ := peer.readAll()
              peer.write(text)
              peer.close()
            }
            fun attempt(host: str, authority: str) -> nthg {
              task::start(fun() -> nthg { greet(listener.accept()) })
              var socket: net::Socket, result: Err::Result =
                  net::connectTls(host, listener.port(), authority)
              if result.isErr() {
                println(result.details)
              } else {
                socket.write("back")
                socket.shutdown()
                println(socket.readAll())
              }
            }
            attempt("localhost", certificate)
            attempt("127.0.0.1", certificate)
            attempt("localhost", "")
            attempt("localhost", sys::getArg(2))""", *self.certificate("DNS:localhost"))
        self.assertEqual(lines, ["welcome back", "IP address mismatch", "self-signed certificate",
                                 "the authority file has no certificate that can be read"])

    def test_fetch_refuses_a_certificate_for_another_name(self) -> None:
        certificate, key = self.certificate("DNS:another.invalid")
        lines = self.script("""
            var reply: vortex::Reply, result: Err::Result = vortex::fetch(sys::getArg(1))
            println(result.details)""", f"https://localhost:{self.site(certificate, key).port}",
                            SSL_CERT_FILE=str(certificate))
        self.assertEqual(lines, ["hostname mismatch"])

    def test_a_reply_that_ends_by_closing_needs_a_close_notify(self) -> None:
        identity = self.certificate()
        for length, notifies, expected in [(b"", True, "^body$"), (b"", False, "close_notify"),
                                           (b"Content-Length: 4\r\n", False, "^body$")]:
            def answer(peer: socket.socket) -> None:
                with secure(peer, identity) as connection, contextlib.suppress(OSError):
                    read_head(connection)
                    connection.sendall(b"HTTP/1.1 200 OK\r\n" + length + b"\r\nbody")
                    if notifies:
                        connection.unwrap()

            [line] = self.script(FETCH, self.peer(answer), SSL_CERT_FILE=str(identity[0]))
            self.assertRegex(line, expected)

    def test_we_send_a_close_notify(self) -> None:
        identity = self.certificate()
        endings: queue.Queue[str] = queue.Queue()
        for header in (b"close", b"keep-alive"):  # The second stays open until the program ends.
            def answer(peer: socket.socket) -> None:
                with secure(peer, identity) as connection:
                    read_head(connection)
                    connection.sendall(b"HTTP/1.1 204 OK\r\nConnection: %s\r\n\r\n" % header)
                    try:
                        endings.put(read_to_end(connection).decode())
                    except OSError as failure:
                        endings.put(str(failure))

            self.script(FETCH, self.peer(answer), SSL_CERT_FILE=str(identity[0]))
            self.assertEqual(endings.get(timeout=PATIENCE), "")

    def test_a_configured_minimum_version_holds(self) -> None:
        identity, configuration = self.certificate(), self.folder / "openssl.cnf"
        configuration.write_text("openssl_conf = a\n[a]\nssl_conf = b\n[b]\nsystem_default = c\n"
                                 "[c]\nMinProtocol = TLSv1.3\n")

        def answer(peer: socket.socket) -> None:
            with contextlib.suppress(OSError):
                secure(peer, identity, ssl.TLSVersion.TLSv1_2).close()

        lines = self.script(FETCH, self.peer(answer), SSL_CERT_FILE=str(identity[0]),
                            OPENSSL_CONF=str(configuration))
        self.assertEqual(lines, ["tlsv1 alert protocol version"])
        url = f"https://localhost:{self.site(*identity, OPENSSL_CONF=str(configuration)).port}"
        self.assertEqual([curl("--cacert", identity[0], "--tls-max", version, url).stdout
                          for version in ("1.2", "1.3")], [b"", b"hello"])

    def test_a_replaced_authority_file_is_read_again(self) -> None:
        identity, authority = self.certificate(), self.folder / "authority.pem"
        authority.write_bytes(identity[0].read_bytes())
        lines = self.script("bring file" + FETCH + """
            fun attempt() -> nthg {
              var _, result := net::connectTls("localhost", Int32(sys::getArg(1)), sys::getArg(2))
              println(result.isOk())
            }
            attempt()
            file::writeText(sys::getArg(2), file::readText(sys::getArg(3)))
            attempt()
            fetch()""", self.site(*identity).port, authority, self.certificate()[0],
                            SSL_CERT_FILE=str(authority))
        self.assertEqual(lines, ["hello", "true", "false", "self-signed certificate"])

    def test_a_common_name_is_not_enough(self) -> None:
        identity = self.certificate("")
        [line] = self.script(FETCH, self.site(*identity).port, SSL_CERT_FILE=str(identity[0]))
        self.assertRegex(line, "only a common name; issue it with a subjectAltName")

    def test_the_bundles_of_other_distributions_are_trusted(self) -> None:
        if run("unshare", "--map-root-user", "--mount", "true").returncode != 0:
            self.skipTest("it needs a mount namespace, in which to replace /etc")
        identity = self.certificate()
        port = self.site(*identity).port
        for number, bundle in enumerate(["pki/tls/certs/ca-bundle.crt", "ssl/ca-bundle.pem",
                                         "ssl/cert.pem"]):
            etc = self.folder / f"etc{number}"
            (etc / bundle).parent.mkdir(parents=True)
            (etc / bundle).write_bytes(identity[0].read_bytes())
            result = run("unshare", "--map-root-user", "--mount", "sh", "-c",
                         'mount --bind "$0" /etc && exec env -u SSL_CERT_FILE -u SSL_CERT_DIR "$@"',
                         etc, FLOWWING, self.save(FETCH.replace("localhost", "127.0.0.1")), port)
            self.assertEqual((result.stdout, result.stderr), (b"hello\n", b""))

    def test_a_key_that_does_not_fit_is_refused_at_listen(self) -> None:
        lines = self.script(
            "println(new vortex::Server().listenTls(0, sys::getArg(1), sys::getArg(2)).details)",
            self.certificate()[0], self.certificate()[1])
        self.assertEqual(lines, ["key values mismatch"])


if __name__ == "__main__":
    unittest.main()
