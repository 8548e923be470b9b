#!/usr/bin/env python3
"""The samples that use the network, driven as their users would."""

import contextlib
import http.client
import json
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import FLOWWING, SAMPLES, Server, TestCase, connect, reset, run, wait_until


class KeyValueServer(TestCase):
    def setUp(self) -> None:
        self.server = self.enterContext(Server(SAMPLES / "kv_server.fw", 0))
        self.address = ["-h", "127.0.0.1", "-p", self.server.port]

    def test_redis_cli(self) -> None:
        session = {'SET k "a\\r\\nb"': "OK", "get k": '"a\\r\\nb"', "GET none": "(nil)",
                   "INCR n": "(integer) 1", "EXISTS n": "(integer) 1", "DBSIZE": "(integer) 2",
                   "INCR k": "(error) ERR value is not an integer or out of range",
                   "DEL k n none": "(integer) 2", "PING": "PONG",
                   "GET": "(error) ERR unknown command, or wrong number of arguments"}
        result = run("redis-cli", *self.address, "--no-raw", stdin="\n".join(session).encode())
        self.assertEqual(result.stdout.decode().splitlines(), list(session.values()))

    def test_redis_benchmark(self) -> None:
        result = run("redis-benchmark", *self.address, "-t", "ping,set,get,incr", "-n", 800,
                     "-c", 10, "-P", 8, "--csv")
        self.assertEqual((result.returncode, len(result.stdout.splitlines())), (0, 6))
        counter = run("redis-cli", *self.address, "GET", "counter:__rand_int__")
        self.assertEqual(counter.stdout, b"800\n")

    def test_nonsense_costs_only_its_connection(self) -> None:
        for request in (b"*x\r\n", b"*1\r\n$-5\r\n", b"*1\r\n$99999999999\r\n", b"*2\r\n\r\n"):
            self.assertEqual(self.server.exchange(request), b"")
        command = b"*2\r\n$3\r\nGET\r\n$1\r\nk\r\n"
        for length in range(len(command) + 1):
            self.server.exchange(command[:length])
            connection = connect(self.server.port)
            connection.sendall(command[:length])
            reset(connection)
        self.assertRegex(self.server.exchange(b"SET n 9223372036854775807\r\nINCR n\r\n"), b"range")
        self.assertEqual(self.server.exchange(b"PING\r\n"), b"+PONG\r\n")


class JsonApi(TestCase):
    def start(self) -> Server:
        return Server(SAMPLES / "json_api.fw", 0, self.folder / "notes.db")

    def test_no_acknowledged_write_is_lost_to_a_kill(self) -> None:
        acknowledged: list[object] = []

        def write_until_killed(api: Server, title: str) -> None:
            with contextlib.suppress(OSError, http.client.HTTPException):
                while True:
                    body = api.request("/notes", "POST", json.dumps({"title": title}))[1]
                    acknowledged.append(json.loads(body))

        for lives in range(1, 4):
            with ThreadPoolExecutor(4) as writers, self.start() as api:
                for writer in range(4):
                    writers.submit(write_until_killed, api, f"'); DROP TABLE notes; -- {writer}")
                wait_until(lambda: len(acknowledged) >= 20 * lives)
        with self.start() as api:
            stored = json.loads(api.request("/notes")[1])
        self.assertEqual([note for note in acknowledged if note not in stored], [])

    def test_a_note_from_birth_to_deletion(self) -> None:
        with self.start() as api:
            note = {"id": 1, "title": '<b>"milk"</b>'}
            status, body = api.request("/notes", "POST", json.dumps({"title": note["title"]}))
            self.assertEqual((status, json.loads(body)), (201, note))
            self.assertEqual(json.loads(api.request("/notes?q=milk")[1]), [note])
            self.assertEqual(json.loads(api.request("/notes?q=eggs")[1]), [])
            self.assertEqual(json.loads(api.request("/notes/1")[1]), note)
            for bad in ("{", "[]", '{"title": 1}'):
                self.assertEqual(api.request("/notes", "POST", bad)[0], 400)
            self.assertEqual(api.request("/notes/1", "DELETE"), (204, ""))
            self.assertEqual(api.request("/notes/1")[0], 404)


class LinkChecker(TestCase):
    def test_finds_the_broken_links_of_a_site(self) -> None:
        url, elsewhere = self.site().url, self.site().url
        (self.folder / "public").mkdir()
        (self.folder / "public/index.html").write_text(
            f'<a href="b.html#top"> <a href="mailto:me"> <a href="{elsewhere}/files/b.html">')
        (self.folder / "public/b.html").write_text('<a href="./"> <img src=\'gone.png\'>')
        result = run(FLOWWING, "run", SAMPLES / "link_checker.fw", url + "/files/")
        self.assertEqual((result.returncode, result.stdout.decode().splitlines()), (1, [
            f"{url}/files/gone.png: status 404 (linked from {url}/files/b.html)",
            "4 checked, 1 broken"]))


if __name__ == "__main__":
    unittest.main()
