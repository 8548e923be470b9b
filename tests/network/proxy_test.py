#!/usr/bin/env python3
"""`vortex::fetch` through a proxy on loopback. Only that ever hears the names in these URLs."""

import contextlib
import select
import socket
import unittest

from harness import TestCase, connect, read_head

SHOW = """var reply, result := vortex::fetch(sys::getArg(1))
println(result.isOk() ? reply.status + " " + reply.body : result.toString())"""


class Proxies(TestCase):
    def proxy(self, reply: bytes, tunnel_to: int = 0) -> str:
        def converse(client: socket.socket) -> None:
            self.heard = read_head(client).decode().split("\r\n")
            client.sendall(reply)
            if tunnel_to:
                with connect(tunnel_to) as server, contextlib.suppress(ConnectionError):
                    other = {client: server, server: client}
                    while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                        other[ready].sendall(data)

        return f"127.0.0.1:{self.peer(converse)}"

    def fetch(self, url: str, **env: str) -> str:
        unset = {name: "" for kind in ["http", "https", "all", "no"]
                 for name in [f"{kind}_proxy", f"{kind}_proxy".upper()]}
        return self.script(SHOW, url, **unset | env)[0]

    def test_http_is_relayed_with_the_proxys_credentials(self) -> None:
        proxy = self.proxy(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
        self.assertEqual(self.fetch("http://site.test:81/a?b", HTTP_PROXY=f"http://u:p%40@{proxy}"),
                         "200 ok")
        self.assertEqual(self.heard[:3], ["GET http://site.test:81/a?b HTTP/1.1",
                                          "Proxy-Authorization: Basic dTpwQA==",
                                          "Host: site.test:81"])

    def test_https_is_tunnelled_and_its_name_still_checked(self) -> None:
        certificate, key = self.certificate("DNS:site.test")
        server = self.serve("""var server := new vortex::Server()
            server.listenTls(0, sys::getArg(1), sys::getArg(2))
            server.serve(fun(request: vortex::Request, response: vortex::Response) -> nthg {
              response.send(request.path + request.header("Proxy-Authorization"))
            })""", certificate, key)
        for host, expected in [("site.test", "^200 /a$"), ("other.test", "hostname mismatch")]:
            proxy = self.proxy(b"HTTP/1.0 200 Connection established\r\n\r\n", server.port)
            self.assertRegex(self.fetch(f"https://{host}/a", https_proxy=f"u:p@{proxy}",
                                        SSL_CERT_FILE=str(certificate)), expected)
            self.assertEqual(self.heard[:3], [f"CONNECT {host}:443 HTTP/1.1", f"Host: {host}:443",
                                              "Proxy-Authorization: Basic dTpw"])

    def test_a_failure_names_the_proxy_but_not_its_password(self) -> None:
        for reply, cause in [
            (b"HTTP/1.1 407 X\r\nContent-Length: 1\r\n\r\nx", "wants another user or password"),
            (b"HTTP/1.1 502 X\r\n\r\n", "cannot reach the server"),
            (b"HTTP/1.1 200 X\r\n\r\nHTTP/1.1 200 Forged\r\n\r\n", "refused to open a tunnel"),
            (b"", "hung up"),
        ]:
            proxy = self.proxy(reply)
            self.assertEqual(self.fetch("https://site.test", ALL_PROXY=f"u:secret@{proxy}"),
                             f"Error: Cannot fetch https://site.test through the proxy {proxy} "
                             f"(Details: the proxy {cause})")


if __name__ == "__main__":
    unittest.main()
