#!/usr/bin/env python3
"""Times the front end on generated files, the language server's answers and the REPL's."""

import argparse
import json
import os
import pty
import re
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

# Twenty-five lines, as a program mixes them.
PART = """type Item{n} = {{name: str, price: int}}

/; Holds what has been ordered.
class Cart{n} {{
  var items: Item{n}[]
  add(name: str, price: int) -> nthg {{ items.push({{name: name, price: price}}) }}
  total() -> int {{
    var sum := 0
    for var item in items {{ sum += item.price }}
    return sum
  }}
}}

fun fill{n}(cart: Cart{n}, count: int) -> int {{
  for var i := 1 to count {{
    if i % 3 == 0 && count > {n} {{
      cart.add("item " + i, i * 2 + (count >> 1))
    }} else {{
      cart.add("other", -i)
    }}
  }}
  return cart.total()
}}

var total{n} := fill{n}(new Cart{n}(), 1)
"""


def program(lines: int) -> str:
    return "".join(PART.format(n=n) for n in range(lines // PART.count("\n")))


def median_ms(action: Callable[[], object], times: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        action()
        return time.perf_counter() - start
    return 1000 * statistics.median(once() for _ in range(times))


def processor_seconds(command: list[str]) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def time_files(flowwing: str, folder: Path) -> None:
    for lines in [10_000, 100_000, 1_000_000]:
        script = folder / "generated.fw"
        script.write_text(program(lines))
        for command in ["check", "run", "fmt"]:
            seconds = min(processor_seconds([flowwing, command, str(script)]) for _ in range(3))
            print(f"{command} {lines:,} lines: {lines / seconds:,.0f} lines a second")


class Server(subprocess.Popen[bytes]):
    def __init__(self, flowwing: str) -> None:
        super().__init__([flowwing, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def exchange(self, message: dict[str, object]) -> bytes:
        assert self.stdin and self.stdout
        body = json.dumps(message).encode()
        self.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.stdin.flush()
        return self.stdout.read(int(self.stdout.readline()[15:]) + 2)

    def ask(self, method: str, parameters: object) -> None:
        reply = self.exchange({"id": 1, "method": method, "params": parameters})
        assert re.search(rb'"(range|label|capabilities)"', reply), reply

    def edit(self, document: dict[str, str]) -> None:
        reply = self.exchange({"method": "textDocument/didChange", "params": {
            "textDocument": {"uri": document["uri"]}, "contentChanges": [document]}})
        assert b'"diagnostics"' in reply, reply

    def time(self, action: Callable[[], object]) -> str:
        def processor_ms() -> float:
            return int(Path(f"/proc/{self.pid}/schedstat").read_text().split()[0]) / 1e6

        times, before = 31, processor_ms()
        elapsed = median_ms(action, times)
        return f"{elapsed:.1f} ms, and {(processor_ms() - before) / times:.1f} of the processor's"


def time_server(flowwing: str) -> None:
    lines = program(5000).splitlines()
    for at in range(8, len(lines), 500):
        lines[at] = "    for var item in itmes { sum += }" if at % 1000 < 500 else "    smu += 1"
    lines[4516] = "      println(cart."
    document = {"uri": "file:///generated.fw", "text": "\n".join(lines)}
    with Server(flowwing) as server:
        print(f"lsp diagnostics of 5,000 lines: {server.time(lambda: server.edit(document))}")
        for method, line, column in [("hover", 4996, 15), ("definition", 4996, 15),
                                     ("completion", 4996, 14), ("completion", 4516, 19)]:
            request = {"textDocument": {"uri": document["uri"]},
                       "position": {"line": line, "character": column}}
            print(f"lsp {method} at line {line + 1} of 5,000: "
                  f"{server.time(lambda: server.ask(f'textDocument/{method}', request))}")


def write_project(folder: Path) -> dict[str, str]:
    """200 files of 250 lines. main.fw brings all, and they use the two names of base.fw."""
    uses = "fun use{n}(tally: Tally) -> int => scaled(tally.count()) + total{n}\n"
    files = {"base.fw": "fun scaled(n: int) -> int => 2 * n\nclass Tally { count() -> int => 1 }\n"}
    for file in range(198):
        parts = range(10 * file, 10 * file + 10)
        files[f"part{file}.fw"] = 'bring "base.fw"\n' + "".join(
            PART.format(n=n) + uses.format(n=n) * (n % 5 == 0) for n in parts)
    files["main.fw"] = "".join(f'bring "{name}"\n' for name in files)
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    return files


def time_project(flowwing: str, folder: Path) -> None:
    files = write_project(folder)
    main, base = ({"uri": (folder / name).as_uri(), "text": files[name]}
                  for name in ["main.fw", "base.fw"])
    size = f"{sum(text.count(chr(10)) for text in files.values()):,} lines in {len(files)} files"
    with Server(flowwing) as server:
        server.ask("initialize", {"rootUri": folder.as_uri()})
        server.edit(main)
        print(f"lsp diagnostics of {size}: {server.time(lambda: server.edit(base))}")
        for method in ["references", "rename"]:
            for what, line, column in [("function", 0, 4), ("method", 1, 14)]:
                at = {"textDocument": {"uri": base["uri"]}, "newName": "renamed",
                      "position": {"line": line, "character": column}}
                print(f"lsp {method} of a {what} in {size}: "
                      f"{server.time(lambda: server.ask(f'textDocument/{method}', at))}")


def time_repl(flowwing: str, folder: Path) -> None:
    keyboard, terminal = pty.openpty()
    count = 0

    def await_prompt() -> None:
        screen = b""
        while not screen.endswith(b"\nfw> "):
            screen += os.read(keyboard, 4096)

    def enter() -> None:
        nonlocal count
        count += 1
        line = f"fun f{count}() -> int {{ return {count} }} var v{count} := f{count}() v{count}\r"
        os.write(keyboard, line.encode())
        await_prompt()

    with subprocess.Popen([flowwing], stdin=terminal, stdout=terminal,
                          env={"HOME": str(folder), "TERM": "xterm"}):
        await_prompt()
        for earlier in [0, 10_000]:
            while count < earlier:
                enter()
            print(f"repl after {earlier:,} lines: {median_ms(enter, 101):.2f} ms")
        os.write(keyboard, b":quit\r")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flowwing", nargs="?", default="bazel-bin/cmd/flowwing/flowwing")
    parser.add_argument("--lsp", action="store_true", help="time only the language server")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        time_server(args.flowwing)
        time_project(args.flowwing, Path(scratch, "project"))
        if not args.lsp:
            time_files(args.flowwing, Path(scratch))
            time_repl(args.flowwing, Path(scratch))


if __name__ == "__main__":
    main()
