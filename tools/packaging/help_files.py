"""Writes the man page, and completions for bash, zsh and fish."""

import re
import shlex

from commands import Command, Option

MAN_ENDING = r""".SH ENVIRONMENT
.TP
.B NO_COLOR
If set, nothing is coloured, even on a terminal.
.TP
.B LD_LIBRARY_PATH
More folders in which \fB\-l\fR looks for a library.
.SH SEE ALSO
The manual and the samples, in \fIshare/doc/flowwing\fR under the same prefix as this page.
"""


def roff(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-")
    return r"\&" + re.sub(r"`(.*?)`", r"\\fB\1\\fR", escaped).replace("\n", "\n\\&")


def man_rows(rows: list[Option]) -> list[str]:
    return [f".TP\n\\fB{roff(', '.join(names))}\\fR \\fI{value}\\fR\n{roff(text)}"
            for names, value, text in rows]


def man_page(program: Command, commands: list[Command], version: str, date: str) -> str:
    lines = [f'.TH FLOWWING 1 {date} "flowwing {version}"',
             ".SH NAME", rf"flowwing \- {program.summary[0].lower()}{program.summary[1:]}",
             ".SH SYNOPSIS", ".nf", *(roff(command.usage) for command in commands), ".fi",
             ".SH DESCRIPTION", roff(program.notes), *man_rows(program.options), ".SH COMMANDS"]
    for command in commands:
        options = [option for option in command.options if option not in program.options]
        lines += [f".SS {command.name}", roff(f"{command.summary}.\n{command.notes}".strip()),
                  *man_rows(command.arguments + options)]
    return "\n".join([*lines, MAN_ENDING])


def option_names(command: Command) -> str:
    return " ".join(name for option in command.options for name in option.names)


def bash(program: Command, commands: list[Command]) -> str:
    cases = "".join(f'    {each.name}) words="{option_names(each)}" ;;\n' for each in commands)
    return f"""_flowwing() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words="{option_names(program)} {option_names(commands[0])}"
  case ${{COMP_WORDS[1]}} in
{cases}  esac
  if [[ $word == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word" | sort -u)
  elif ((COMP_CWORD == 1)); then
    words="{" ".join(each.name for each in commands)}"
    mapfile -t COMPREPLY < <(compgen -W "$words" -f -- "$word")
  fi
}}
complete -o default -o filenames -F _flowwing flowwing
"""


def zsh_specifications(command: Command) -> str:
    words = []
    for names, value, text in command.options:
        action = f":{value}:{'_files' if value in ('FILE', 'LIBRARY') else ' '}" if value else ""
        words += [f"*{name}[{text}]{action}" for name in names]
    return shlex.join([*words, "*:file:_files"])


def zsh(commands: list[Command]) -> str:
    summaries = shlex.join(f"{each.name}:{each.summary}" for each in commands)
    cases = "".join(f"  {each.name}) shift words; ((CURRENT--)); "
                    f"_arguments {zsh_specifications(each)} ;;\n" for each in commands)
    return f"""#compdef flowwing
local -a subcommands=({summaries})
((CURRENT == 2)) && _describe subcommand subcommands
case ${{words[1,CURRENT-1][2]}} in
{cases}  *) _arguments {zsh_specifications(commands[0])} ;;
esac
"""


def fish(program: Command, commands: list[Command]) -> str:
    rules = [["-n", "__fish_use_subcommand", "-a", each.name, "-d", each.summary]
             for each in commands]
    for command in [program, *commands]:
        when = (f"__fish_seen_subcommand_from {command.name}" if command.name
                else "__fish_use_subcommand")
        for names, value, text in command.options:
            rules += [["-n", when, "-l" if name.startswith("--") else "-s", name.lstrip("-"),
                       *["-r"] * bool(value), "-d", text] for name in names]
    return "".join(f"complete -c flowwing {shlex.join(rule)}\n" for rule in rules)
