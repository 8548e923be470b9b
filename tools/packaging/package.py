#!/usr/bin/env python3
"""Makes a tarball and a Debian package of a built flowwing, or installs the same files."""

import argparse
import datetime
import gzip
import os
import platform
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import NamedTuple

import help_files
from commands import read_commands
from notices import notices

ROOT = Path(__file__).absolute().parents[2]

CONTROL = """Package: flowwing
Version: {version}
Architecture: {architecture}
Maintainer: The FlowWing authors
Installed-Size: {kibibytes}
Depends: libc6 (>= {libc})
Recommends: ca-certificates, tzdata
Suggests: git, libmongoc-1.0-0t64 | libmongoc-1.0-0, libpq5
Section: interpreters
Priority: optional
Description: interpreter for the FlowWing language
 FlowWing is a statically typed scripting language. This one program runs,
 tests, formats and bundles its scripts, and serves editors.
"""


class Program(NamedTuple):
    """The binary to pack. The native one gives the help and the version, even if this is not it."""
    path: Path
    machine: str
    strip: str


def contents(flowwing: Path, version: str) -> dict[str, bytes]:
    """All but the program, by their paths under the prefix."""
    program, commands = read_commands(flowwing)
    page = help_files.man_page(program, commands, version, datetime.date.today().isoformat())
    licences = notices(flowwing.with_name("link_flags.txt"))
    files = {
        "share/man/man1/flowwing.1.gz": gzip.compress(page.encode(), mtime=0),
        "share/bash-completion/completions/flowwing": help_files.bash(program, commands).encode(),
        "share/zsh/vendor-completions/_flowwing": help_files.zsh(commands).encode(),
        "share/fish/vendor_completions.d/flowwing.fish":
            help_files.fish(program, commands).encode(),
        "share/doc/flowwing/copyright": (ROOT / "LICENSE").read_bytes(),
        "share/doc/flowwing/third-party.gz": gzip.compress(licences.encode(), mtime=0),
    }
    for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*"), *ROOT.glob("samples/**/*")]:
        if path.is_file() and path.name != "BUILD.bazel":
            files[f"share/doc/flowwing/{path.relative_to(ROOT)}"] = path.read_bytes()
    return files


def install(flowwing: Path, program: Program, version: str, prefix: Path) -> None:
    for name, content in contents(flowwing, version).items():
        (prefix / name).parent.mkdir(parents=True, exist_ok=True)
        (prefix / name).write_bytes(content)
    subprocess.run(["install", "-D", "--strip", f"--strip-program={program.strip}", program.path,
                    prefix / "bin/flowwing"], check=True)


def make_tarball(prefix: Path, version: str, machine: str, folder: Path) -> Path:
    def unowned(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
        return entry

    name = f"flowwing-{version}-linux-{machine}"
    with tarfile.open(folder / f"{name}.tar.gz", "w:gz", compresslevel=6) as tarball:
        tarball.add(prefix, name, filter=unowned)
    return folder / f"{name}.tar.gz"


def make_deb(tree: Path, version: str, machine: str, folder: Path) -> Path:
    architecture = "arm64" if machine == "aarch64" else subprocess.check_output(
        ["dpkg", "--print-architecture"], text=True).strip()
    size = sum(path.stat().st_size for path in tree.rglob("*") if path.is_file())
    (tree / "DEBIAN").mkdir()
    (tree / "DEBIAN/control").write_text(CONTROL.format(
        version=version, architecture=architecture, kibibytes=size // 1024,
        libc=platform.libc_ver()[1]))
    deb = folder / f"flowwing_{version}_{architecture}.deb"
    subprocess.run(["dpkg-deb", "--root-owner-group", "-Zgzip", "-z6", "--build", tree, deb],
                   check=True, stdout=subprocess.DEVNULL)
    return deb


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/package", description=__doc__)
    parser.add_argument("--flowwing", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--cross-built", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--aarch64", action="store_true", help="cross-build, and pack that")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", metavar="FOLDER")
    parser.add_argument("--install", type=Path, metavar="PREFIX", help="such as ~/.local")
    args = parser.parse_args()
    os.umask(0o022)
    flowwing = args.flowwing.absolute()
    version = subprocess.check_output([flowwing, "--version"], text=True).split()[1]
    program = (Program(args.cross_built, "aarch64", "aarch64-linux-gnu-strip") if args.aarch64
               else Program(flowwing, platform.machine(), "strip"))
    if args.install:
        install(flowwing, program, version, args.install)
        print(args.install / "bin/flowwing")
        return
    args.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, "tree")
        install(flowwing, program, version, tree / "usr")
        print(make_tarball(tree / "usr", version, program.machine, args.output))
        print(make_deb(tree, version, program.machine, args.output))


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"tools/package: {error}")
