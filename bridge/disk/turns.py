"""Take turns at a folder, among all our threads and processes.

Windows will not erase a file that is open, nor move a folder that holds one. So a log is read
in turns, and a move or an erase that is refused takes the next one. No other system minds.
"""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

_WAIT_MS = 30_000  # a process that is frozen in its turn must not stop the others for ever
_OWNED = (0x00, 0x80)  # WAIT_OBJECT_0, and WAIT_ABANDONED if the last owner died


@contextmanager
def turn_at(folders: Iterable[str]) -> Iterator[None]:
    """A folder goes by its last name, which a session's keeps in the bin."""
    with ExitStack() as stack:
        if sys.platform == "win32":
            for name in sorted({os.path.basename(folder).lower() for folder in folders}):
                stack.enter_context(_mutex(hashlib.sha256(os.fsencode(name)).hexdigest()))
        yield


if sys.platform == "win32":
    import ctypes

    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateMutexW.restype = ctypes.c_void_p

    @contextmanager
    def _mutex(name: str) -> Iterator[None]:
        handle = ctypes.c_void_p(_kernel.CreateMutexW(None, False, f"Local\\session-bridge-{name}"))
        is_owned = _kernel.WaitForSingleObject(handle, _WAIT_MS) in _OWNED  # not in a sandbox
        try:
            yield
        finally:
            if is_owned:
                _kernel.ReleaseMutex(handle)
            _kernel.CloseHandle(handle)
