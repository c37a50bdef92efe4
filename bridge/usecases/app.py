"""The door through which every front end calls a use case, and the one place that wires them."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from bridge.bin.contents import Bin
from bridge.catalog.catalog import Catalog
from bridge.collect.collector import Collector
from bridge.collect.leftover_collector import LeftoverCollector
from bridge.contract.base import Actor, Answer, Request
from bridge.contract.cleaning import Diagnose
from bridge.contract.errors import Problem
from bridge.disk import files
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
from bridge.dsh.problems import as_problem
from bridge.engine.lock import WriterLock
from bridge.engine.operation import Change
from bridge.engine.pages import Pages
from bridge.engine.plan import Consent
from bridge.engine.recovery import Recovery
from bridge.engine.runner import Runner
from bridge.junk.classes import junk_classes
from bridge.operations.archive import Archive, Unarchive
from bridge.operations.purge import Purge
from bridge.operations.remove import Delete, MoveToBin
from bridge.operations.restore import Restore
from bridge.operations.rewrite import Rewrite, Transform
from bridge.usecases import exporting, previewing, resolving, searching, transcribing, usage
from bridge.usecases.agent_tools import AgentTools
from bridge.usecases.attendant import Attendant
from bridge.usecases.background import Background
from bridge.usecases.batches import Batches
from bridge.usecases.bin_listing import list_bin
from bridge.usecases.binning import Binning
from bridge.usecases.cleaning import Cleaning
from bridge.usecases.deleting import Deleting
from bridge.usecases.diagnosis import diagnose
from bridge.usecases.freeing import Freeing
from bridge.usecases.locating import Locator
from bridge.usecases.planning import Planning
from bridge.usecases.rules import Rules
from bridge.usecases.settings import Configuring


class App:
    def __init__(self, home: Home, host: Host, catalog: Catalog) -> None:
        self.home, self.catalog = home, catalog
        self.background = background = Background()
        bin, pages = Bin(home), Pages(host, catalog)
        on = home, host, catalog, bin
        delete, move_to_bin, restore = Delete(*on), MoveToBin(*on), Restore(*on)
        self._recovery = Recovery(
            home, host, bin, pages, [restore, move_to_bin, delete, Rewrite(*on)]
        )
        self._rewrite_with = partial(Rewrite, *on)
        self.lock = lock = WriterLock(home, host, catalog, self._recovery)
        self.runner = runner = Runner(home, host, lock)
        collector = Collector(home, host, catalog, lock)
        self.leftovers = leftovers = LeftoverCollector(home, catalog.index, collector)

        locator = Locator(catalog, bin, lock)
        planning = Planning(home, host, catalog)
        freeing = Freeing(home, catalog.index, leftovers, background)
        deleting = Deleting(home, delete, move_to_bin, runner, lock, planning, freeing, background)
        binning = Binning(bin, restore, Purge(*on), runner, planning, freeing, pages)
        archiving = {"archive": Archive(*on), "unarchive": Unarchive(*on)}
        batches = Batches(
            home, catalog, runner, archiving, deleting, binning, freeing, pages, background
        )
        junk = junk_classes(*on, collector, leftovers.scrubbing)
        cleaning = Cleaning(home, host, catalog, junk, runner, lock, freeing, pages, background)
        self.rules = rules = Rules(home, host, catalog, bin, deleting, binning)
        configuring = Configuring(home, catalog, bin, rules, lock, pages)
        tools = AgentTools(home, host, catalog, deleting, planning, freeing)
        self.attendant = Attendant(home, host, catalog, lock, leftovers, rules, pages, background)

        self.reads: dict[str, Callable[[Any], Awaitable[Any]]] = {
            "probe": deleting.probe,
            "planBatch": deleting.plan_batch,
            "planPurge": binning.plan_purge,
            "job": batches.job,
            "cancelJob": batches.cancel,
            "list": partial(searching.list_sessions, home, host, catalog),
            "search": partial(searching.search, *on),
            "selectAll": partial(searching.select_all, home, host, catalog),
            "usage": partial(usage.usage, *on),
            "resolveIds": partial(resolving.resolve_ids, *on),
            "whichErased": partial(resolving.which_erased, *on, lock),
            "preview": partial(previewing.preview, catalog, locator),
            "transcript": partial(transcribing.transcript, catalog, locator),
            "findInSession": partial(transcribing.find_in_session, catalog, locator),
            "export": partial(exporting.export, host, catalog, bin, locator),
            "listBin": partial(list_bin, home, catalog, bin, lock),
            "scanJunk": cleaning.scan,
            "previewAttachment": cleaning.preview_attachment,
            "diagnose": partial(diagnose, home, host, catalog, lock, leftovers, cleaning),
            "getSettings": configuring.get,
            "previewSettings": configuring.preview,
        }
        self.changes: dict[str, Callable[[Any, Actor], Awaitable[Any]]] = {
            "delete": deleting.delete,
            "moveToBin": deleting.move_to_bin,
            "startBatch": batches.start,
            "restore": binning.restore,
            "purgeBin": binning.purge,
            "cleanupJunk": cleaning.clean,
            "setSettings": configuring.set,
            "runTool": tools.run,
        }
        self._first_recovery: asyncio.Task[None] | None = None

    async def call(self, request: Request[Answer], actor: Actor) -> Answer:
        """Raises a `Problem` for whatever it refuses or the disk does."""
        answer: Answer
        try:
            if change := self.changes.get(request.method()):
                answer = await change(request, actor)
            else:
                answer = await self._read(request)
        except OSError as error:
            raise as_problem(self.home, error) from error
        return answer

    async def rewrite(
        self, ids: Collection[str], transform: Transform, consent: Consent
    ) -> list[Change]:
        """No method or command leads here yet."""
        operation = self._rewrite_with(transform)
        try:
            return await self.runner.run(operation, partial(operation.plan, ids), consent)
        except OSError as error:
            raise as_problem(self.home, error) from error

    async def _read(self, request: Request[Any]) -> Any:
        # Until recovery has run, a session can be neither in its place nor in the bin.
        self._first_recovery = self._first_recovery or self.background.spawn(self._recover())
        if not isinstance(request, Diagnose):
            await asyncio.wait([self._first_recovery])
        return await self.reads[request.method()](request)

    async def _recover(self) -> None:
        if await asyncio.to_thread(self._recovery.is_needed):
            await self.lock.recover()

    async def resume_if_interrupted(self) -> None:
        """For a command that works alone. What cannot be finished now waits for the next one."""

        def is_interrupted() -> bool:
            return self._recovery.is_needed() or bool(files.names_in(self.home.leftovers))

        if await asyncio.to_thread(is_interrupted):
            with suppress(Problem, OSError):
                await self.attendant.resume()

    async def settle(self) -> None:
        """Wait for the work that calls have left running."""
        await self.background.settle()


@asynccontextmanager
async def open_app(home: Home, host: Host) -> AsyncIterator[App]:
    app = App(home, host, await asyncio.to_thread(Catalog, home))
    try:
        yield app
    finally:
        app.background.cancel()
        await app.catalog.close()
