#!/usr/bin/env python3
"""The mongo module against a real server, whose program is named by MONGOD or is on the PATH."""

import os
import socket
import subprocess
import tempfile
import time
import unittest
import uuid

from golden import HERE, GoldenTest
from postgres_server import free_port
from scripting import FLOWWING, PATIENCE, Outcome


class MongoServer:
    def __init__(self, folder: str) -> None:
        self.port = free_port()
        self.command = [os.environ.get("MONGOD", "mongod"), "--dbpath", folder, "--nounixsocket",
                        "--bind_ip", "127.0.0.1", "--port", str(self.port)]

    def start(self) -> None:
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL)
        deadline = time.monotonic() + PATIENCE
        while self.process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.05)
        self.kill()
        raise RuntimeError("mongod did not start")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Mongo(GoldenTest):
    server: MongoServer

    @classmethod
    def setUpClass(cls) -> None:
        cls.server = MongoServer(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.server.start()
        cls.addClassCleanup(cls.server.kill)

    def prepare(self) -> None:
        os.environ["MONGO_URI"] = f"mongodb://127.0.0.1:{self.server.port}/?journal=true"
        os.environ["MONGO_DATABASE"] = uuid.uuid4().hex

    def test_scripts(self) -> None:
        self.check_scripts(HERE / "mongo")

    def test_a_crash_is_an_error_and_loses_no_write(self) -> None:
        self.prepare()
        process = self.start(FLOWWING, "-e", """
            bring io
            bring mongo
            bring sys
            var uri := sys::getEnv("MONGO_URI") + "&heartbeatFrequencyMS=500"
            var kept := new mongo::Client(uri).getCollection("crash", "kept")
            var hasty := new mongo::Client(uri + "&serverSelectionTimeoutMS=200")
            println(kept.insertOne("{}"))
            io::readLine()
            println(hasty.getCollection("crash", "kept").count("{}"), " ", mongo::lastError())
            io::readLine()
            println(kept.count("{}"))
        """)
        assert process.stdin
        self.assertEqual(self.read_line(process), "true")
        self.server.kill()
        try:
            print(file=process.stdin, flush=True)
            self.assertRegex(self.read_line(process), "^-1 No suitable servers")
        finally:
            self.server.start()
        self.assertEqual(self.finish(process, "\n"), Outcome(0, "1\n"))

    def test_a_missing_library_names_its_package(self) -> None:
        self.hide_library("libmongoc-1.0.so.0")
        outcome = self.finish(self.start("env", "LD_LIBRARY_PATH=.", FLOWWING, "-e",
                                         'bring mongo println("started") new mongo::Client("")'))
        self.assertEqual(outcome[:2], (1, "started\n"))
        self.assertIn("Install the package libmongoc-1.0-0.", outcome.errors)


if __name__ == "__main__":
    unittest.main()
