"""Starts scripts and real peers on loopback, on ports that the kernel picks."""

import contextlib
import http.client
import os
import re
import socket
import struct
import subprocess
import tempfile
import threading
import time
import unittest
from collections.abc import Callable, Iterator
from pathlib import Path

FLOWWING = os.path.abspath(os.environ.get("FLOWWING", "bazel-bin/cmd/flowwing/flowwing"))
SCRIPTS = Path("tests/network/scripts").absolute()
SAMPLES = Path("samples").absolute()
PATIENCE = 60  # Seconds. Only a failing test waits this long.


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)


def run(*command: object, stdin: bytes = b"", **env: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([str(word) for word in command], input=stdin, capture_output=True,
                          env=os.environ | env, timeout=PATIENCE)


def curl(*arguments: object, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return run("curl", "-q", "--silent", "--noproxy", "*", *arguments, stdin=stdin)


def connect(port: int) -> socket.socket:
    connection = socket.create_connection(("127.0.0.1", port), PATIENCE)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def read_to_end(connection: socket.socket) -> bytes:
    with connection.makefile("rb") as stream:
        return stream.read()


def read_head(connection: socket.socket) -> bytes:
    head = b""
    while not head.endswith(b"\r\n\r\n") and (byte := connection.recv(1)):
        head += byte
    return head


def reset(connection: socket.socket) -> None:
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def get(path: str, *headers: str, method: str = "GET") -> bytes:
    return "\r\n".join([f"{method} {path} HTTP/1.1", "Host: a", *headers, "", ""]).encode()


def documented(language: str, containing: str = "") -> str:
    """The first such example in the manual's page on networking."""
    page = Path("docs/networking.md").read_text()
    examples: list[str] = re.findall(rf"(?s)```{language}\n(.*?)```", page)
    return next(example for example in examples if containing in example)


def is_listening(port: int) -> bool:
    with contextlib.suppress(ConnectionError), connect(port):
        return True
    return False


class Server:
    """A script whose first line of output ends with the port that it listens on."""

    def __init__(self, *arguments: object, descriptors: int = 0, flowwing: str = FLOWWING,
                 **env: str) -> None:
        self._errors = tempfile.NamedTemporaryFile()
        command = [flowwing, "run", *map(str, arguments)]
        if descriptors:
            command = ["prlimit", f"--nofile={descriptors}", *command]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=self._errors,
                                        env=os.environ | env, text=True)
        announcement = re.search(r"\d+$", self.read_line())
        assert announcement, self.errors()
        self.port = int(announcement[0])
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()
        errors = self.errors()
        self._errors.close()
        assert "Sanitizer" not in errors and "runtime error:" not in errors, errors

    def read_line(self) -> str:
        assert self.process.stdout
        return self.process.stdout.readline().rstrip("\n")

    def errors(self) -> str:
        return Path(self._errors.name).read_text(errors="replace")

    def descriptors(self) -> int:
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def peak_mebibytes(self) -> int:
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())
        assert peak
        return int(peak[1]) >> 10

    def request(self, path: str, method: str = "GET", body: str | None = None) -> tuple[int, str]:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, PATIENCE)) as c:
            c.request(method, path, body)
            reply = c.getresponse()
            return reply.status, reply.read().decode()

    def exchange(self, request: bytes) -> bytes:
        """All that comes back for these bytes and then the end of input."""
        with connect(self.port) as connection:
            connection.sendall(request)
            connection.shutdown(socket.SHUT_WR)
            return read_to_end(connection)


class TestCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def site(self, *arguments: object, **env: str) -> Server:
        """Starts scripts/site.fw, with this test's folder for its static files."""
        script = SCRIPTS / "site.fw"
        return self.enterContext(Server(script, self.folder, *arguments, descriptors=0, **env))

    def save(self, source: str) -> Path:
        """Writes a script that has the usual modules."""
        path = self.folder / "script.fw"
        path.write_text("bring Err\nbring net\nbring sys\nbring task\nbring vortex\n" + source)
        return path

    def serve(self, source: str, *arguments: object) -> Server:
        return self.enterContext(Server(self.save(source), *arguments))

    def peer(self, converse: Callable[[socket.socket], object]) -> int:
        """Hands one connection to `converse` on a thread, and gives the port."""
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))

        def accept() -> None:
            with listener.accept()[0] as connection:
                converse(connection)

        threading.Thread(target=accept, daemon=True).start()
        return int(listener.getsockname()[1])

    def script(self, source: str, *arguments: object, **env: str) -> list[str]:
        """The lines that a script prints. It must succeed."""
        result = run(FLOWWING, "run", self.save(source), *arguments, stdin=b"", **env)
        self.assertEqual((result.returncode, result.stderr.decode()), (0, ""))
        return result.stdout.decode().splitlines()

    def certificate(self, names: str = "DNS:localhost,IP:127.0.0.1") -> tuple[Path, Path]:
        """A new self-signed certificate, and its key. With no names it has only a common name."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        certificate, key = folder / "certificate.pem", folder / "key.pem"
        extension = ["-addext", f"subjectAltName={names}"] if names else []
        run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
            "-nodes", "-subj", f"/CN={'test' if names else 'localhost'}", *extension,
            "-out", certificate, "-keyout", key).check_returncode()
        return certificate, key


@contextlib.contextmanager
def nginx(folder: Path, configuration: str) -> Iterator[int]:
    """Runs nginx with this inside `http { }`, and gives the port that stands for PORT in it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    spools = "".join(f"{kind}_temp_path {folder}/{kind};"
                     for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    path = folder / "nginx.conf"
    # As root, nginx gives its folders to `nobody`, who does not exist in Bazel's sandbox.
    user = "user root;" if os.geteuid() == 0 else ""
    path.write_text(f"{user} daemon off; master_process off; pid {folder}/nginx.pid; events {{}}"
                    f"http {{ access_log off; {spools} {configuration} }}"
                    .replace("PORT", str(port)))
    with subprocess.Popen(["/usr/sbin/nginx", "-e", "stderr", "-c", path]) as process:
        try:
            wait_until(lambda: process.poll() is not None or is_listening(port))
            yield port
        finally:
            process.kill()
