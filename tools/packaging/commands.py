"""Reads the command line's own help, so that the man page and completions cannot drift from it."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

# A row is a term, then its text, which moves to the next line if the term is long.
ROW = re.compile(r"^  (\S+)((?: \S+)*)\s{2,}(\S.*)$", re.MULTILINE)


class Option(NamedTuple):
    names: list[str]
    value: str  # Empty for a flag.
    text: str


class Command(NamedTuple):
    name: str
    summary: str
    usage: str
    arguments: list[Option]
    options: list[Option]
    notes: str


def read_rows(section: str) -> list[Option]:
    rows = []
    for names, details, text in ROW.findall(section):
        value = re.match(r" ([A-Z]+)\b", details) if names.startswith("-") else None
        rows.append(Option(names.split(","), value[1] if value else "", text))
    return rows


def read_command(flowwing: Path, *name: str) -> Command:
    """With no name, the program itself, whose arguments are its subcommands."""
    help = subprocess.check_output([flowwing, *name, "--help"], text=True)
    head, *sections = help.strip().split("\n\n")
    summary, usage = head.split("\nUsage: ")
    tables = {title: read_rows(section) for section in sections
              if (title := section.partition("\n")[0]).endswith(":")}
    notes = "" if sections[-1].partition("\n")[0] in tables else sections[-1]
    arguments = tables.get("Positionals:", []) + tables.get("Subcommands:", [])
    return Command("".join(name), summary, usage, arguments, tables["Options:"], notes)


def read_commands(flowwing: Path) -> tuple[Command, list[Command]]:
    program = read_command(flowwing)
    commands = [read_command(flowwing, row.names[0]) for row in program.arguments]
    # A subcommand without notes of its own repeats the program's.
    return program, [each._replace(notes="") if each.notes == program.notes else each
                     for each in commands]
