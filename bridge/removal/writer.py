"""The right to change a home, and the recovery that comes before every change."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from bridge.contract.errors import (
    HomeBusy,
    HomeReadOnly,
    HomeShared,
    Problem,
    Unfinished,
    UnreadableEntry,
    UnsupportedFormat,
)
from bridge.disk import files
from bridge.disk.logging import log
from bridge.dsh.records import record_path
from bridge.removal.entry import MANIFEST, Entry
from bridge.removal.finish import Outcome, finish
from bridge.removal.quarantine import put_all_back
from bridge.removal.restore import restore
from bridge.removal.rollback import reintroduce, roll_back
from bridge.removal.site import Site
from bridge.state.services import other_services

if TYPE_CHECKING:
    from filelock import BaseFileLock

BUSY_SECONDS = 30


class Writer:
    def __init__(self, site: Site) -> None:
        self._site = site
        self.turn = asyncio.Lock()
        self.collecting = asyncio.Lock()  # two collections would upset each other's marks
        self.scrubbing = asyncio.Lock()  # held while the legacy cache is rewritten
        self.stuck: dict[str, Problem] = {}  # the sessions that recovery could not finish
        self.left_work = asyncio.Event()  # set when a change ends with something unfinished

    @cached_property
    def _file(self) -> "BaseFileLock":
        from filelock import FileLock  # a command that only reads can skip it

        return FileLock(self._site.home.writer_lock, thread_local=False)

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[None]:
        async with self.turn:
            await asyncio.to_thread(self._lock)
            try:
                await self._site.host.require_writable()
                if (await self._site.catalog.refresh()).has_segments:
                    raise UnsupportedFormat(path="sessions/.segments", reason="newer-format")
                await self._recover()
                yield
            finally:
                if await asyncio.to_thread(self._unlock):
                    self.left_work.set()

    def _unlock(self) -> bool:
        """Returns whether anything is unfinished."""
        try:
            return bool(self._site.bin.unfinished()) or self._site.home.quarantine.exists()
        finally:
            self._file.release()

    def _lock(self) -> None:
        home = self._site.home
        try:
            self._file.acquire(BUSY_SECONDS)
        except TimeoutError:
            raise HomeBusy from None
        except OSError as error:
            if files.is_full(error):
                raise
            raise HomeReadOnly(path=home.roots.home) from None
        for service in other_services(home):
            self._file.release()
            raise HomeShared(pid=service.pid)

    async def _recover(self) -> None:
        site = self._site
        self.stuck = {}
        if not (entries := await asyncio.to_thread(self._unfinished)):
            return
        log.info("recovering", entries=[entry.id + entry.stage for entry in entries])
        moving = [entry for entry in entries if entry.stage == ".moving"]
        restoring = [entry for entry in entries if entry.stage == ".restoring"]
        leaving = [(e, Outcome(e.ids)) for e in entries if e.stage in (".leaving", ".purging")]
        returning = [each for entry in moving for each in entry.ids]
        await roll_back(site, moving, returning)
        await reintroduce(site, returning)
        outcomes = await restore(site, restoring, "rule") if restoring else []
        if leaving:
            await finish(site, leaving)
        for entry in await asyncio.to_thread(self._unfinished):
            problem = Unfinished(sessionId=entry.session_id, reason="its files cannot be moved")
            self.stuck |= dict.fromkeys(entry.ids, problem)
        for outcome in (*outcomes, *(outcome for _, outcome in leaving)):
            if outcome.error:
                self.stuck |= dict.fromkeys(self.stuck.keys() & outcome.ids, outcome.error)
        await site.signal()

    def _unfinished(self) -> list[Entry]:
        home, entries = self._site.home, []
        with suppress(OSError):  # only unused blobs are there, so it need not hold up a delete
            put_all_back(home)
        for name in sorted(self._site.bin.unfinished()):
            try:
                entries.append(Entry.load(home, name))
            except UnreadableEntry:
                # The manifest is written first and removed last: nothing else was there yet.
                if set(files.names_in(home.bin / name)) <= {MANIFEST}:
                    files.erase(home.bin / name)
        # What we were writing when we died can hold words, and DSH would never clear it away.
        records = (record_path(home, each) for entry in entries for each in entry.ids)
        for path in filter(None, (home.registry, home.reminders, *records)):
            files.erase(files.draft_of(path))
        return entries
