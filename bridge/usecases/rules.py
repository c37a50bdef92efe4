"""What is done unasked: the bin's expiry, and the tidy-up rule."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from bridge.bin.clock import DAY_MS
from bridge.bin.contents import Bin
from bridge.catalog.catalog import Catalog
from bridge.contract.binning import PlanPurge, PurgeBin
from bridge.contract.errors import PlanChanged, Problem
from bridge.contract.removing import PlannedFamily
from bridge.contract.settings import Settings
from bridge.disk import files
from bridge.dsh.folders import Folder
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
from bridge.dsh.registry import Registry, read_registry
from bridge.engine.plan import Consent, Item
from bridge.state import audit, touches
from bridge.state.settings import settings_or_none
from bridge.usecases.binning import Binning
from bridge.usecases.deleting import Deleting, Removal


@dataclass
class Rules:
    _home: Home
    _host: Host
    _catalog: Catalog
    _bin: Bin
    _deleting: Deleting
    _binning: Binning
    are_due: asyncio.Event = field(default_factory=asyncio.Event)

    async def apply(self) -> None:
        await asyncio.to_thread(self._bin.now)  # so that the bin's clock sees time pass
        with suppress(Problem, OSError):
            await self._touched_at()  # with the rule off too, so that it has a past to go by
        if (settings := await asyncio.to_thread(settings_or_none, self._home)) is None:
            return
        if await asyncio.to_thread(self._bin.expired, settings):
            await self._binning.purge(PurgeBin(expired=True), "rule")
        if settings.tidy_up and (ids := await self.untouched_archived(settings.tidy_up_days)):
            asked = Removal("moveToBin", ids, objection=_unless_still_archived)
            await self._deleting.remove(asked, Consent("rule"))

    async def would_erase(self, settings: Settings) -> list[PlannedFamily]:
        ids = [entry.id for entry in await asyncio.to_thread(self._bin.expired, settings)]
        return (await self._binning.plan_purge(PlanPurge(entry_ids=ids))).items if ids else []

    async def untouched_archived(self, days: int) -> dict[str, Folder]:
        """Neither written to, opened, archived nor restored. A subagent counts for its parent."""
        residents, snapshot = await self._host.residents(), await self._catalog.sweep()
        registry = await asyncio.to_thread(read_registry, self._home)
        before, touched_at = files.now_ms() - days * DAY_MS, await self._touched_at()
        restored = await asyncio.to_thread(audit.restored_since, self._home, before)

        def is_untouched(session_id: str) -> bool:
            folder = snapshot.by_id.get(session_id)
            is_kept = any(session_id in each for each in (registry.pinned, restored, residents))
            return bool(folder and not folder.fault and folder.modified_at < before and not is_kept)

        return {
            each: snapshot.by_id[each]
            for each, time in touched_at.items()
            if time < before and all(map(is_untouched, (each, *snapshot.descendants(each))))
        }

    async def _touched_at(self) -> dict[str, int]:
        def read() -> dict[str, int]:
            archived = read_registry(home).archived
            with home.writes_paused(home.registry):
                written = int(home.registry.stat().st_mtime * 1000) if archived else 0
            return touches.times_of(home, archived, archived_by=written)

        home = self._home
        await asyncio.to_thread(touches.touch, home, await self._host.residents())
        return await asyncio.to_thread(read)


def _unless_still_archived(item: Item, registry: Registry) -> Problem | None:
    return (
        None if item.id in registry.archived and item.id not in registry.pinned else PlanChanged()
    )
