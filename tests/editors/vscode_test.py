#!/usr/bin/env python3
"""Installs the .vsix in VS Code, where the extension in driver/ edits and debugs a project."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from scripting import FLOWWING, PATIENCE, ScriptTest

CODE_SERVER = Path(os.environ["CODE_SERVER"])
STAY_OFFLINE = {"telemetry.telemetryLevel": "off", "extensions.autoCheckUpdates": False,
                "extensions.autoUpdate": False, "workbench.enableExperiments": False,
                "workbench.startupEditor": "none", "chat.disableAIFeatures": True,
                "json.schemaDownload.enable": False, "npm.fetchOnlinePackageInfo": False}
LIBRARY = """module [shapes]
/; Of a rectangle.
fun area(width: int, height: int) -> int => width * height
"""
MAIN = "bring shapes\nvar total := shapes::area(2, 3)\nprintln(totla)\n"


def end(process: "subprocess.Popen[str]") -> None:
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)


class InVsCode(ScriptTest):
    def launch(self, *command: object) -> "subprocess.Popen[str]":
        """It ends with the test, and so do the processes that it starts."""
        path = os.pathsep.join([str(CODE_SERVER.parent), os.environ["PATH"]])
        process = self.enterContext(subprocess.Popen(
            [str(word) for word in command],
            env={"PATH": path, "HOME": str(self.folder), "EXTENSIONS_GALLERY": "{}"},
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, start_new_session=True))
        self.addCleanup(end, process)
        return process

    def code_server(self, *words: str) -> "subprocess.Popen[str]":
        return self.launch(CODE_SERVER, f"--extensions-dir={self.folder}/extensions",
                           f"--user-data-dir={self.folder}/user", *words)

    def install(self) -> None:
        vsix = subprocess.check_output(["tools/packaging/extension.py", "--output", self.folder])
        for owner in ["User", "Machine"]:
            self.write(f"user/{owner}/settings.json",
                       json.dumps({**STAY_OFFLINE, "flowwing.path": FLOWWING}))
        shutil.copytree("tests/editors/driver", self.folder / "extensions/flowwing.driver-0.0.0")
        outcome = self.finish(self.code_server("--install-extension", vsix.decode().strip()))
        self.assertIn("successfully installed", outcome.output)

    def open_in_browser(self, project: Path) -> None:
        server = self.code_server("--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry",
                                  "--disable-update-check", "--disable-workspace-trust")
        assert server.stdout
        url = next(found[0] for line in server.stdout
                   if (found := re.search(r"http://127\.0\.0\.1:\d+/", line)))
        self.launch("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                    "--disable-background-networking", "--disable-component-update",
                    "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                    "--remote-debugging-port=0", f"--user-data-dir={self.folder}/browser",
                    *["--no-sandbox"] * (os.geteuid() == 0), f"{url}?folder={project}")

    def test_editing_and_debugging(self) -> None:
        library = self.write("project/shapes-module.fw", LIBRARY)
        main = self.write("project/main.fw", MAIN)
        self.install()
        self.open_in_browser(main.parent)
        seen = main.with_name("seen.json")
        deadline = time.monotonic() + 3 * PATIENCE
        while not seen.exists() and time.monotonic() < deadline:
            time.sleep(0.1)
        signature = "fun area(width: int, height: int) -> int"
        self.assertEqual(json.loads(seen.read_text()), {
            "language": "flowwing", "error": "VariableNotFound",
            "hover": f"{signature}\n\n\n\nOf a rectangle.", "parameter": [signature, 1],
            "references": 2, "symbols": ["total"],
            "refusal": "Cannot rename: 'while' is a keyword.",
            "stop": ["breakpoint", 3, "6"], "output": "6\n"})
        self.assertEqual(main.read_text(),
                         MAIN.replace("area", "surface").replace("totla", "total"))
        self.assertIn("fun surface(", library.read_text())


if __name__ == "__main__":
    unittest.main()
