#!/usr/bin/env python3
"""Runs scripts that would take all memory or time, and shows how each is refused."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time

HEAP_MIB = 32
MODULES = "csv file io json net process regex sys task text vec".split()
NO_MEMORY, TOO_LONG = "Out of memory", "longer than the limit"
MEGABYTE = 'var m := text::repeat("x", 1000000)\n'
DOUBLING = "var a: dyn[] = [1]\nfor var i: int = 1 to 60 { a = [a, a] }\n"
RING = ("var a, b := json::newArray(), json::newNull()\n"
        "a.push(json::newNull()).push(b).push(json::newNull())\na.lastChild.nextSibling = b\n")

# Each script, and what its error must say. They read zeroes without end.
RUNAWAYS = {
    "a string": ('var s := "x"\nwhile true { s += s }', NO_MEMORY),
    "a list": ("var a: int[]\nwhile true { a.push(1) }", NO_MEMORY),
    "a Vec": ("var v := new vec::Vec()\nwhile true { v.push(1) }", NO_MEMORY),
    "a map": ("var m: [int: int]\nwhile true { m[m.length()] = 1 }", NO_MEMORY),
    "a chain": ("class N { var n: N }\nvar head: N\n"
                "while sys::millis() > 0 {\nvar node := new N()\nnode.n = head\nhead = node\n}\n"
                "println(head)", NO_MEMORY),
    "calls": ("fun f(n: int) -> int { return f(n + 1) + 1 }\nf(0)", "Stack Overflow"),
    "calls through a sort": ("fun f(x: int, y: int) -> bool {\n[2, 1].sortBy(f)\n"
                             "return true\n}\nf(0, 0)", NO_MEMORY),
    "tasks": ("while true { spawn sys::sleep(1) }", NO_MEMORY),
    "a fill": ("var a: int64[] = [2000000000 fill 0]", NO_MEMORY),
    "repeat": ('text::repeat("xx", 2000000000)', "2 GiB"),
    "join": (MEGABYTE + 'text::join([2000 fill m], "")', NO_MEMORY),
    "replace": (MEGABYTE + 'text::replace(m, "x", m)', "2 GiB"),
    "split": ('text::split(text::repeat(",", 20000000), ",")', NO_MEMORY),
    "format": (MEGABYTE + 'text::format(text::repeat("{0}", 100000), m)', NO_MEMORY),
    "printing": (DOUBLING + "println(a)", NO_MEMORY),
    "String": (DOUBLING + "var d: dyn = a\nString(d)", NO_MEMORY),
    "a pattern": ('new regex::Regex(text::repeat("\\\\pL{1000}", 100))', "too large"),
    "regex replace": (MEGABYTE + 'new regex::Regex("x").replace(m, m)', NO_MEMORY),
    "JSON nesting": ('json::parse(text::repeat("[", 100000))', "over 1000 deep"),
    "JSON values": ('json::parse("[" + text::repeat("0,", 2000000) + "0]")', NO_MEMORY),
    "JSON text": (MEGABYTE + "var a := json::newArray()\n"
                  "for var i: int = 1 to 5000 { a.push(json::newString(m)) }\njson::compact(a)",
                  NO_MEMORY),
    "JSON indent": ('json::pretty(json::parse("[[1]]"), 2000000000)', NO_MEMORY),
    "a ring, counted": (RING + "a.size()", "its own sibling"),
    "a ring, written": (RING + "json::compact(a)", "its own sibling"),
    "a ring, copied": (RING + "a.push(a)", "its own sibling"),
    "CSV rows": ('csv::parse(text::repeat("a\\n", 4000000))', NO_MEMORY),
    "a CSV row, read": ('for var row in csv::open("/dev/zero") { }', "64 MiB|zero byte"),
    "a CSV row, written": (MEGABYTE + "csv::formatRow([5000 fill m])", NO_MEMORY),
    "a file": ('var s, result := file::readText("/dev/zero")\nresult.orExit()', TOO_LONG),
    "a file's line": ('for var line in file::open("/dev/zero") { }', TOO_LONG),
    "a line of input": ("for var line in io::lines() { }", TOO_LONG),
    "all input": ("var s, result := io::readAll()\nresult.orExit()", TOO_LONG),
    "a command's output": ('sys::run("cat /dev/zero")', TOO_LONG),
    "a child's output": ('var out, result := process::run(["cat", "/dev/zero"])\nresult.orExit()',
                         TOO_LONG),
    "a child's errors": ('var out, result := process::run(["sh", "-c", "cat /dev/zero >&2"])\n'
                         "result.orExit()", TOO_LONG),
    "a socket": (MEGABYTE + 'var listener, listening := net::listen(0)\n'
                 "spawn fun() {\nvar peer, accepted := listener.accept()\n"
                 "while peer.write(m).isOk() { }\n}()\nsys::yield()\n"
                 'var socket, connected := net::connect("127.0.0.1", listener.port())\n'
                 "var s, result := socket.readAll()\nsocket.close()\nresult.orExit()", TOO_LONG),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flowwing", default="bazel-bin/cmd/flowwing/flowwing")
    parser.add_argument("--within", type=float, help="fail a refusal that takes more seconds")
    options = parser.parse_args()

    failed = 0
    for name, (source, cause) in RUNAWAYS.items():
        source = "".join(f"bring {module}\n" for module in MODULES) + source
        command = ["timeout", "60", options.flowwing, "run", f"--max-heap={HEAP_MIB}", "-e", source]
        with open("/dev/zero") as zeroes, tempfile.TemporaryFile("w+") as said:
            start = time.monotonic()
            script = subprocess.Popen(command, stdin=zeroes, stdout=subprocess.DEVNULL, stderr=said)
            _, status, usage = os.wait4(script.pid, 0)
            script.returncode = os.waitstatus_to_exitcode(status)
            seconds = time.monotonic() - start
            said.seek(0)
            errors = said.read()
        print(f"{name:24}{seconds:6.2f} s{usage.ru_maxrss >> 10:6} MiB")
        is_late = options.within is not None and seconds > options.within
        if script.returncode != 1 or not re.search(cause, errors) or is_late:
            print(f"  FAILED with status {script.returncode}: {errors[:500]}")
            failed += 1
    print(f"{len(RUNAWAYS) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
