"""One tab of headless Chromium, driven through its DevTools pipe. It can reach only loopback."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any, Self

from harness import PATIENCE, wait_until


class Tab:
    def __init__(self, profile: Path) -> None:
        # Its sandbox needs privileges that containers lack.
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
                 "--disable-background-networking", "--disable-component-update",
                 "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                 "--remote-debugging-pipe", f"--user-data-dir={profile}"]
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread = b""
        self.calls = 0
        self.session: dict[str, str] = {}

    def __enter__(self) -> Self:
        target = self.call("Target.createTarget", url="about:blank")["result"]
        self.session = self.call("Target.attachToTarget", flatten=True, **target)["result"]
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate(timeout=PATIENCE)  # It quits at the end of its pipe.

    def call(self, method: str, **parameters: object) -> Any:
        assert self.process.stdin and self.process.stdout
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while True:
            while b"\0" not in self.unread:
                more = os.read(self.process.stdout.fileno(), 65536)
                assert more, "Chromium has ended"
                self.unread += more
            text, self.unread = self.unread.split(b"\0", 1)
            if (reply := json.loads(text)).get("id") == self.calls:
                return reply

    def evaluate(self, script: str) -> Any:
        """Its value, or None if it fails, as it may while a page loads."""
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True)
        return reply.get("result", {}).get("result", {}).get("value")

    def await_text(self, text: str) -> None:
        script = "document.readyState == 'complete' && document.body.innerText"
        wait_until(lambda: text in (self.evaluate(script) or ""))

    def fill(self, name: str, value: str) -> None:
        self.evaluate(f"document.getElementsByName('{name}')[0].value = {json.dumps(value)}")

    def choose_file(self, path: Path) -> None:
        found = self.call("Runtime.evaluate", expression="document.querySelector('[type=file]')")
        self.call("DOM.setFileInputFiles", files=[str(path)],
                  objectId=found["result"]["result"]["objectId"])

    def click(self, label: str) -> None:
        self.evaluate("[...document.querySelectorAll('a, button')]"
                      f".find(each => each.innerText == {json.dumps(label)}).click()")
