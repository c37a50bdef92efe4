"""The door through which every front end calls a use case."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from bridge.catalog.database import IndexLost
from bridge.contract.base import Actor, Answer, Request
from bridge.contract.errors import Problem
from bridge.disk import files
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
from bridge.removal.afterwork import Afterwork
from bridge.removal.site import Site, as_problem
from bridge.removal.writer import Writer
from bridge.usecases import (
    agent_tools,
    batches,
    binning,
    cleaning,
    deleting,
    diagnosis,
    listing,
    previewing,
    probing,
    resolving,
    settings,
    upkeep,
    usage,
)
from bridge.usecases.core import Core

USE_CASES: dict[str, Callable[[Core, Any], Awaitable[Any]]] = {
    "probe": probing.probe,
    "delete": deleting.delete,
    "whichErased": deleting.which_erased,
    "planBatch": probing.plan_batch,
    "startBatch": batches.start_batch,
    "job": batches.job,
    "cancelJob": batches.cancel_job,
    "list": listing.list_sessions,
    "search": listing.search,
    "selectAll": listing.select_all,
    "resolveIds": resolving.resolve_ids,
    "preview": previewing.preview,
    "export": previewing.export,
    "usage": usage.usage,
    "moveToBin": deleting.move_to_bin,
    "listBin": binning.list_bin,
    "restore": binning.restore,
    "purgeBin": binning.purge_bin,
    "scanJunk": cleaning.scan_junk,
    "cleanupJunk": cleaning.cleanup_junk,
    "diagnose": diagnosis.diagnose,
    "getSettings": settings.get_settings,
    "setSettings": settings.set_settings,
    "previewSettings": settings.preview_settings,
    "runTool": agent_tools.run_tool,
}


class Maintenance:
    def __init__(self, core: Core) -> None:
        self.core = core

    async def call(self, request: Request[Answer], actor: Actor) -> Answer:
        """Raises a `Problem` for whatever it refuses or the disk does."""
        use_case, core = USE_CASES[request.method()], replace(self.core, actor=actor)
        answer: Answer
        try:
            try:
                answer = await use_case(core, request)
            except IndexLost:  # only reading lets this through, and the index is being made again
                answer = await use_case(core, request)
        except OSError as error:
            raise as_problem(core.site.home, error) from error
        return answer

    async def resume_if_interrupted(self) -> None:
        """For a command that works alone. What cannot be finished now waits for the next one."""
        site = self.core.site

        def is_interrupted() -> bool:
            notes = files.names_in(site.home.pending)
            return bool(site.bin.unfinished() or notes or site.home.quarantine.exists())

        if await asyncio.to_thread(is_interrupted):
            with suppress(Problem, OSError):
                await upkeep.resume(self.core)

    async def settle(self) -> None:
        """Wait for the work that calls have left running."""
        while self.core.tasks:
            await asyncio.wait(self.core.tasks)


@asynccontextmanager
async def open_maintenance(home: Home, host: Host) -> AsyncIterator[Maintenance]:
    site = await asyncio.to_thread(Site, home, host)
    writer = Writer(site)
    core = Core(site, writer, Afterwork(site, writer))
    try:
        yield Maintenance(core)
    finally:
        for task in core.tasks:
            task.cancel()
        await site.catalog.close()
