"""Put a conversation's text into a Markdown document so that it spoils nothing after it."""

import re

from bridge.contract.text import one_line
from bridge.export.parsing import Parser

_MARKUP = re.compile(r"([\\`*_\[\]<>#&|~!])")
_BACKTICKS = re.compile(r"`+")
_AUTOLINK = r"[A-Za-z][A-Za-z0-9+.-]{1,31}:[^\s<>]*>|[A-Za-z0-9.+-]+@[A-Za-z0-9.-]+>"
_TAG = rf"<(?=[A-Za-z/!?])(?!{_AUTOLINK})"
_CAN_SPOIL = re.compile(rf"```|~~~|{_TAG}")
_INLINE = re.compile(rf"\\.|`+|{_TAG}")
_STARTS_A_BLOCK = re.compile(rf"(\n[> \t]*)(?={_TAG})")  # even in the middle of a code span
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_LIST_MARKER = re.compile(r"[^>\s]")


def escaped(line: str) -> str:
    return _MARKUP.sub(r"\\\1", line)


def code(text: str) -> str:
    ticks = "`" * (_longest_run(line := one_line(text, 200)) + 1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line or ' '}`"


def fenced(text: str, language: str = "text") -> str:
    fence, body = "`" * max(3, _longest_run(text) + 1), text.removesuffix("\n")
    return f"{fence}{language}\n{body}\n{fence}"


def quoted(text: str) -> str:
    return "> " + _with_line_feeds(text).strip().replace("\n", "\n> ")


def contained(text: str, parser: Parser) -> str:
    """With its last fence closed, and its HTML as text: a viewer would hide a tag, or obey it."""
    if not _CAN_SPOIL.search(text):
        return text
    source = _with_line_feeds(text).rstrip()
    if (tokens := parser.parse(source + "\n", inline=False)) is None:
        return fenced(text)
    lines = source.split("\n")
    for token in tokens:
        start, end = token.map or (0, 0)
        if token.type == "tr_open":
            lines[start] = "|".join(map(_without_tags, _CELL_BORDER.split(lines[start])))
        elif token.type in ("paragraph_open", "heading_open"):
            prose = _without_tags("\n".join(lines[start:end]))
            lines[start:end] = _STARTS_A_BLOCK.sub(r"\1\\", prose).split("\n")
        elif token.type == "fence":
            is_open = token.content.count("\n") == end - start - 1
            if is_open and end == len(lines):  # any earlier one has ended with its list or quote
                indent = lines[start].partition(token.markup)[0]
                lines.append(_LIST_MARKER.sub(" ", indent) + token.markup)
    return "\n".join(lines)


def _without_tags(text: str) -> str:
    """Code spans stay as they are."""
    if "<" not in text:
        return text
    last_run = {len(run[0]): run.start() for run in _BACKTICKS.finditer(text)}
    pieces, copied, at = [], 0, 0
    while found := _INLINE.search(text, at):
        at = found.end()
        if found[0] == "<":
            pieces += [text[copied : found.start()], "\\"]
            copied = found.start()
        elif found[0][0] == "`" and last_run.get(len(found[0]), 0) >= at:
            at = next(n.end() for n in _BACKTICKS.finditer(text, at) if n[0] == found[0])
    return "".join([*pieces, text[copied:]])


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _longest_run(text: str) -> int:
    return max((run.end() - run.start() for run in _BACKTICKS.finditer(text)), default=0)
