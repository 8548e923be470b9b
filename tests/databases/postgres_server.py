"""Runs Debian's PostgreSQL for a test, in a temporary folder and on loopback.

    with PostgresServer() as server:
        run_something(server.url)
"""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Self

PATIENCE = 120  # Seconds. Only a failing test waits this long.
USER = "tester"
PASSWORD = "open-sesame"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def program(name: str) -> Path:
    """One of the newest server's programs, which Debian keeps off the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    if not found:
        raise FileNotFoundError(f"There is no {name}: run tools/install-packages servers")
    return found[-1]


class PostgresServer:
    def __init__(self, *settings: str) -> None:
        """Each setting is a line of postgresql.conf."""
        self.settings = settings
        self.port = free_port()
        self.url = f"postgres://{USER}:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        # PostgreSQL refuses to run as root.
        self.owner = "postgres" if os.geteuid() == 0 else None

    def __enter__(self) -> Self:
        # Not under TMPDIR, which that other user may be unable to enter.
        self.folder = Path(tempfile.mkdtemp(prefix="postgres-", dir="/tmp"))
        try:
            self._create()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self.is_running():
            self.stop("immediate")
        shutil.rmtree(self.folder)

    def is_running(self) -> bool:
        return (self.folder / "data/postmaster.pid").exists()

    def start(self) -> None:
        self._run("pg_ctl", "start", "--wait", "--pgdata=data", "--log=log")

    def stop(self, mode: str = "fast") -> None:
        """The mode "immediate" is a crash: nothing is saved, and the next start recovers."""
        self._run("pg_ctl", "stop", "--wait", "--pgdata=data", f"--mode={mode}")

    def restart(self, mode: str = "fast") -> None:
        self.stop(mode)
        self.start()

    def sql(self, statements: str) -> str:
        """What psql prints for them: a line for each row, with | between its values."""
        command = [str(program("psql")), "-XAtq", "-v", "ON_ERROR_STOP=1", self.url]
        return subprocess.run(command, input=statements, stdout=subprocess.PIPE, text=True,
                              check=True, timeout=PATIENCE).stdout.strip()

    def _create(self) -> None:
        (self.folder / "password").write_text(PASSWORD)
        if self.owner:
            for path in self.folder, self.folder / "password":
                shutil.chown(path, self.owner)
        self._run("initdb", "--pgdata=data", f"--username={USER}", "--pwfile=password",
                  "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync")
        lines = ["listen_addresses = '127.0.0.1'", f"port = {self.port}", "timezone = 'UTC'",
                 f"unix_socket_directories = '{self.folder}'", *self.settings]
        with open(self.folder / "data/postgresql.conf", "a") as configuration:
            configuration.write("\n".join(lines) + "\n")

    def _run(self, name: str, *arguments: str) -> None:
        subprocess.run([program(name), *arguments], cwd=self.folder, user=self.owner, check=True,
                       stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, timeout=PATIENCE)
