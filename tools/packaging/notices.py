"""The licences of the libraries inside the program, from the Debian packages that hold them."""

import re
import subprocess
from pathlib import Path

COMPILER = "clang-19"
INSTALL_PACKAGES = Path(__file__).absolute().parents[1] / "install-packages"
COMMON_LICENCES = Path("/usr/share/common-licenses")


def archives(link_flags: list[str]) -> list[Path]:
    """The static libraries that these flags link."""
    names = [flag.removeprefix("-l:") for flag in link_flags if re.fullmatch(r"-l:.*\.a", flag)]
    if "-static-libgcc" in link_flags:
        names += ["libgcc.a", "libgcc_eh.a"]
    return [Path(subprocess.check_output([COMPILER, f"-print-file-name={name}"], text=True).strip())
            for name in names]


def owners(files: list[Path]) -> set[str]:
    # The compiler may name a file through /lib, which is a link that dpkg does not follow.
    paths = [file.parent.resolve() / file.name for file in files]
    listing = subprocess.check_output(["dpkg-query", "--search", *paths], text=True)
    return {line.partition(":")[0] for line in listing.splitlines()}


def header_packages() -> set[str]:
    """A library that is all headers is compiled in, and so is not in the link."""
    names = subprocess.check_output([INSTALL_PACKAGES, "--list", "build"], text=True)
    return set(re.findall(r"^lib\S+-dev$", names, re.MULTILINE))


def notices(link_flags: Path) -> str:
    packages = owners(archives(link_flags.read_text().split())) | header_packages()
    holders: dict[str, list[str]] = {}
    for package in sorted(packages):
        notice = Path("/usr/share/doc", package, "copyright").read_text()
        holders.setdefault(notice, []).append(package)
    sections = {", ".join(names): notice for notice, names in holders.items()}
    # Debian's notices only point to the commonest licences, which other systems do not have.
    for name in sorted(set(re.findall(r"common-licenses/([\w.-]*\w)", "".join(holders)))):
        sections[str(COMMON_LICENCES / name)] = (COMMON_LICENCES / name).read_text()
    return "".join(f"==== {title}\n\n{text}\n" for title, text in sections.items())
