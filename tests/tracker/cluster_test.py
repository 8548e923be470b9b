#!/usr/bin/env python3
"""The tracker on PostgreSQL: alone, and as two instances behind nginx."""

import http.client
import itertools
import json
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor

import service_test
from harness import PATIENCE, Server, TestCase, documented, nginx, wait_until
from postgres_server import PostgresServer
from visitor import Visitor, start_tracker

WRITERS = 8
postgres = PostgresServer()


def setUpModule() -> None:
    unittest.enterModuleContext(postgres)


def empty_the_database() -> None:
    postgres.sql("SET client_min_messages = error; DROP SCHEMA public CASCADE;"
                 "CREATE SCHEMA public")


class OneInstance(service_test.Service):
    def database(self) -> str:
        return postgres.url

    def sql(self, statement: str) -> None:
        postgres.sql(statement)

    def setUp(self) -> None:
        empty_the_database()
        super().setUp()

    def test_watchers_learn_of_a_gap_after_a_restart(self) -> None:
        with self.al.watching() as events:
            postgres.restart()
            self.assertEqual(next(events), "*")
            ticket = self.al.send("POST", "/api/tickets", {"title": "Second"}).json()
            self.assertEqual(next(events), str(ticket["id"]))


class TwoInstances(TestCase):
    def setUp(self) -> None:
        super().setUp()
        empty_the_database()
        with ThreadPoolExecutor() as pool:  # So their migrations race.
            self.first, self.second = pool.map(lambda _: self.start(), range(2))
        configuration = (documented("nginx").replace("listen 80", "listen 127.0.0.1:PORT")
                         .replace("10.0.0.1:8080", f"127.0.0.1:{self.first.port}")
                         .replace("10.0.0.2:8080", f"127.0.0.1:{self.second.port}"))
        self.port = self.enterContext(nginx(self.folder, configuration))
        self.al = Visitor(self.folder, f"http://127.0.0.1:{self.port}")
        self.al.enter("/signup", "al")
        self.acknowledged: dict[str, str] = {}
        self.is_over = threading.Event()

    def start(self) -> Server:
        return self.enterContext(start_tracker(self.folder, postgres.url))

    def write_until_over(self, writer: int) -> None:
        headers = {"Cookie": "session=" + self.al.jar.read_text().split()[-1],
                   "X-CSRF-Token": self.al.csrf}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, PATIENCE)
        for number in itertools.takewhile(lambda _: not self.is_over.is_set(), itertools.count()):
            title = f"{writer}-{number}"
            connection.request("POST", "/api/tickets", json.dumps({"title": title}), headers)
            reply = connection.getresponse()
            body = reply.read()
            self.assertIn(reply.status, (201, 502))
            if reply.status == 201:
                self.acknowledged[title] = str(json.loads(body)["id"])
        connection.close()

    def await_writes(self, count: int) -> None:
        wanted = len(self.acknowledged) + count
        wait_until(lambda: len(self.acknowledged) >= wanted)

    def test_live_updates_cross_both_ways(self) -> None:
        for writer, watcher in itertools.permutations([self.first.url, self.second.url]):
            with self.al.watching(watcher) as events:
                self.al.url = writer
                ticket = self.al.send("POST", "/api/tickets", {"title": "Across"}).json()
                self.assertEqual(next(events), str(ticket["id"]))

    def test_a_kill_under_load_loses_no_acknowledged_write(self) -> None:
        with self.al.watching(self.second.url) as events:
            with ThreadPoolExecutor(WRITERS) as pool:
                writers = pool.map(self.write_until_over, range(WRITERS))
                try:
                    self.await_writes(300)
                    self.first.process.kill()
                    self.await_writes(300)
                finally:
                    self.is_over.set()
                list(writers)
            rows = [row.split("|") for row in postgres.sql("SELECT title, id FROM tickets").split()]
            stored = {title: number for title, number in rows}
            self.assertEqual(len(stored), len(rows), "a write was made twice")
            self.assertLessEqual(self.acknowledged.items(), stored.items())
            self.assertCountEqual(itertools.islice(events, len(rows)), stored.values())
        self.assertEqual(self.second.errors(), "")


if __name__ == "__main__":
    unittest.main()
