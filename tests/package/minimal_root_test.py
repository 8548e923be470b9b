#!/usr/bin/env python3
"""Runs the tarball's samples in a root that has glibc, a shell and Fedora's folder of certificates.

TARBALL names the one to try. Without it, one is made from FLOWWING.
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import FLOWWING, Server, TestCase, run

PREFIX = "/opt/flowwing"
SAMPLES = f"{PREFIX}/share/doc/flowwing/samples"
BUNDLE = "etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem"

# The mounts belong to a namespace that ends with the program.
ENTER = f"""#!/bin/sh
exec unshare --map-root-user --mount sh -ec '
  mount --rbind /dev "$0/dev"
  mount --rbind /proc "$0/proc"
  exec env -i PATH=/bin /usr/sbin/chroot "$0" {PREFIX}/bin/flowwing "$@"' "${{0%/*}}/root" "$@"
"""

HTTPS_SERVER = """bring vortex
var server := new vortex::Server()
server.listenTls(0, "certificate.pem", "key.pem").orExit()
server.serve(fun(request: vortex::Request, response: vortex::Response) => response.send("hello"))
"""

ZONES = """bring time
var moment := time::parseIso("2024-07-01T12:00Z")
for var name in ["Europe/Paris", "local"] {
  println(time::format(moment, "%H:%M %Z", time::zone(name)))
}
"""


def copy_into(root: Path, path: str, place: str = "") -> None:
    target = root / (place or path).lstrip("/")
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(path, target)


def libraries_of(program: str) -> list[str]:
    return re.findall(r"(/\S+) \(0x", subprocess.check_output(["ldd", program], text=True))


def make_root(root: Path, tarball: str) -> None:
    for folder in ("dev", "proc", "tmp", "etc/pki/tls/certs", os.path.dirname(BUNDLE), PREFIX[1:]):
        (root / folder).mkdir(parents=True)
    subprocess.run(["tar", "-xf", tarball, "--no-same-owner", "--strip-components=1",
                    "-C", f"{root}{PREFIX}"], check=True)
    for program in ("/bin/sh", "/bin/sleep"):
        for path in (program, *libraries_of(program)):
            copy_into(root, path)
    [libc] = [Path(path) for path in libraries_of("/bin/sh") if path.endswith("/libc.so.6")]
    for name in ("libm.so.6", "libz.so.1"):  # samples/zlib.fw calls the second.
        copy_into(root, str(libc.with_name(name)))
    for zone in ("Europe/Paris", "Asia/Kolkata"):
        copy_into(root, f"/usr/share/zoneinfo/{zone}")
    (root / "etc/localtime").symlink_to("../usr/share/zoneinfo/Asia/Kolkata")
    (root / "etc/hosts").write_text("127.0.0.1 localhost\n")
    (root / "etc/pki/tls/certs/ca-bundle.crt").symlink_to(f"/{BUNDLE}")


class MinimalRoot(TestCase):
    root: Path
    flowwing: Path  # Runs the tarball's program inside the root.

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        tarball = os.environ.get("TARBALL")
        if not tarball:
            if run("unshare", "--map-root-user", "--mount", "true").returncode != 0:
                raise unittest.SkipTest("it needs a mount namespace, in which to change the root")
            package = ["tools/packaging/package.py", "--flowwing", FLOWWING, f"--output={folder}"]
            tarball = subprocess.check_output(package, text=True).splitlines()[0]
        cls.root, cls.flowwing = folder / "root", folder / "enter"
        make_root(cls.root, tarball)
        cls.flowwing.write_text(ENTER)
        cls.flowwing.chmod(0o755)

    def output(self, *arguments: object, status: int = 0) -> str:
        result = run(self.flowwing, *arguments)
        self.assertEqual((result.returncode, result.stderr), (status, b""), result.stdout)
        return result.stdout.decode()

    def start(self, *arguments: object) -> Server:
        return self.enterContext(Server(*arguments, flowwing=str(self.flowwing)))

    def test_the_samples_that_end_by_themselves(self) -> None:
        data = f"{SAMPLES}/data"
        for name, *arguments, expected in [
            ("csv_report", "Zürich"),
            ("grep", "Z.rich", f"{data}/users.json", "Zoë"),
            ("interpreter", "6765\n42\n6\n"),
            ("invoice_report", "4 invoices, 4,473.32 billed"),
            ("json_query", f"{data}/users.json", "users.1.name", '"Zoë"'),
            ("log_report", "10 requests"),
            ("overlap", "the child ended"),
            ("route_planner", f"{data}/network.csv", "zones", "2: Lighthouse, Village"),
            ("site", "Built 2 pages"),
            ("word_count", "/etc/hosts", "2 words"),
        ]:
            with self.subTest(name):
                self.assertIn(expected, self.output(f"{SAMPLES}/{name}.fw", *arguments))
        self.assertIn("+    1 127.0.0.1 localhost",
                      self.output(f"{SAMPLES}/diff.fw", "/dev/null", "/etc/hosts", status=1))

    def test_a_call_of_c(self) -> None:
        self.output("-l", "z", f"{SAMPLES}/zlib.fw", "pack", "/etc/hosts", "packed")
        self.output("-l", "z", f"{SAMPLES}/zlib.fw", "unpack", "packed", "unpacked")
        self.assertEqual((self.root / "unpacked").read_text(), "127.0.0.1 localhost\n")

    def test_the_servers(self) -> None:
        store = self.start(f"{SAMPLES}/kv_server.fw", 0)
        self.assertEqual(store.exchange(b"PING\r\n"), b"+PONG\r\n")
        notes = self.start(f"{SAMPLES}/json_api.fw", 0, "notes.db")
        self.assertEqual(notes.request("/notes", "POST", '{"title": "milk"}')[0], 201)
        tracker = self.start(f"{SAMPLES}/tracker/main.fw", "--port", 0)
        self.assertEqual(tracker.request("/login")[0], 200)

    def test_watching_a_folder(self) -> None:
        (self.root / "folder1").mkdir()
        watcher = self.start(f"{SAMPLES}/watch.fw", "folder1")
        (self.root / "folder1/new").mkdir()
        self.assertRegex(watcher.read_line(), r"^\d\d:\d\d:\d\d \w+ new$")

    def test_https_trusts_what_is_in_fedoras_bundle_and_nothing_else(self) -> None:
        certificate, key = self.certificate()
        for path in (certificate, key):
            shutil.copy(path, self.root)
        (self.root / "https.fw").write_text(HTTPS_SERVER)
        check = f"{SAMPLES}/link_checker.fw", f"https://localhost:{self.start('https.fw').port}/"
        shutil.copy(self.certificate()[0], self.root / BUNDLE)
        self.assertIn("self-signed certificate", self.output(*check, status=1))
        shutil.copy(certificate, self.root / BUNDLE)
        self.assertEqual(self.output(*check), "1 checked, 0 broken\n")

    def test_time_zones(self) -> None:
        (self.root / "zones.fw").write_text(ZONES)
        self.assertEqual(self.output("zones.fw"), "14:00 CEST\n17:30 IST\n")

    def test_a_script_is_built_with_no_compiler(self) -> None:
        self.output("build", f"{SAMPLES}/word_count.fw", "-o", "count")
        (self.root / "count.fw").write_text('bring sys\nprint(sys::exec("./count /etc/hosts"))')
        self.assertIn("2 words", self.output("count.fw"))


if __name__ == "__main__":
    unittest.main()
