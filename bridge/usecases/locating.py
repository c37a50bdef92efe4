"""Find the log of a session that is to be read, in its place or in the bin."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from bridge.bin.contents import Bin, logs_of
from bridge.bin.entry import Entry
from bridge.catalog.catalog import Catalog
from bridge.contract.base import Brief
from bridge.contract.errors import SessionNotFound
from bridge.dsh.folders import Log, inspect
from bridge.engine.lock import WriterLock
from bridge.log.header import Header

T = TypeVar("T")


@dataclass
class Located:
    """`children` are its subagent sessions and side conversations, in the same place as it."""

    session_id: str
    entry_id: str | None
    log: Log
    header: Header | None
    fault: str | None
    children: list[Brief]

    @property
    def owner(self) -> str | None:
        return self.header.owner if self.header else None


@dataclass
class Locator:
    _catalog: Catalog
    _bin: Bin
    _lock: WriterLock

    async def read(
        self, session_id: str, entry_id: str | None, reading: Callable[[Located], Awaitable[T]]
    ) -> T:
        try:
            return await reading(await self._locate(session_id, entry_id))
        except FileNotFoundError:  # it went to the bin, or came back, while it was being read
            await self._lock.wait()
            return await reading(await self._locate(session_id, entry_id))

    async def _locate(self, session_id: str, entry_id: str | None) -> Located:
        catalog = self._catalog
        if entry_id or session_id not in (snapshot := await catalog.refresh()).by_id:
            return await asyncio.to_thread(self._in_bin, session_id, entry_id)

        known = snapshot.by_id[session_id]
        below = [(n, snapshot.by_id[n]) for n in snapshot.children.get(session_id, ())]
        await catalog.read_if_quick([log for _, folder in below for log in folder.logs[:1]])

        def in_place() -> Located:
            folder = inspect(known.path, catalog.index.header_of)
            if not folder or not folder.logs:
                raise SessionNotFound(sessionId=session_id)
            children = [catalog.brief(*each) for each in below]
            children.sort(key=lambda each: each.created_at)
            return Located(session_id, None, folder.logs[0], folder.header, known.fault, children)

        return await asyncio.to_thread(in_place)

    def _in_bin(self, session_id: str, entry_id: str | None) -> Located:
        entry = _entry_holding(self._bin.contents().entries, session_id, entry_id)
        if not (logs := logs_of(entry, entry.members[entry.ids.index(session_id)])):
            raise SessionNotFound(sessionId=session_id)
        below = (each for each in entry.members if each.parent_id == session_id)
        children = [Brief(n.id, n.title, None, n.created_at, n.bytes) for n in below]
        header, _ = self._catalog.index.header_of(logs[0])
        return Located(session_id, entry.id, logs[0], header, None, children)


def _entry_holding(entries: list[Entry], session_id: str, entry_id: str | None) -> Entry:
    """The newest, whether the session is its head or went along."""
    holding = [n for n in entries if entry_id in (None, n.id) and session_id in n.ids]
    if not holding:
        raise SessionNotFound(sessionId=session_id)
    return next((entry for entry in holding if entry.session_id == session_id), holding[0])
