"""Small helpers for what people type and read."""

import re
from typing import TypeVar

T = TypeVar("T")

_INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


def fold(query: str) -> str:
    return query.replace("\0", "").strip().casefold()


def page_of(items: list[T], offset: int, limit: int | None) -> list[T]:
    return items[offset : None if limit is None else offset + limit]


def one_line(text: str, width: int) -> str:
    """With no line breaks, escape codes or changes of writing direction."""
    line = " ".join(_INVISIBLE.sub(" ", text[: width * 4]).split())
    return line if len(line) <= width else line[: width - 1] + "…"


def size_text(size: float) -> str:
    for unit in ("B", "KB", "MB", "GB"):
        if size < 1000 or unit == "GB":
            break
        size /= 1024
    return f"{size:.0f} B" if unit == "B" else f"{size:.1f} {unit}"
