"""The catalog, as the event loop uses it: folders and index, kept current off the loop."""

import asyncio
import math
import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from bridge.catalog.index import SMALL_JOB, Index
from bridge.catalog.inventory import Inventory
from bridge.catalog.keeping import Kept
from bridge.catalog.searching import Search
from bridge.catalog.sizes import Sizes
from bridge.catalog.snapshot import Snapshot
from bridge.catalog.workers import cost_of
from bridge.contract.base import Brief, Progress
from bridge.disk import logging
from bridge.dsh.folders import Folder, Log
from bridge.dsh.host.base import Resident
from bridge.dsh.layout import Home
from bridge.dsh.records import cached_title
from bridge.log.conversation import Outline
from bridge.log.transcript import Reading
from bridge.matching.query import Query

T = TypeVar("T")

SWEEP_SECONDS = 5.0
GLANCE_SECONDS = 1.0


@dataclass
class View:
    snapshot: Snapshot
    complete: bool
    progress: Progress


class Catalog:
    """Construction blocks. Nothing here polls: it looks at the disk when it is asked or told."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.index = Index(home)
        self.sizes = Sizes(home.attachments, self.index)
        self._searches = Kept[Search](most=3, seconds=120)
        self.readings = Kept[Reading](most=4, seconds=30)
        self._inventory = Inventory(home, self.index)
        # Its own thread: calls that queue behind a long job must not use up the shared ones.
        self._reader = ThreadPoolExecutor(1)
        self._queries = ThreadPoolExecutor(3)
        self._background: asyncio.Task[None] | None = None
        self._sieving: asyncio.Future[None] | None = None
        self._swept_at = -math.inf
        self.looks_once = False  # for a command's own process, which lasts only a moment
        self.on_change: Callable[[], object] = lambda: None

    async def close(self) -> None:
        self.index.stop()
        if self._background:
            self._background.cancel()
        self._queries.shutdown(wait=False, cancel_futures=True)
        await asyncio.to_thread(self._reader.shutdown, cancel_futures=True)
        if self._sieving:
            await self._sieving

    async def refresh(self, suspects: Iterable[str] = ()) -> Snapshot:
        """Which sessions there are, and their lineage. It reads no more than headers."""
        return await asyncio.to_thread(self._inventory.refresh, suspects)

    async def sweep(self) -> Snapshot:
        """As `refresh`, with every log's stamp checked, and vanished logs out of the index."""
        self._swept_at = time.monotonic()
        self.index.failed.clear()
        snapshot = await asyncio.to_thread(self._inventory.sweep)
        await asyncio.to_thread(lambda: self.index.prune(snapshot.logs))
        return snapshot

    async def read(self, logs: list[Log]) -> None:
        await asyncio.get_running_loop().run_in_executor(self._reader, self.index.read, logs)

    def sieve(self) -> asyncio.Future[None]:
        """It goes on in the background, and holds nothing up but a search that waits for it."""
        if self._sieving is None or self._sieving.done():
            self._sieving = asyncio.get_running_loop().run_in_executor(None, self._sieve)
        return asyncio.shield(self._sieving)

    def _sieve(self) -> None:
        try:
            self.index.sieve()
        except Exception as error:  # it costs a search only time
            logging.log.error("sieving failed", error=error)

    def search_for(self, query: Query) -> Search:
        """One that decodes logs is kept for a while, so that the next request carries it on."""
        search = self._searches.take(query.key) or Search(self.index, query)
        if query.reaches_logs:
            self._searches.keep(query.key, search)
        return search

    async def read_if_quick(self, logs: list[Log]) -> None:
        cost = cost_of(await asyncio.to_thread(self.index.backlog, logs))
        if 0 < cost <= SMALL_JOB and not self.index.is_busy_for_long:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.read(logs), GLANCE_SECONDS)

    async def query(self, work: Callable[[], T]) -> T:
        """Long reads queue for a few threads of their own, so no change waits behind them."""
        return await asyncio.get_running_loop().run_in_executor(self._queries, work)

    def paths_of(self, residents: Iterable[Resident]) -> list[str]:
        return [os.fspath(self.home.folder_of(each.id, each.cwd)) for each in residents]

    async def view(self, residents: Iterable[Resident] = (), *, wait: bool = False) -> View:
        """For reading. A little backlog is read first, and a large one only with `wait`."""
        if wait:
            snapshot = await (self.refresh() if self.looks_once else self.sweep())
            await self.read(snapshot.logs)
            return View(snapshot, True, (await asyncio.to_thread(self._progress, snapshot))[0])
        snapshot = await self.refresh(self.paths_of(residents))
        progress, cost = await asyncio.to_thread(self._progress, snapshot)
        if cost and cost <= SMALL_JOB:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.read(snapshot.logs), GLANCE_SECONDS)
                progress, cost = Progress(progress.total, progress.total), 0
        is_due = not self.looks_once and time.monotonic() - self._swept_at > SWEEP_SECONDS
        if cost or is_due:
            self.catch_up()
        return View(snapshot, not cost, progress)

    def _progress(self, snapshot: Snapshot) -> tuple[Progress, int]:
        """And the cost of what is left. It blocks."""
        self.index.prune(snapshot.logs)
        total, backlog = sum(log.size for log in snapshot.logs), self.index.backlog(snapshot.logs)
        return Progress(total - sum(each.size for each in backlog), total), cost_of(backlog)

    def catch_up(self) -> None:
        """Sweep and index in the background."""
        if self._background is None or self._background.done():
            self._background = asyncio.create_task(self._catch_up())

    async def _catch_up(self) -> None:
        before = self._inventory.snapshot
        try:
            snapshot = await self.sweep()
            backlog = await asyncio.to_thread(self.index.backlog, snapshot.logs)
            await self.read(snapshot.logs)
        except Exception as error:  # nobody awaits this task
            logging.log.error("indexing failed", error=error)
        else:
            if backlog or snapshot is not before:
                self.on_change()
            if not self.looks_once:
                self.sieve()

    def outline_of(self, folder: Folder) -> Outline | None:
        """The latest that is known, even if the log has grown since."""
        facts = self.index.facts.get(folder.logs[0].path) if folder.logs else None
        return facts.outline if facts and facts.header == folder.header else None

    def activity(self, snapshot: Snapshot) -> dict[str, int]:
        """Each session's last prompt, as in DSH: merely opening a session writes to its log."""
        times = {}
        for key, folder in snapshot.by_id.items():
            known = self.outline_of(folder)
            times[key] = max(known.prompted_at, folder.created_at) if known else folder.modified_at
        return times

    def brief(self, session_id: str, folder: Folder | None) -> Brief:
        """It can block, on the cache record of a session that is not indexed yet."""
        outline = (folder and self.outline_of(folder)) or Outline(
            cached_title(self.home, session_id)
        )
        created_at = folder.header.created_at if folder and folder.header else 0
        size = folder.bytes if folder else 0
        return Brief(session_id, outline.title, outline.first_prompt, created_at, size)
