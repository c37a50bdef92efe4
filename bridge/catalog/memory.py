"""Hand freed memory back to the system once things are quiet. glibc does not do so by itself."""

import asyncio
import ctypes
import gc
import sys

_QUIET_SECONDS = 1.0
_M_ARENA_MAX = -8


class Trimmer:
    def __init__(self) -> None:
        self._timer: asyncio.TimerHandle | None = None
        _call_glibc("mallopt", _M_ARENA_MAX, 1)  # or each thread would keep a heap of its own

    def soon(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_QUIET_SECONDS, _trim)


def _trim() -> None:
    gc.collect()
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
