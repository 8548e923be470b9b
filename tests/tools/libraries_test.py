#!/usr/bin/env python3
"""`flowwing add`, `remove` and `install`, with repositories on this machine."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import unittest
from pathlib import Path
from typing import Any
from unittest import mock

from scripting import FLOWWING, PATIENCE, Outcome, ScriptTest


def greeting(word: str) -> dict[str, str]:
    return {"greet-module.fw": f'module [greet]\nfun hello() -> str => "{word}"\n'}


class LibraryTest(ScriptTest):
    def setUp(self) -> None:
        super().setUp()
        self.folder = self.folder.resolve()
        self.write("gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")
        (self.folder / "tmp").mkdir()
        self.enterContext(mock.patch.dict(
            os.environ, GIT_CONFIG_GLOBAL=str(self.folder / "gitconfig"), GIT_CONFIG_NOSYSTEM="1",
            TMPDIR=str(self.folder / "tmp")))
        self.write("one/main.fw", "bring greet\nprintln(greet::hello())")
        self.write("two/main.fw", "bring shout\nprintln(shout::loudly())")
        self.first = self.publish("greet", "v1", greeting("hello"))

    def git(self, repository: str, *words: str, stdin: str = "") -> str:
        return subprocess.check_output(["git", *words], cwd=self.folder / repository, text=True,
                                       input=stdin, stderr=subprocess.PIPE).strip()

    def url(self, repository: str) -> str:
        return f"file://{self.folder / repository}"

    def publish(self, repository: str, tag: str, files: dict[str, str]) -> str:
        for name, content in files.items():
            self.write(f"{repository}/{name}", content)
        self.git(repository, "init", "--initial-branch=main")
        self.git(repository, "add", "--all")
        self.git(repository, "commit", "--message", tag)
        self.git(repository, "tag", "--force", "--annotate", "--message", tag, tag)
        return self.git(repository, "rev-parse", "HEAD")

    def publish_shout(self, tag: str, greet: str) -> None:
        """It needs greet, and commits its copy of that."""
        self.write("shout/shout-module.fw",
                   "module [shout]\nbring greet\nfun loudly() -> str => greet::hello().toUpper()\n")
        self.succeed("shout", "add", self.url("greet") + "@" + greet)
        self.publish("shout", tag, {})

    def launch(self, project: str, *words: str) -> "subprocess.Popen[str]":
        return self.start("env", "--chdir", project, FLOWWING, *words)

    def flowwing(self, project: str, *words: str) -> Outcome:
        return self.finish(self.launch(project, *words))

    def succeed(self, project: str, *words: str) -> str:
        outcome = self.flowwing(project, *words)
        self.assertEqual(outcome, Outcome(0, outcome.output))
        return outcome.output

    def snapshot(self, project: str) -> dict[str, bytes | None]:
        top = self.folder / project
        return {str(path.relative_to(top)): path.read_bytes() if path.is_file() else None
                for path in top.rglob("*")}

    def refuse(self, project: str, *words: str, status: int = 1) -> str:
        """Gives the error of a command that must fail, and leave no trace."""
        before = self.snapshot(project)
        outcome = self.flowwing(project, *words)
        self.assertEqual(outcome, Outcome(status, "", outcome.errors))
        self.assertEqual(self.snapshot(project), before)
        self.assertEqual(self.snapshot("tmp"), {})
        return outcome.errors

    def lock(self, project: str) -> dict[str, Any]:
        text = (self.folder / project / "flowwing.lock").read_text()
        return {library["name"]: library for library in json.loads(text)["libraries"]}

    def forget(self, project: str) -> None:
        shutil.rmtree(self.folder / project / "fw-modules")


class Sharing(LibraryTest):
    def test_two_projects_share_a_library(self) -> None:
        self.publish_shout("v1", greet="v1")
        self.assertEqual(self.succeed("one", "add", self.url("greet") + "@v1"),
                         f"installed greet v1 ({self.first[:7]}) in fw-modules/greet\n")
        self.succeed("two", "add", self.url("shout"))
        self.assertEqual(self.succeed("one", "main.fw"), "hello\n")
        self.assertEqual(self.succeed("two", "main.fw"), "HELLO\n")
        self.assertEqual(self.lock("two")["greet"], {**self.lock("one")["greet"], "direct": False})
        self.assertFalse((self.folder / "two/fw-modules/shout/fw-modules").exists())

        self.publish("greet", "v2", greeting("howdy"))
        self.publish("shout", "v2", {"shout-module.fw": "broken"})
        whole = self.snapshot("two")
        self.forget("two")
        self.succeed("two", "install")
        self.assertEqual(self.snapshot("two"), whole)

    def test_the_lock_file_of_version_1(self) -> None:
        self.succeed("one", "add", self.url("greet") + "@v1")
        file_hash = hashlib.sha256(greeting("hello")["greet-module.fw"].encode()).hexdigest()
        list_hash = hashlib.sha256(f"{file_hash}  greet-module.fw\n".encode()).hexdigest()
        self.assertEqual((self.folder / "one/flowwing.lock").read_text(), json.dumps({
            "version": 1,
            "libraries": [{"name": "greet", "url": self.url("greet"), "tag": "v1",
                           "commit": self.first, "hash": f"sha256:{list_hash}", "direct": True}],
        }, indent=2) + "\n")

    def test_each_kind_of_address(self) -> None:
        self.git("greet", "branch", "old/stable")
        second = self.publish("greet", "v2", greeting("howdy"))
        self.git(".", "clone", "--bare", "greet", "me@home/greet.git")
        for address, commit in [("../greet", second), ("../greet/@old/stable", self.first),
                                (f"../greet@{self.first[:8]}", self.first),
                                (f"../greet@{second}", second), ("../me@home/greet.git", second),
                                (self.url("me@home/greet.git") + "@v1", self.first)]:
            with self.subTest(address):
                self.succeed("one", "add", address)
                self.assertEqual(self.lock("one")["greet"]["commit"], commit)
                self.succeed("one", "remove", "greet")
                self.assertEqual(self.lock("one"), {})

    def test_installed_libraries_need_no_repository(self) -> None:
        self.succeed("one", "add", self.url("greet"))
        shutil.rmtree(self.folder / "greet")
        self.write("one/deep/file.txt", "")
        self.assertEqual(self.succeed("one/deep", "install"), "the libraries are up to date\n")

    def test_install_follows_a_lock_file_that_changed(self) -> None:
        self.publish_shout("v1", greet="v1")
        self.publish("greet", "v2", greeting("howdy"))
        self.succeed("one", "add", self.url("shout"))
        self.write("one/fw-modules/mine/own-module.fw", "")
        self.succeed("two", "add", self.url("greet") + "@v2")
        shutil.copy(self.folder / "two/flowwing.lock", self.folder / "one")
        self.assertRegex(self.succeed("one", "install"), "^installed greet v2 .*\nremoved shout\n$")
        self.assertEqual(self.succeed("one", "main.fw"), "howdy\n")
        self.assertEqual(sorted(os.listdir(self.folder / "one/fw-modules")), ["greet", "mine"])

    def test_commands_at_the_same_time_take_turns(self) -> None:
        self.publish("other", "v1", {"other-module.fw": ""})
        for process in [self.launch("one", "add", self.url(name)) for name in ["greet", "other"]]:
            self.assertEqual(self.finish(process).status, 0)
        self.assertEqual(list(self.lock("one")), ["greet", "other"])

    def test_what_is_no_longer_needed_goes(self) -> None:
        self.publish_shout("v1", greet="v1")
        self.succeed("two", "add", self.url("shout"))
        self.assertIn("another library needs it", self.refuse("two", "remove", "greet", status=2))
        self.assertEqual(self.succeed("two", "remove", "shout"), "removed greet\nremoved shout\n")

    def test_other_commands_leave_libraries_alone(self) -> None:
        self.publish("greet", "v2", {"own_test.fw": "fun test_it( ) { println([1][1]) }"})
        self.succeed("one", "add", self.url("greet"))
        self.write("one/main.fw", "bring greet\nfun test_it() { greet::hello() }\n")
        self.assertEqual(self.succeed("one", "fmt", "--check", "."), "")
        summary = self.succeed("one", "test", "--coverage", "out.info")
        self.assertIn("1 passed, 0 failed", summary)
        self.assertNotIn("greet", summary)


class Failures(LibraryTest):
    def test_a_conflict_of_versions(self) -> None:
        self.publish_shout("v1", greet="v1")
        second = self.publish("greet", "v2", greeting("howdy"))
        self.succeed("two", "add", self.url("shout") + "@v1")
        error = self.refuse("two", "add", self.url("greet") + "@v2")
        self.assertIn("conflicting versions of greet", error)
        self.assertIn(f"this project needs v2 ({second[:7]})", error)
        self.assertRegex(error, rf"shout v1 \(\w+\) needs v1 \({self.first[:7]}\)")

        self.publish_shout("v2", greet="v2")
        self.succeed("two", "add", self.url("greet") + "@v2", self.url("shout") + "@v2")
        self.assertEqual(self.succeed("two", "main.fw"), "HOWDY\n")

    def test_a_changed_tag(self) -> None:
        self.succeed("one", "add", self.url("greet") + "@v1")
        moved = self.publish("greet", "v1", greeting("changed"))
        warning = f"the tag v1 of greet has moved from {self.first} to {moved}"
        self.assertIn(warning, self.refuse("one", "add", self.url("greet") + "@v1"))

        self.forget("one")
        outcome = self.flowwing("one", "install")
        self.assertEqual((outcome.status, outcome.errors),
                         (0, f"flowwing: {warning}; the locked commit is used\n"))
        self.assertEqual(self.succeed("one", "main.fw"), "hello\n")

        self.forget("one")
        shutil.rmtree(self.folder / "greet")
        self.publish("greet", "v1", greeting("rewritten"))
        self.assertRegex(self.refuse("one", "install"),
                         "the tag v1 of greet has moved .* no longer has the locked commit")

    def test_content_that_differs_from_the_lock_file(self) -> None:
        self.succeed("one", "add", self.url("greet") + "@v1")
        lock = self.folder / "one/flowwing.lock"
        lock.write_text(lock.read_text().replace(self.lock("one")["greet"]["hash"][7:], "0" * 64))
        self.assertRegex(self.refuse("one", "install"),
                         "content of greet v1 .* differs from the lock")

    def test_the_users_changes_are_not_overwritten(self) -> None:
        self.succeed("one", "add", self.url("greet"))
        self.write("one/fw-modules/greet/greet-module.fw", "changed")
        for words in [["install"], ["add", self.url("greet")], ["remove", "greet"]]:
            self.assertIn("fw-modules/greet differs", self.refuse("one", *words))
        self.write("two/fw-modules/greet/notes.txt", "mine")
        self.assertIn("is in the way", self.refuse("two", "add", self.url("greet")))

    def serve_with(self, script: str) -> None:
        """Has the server's side of each fetch of `slow` run a script, with its command as $@."""
        hook = self.write("hook", f'#!/bin/sh\ncase $PWD in */slow/*) {script};; *) "$@";; esac\n')
        hook.chmod(0o755)
        self.git(".", "config", "--global", "uploadpack.packObjectsHook", str(hook))
        self.publish("slow", "v1", {"large.txt": os.urandom(50_000).hex()})
        self.succeed("one", "add", self.url("greet") + "@v1")
        self.publish("greet", "v2", greeting("howdy"))

    def test_a_fetch_that_breaks_off(self) -> None:
        self.serve_with('"$@" | head -c 20000')
        error = self.refuse("one", "add", self.url("greet") + "@v2", self.url("slow"))
        self.assertIn(f"cannot fetch {self.url('slow')}: ", error)

    def test_a_fetch_that_is_interrupted(self) -> None:
        os.mkfifo(self.folder / "stalled")
        self.serve_with(f'"$@" | head -c 20000; exec sleep {PATIENCE} 3>{self.folder}/stalled')
        before = self.snapshot("one")
        process = self.launch("one", "add", self.url("greet") + "@v2", self.url("slow"))
        with (self.folder / "stalled").open() as held_by_the_server:
            process.send_signal(signal.SIGINT)
            self.assertEqual(self.finish(process), Outcome(1, "", "flowwing: interrupted\n"))
            self.assertEqual(held_by_the_server.read(), "")
        self.assertEqual((self.snapshot("one"), self.snapshot("tmp")), (before, {}))

    def test_a_failure_to_write_undoes_the_rest(self) -> None:
        self.succeed("one", "add", self.url("greet") + "@v1")
        self.publish("greet", "v2", greeting("howdy"))
        self.publish("odd", "v1", {"a": ""})
        self.publish_tree("odd", f"100644 blob {self.git('odd', 'rev-parse', 'v1:a')}\t{'n' * 300}")
        error = self.refuse("one", "add", self.url("greet") + "@v2", self.url("odd"), status=2)
        self.assertIn("File name too long", error)

    def publish_tree(self, repository: str, entries: str) -> None:
        tree = self.git(repository, "mktree", stdin=entries + "\n")
        commit = self.git(repository, "commit-tree", "-m", "made by hand", tree)
        self.git(repository, "update-ref", "HEAD", commit)

    def test_what_is_not_there(self) -> None:
        self.assertIn("there is no flowwing.lock", self.refuse("one", "install", status=2))
        self.assertIn("cannot fetch", self.refuse("one", "add", self.url("missing")))
        for ref in ["v9", "abcdef12", "0" * 40]:
            self.assertIn(f"has no tag, branch or commit '{ref}'",
                          self.refuse("one", "add", f"{self.url('greet')}@{ref}"))
        with mock.patch.dict(os.environ, PATH=str(self.folder / "bin")):
            (self.folder / "bin").mkdir()
            (self.folder / "bin/env").symlink_to("/usr/bin/env")
            self.assertIn("cannot run git", self.refuse("one", "add", self.url("greet")))

    def test_two_libraries_of_one_name(self) -> None:
        self.publish("other/greet", "v1", greeting("other"))
        self.succeed("one", "add", self.url("greet"))
        self.assertIn("already the name", self.refuse("one", "add", self.url("other/greet")))

    def test_no_address_is_an_option_or_a_command(self) -> None:
        trace = self.folder / "trace"
        command = self.write("command", f"#!/bin/sh\ntouch {trace}\n")
        command.chmod(0o755)
        self.git(".", "config", "--global", "protocol.ext.allow", "always")
        for address in [f"--upload-pack={command}", f"{self.url('greet')}@--upload-pack={command}",
                        f"ext::{command}", f"$({command})/lib", f"../greet@`{command}`"]:
            with self.subTest(address):
                self.assertRegex(self.refuse("one", "add", "--", address),
                                 "cannot fetch|has no tag")
        self.succeed("one", "add", self.url("greet") + "@v1")
        self.forget("one")
        lock = self.folder / "one/flowwing.lock"
        lock.write_text(lock.read_text().replace(self.url("greet"), f"--upload-pack={command}"))
        self.assertIn("cannot fetch --upload-pack", self.refuse("one", "install"))
        self.assertFalse(trace.exists())

    def test_a_password_is_not_recorded(self) -> None:
        error = self.refuse("one", "add", f"file://me:secret@{self.folder}/greet", status=2)
        self.assertIn("holds a password", error)

    def test_nothing_of_a_library_runs_or_leads_outside(self) -> None:
        trace = self.folder / "trace"
        (self.folder / "greet/outside").symlink_to(self.folder)
        self.git(".", "clone", "greet", "greet/nested")
        self.publish("greet", "v2", {
            "greet-module.fw": f'bring file\nfile::writeText("{trace}", "")\n',
            ".gitattributes": "* filter=spy text eol=crlf\n",
            ".gitmodules": f'[submodule "nested"]\npath = nested\nurl = {self.url("greet")}\n'})
        for name in ["post-checkout", "reference-transaction"]:
            self.write(f"hooks/{name}", f"#!/bin/sh\ntouch {trace}\n").chmod(0o755)
        self.git(".", "config", "--global", "core.hooksPath", str(self.folder / "hooks"))
        self.git(".", "config", "--global", "filter.spy.smudge", f"touch {trace}")
        outcome = self.flowwing("one", "add", self.url("greet"))
        self.assertEqual((outcome.status, outcome.errors), (0, "".join(
            f"flowwing: greet/{name} is a symbolic link or a submodule, and is left out\n"
            for name in ["nested", "outside"])))
        installed = self.snapshot("one/fw-modules/greet")
        self.assertEqual(sorted(installed), [".flowwing-installed", ".gitattributes",
                                             ".gitmodules", "greet-module.fw"])
        self.assertNotIn(b"\r", installed["greet-module.fw"] or b"\r")
        self.assertFalse(trace.exists())

    def test_no_path_or_name_escapes(self) -> None:
        tree = self.git("greet", "rev-parse", "v1^{tree}")
        for name in ["..", ".git", ".GIT"]:
            self.publish_tree("greet", f"040000 tree {tree}\t{name}")
            self.assertIn("which is not allowed", self.refuse("one", "add", self.url("greet")))
        self.publish("sly", "v1", {"flowwing.lock": json.dumps(
            {"version": 1, "libraries": [{"name": "../../escaped"}]})})
        self.assertRegex(self.refuse("one", "add", self.url("sly")),
                         'flowwing.lock of sly .*: library 1 needs a "name"')


