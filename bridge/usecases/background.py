"""Work that outlives the request that started it."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from bridge.contract.errors import Problem
from bridge.disk.logging import log

T = TypeVar("T")


class Background:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            code = error.code if isinstance(error, Problem) else None
            log.warning("background work failed", code=code, error=error)

    async def settle(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)

    def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()
