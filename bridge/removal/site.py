"""The things that work on one home needs, made once."""

import asyncio
import errno
from collections.abc import Awaitable, Collection
from contextlib import suppress

from bridge.catalog.catalog import Catalog
from bridge.contract.errors import (
    DiskError,
    DiskFull,
    HomeReadOnly,
    Problem,
    SessionLocked,
    UnreadableSettings,
)
from bridge.contract.settings import Settings
from bridge.disk import files
from bridge.dsh.host.base import Host, Signal
from bridge.dsh.layout import Home
from bridge.dsh.registry import RegistryFile
from bridge.removal.bin import Bin
from bridge.removal.clock import Clock, Reading
from bridge.state.settings import read_settings

_FEW_ROWS = 20
_LITTLE_WORK = 50_000


class Site:
    """Construction blocks."""

    def __init__(self, home: Home, host: Host) -> None:
        self.home = home
        self.host = host
        self.catalog = Catalog(home)
        self.registry = RegistryFile(home)
        self.bin = Bin(home)
        self._clock = Clock(home, self._latest_deletion)

    def _latest_deletion(self) -> int | None:
        manifests = (entry.manifest for entry in self.bin.contents().entries)
        return next((each.deleted_at - each.clock_offset for each in manifests), None)

    def settings(self) -> Settings | None:
        """None if the file cannot be read."""
        try:
            return read_settings(self.home)
        except UnreadableSettings:
            return None

    def bin_days(self) -> int | None:
        """None while entries do not expire."""
        settings = self.settings()
        return settings.bin_days if settings and settings.bin_expiry else None

    def bin_time(self) -> Reading:
        return self._clock.read((self.settings() or Settings(bin_days=1)).bin_days)

    async def is_many(self, rows: int) -> bool:
        """A page goes through its whole list for each row that is announced to it."""
        sessions = len((await self.catalog.refresh()).by_id) if rows > _FEW_ROWS else 0
        return rows * sessions > _LITTLE_WORK

    async def announce(self, ids: Collection[str], *, removed: bool) -> bool:
        """Whether open pages were told."""
        tell = self.host.announce_removed if removed else self.host.announce_added
        try:
            if ids:
                await (self.host.signal("refresh") if await self.is_many(len(ids)) else tell(ids))
        except Problem:
            return False
        return True

    async def signal(self, name: Signal = "changed") -> None:
        with suppress(Problem):
            await self.host.signal(name)


async def together(*steps: Awaitable[None]) -> None:
    """Unlike `gather`, it raises only once every step has ended: none may outlast the lock."""
    for result in await asyncio.gather(*steps, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result


def as_problem(home: Home, error: Problem | OSError) -> Problem:
    if isinstance(error, Problem):
        return error
    if files.is_full(error):
        return DiskFull()
    path = home.name_of(error.filename) if error.filename else home.roots.home
    if error.errno == errno.EROFS:
        return HomeReadOnly(path=path)
    return SessionLocked(path=path) if files.is_busy(error) else DiskError(reason=error)
