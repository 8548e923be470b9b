#!/usr/bin/env python3
"""`flowwing run --workers N`."""

import os
import signal
import unittest

from harness import (FLOWWING, PATIENCE, SCRIPTS, Server, TestCase, connect, is_listening,
                     read_to_end, run, wait_until)


class Workers(TestCase):
    def start(self, script: str = "site.fw") -> Server:
        server = self.enterContext(Server("--workers", 2, SCRIPTS / script, self.folder))
        self.assertTrue(server.read_line().endswith(f" {server.port}"))
        return server

    def test_a_dead_worker_is_replaced_and_no_client_notices(self) -> None:
        server = self.start()
        first = int(server.request("/pid")[1])
        os.kill(first, signal.SIGSTOP)
        second = int(server.request("/pid")[1])
        os.kill(first, signal.SIGKILL)
        os.kill(second, signal.SIGKILL)
        wait_until(lambda: server.errors().count("ended by signal 9; starting another") == 2)
        self.assertNotIn(int(server.request("/pid")[1]), {first, second})

    def test_sigterm_lets_requests_in_flight_finish(self) -> None:
        server = self.start()
        with connect(server.port), connect(server.port) as busy:
            busy.sendall(b"GET /sleep/300 HTTP/1.1\r\nHost: a\r\n\r\n")
            self.assertEqual(server.read_line(), "sleeping")
            server.process.terminate()
            self.assertRegex(read_to_end(busy), rb"(?s)Connection: close.*slept$")
            self.assertEqual((server.process.wait(PATIENCE), server.errors()), (0, ""))
        self.assertFalse(is_listening(server.port))

    def test_sigterm_ends_an_endless_accept_loop_quietly(self) -> None:
        server = self.start("accept.fw")
        self.assertEqual(server.request("/a"), (201, "GET /a "))
        server.process.terminate()
        self.assertEqual((server.process.wait(PATIENCE), server.errors()), (0, ""))

    def test_workers_do_not_outlive_their_supervisor(self) -> None:
        server = self.start()
        server.process.kill()
        wait_until(lambda: not is_listening(server.port))

    def test_each_worker_knows_its_number(self) -> None:
        result = run(FLOWWING, "run", "--workers", 3, "-e",
                     'bring sys println(sys::getEnv("FW_WORKER"))')
        self.assertEqual(result.returncode, 0)
        self.assertCountEqual(result.stdout.split(), [b"1", b"2", b"3"])

    def test_a_script_that_fails_before_it_listens_is_not_restarted(self) -> None:
        result = run(FLOWWING, "run", "--workers", 2, "-e", "bring sys sys::exit(7)")
        self.assertEqual((result.returncode, result.stderr), (7, b""))

    def test_a_busy_port_is_still_an_error(self) -> None:
        source = f"bring vortex println(new vortex::Server().listen({self.start().port}).details)"
        result = run(FLOWWING, "run", "--workers", 2, "-e", source)
        self.assertEqual(result.stdout, b"address already in use\n" * 2)


if __name__ == "__main__":
    unittest.main()
