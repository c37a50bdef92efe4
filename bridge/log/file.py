"""Read a log without keeping it open, so that reading never stands in the way of a removal."""

import copy
import errno
import os

from bridge.disk.turns import turn_at


class LogFile:
    """Like an open file, up to the size that it had at first.

    It fetches a piece at a time, and raises `FileNotFoundError` once the log has left its path.
    """

    def __init__(self, path: str, piece: int = 1 << 20) -> None:
        self.path, self._piece_size = path, piece
        self._at = self._piece_start = 0
        self.info, self._piece = self._fetch(piece)
        self._end = self.info.st_size

    def window(self, start: int, end: int) -> "LogFile":
        """These bytes of it, with a position of its own."""
        window = copy.copy(self)
        window._at, window._end = start, min(end, self._end)
        return window

    def read(self, size: int) -> bytes:
        size = max(0, min(size, self._end - self._at))
        start = self._at - self._piece_start
        if size and (start < 0 or start + size > len(self._piece)):
            info, self._piece = self._fetch(max(size, self._piece_size))
            self._piece_start, start = self._at, 0
            if info.st_ino != self.info.st_ino:
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), self.path)
        data = self._piece[start : start + size]
        self._at += len(data)
        return data

    def peek(self, position: int, size: int) -> bytes:
        """It may move the file's own position."""
        start = position - self._piece_start
        if 0 <= start <= len(self._piece) - size and position + size <= self._end:
            return self._piece[start : start + size]
        self._at = position
        return self.read(size)

    def seek(self, position: int) -> int:
        self._at = position
        return position

    def tell(self) -> int:
        return self._at

    def _fetch(self, size: int) -> tuple[os.stat_result, bytes]:
        with turn_at([os.path.dirname(self.path)]), open(self.path, "rb") as file:
            info = os.fstat(file.fileno())
            file.seek(self._at)
            return info, file.read(max(0, min(size, info.st_size - self._at)))
