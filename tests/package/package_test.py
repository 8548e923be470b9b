#!/usr/bin/env python3
"""Makes the packages, unpacks them away from the checkout, and uses what is in them."""

import gzip
import subprocess
import tempfile
import unittest
from pathlib import Path

from scripting import FLOWWING, Outcome, ScriptTest

PACKAGE = Path("tools/packaging/package.py").absolute()


class Packages(ScriptTest):
    deb: Path
    prefix: Path  # What the .deb puts in /usr.
    unpacked: Path  # The tarball's one folder.

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        made = subprocess.check_output([PACKAGE, "--flowwing", FLOWWING, "--output", folder])
        tarball, cls.deb = map(Path, made.decode().splitlines())
        subprocess.run(["dpkg-deb", "--extract", cls.deb, folder], check=True)
        subprocess.run(["tar", "-xf", tarball, "-C", folder], check=True)
        cls.prefix = folder / "usr"
        cls.unpacked = folder / tarball.name.removesuffix(".tar.gz")

    def output(self, *command: object) -> str:
        outcome = self.finish(self.start(*command))
        self.assertEqual(outcome, Outcome(0, outcome.output))
        return outcome.output

    def test_both_packages_and_an_install_hold_the_same_files(self) -> None:
        self.output(PACKAGE, "--flowwing", FLOWWING, "--install", "local")
        for other in (self.unpacked, "local"):
            self.output("diff", "--recursive", "--exclude=*.1.gz", self.prefix, other)

    def test_the_version(self) -> None:
        version = self.output("dpkg-deb", "--field", self.deb, "Version").strip()
        self.assertRegex(self.output(self.prefix / "bin/flowwing", "--version"),
                         rf"^flowwing {version} \(libuv \d+\.\d+\.\d+\)$")

    def test_it_runs_and_builds_its_samples_with_no_environment(self) -> None:
        flowwing = ["env", "-i", self.prefix / "bin/flowwing"]
        samples = self.prefix / "share/doc/flowwing/samples"
        self.output(*flowwing, "check", samples)
        self.assertIn("10 requests", self.output(*flowwing, samples / "log_report.fw"))
        self.write("words.txt", "one two three\n")
        self.output(*flowwing, "build", samples / "word_count.fw", "-o", "count")
        self.assertEqual(self.output("./count", "words.txt"),
                         self.output(*flowwing, samples / "word_count.fw", "words.txt"))

    def test_every_linked_library_has_its_licence(self) -> None:
        notices = self.unpacked / "share/doc/flowwing/third-party.gz"
        text = gzip.decompress(notices.read_bytes()).decode()
        self.assertRegex(text, r"(?m)^==== .*libstdc\+\+-\d+-dev")
        for package in ("libncurses-dev", "libbsd-dev", "zlib1g-dev", "libssl-dev", "libcli11-dev"):
            notice = Path("/usr/share/doc", package, "copyright").read_text()
            self.assertTrue(notice in text, package)
        self.assertTrue(Path("/usr/share/common-licenses/Apache-2.0").read_text() in text)

    def test_the_man_page(self) -> None:
        page = self.output("man", "--warnings", "-l", self.prefix / "share/man/man1/flowwing.1.gz")
        for text in ("flowwing build [OPTIONS] [SCRIPT]", "--max-heap MIB", "-o, --output FILE"):
            self.assertIn(text, page)

    def test_bash_completion(self) -> None:
        script = ('source "$0"; COMP_WORDS=(flowwing "$@") COMP_CWORD=$#; _flowwing; '
                  'echo "${COMPREPLY[@]}"')
        complete = ["bash", "-c", script,
                    self.prefix / "share/bash-completion/completions/flowwing"]
        self.assertEqual(self.output(*complete, "bu"), "build\n")
        self.assertEqual(self.output(*complete, "test", "--ju"), "--junit\n")

    def test_fish_completion(self) -> None:
        script = "source $argv[1]; complete -C 'flowwing fmt --c'"
        rules = self.prefix / "share/fish/vendor_completions.d/flowwing.fish"
        offered = self.output("env", f"HOME={self.folder}", "fish", "-N", "-c", script, rules)
        self.assertRegex(offered, r"^--check\t")

    def test_zsh_completion(self) -> None:
        script = '_arguments() { print -l "$@" }; words=(flowwing build -) CURRENT=3; source $0'
        rules = self.prefix / "share/zsh/vendor-completions/_flowwing"
        self.assertIn("*--output[The executable to write]:FILE:_files\n",
                      self.output("zsh", "-f", "-c", script, rules))


if __name__ == "__main__":
    unittest.main()
