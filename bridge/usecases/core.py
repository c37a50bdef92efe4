"""What the use cases share."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass, field
from typing import Any, TypeVar

from bridge.catalog.catalog import View
from bridge.contract.base import Actor
from bridge.contract.errors import HostFailed, HostUnavailable, Problem
from bridge.contract.removing import JobState
from bridge.disk.logging import log
from bridge.dsh.host.base import Resident
from bridge.dsh.registry import Registry
from bridge.removal.afterwork import Afterwork
from bridge.removal.site import Site
from bridge.removal.writer import Writer

T = TypeVar("T")


@dataclass
class Overview:
    view: View
    registry: Registry
    residents: dict[str, Resident]


@dataclass
class Core:
    """Each call gets a shallow copy with its own `actor`."""

    site: Site
    writer: Writer
    afterwork: Afterwork
    actor: Actor = "rule"
    jobs: dict[str, tuple[JobState, asyncio.Task[None]]] = field(default_factory=dict)
    tickets: dict[str, object] = field(default_factory=dict)
    tasks: set[asyncio.Task[Any]] = field(default_factory=set)
    settings_changed: asyncio.Event = field(default_factory=asyncio.Event)

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Work that outlives the request that started it."""
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self.tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            code = error.code if isinstance(error, Problem) else None
            log.warning("background work failed", code=code, error=error)

    async def overview(self, *, wait: bool = False) -> Overview:
        """For reading, which goes on while DSH does not answer."""
        try:
            residents = await self.site.host.residents()
        except (HostUnavailable, HostFailed):
            residents = {}
        view = await self.site.catalog.view(residents.values(), wait=wait)
        return Overview(view, await asyncio.to_thread(self.site.registry.read), residents)
