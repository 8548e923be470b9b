#!/usr/bin/env python3
"""Counts point queries a second from FlowWing, pgbench and Bun, which take turns at one server."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path
from statistics import median

HERE = Path(__file__).absolute().parent
sys.path.append(str(HERE.parents[1] / "databases"))

from postgres_server import PostgresServer, program  # noqa: E402


def rate(command: list[str], settings: dict[str, str]) -> float:
    output = subprocess.check_output(command, env=os.environ | settings, text=True)
    reported = re.search(r"tps = ([\d.]+)", output)
    return float(reported[1] if reported else output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flowwing")
    parser.add_argument("--bun", default="bun")
    parser.add_argument("--connections", nargs="+", default=["1", "10", "50"])
    parser.add_argument("--seconds", default="1")
    parser.add_argument("--runs", type=int, default=21)
    options = parser.parse_args()
    pgbench = str(program("pgbench"))
    with PostgresServer() as server:
        subprocess.run([pgbench, "--initialize", server.url], check=True, capture_output=True)
        for count in options.connections:
            settings = {"DATABASE_URL": server.url, "CONNECTIONS": count,
                        "DURATION": options.seconds}
            commands = {
                "FlowWing": [options.flowwing, "run", str(HERE / "point_queries.fw")],
                "pgbench": [pgbench, "-n", "-S", "-M", "prepared", "-c", count,
                            "-T", options.seconds, server.url],
                "Bun": [options.bun, str(HERE / "point_queries.js")],
            }
            runs = [{name: rate(command, settings) for name, command in commands.items()}
                    for _ in range(options.runs)]
            for name in commands:
                ratios = sorted(run["FlowWing"] / run[name] for run in runs)
                print(f"{count:>3} connections, {name:8} {median(run[name] for run in runs):7.0f}/s"
                      f"  ratio {median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})",
                      flush=True)


if __name__ == "__main__":
    main()
