"""Unlink a read-only file on Windows, which refuses to do that in the usual way.

Making it writable first will not do. The attribute belongs to the file, so its other hard links
would become writable too, and a writable blob is one that is marked for collection.
"""

import ctypes
import stat
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import wintypes

assert sys.platform == "win32"

_MAY_DELETE, _MAY_SET_ATTRIBUTES = 0x10000, 0x100
_SHARE_ALL, _OPEN_EXISTING, _NO_FOLLOW = 7, 3, 0x200000
_BASIC_INFO, _DISPOSITION, _DISPOSITION_EX = 0, 4, 21
_DELETE, _AT_ONCE, _EVEN_IF_READ_ONLY = 0x1, 0x2, 0x10
_UNSUPPORTED = {1, 50, 87}  # invalid function, not supported, invalid parameter

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateFileW.restype = wintypes.HANDLE


def unlink(path: str) -> None:
    with _opened(path) as file:
        try:
            _set(file, _DISPOSITION_EX, struct.pack("I", _DELETE | _AT_ONCE | _EVEN_IF_READ_ONLY))
        except OSError as error:
            if error.winerror not in _UNSUPPORTED:
                raise
            # FAT, shares and older Windows. The handle outlives the name, and puts the bit back.
            _set_attributes(file, stat.FILE_ATTRIBUTE_NORMAL)
            try:
                _set(file, _DISPOSITION, b"\1")
            finally:
                _set_attributes(file, stat.FILE_ATTRIBUTE_READONLY)


@contextmanager
def _opened(path: str) -> Iterator[wintypes.HANDLE]:
    access = _MAY_DELETE | _MAY_SET_ATTRIBUTES
    file = wintypes.HANDLE(
        _kernel.CreateFileW(path, access, _SHARE_ALL, None, _OPEN_EXISTING, _NO_FOLLOW, None)
    )
    try:
        if file.value == wintypes.HANDLE(-1).value:
            raise ctypes.WinError(ctypes.get_last_error())
        try:
            yield file
        finally:
            _kernel.CloseHandle(file)
    except OSError as error:
        error.filename = path
        raise


def _set_attributes(file: wintypes.HANDLE, attributes: int) -> None:
    _set(file, _BASIC_INFO, struct.pack("32xI4x", attributes))  # a time of 0 stays as it is


def _set(file: wintypes.HANDLE, kind: int, value: bytes) -> None:
    if not _kernel.SetFileInformationByHandle(file, kind, value, len(value)):
        raise ctypes.WinError(ctypes.get_last_error())
