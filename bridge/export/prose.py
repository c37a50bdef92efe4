"""A conversation's Markdown as HTML that runs nothing and loads nothing."""

import re
from html import escape
from typing import TYPE_CHECKING

from bridge.export.parsing import Parser, library

if TYPE_CHECKING:
    from markdown_it.token import Token

_MOST_GROWTH = 30  # a table's short rows are filled up, so a few bytes can ask for many cells
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_LINE_END = re.compile(r"\r\n?|\n")


def as_typed(text: str) -> str:
    return f'<div class="typed">{escape(text, quote=False)}</div>'


def rendered(text: str, parser: Parser) -> str:
    tokens = parser.parse(text)
    if tokens and _loses_cells(text, tokens):
        tokens = parser.parse(text, tables=False)
    if tokens is None or len(tokens) > len(text) * 3 + 100:
        return as_typed(text)
    for token in tokens:
        for child in token.children or ():
            if child.type == "image":
                _make_link(child)
    html = library().renderer.render(tokens, library().options, {})
    if len(html) > _MOST_GROWTH * len(text) + 1000:
        return as_typed(text)
    return f'<div class="prose">{html}</div>'


def _make_link(image: "Token") -> None:
    address = str(image.attrs["src"])
    image.type = "html_inline"
    image.content = f'<a href="{escape(address)}">Image: {escape(image.content or address)}</a>'


def _loses_cells(text: str, tokens: "list[Token]") -> bool:
    """A table drops the cells for which it has no column, as when code in one holds a `|`."""
    lines, cells, row = _LINE_END.split(text), 0, ""
    for token in tokens:
        if token.type == "tr_open" and token.map:
            cells, row = 0, lines[token.map[0]].strip("> \t").removeprefix("|")
        cells += token.type in ("td_open", "th_open")
        if token.type == "tr_close" and "".join(_CELL_BORDER.split(row)[cells:]).strip():
            return True
    return False
