#!/usr/bin/env python3
"""Loads an HTTP server with clients that drop at random, and watches its memory and descriptors.

Fails if a complete request goes unanswered, or if either has grown by the end.
"""

import argparse
import asyncio
import os
import random
import re
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

SITE = Path(__file__).resolve().parent.parent / "network/scripts/site.fw"
SAMPLES = 10


def request_and_reply() -> tuple[bytes, bytes]:
    """A request, and how its reply ends."""
    body = random.randbytes(random.choice([1, 100, 100_000])) + b"end of the body"
    return random.choice([
        (b"GET / HTTP/1.1\r\n\r\n", b"hello"),
        (b"GET /sleep/2 HTTP/1.1\r\n\r\n", b"slept"),
        (b"POST /echo HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body), body[-16:]),
    ])


async def visit(port: int, counts: Counter[str]) -> None:
    reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=1 << 20)
    for _ in range(random.randrange(20)):
        request, ending = request_and_reply()
        writer.write(request)
        await asyncio.wait_for(reader.readuntil(ending), 30)
        counts["answered"] += 1
    last = random.choice([request_and_reply()[0], b"GET /blocks/1000000 HTTP/1.1\r\n\r\n"])
    writer.write(last[:random.choice([len(last), random.randrange(len(last))])])
    await asyncio.sleep(random.random() / 200)
    if random.random() < 0.5:  # A reset, rather than an orderly close.
        linger = struct.pack("ii", 1, 0)
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
    writer.transport.abort()
    counts["dropped"] += 1


async def load(port: int, seconds: float, counts: Counter[str]) -> None:
    end = time.monotonic() + seconds

    async def client() -> None:
        while time.monotonic() < end:
            await visit(port, counts)

    await asyncio.gather(*(client() for _ in range(50)))


def usage(pid: int) -> tuple[int, int]:
    """Resident MiB, and open descriptors."""
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") >> 20, len(os.listdir(f"/proc/{pid}/fd"))


def soak(pid: int, port: int, seconds: float) -> bool:
    counts: Counter[str] = Counter()
    history = []
    for _ in range(SAMPLES):
        asyncio.run(load(port, seconds / SAMPLES, counts))
        time.sleep(0.2)
        history.append(usage(pid))
        print("%d MiB, %d descriptors," % history[-1], dict(counts), flush=True)
    early_memory = max(memory for memory, _ in history[:SAMPLES // 3])
    return history[-1][0] <= early_memory * 1.25 + 2 and history[-1][1] <= history[0][1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flowwing", type=Path)
    parser.add_argument("--seconds", type=float, default=300)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "output"), "w") as output:
        server = subprocess.Popen([args.flowwing, "run", SITE, folder], stdout=output)
        try:
            while not (port := re.search(r"port (\d+)\n", Path(output.name).read_text())):
                if server.poll() is not None:
                    sys.exit("The server did not start.")
                time.sleep(0.01)
            if not soak(server.pid, int(port[1]), args.seconds):
                sys.exit("Memory or descriptors grew.")
        finally:
            server.kill()


if __name__ == "__main__":
    main()
