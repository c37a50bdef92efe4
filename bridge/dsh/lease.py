"""DSH's own lock on a session, which it holds while the session is in its memory."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bridge.contract.errors import SessionLocked
from bridge.dsh.folders import LOCK_NAME

if sys.platform == "win32":
    import ctypes

    from bridge.dsh.semaphore import holding_semaphore

    @contextmanager
    def lease(folder: Path) -> Iterator[None]:
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        with holding_semaphore(kernel, os.fspath(folder / LOCK_NAME)) as held:
            if not held:
                raise SessionLocked(path=folder)
            yield

else:
    import fcntl

    @contextmanager
    def lease(folder: Path) -> Iterator[None]:
        """Not `filelock`, which would create the file, and so change a folder that we keep."""
        try:
            # For writing, since NFS gives no exclusive lock to a reader.
            descriptor = os.open(folder / LOCK_NAME, os.O_RDWR | os.O_NONBLOCK)
        except FileNotFoundError:
            descriptor = None
        if descriptor is None:
            yield
            return
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise SessionLocked(path=folder) from None
            yield
        finally:
            os.close(descriptor)


def is_leased(folder: Path) -> bool:
    try:
        with lease(folder):
            return False
    except SessionLocked:
        return True
