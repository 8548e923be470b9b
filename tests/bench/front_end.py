#!/usr/bin/env python3
"""Times the front end on generated files, the language server's answers and the REPL's."""

import argparse
import json
import os
import pty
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


def time_server(flowwing: str) -> None:
    lines = program(5000).splitlines()
    for at in range(8, len(lines), 500):
        lines[at] = "    for var item in itmes { sum += }" if at % 1000 < 500 else "    smu += 1"
    lines[4516] = "      println(cart."
    document = {"uri": "file:///generated.fw", "text": "\n".join(lines)}
    with subprocess.Popen([flowwing, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as lsp:
        def ask(method: str, line: int, column: int) -> None:
            assert lsp.stdin and lsp.stdout
            is_notice = method == "didOpen"
            body = json.dumps({
                "id": None if is_notice else 1, "method": f"textDocument/{method}",
                "params": {"textDocument": document if is_notice else {"uri": document["uri"]},
                           "position": {"line": line, "character": column}}}).encode()
            lsp.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            lsp.stdin.flush()
            assert b'"range"' in (reply := lsp.stdout.read(int(lsp.stdout.readline()[15:]) + 2)) \
                or b'"label"' in reply, reply

        for request in [("didOpen", 0, 0), ("hover", 4996, 15), ("definition", 4996, 15),
                        ("completion", 4996, 14), ("completion", 4516, 19)]:
            print(f"lsp {request[0]} at line {request[1] + 1} of 5,000: "
                  f"{median_ms(lambda: ask(*request), 31):.1f} ms")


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
    flowwing = parser.parse_args().flowwing
    with tempfile.TemporaryDirectory() as scratch:
        time_files(flowwing, Path(scratch))
        time_server(flowwing)
        time_repl(flowwing, Path(scratch))


if __name__ == "__main__":
    main()