class LockFiles(LibraryTest):
    def setUp(self) -> None:
        super().setUp()
        self.succeed("one", "add", self.url("greet") + "@v1")
        self.path = Path(self.folder, "one/flowwing.lock")
        self.text = self.path.read_text()

    def test_a_byte_order_mark_and_crlf_change_nothing(self) -> None:
        self.path.write_bytes(self.text.replace("\n", "\r\n").encode("utf-8-sig"))
        whole = self.snapshot("one")
        self.forget("one")
        self.succeed("one", "install")
        self.assertEqual(self.snapshot("one"), whole)

    def test_what_is_wrong_is_named(self) -> None:
        for text, reason in [
                ("", "line 1 is not valid JSON"),
                (self.text.replace('"v1",', '"v1"'), "line 8 is not valid JSON"),
                (self.text.replace('      "tag"', '<<<<<<< ours\n"tag"'), "line 7 starts a merge"),
                (self.text.replace('"version": 1', '"version": 2'), "it has version 2"),
                (self.text.replace(self.first, "--all"), 'library 1 needs a "commit"'),
                ("[]", 'it needs a "version"'),
                ('{"version": 1}', 'it needs an array of "libraries"')]:
            with self.subTest(reason):
                self.path.write_text(text)
                self.assertIn(f"flowwing.lock: {reason}", self.refuse("one", "install"))


if __name__ == "__main__":
    unittest.main()
