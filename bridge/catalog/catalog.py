"""The catalog, as the event loop uses it: folders and index, kept current off the loop."""

import asyncio
import math
import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from bridge.catalog.index import SMALL_JOB, Index
from bridge.catalog.inventory import Inventory
from bridge.catalog.snapshot import Snapshot
from bridge.catalog.workers import cost_of
from bridge.contract.base import Brief, Progress
from bridge.disk import logging
from bridge.dsh.folders import Folder, Log
from bridge.dsh.host.base import Resident
from bridge.dsh.layout import Home
from bridge.dsh.records import cached_title
from bridge.log.conversation import Outline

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
        self._inventory = Inventory(home, self.index)
        # Its own thread: calls that queue behind a long job must not use up the shared ones.
        self._reader = ThreadPoolExecutor(1)
        self._background: asyncio.Task[None] | None = None
        self._swept_at = -math.inf
        self.looks_once = False  # for a command's own process, which lasts only a moment
        # What was worked out for a snapshot, and for which edition of the index.
        self._indexed = WeakKeyDictionary[Snapshot, tuple[int, Progress]]()
        self._activity = WeakKeyDictionary[Snapshot, tuple[int, dict[str, int]]]()
        self.on_change: Callable[[], object] = lambda: None

    async def close(self) -> None:
        self.index.stop()
        if self._background:
            self._background.cancel()
        self._reader.shutdown(wait=False, cancel_futures=True)
        await asyncio.to_thread(self.index.close)

    async def refresh(self, suspects: Iterable[str] = ()) -> Snapshot:
        """Which sessions there are, and their lineage. It reads no more than headers."""
        return await asyncio.to_thread(self._inventory.refresh, suspects)

    async def sweep(self) -> Snapshot:
        """As `refresh`, with every log's stamp checked, and vanished logs out of the index."""

        def sweep() -> Snapshot:
            snapshot = self._inventory.sweep()
            self.index.failed.clear()
            self.index.prune({log.path for log in snapshot.logs})
            return snapshot

        self._swept_at = time.monotonic()
        return await asyncio.to_thread(sweep)

    async def read(self, logs: list[Log]) -> None:
        await asyncio.get_running_loop().run_in_executor(self._reader, self.index.read, logs)

    def paths_of(self, residents: Iterable[Resident]) -> list[str]:
        return [os.fspath(self.home.folder_of(each.id, each.cwd)) for each in residents]

    async def view(self, residents: Iterable[Resident] = (), *, wait: bool = False) -> View:
        """For reading. A little backlog is read first, and a large one only with `wait`."""
        if wait:
            snapshot = await (self.refresh() if self.looks_once else self.sweep())
            await self.read(snapshot.logs)
            return View(snapshot, True, (await self._progress(snapshot))[0])
        snapshot = await self.refresh(self.paths_of(residents))
        progress, cost = await self._progress(snapshot)
        if cost and cost <= SMALL_JOB:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.read(snapshot.logs), GLANCE_SECONDS)
                progress, cost = Progress(progress.total, progress.total), 0
        is_due = not self.looks_once and time.monotonic() - self._swept_at > SWEEP_SECONDS
        if cost or is_due:
            self.catch_up()
        return View(snapshot, not cost, progress)

    async def _progress(self, snapshot: Snapshot) -> tuple[Progress, int]:
        """And the cost of what is left."""
        if (known := self._indexed.get(snapshot)) and known[0] == self.index.edition:
            return known[1], 0

        def measure() -> tuple[Progress, int]:
            logs = snapshot.logs
            self.index.prune({log.path for log in logs})
            edition = self.index.edition
            total, backlog = sum(log.size for log in logs), self.index.backlog(logs)
            progress = Progress(total - sum(each.size for each in backlog), total)
            if not backlog:
                self._indexed[snapshot] = edition, progress
            return progress, cost_of(backlog)

        return await asyncio.to_thread(measure)

    def catch_up(self) -> None:
        """Sweep and index in the background."""
        if self._background is None or self._background.done():
            self._background = asyncio.create_task(self._catch_up())
            self._background.add_done_callback(_log_failure)

    async def _catch_up(self) -> None:
        before = self._inventory.snapshot
        snapshot = await self.sweep()
        had_backlog = (await self._progress(snapshot))[1] > 0
        await self.read(snapshot.logs)
        if had_backlog or snapshot is not before:
            self.on_change()

    def outline_of(self, folder: Folder) -> Outline | None:
        """The latest that is known, even if the log has grown since."""
        facts = self.index.facts.get(folder.logs[0].path) if folder.logs else None
        return facts.outline if facts and facts.header == folder.header else None

    def activity(self, snapshot: Snapshot) -> dict[str, int]:
        """When each session was last active. It is kept, since every page of a list sorts by it."""
        known, edition = self._activity.get(snapshot), self.index.edition
        if not known or known[0] != edition:
            times = {key: self._active_at(folder) for key, folder in snapshot.by_id.items()}
            known = self._activity[snapshot] = edition, times
        return known[1]

    def _active_at(self, folder: Folder) -> int:
        """The last prompt, as in DSH: merely opening a session writes to its log."""
        outline = self.outline_of(folder)
        return max(outline.prompted_at, folder.created_at) if outline else folder.modified_at

    def brief(self, session_id: str, folder: Folder | None) -> Brief:
        """It can block, on the cache record of a session that is not indexed yet."""
        outline = (folder and self.outline_of(folder)) or Outline(
            cached_title(self.home, session_id)
        )
        created_at = folder.header.created_at if folder and folder.header else 0
        size = folder.bytes if folder else 0
        return Brief(session_id, outline.title, outline.first_prompt, created_at, size)


def _log_failure(task: asyncio.Task[None]) -> None:
    if not task.cancelled() and (error := task.exception()):
        logging.log.error("indexing failed", error=error)
