"""The right to change a home."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from bridge.catalog.catalog import Catalog
from bridge.contract.errors import HomeBusy, HomeReadOnly, HomeShared, Problem, UnsupportedFormat
from bridge.disk import files
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
from bridge.engine.recovery import Recovery
from bridge.state.services import other_services

if TYPE_CHECKING:
    from filelock import BaseFileLock

BUSY_SECONDS = 30


class WriterLock:
    def __init__(self, home: Home, host: Host, catalog: Catalog, recovery: Recovery) -> None:
        self._home, self._host, self._catalog, self._recovery = home, host, catalog, recovery
        self.turn = asyncio.Lock()  # within this process
        self.stuck: dict[str, Problem] = {}  # the sessions that recovery could not finish
        self.has_recovered = False
        self.left_unfinished = asyncio.Event()

    @cached_property
    def _file(self) -> "BaseFileLock":
        from filelock import FileLock  # a command that only reads can skip it

        return FileLock(self._home.writer_lock, thread_local=False)

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[dict[str, Problem]]:
        """Recovery runs first. Gives `stuck`."""
        async with self.turn:
            await asyncio.to_thread(self._lock)
            try:
                await self._host.require_writable()
                if (await self._catalog.refresh()).has_segments:
                    raise UnsupportedFormat(path="sessions/.segments", reason="newer-format")
                self.stuck = await self._recovery.recover()
                self.has_recovered = True
                yield self.stuck
            finally:
                if await asyncio.to_thread(self._unlock):
                    self.left_unfinished.set()

    async def recover(self) -> None:
        async with self.writing():
            pass

    async def wait(self) -> None:
        """Until the change that is under way has ended."""
        async with self.turn:
            pass

    def _unlock(self) -> bool:
        try:
            return self._recovery.is_needed()
        finally:
            self._file.release()

    def _lock(self) -> None:
        try:
            self._file.acquire(BUSY_SECONDS)
        except TimeoutError:
            raise HomeBusy from None
        except OSError as error:
            if files.is_full(error):
                raise
            raise HomeReadOnly(path=self._home.roots.home) from None
        for service in other_services(self._home):
            self._file.release()
            raise HomeShared(pid=service.pid)
