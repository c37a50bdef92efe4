"""Tell the pages that are open what has changed."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from bridge.catalog.catalog import Catalog
from bridge.contract.errors import Problem
from bridge.dsh.host.base import Host, Signal

_FEW_ROWS = 20
_LITTLE_WORK = 50_000


@dataclass
class Pages:
    _host: Host
    _catalog: Catalog

    async def is_many(self, rows: int) -> bool:
        """A page goes through its whole list for each row that is announced to it."""
        sessions = len((await self._catalog.refresh()).by_id) if rows > _FEW_ROWS else 0
        return rows * sessions > _LITTLE_WORK

    async def announce(self, ids: Collection[str], *, removed: bool) -> bool:
        """Whether they were told."""
        tell = self._host.announce_removed if removed else self._host.announce_added
        try:
            if ids:
                await (self._host.signal("refresh") if await self.is_many(len(ids)) else tell(ids))
        except Problem:
            return False
        return True

    async def signal(self, name: Signal = "changed") -> None:
        with suppress(Problem):
            await self._host.signal(name)
