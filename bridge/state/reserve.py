"""A little disk space held back, since people need to delete most when the disk is full."""

import os
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from bridge.disk import files
from bridge.dsh.layout import Home

RESERVE_BYTES = 4 << 20

T = TypeVar("T")

_topping_up = threading.Lock()


def keep_reserve(home: Home) -> None:
    """It takes at most half of the room there is, so it never fills the disk itself."""
    with _topping_up, suppress(OSError):
        if (held := files.size_of(home.reserve)) >= RESERVE_BYTES:
            return
        wanted = min(RESERVE_BYTES, (held + shutil.disk_usage(home.own).free) // 2)
        if wanted > held:
            with files.create(home.reserve, "ab") as file:
                file.write(os.urandom(wanted - held))  # zeros would take no room where compressed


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
