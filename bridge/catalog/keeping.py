"""Work that one request leaves off, for the next to carry on."""

import asyncio
from typing import Generic, TypeVar

T = TypeVar("T")


class Kept(Generic[T]):
    """The latest few, each for a while. Only for the event loop."""

    def __init__(self, most: int, seconds: float) -> None:
        self._most, self._seconds = most, seconds
        self._kept: dict[object, tuple[T, asyncio.TimerHandle]] = {}

    def take(self, key: object) -> T | None:
        if key not in self._kept:
            return None
        work, end = self._kept.pop(key)
        end.cancel()
        return work

    def keep(self, key: object, work: T) -> None:
        self.take(key)
        if len(self._kept) == self._most:
            self.take(next(iter(self._kept)))
        self._kept[key] = work, asyncio.get_running_loop().call_later(self._seconds, self.take, key)
