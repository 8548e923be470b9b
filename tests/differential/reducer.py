"""Shrinks a program for as long as it still shows a fault."""

import re
from collections.abc import Callable, Iterator

Edits = Callable[[str, int], Iterator[str]]


def closing(source: str, opening: int) -> int:
    """Just past the bracket that matches. Generated strings hold no brackets."""
    depth = 0
    for at in range(opening, len(source)):
        depth += (source[at] in "([{") - (source[at] in ")]}")
        if depth == 0:
            return at + 1
    return len(source)


def without_statement(source: str, at: int) -> Iterator[str]:
    """Drops the line or block that starts here, or keeps only the block's body."""
    if at > 0 and source[at - 1] != "\n":
        return
    line_end = source.index("\n", at) + 1
    if not source.endswith("{\n", at, line_end):
        if source[at:line_end].strip() != "}":
            yield source[:at] + source[line_end:]
        return
    end = closing(source, line_end - 2)
    yield source[:at] + source[end + 1:]
    yield source[:at] + source[line_end:source.rindex("\n", 0, end) + 1] + source[end + 1:]


def with_simpler_expression(source: str, at: int) -> Iterator[str]:
    """Replaces the call or parenthesis that starts here with a constant or one of its parts."""
    head = re.compile(r"(?<![\w.:])[\w:]*\(").match(source, at)
    if not head:
        return
    end = closing(source, head.end() - 1)
    parts = ["1", "true", "1.5", '"a"']
    start = position = head.end()
    while position < end:
        if source[position] in " ,)":
            parts.append(source[start:position])
            start = position + 1
        position = closing(source, position)
    for part in dict.fromkeys(parts):
        if re.search(r"\w", part) and len(part) < end - at:
            yield source[:at] + part + source[end:]


def sweep(source: str, edits: Edits, is_faulty: Callable[[str], bool]) -> str:
    at = 0
    while at < len(source):
        smaller = next(filter(is_faulty, edits(source, at)), None)
        if smaller is None:
            at += 1
        else:
            source = smaller
    return source


def reduce(source: str, is_faulty: Callable[[str], bool]) -> str:
    for edits in ([without_statement], [with_simpler_expression, without_statement]):
        before = ""
        while source != before:
            before = source
            for each in edits:
                source = sweep(source, each, is_faulty)
    return source
