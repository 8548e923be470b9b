#!/usr/bin/env python3
"""TLS at both ends."""

import contextlib
import os
import unittest

from harness import TestCase, connect, curl


class Tls(TestCase):
    def test_curl_over_https_beside_broken_clients(self) -> None:
        certificate, key = self.certificate()
        site, body = self.site(certificate, key), os.urandom(3_000_000)
        url = f"https://localhost:{site.port}"
        with connect(site.port) as stalled:
            stalled.sendall(b"\x16\x03")
            with contextlib.suppress(OSError):  # A reset, if the server leaves some of it unread.
                self.assertNotIn(b"hello", site.exchange(b"GET / HTTP/1.1\r\n\r\n"))
            self.assertEqual(curl(url).returncode, 60)  # It does not trust the certificate.
            for version in ("1.2", "1.3"):
                echoed = curl("--cacert", certificate, "--tls-max", version, "--data-binary", "@-",
                              url + "/echo", stdin=body)
                self.assertTrue(echoed.stdout == body)
            self.assertEqual(curl("--cacert", certificate, url + "/stream/0").stdout, b"abcde")

    def test_the_client_checks_the_chain_and_the_name(self) -> None:
        lines = self.script("""
            var certificate := sys::getArg(1)
            var listener, listening := net::listenTls(0, certificate, sys::getArg(2))
            fun greet(peer: net::Socket) -> nthg {
              peer.write("welcome ")
              peer.write(peer.readAll())
              peer.close()
            }
            fun attempt(host: str, authority: str) -> nthg {
              task::start(fun() -> nthg { greet(listener.accept()) })
              var socket: net::Socket, result: Err::Result =
                  net::connectTls(host, listener.port(), authority)
              socket.write("back")
              socket.shutdown()
              println(result.isOk() ? socket.readAll() : result.details)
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

    def test_a_key_that_does_not_fit_is_refused_at_listen(self) -> None:
        lines = self.script(
            "println(new vortex::Server().listenTls(0, sys::getArg(1), sys::getArg(2)).details)",
            self.certificate()[0], self.certificate()[1])
        self.assertEqual(lines, ["key values mismatch"])


if __name__ == "__main__":
    unittest.main()
