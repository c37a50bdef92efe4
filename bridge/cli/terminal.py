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
_WIDEST = 100


def plain(text: str) -> str:
    """Lines and tabs stay. Escape codes and the like are shown as what they are: unprintable."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def styled(text: str, **style: Any) -> str:
    return text if os.environ.get("NO_COLOR") else click.style(text, **style)


def warn(notice: Notice) -> None:
    click.echo(f"{styled('Note:', fg='yellow')} {plain(notice.message)} [{notice.code}]", err=True)


def when(time: int) -> str:
    return f"{datetime.fromtimestamp(min(time / 1000, 2**34)):%Y-%m-%d %H:%M}" if time else ""


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], *, right: str = "") -> None:
    """The last column gives way to a narrow terminal. `right` names a column of figures.

    Rich measures the cells; its own tables take seconds over thousands of rows.
    """
    cells = [[one_line(cell, _WIDEST * 2) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    room = shutil.get_terminal_size().columns - sum(widths[:-1]) - 2 * len(widths) + 1
    last = max(room, _NARROWEST) if sys.stdout.isatty() else _WIDEST * 2

    def line(row: list[str]) -> str:
        padded = [
            cell.rjust(width) if name in right.split() else set_cell_size(cell, width)
            for cell, width, name in zip(row[:-1], widths, header, strict=False)
        ]
        end = row[-1] if cell_len(row[-1]) <= last else set_cell_size(row[-1], last - 1) + "…"
        return "  ".join([*padded, end]).rstrip()

    click.echo("\n".join([styled(line(cells[0]), bold=True), *map(line, cells[1:])]))


def short_id(session_id: str) -> str:
    """A prefix to type, on a terminal. A pipe gets the whole id."""
    is_uuid = re.fullmatch(r"(session-)?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", session_id)
    return (
        session_id.removeprefix("session-")[:8] if is_uuid and sys.stdout.isatty() else session_id
    )
