#!/usr/bin/env python3
"""Typed JSON bodies, and pages from templates."""

import unittest

from harness import SCRIPTS, Server, TestCase, curl


class Bodies(TestCase):
    def setUp(self) -> None:
        self.server = self.enterContext(Server(SCRIPTS / "bodies.fw"))

    def post(self, path: str, body: str = "") -> str:
        return curl("-d", body, "-w", " %{http_code} %{content_type}",
                    self.server.url + path).stdout.decode()

    def test_json(self) -> None:
        for path, body, reply in [
                ("/order", '{"item": "a", "due-date": "b"}',
                 '{"item":"a","count":1,"due-date":"b"}'),
                ("/any", '"text"', '"text"'), ("/any", '{"a": [1, null]}', '{"a":[1,null]}'),
                ("/list", "", "[1,2]"), ("/text", "[ 1 ]", '"[ 1 ]"'),
                ("/node", '{"a":1}', '{"a": 1}'), ("/held", '{"a":1}', '{"a": 1}')]:
            self.assertEqual(self.post(path, body), f"{reply} 200 application/json")

    def test_a_body_that_does_not_fit(self) -> None:
        self.assertRegex(self.post("/order", '{"item": "a", "count": "two"}'),
                         "count: expected a whole number, found a string.* 400 ")
        self.assertRegex(self.post("/order"), "Invalid JSON.* 400 ")

    def test_pages(self) -> None:
        self.assertEqual(self.post("/page", "<b>"), "<p>&lt;b&gt;</p> 200 text/html; charset=utf-8")
        self.assertEqual(self.post("/part"), "<hr> 200 text/html; charset=utf-8")

    def test_a_refused_page_is_not_sent(self) -> None:
        self.assertRegex(self.post("/script", "go()"), "^[^<]* 500 ")
        self.assertIn("Cannot put this value in a <script>", self.server.errors())


if __name__ == "__main__":
    unittest.main()
