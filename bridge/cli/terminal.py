"""Text for a terminal. Whatever came from a session is made harmless on the way."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import click
from rich.cells import cell_len, set_cell_size

from bridge.contract.base import Notice
from bridge.contract.text import one_line

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NARROWEST = 16
_WIDEST = 200


def plain(text: str) -> str:
    """Lines and tabs stay. Escape codes and the like are shown as what they are: unprintable."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def print_json(encoded: bytes) -> None:
    """JSON escapes only the lower control codes by itself."""
    click.echo(_CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", encoded.decode()))


def clip(text: str, cells: int) -> str:
    """One line of at most so many cells. A Chinese character takes two."""
    line = one_line(text, _WIDEST)
    return line if cell_len(line) <= cells else set_cell_size(line, cells - 1).rstrip() + "…"


def styled(text: str, **style: Any) -> str:
    return text if os.environ.get("NO_COLOR") else click.style(text, **style)


def warn(notice: Notice) -> None:
    click.echo(f"{styled('Note:', fg='yellow')} {plain(notice.message)} [{notice.code}]", err=True)


def when(time: int) -> str:
    return f"{datetime.fromtimestamp(min(time / 1000, 2**34)):%Y-%m-%d %H:%M}" if time else ""


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], *, right: str = "") -> None:
    """On a terminal, empty columns go and the last gives way. `right` names those of figures.

    Rich measures the cells; its own tables take seconds over thousands of rows.
    """
    if not rows:
        return
    is_terminal = sys.stdout.isatty()
    kept = [n for n in range(len(header)) if not is_terminal or any(row[n] for row in rows)]
    cells = [[one_line(row[n], _WIDEST) for n in kept] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    room = shutil.get_terminal_size().columns - sum(widths[:-1]) - 2 * len(widths) + 1
    last = max(room, _NARROWEST) if is_terminal else 2 * _WIDEST

    def line(row: list[str]) -> str:
        padded = [
            cell.rjust(width) if name in right.split() else set_cell_size(cell, width)
            for cell, width, name in zip(row[:-1], widths, cells[0], strict=False)
        ]
        return "  ".join([*padded, clip(row[-1], last)]).rstrip()

    click.echo("\n".join([styled(line(cells[0]), bold=True), *map(line, cells[1:])]))


def short_id(session_id: str) -> str:
    """A prefix to type, on a terminal. A pipe gets the whole id."""
    is_uuid = re.fullmatch(r"(session-)?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", session_id)
    return (
        session_id.removeprefix("session-")[:8] if is_uuid and sys.stdout.isatty() else session_id
    )
