"""A little disk space held back, since people need to delete most when the disk is full."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from bridge.home import files
from bridge.home.layout import Home

RESERVE_BYTES = 4 << 20

T = TypeVar("T")


def keep_reserve(home: Home) -> None:
    with suppress(OSError):
        if not home.reserve.exists():
            with files.replacing(home.reserve) as file:
                file.write(os.urandom(RESERVE_BYTES))  # zeros would take no room where compressed


def release_reserve(home: Home) -> bool:
    return files.erase(home.reserve) > 0


def with_reserve(home: Home, write: Callable[[], T]) -> T:
    """Run `write`, and once more with the reserve's room if the disk is full."""
    try:
        return write()
    except OSError as error:
        if not files.is_full(error) or not release_reserve(home):
            raise
    return write()
