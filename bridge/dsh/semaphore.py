"""The named semaphore that stands in for a session's lock file on Windows."""

import ctypes
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bridge.dsh.layout import unextended

_ACQUIRED = 0


def semaphore_name(lock_path: str) -> str:
    digest = hashlib.sha256(unextended(lock_path).lower().encode()).hexdigest()
    return f"Local\\dsh-session-lock-{digest}"


@contextmanager
def holding_semaphore(kernel: Any, lock_path: str) -> Iterator[bool]:
    """Yields whether it was free. `kernel` is kernel32."""
    kernel.CreateSemaphoreW.restype = ctypes.c_void_p
    handle = ctypes.c_void_p(kernel.CreateSemaphoreW(None, 1, 1, semaphore_name(lock_path)))
    if not handle:
        yield False
        return
    held = kernel.WaitForSingleObject(handle, 0) == _ACQUIRED
    try:
        yield held
    finally:
        if held:
            kernel.ReleaseSemaphore(handle, 1, None)
        kernel.CloseHandle(handle)
