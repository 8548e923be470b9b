#!/usr/bin/env python3
"""HTTP against curl and nginx."""

import os
import unittest

from harness import TestCase, curl, documented, nginx, run, SCRIPTS


class Curl(TestCase):
    def test_keep_alive(self) -> None:
        url = self.site().url
        self.assertEqual(curl("-w", " %{num_connects} ", url, url).stdout, b"hello 1 hello 0 ")

    def test_head_leaves_the_connection_usable(self) -> None:
        url = self.site().url
        output = curl("--head", "-w", "%{num_connects}", url, url).stdout
        self.assertEqual(output.count(b"Content-Length: 5"), 2)
        self.assertTrue(output.endswith(b"\r\n\r\n0"))

    def test_chunked_both_ways(self) -> None:
        url, body = self.site().url, os.urandom(3_000_000)
        echoed = curl("-H", "Transfer-Encoding: chunked", "--data-binary", "@-", url + "/echo",
                      stdin=body)
        self.assertTrue(echoed.stdout == body)
        self.assertEqual(curl(url + "/stream/1").stdout, b"abcde")

    def test_expect_continue(self) -> None:
        result = curl("-v", "-H", "Expect: 100-continue", "--expect100-timeout", 1000, "-d", "data",
                      self.site().url + "/echo")
        self.assertIn(b"< HTTP/1.1 100 Continue", result.stderr)
        self.assertEqual(result.stdout, b"data")

    def test_a_large_static_file(self) -> None:
        (self.folder / "public").mkdir()
        contents = os.urandom(5_000_000)
        (self.folder / "public/large").write_bytes(contents)
        url = self.site().url + "/files/large"
        self.assertTrue(curl(url, url).stdout == contents * 2)


class Nginx(TestCase):
    def test_in_front_of_two_servers_with_the_documented_configuration(self) -> None:
        first, second = self.site(), self.site()
        configuration = (documented("nginx").replace("10.0.0.1:8080", f"127.0.0.1:{first.port}")
                         .replace("10.0.0.2:8080", f"127.0.0.1:{second.port}")
                         .replace("listen 80;", "listen 127.0.0.1:PORT;"))
        with nginx(self.folder, configuration) as port:
            url = f"http://127.0.0.1:{port}"
            pids = {int(curl(url + "/pid").stdout) for _ in range(4)}
            self.assertEqual(pids, {first.process.pid, second.process.pid})
            self.assertEqual(len({curl(url + "/peer").stdout for _ in range(6)}), 2)
            self.assertEqual(curl("-d", "data", url + "/echo").stdout, b"data")
            self.assertEqual(curl(url + "/stream/1").stdout, b"abcde")
            talk = run("node", SCRIPTS / "websocket_client.js", f"ws://127.0.0.1:{port}/socket",
                       NODE_PATH="/usr/share/nodejs")
            self.assertEqual((talk.stdout, talk.stderr), (b"closed 4000 as asked\n", b""))
            first.process.kill()
            self.assertEqual([curl(url).stdout for _ in range(3)], [b"hello"] * 3)

    def test_as_a_server_for_fetch(self) -> None:
        certificate, key = self.certificate()
        (self.folder / "large").write_text("x" * 3_000_000)
        for scheme, option in [("http", ""), ("https", "ssl")]:
            with nginx(self.folder, f"""server {{
                    listen 127.0.0.1:PORT {option}; root {self.folder};
                    gzip on; gzip_types *;
                    ssl_certificate {certificate}; ssl_certificate_key {key};
                    location /moved {{ return 301 /large; }}
                    location /count {{ return 200 $connection_requests; }} }}""") as port:
                lines = self.script("""
                    bring text
                    var url := sys::getArg(1)
                    var reply, _ := vortex::fetch(url + "/moved")
                    println(text::length(reply.body), " ", reply.url == url + "/large")
                    println(vortex::fetch(url + "/large", "HEAD").headers["content-length"])
                    println(vortex::fetch(url + "/missing").status)
                    println(vortex::fetch(url + "/count").body)""",
                                    f"{scheme}://localhost:{port}", SSL_CERT_FILE=str(certificate))
            self.assertEqual(lines, ["3000000 true", "3000000", "404", "5"])


if __name__ == "__main__":
    unittest.main()
