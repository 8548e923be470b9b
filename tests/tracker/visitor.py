"""Starts samples/tracker, and uses it with curl."""

import contextlib
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from harness import PATIENCE, SAMPLES, Server, curl

MAIN = SAMPLES / "tracker/main.fw"
PASSWORD = "correct horse"


def start_tracker(folder: Path, database: str, *flags: object) -> Server:
    return Server(MAIN, "--port", 0, "--database", database, "--uploads", folder / "uploads",
                  *flags)


class Reply(NamedTuple):
    status: int
    headers: dict[str, list[str]]
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


class Visitor:
    """Has its own cookies, and its session's CSRF token once it has entered."""

    def __init__(self, folder: Path, url: str) -> None:
        self.url = url
        self.jar = Path(tempfile.mkdtemp(dir=folder)) / "cookies"
        self.csrf = ""

    def ask(self, path: str, *options: object) -> Reply:
        result = curl("-b", self.jar, "-c", self.jar, "-w", "%{stderr}%{http_code} %{header_json}",
                      *options, self.url + path)
        status, headers = result.stderr.split(b" ", 1)
        return Reply(int(status), json.loads(headers), result.stdout)

    def enter(self, path: str, name: str, password: str = PASSWORD) -> Reply:
        reply = self.ask(path, "--data-urlencode", f"name={name}",
                         "--data-urlencode", f"password={password}")
        if reply.status == 303:
            self.csrf = self.ask("/api/session").json()["csrf"]
        return reply

    def send(self, method: str, path: str, value: object) -> Reply:
        return self.ask(path, "-X", method, "-H", f"X-CSRF-Token: {self.csrf}",
                        "--json", json.dumps(value))

    def submit(self, path: str, *options: object) -> Reply:
        return self.ask(path, "-F", f"csrf={self.csrf}", *options)

    @contextlib.contextmanager
    def watching(self, url: str = "") -> Iterator[Iterator[str]]:
        """The data of each live update from now on."""
        command = ["curl", "-q", "-sN", "--noproxy", "*", "--max-time", str(PATIENCE),
                   "-b", str(self.jar), f"{url or self.url}/api/events"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert process.stdout
                events = (line[6:-1] for line in process.stdout if line.startswith("data: "))
                assert next(events) == "*"
                yield events
            finally:
                process.kill()
