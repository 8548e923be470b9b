"""Runs one source in the interpreter and in compiled code."""

import os
import resource
from typing import NamedTuple


class Mode(NamedTuple):
    flags: tuple[str, ...]
    is_stressed: bool = False
    requires_jit: bool = False

    def environment(self) -> dict[str, str]:
        settings = {"FW_GC_STRESS": self.is_stressed, "FW_VERIFY": self.is_stressed,
                    "FW_REQUIRE_JIT": self.requires_jit}
        return {name: "1" for name, is_on in settings.items() if is_on}

    def __str__(self) -> str:
        settings = [f"{name}={value}" for name, value in self.environment().items()]
        return " ".join([*settings, "flowwing run", *self.flags])


class Outcome(NamedTuple):
    status: int  # Negative after a signal, as when the time is up.
    output: bytes
    errors: bytes

    def has_run(self) -> bool:
        """Whether the program compiled, and then ended by itself."""
        return self.status == 0 or self.status == 1 and b"Runtime Error" in self.errors


INTERPRETED = Mode(("--no-jit",))


def run(flowwing: str, mode: Mode, source: str, cpu_seconds: int = 20) -> Outcome:
    # A campaign starts 200,000 processes, and this costs a third of what subprocess does.
    streams = [os.memfd_create(name) for name in ("stdin", "stdout", "stderr")]
    try:
        os.pwrite(streams[0], source.encode(), 0)
        redirections = [(os.POSIX_SPAWN_DUP2, file, i) for i, file in enumerate(streams)]
        child = os.posix_spawn(flowwing, [flowwing, "run", *mode.flags, "-"], mode.environment(),
                               file_actions=redirections)
        resource.prlimit(child, resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        return Outcome(status, *(os.pread(f, os.fstat(f).st_size, 0) for f in streams[1:]))
    finally:
        for file in streams:
            os.close(file)
