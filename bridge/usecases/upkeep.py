"""What is done unasked: finishing interrupted work, the bin's expiry, and the tidy-up rule."""

import asyncio

from bridge.contract.binning import PurgeBin
from bridge.contract.errors import PlanChanged
from bridge.disk import files
from bridge.dsh.folders import Folder
from bridge.removal.clock import DAY_MS
from bridge.removal.journal import Intent
from bridge.removal.plan import Plan
from bridge.state import audit
from bridge.usecases.binning import expired_entries, purge_bin
from bridge.usecases.core import Core
from bridge.usecases.deleting import remove_sessions


async def resume(core: Core) -> None:
    async with core.writer.writing():
        pass  # taking the lock runs recovery
    await asyncio.gather(core.afterwork.collect(), core.afterwork.scrub_legacy_cache())


async def untouched_archived(core: Core, days: int) -> dict[str, Folder]:
    """A log's time is when it was last opened. A subagent's counts for its parent."""
    site = core.site
    residents, snapshot = await site.host.residents(), await site.catalog.sweep()
    registry, before = await asyncio.to_thread(site.registry.read), files.now_ms() - days * DAY_MS

    restored = await asyncio.to_thread(audit.restored_since, site.home, before)

    def is_untouched(session_id: str) -> bool:
        folder, resident = snapshot.by_id.get(session_id), residents.get(session_id)
        is_kept = session_id in registry.pinned or session_id in restored
        is_kept = is_kept or bool(resident and resident.running)
        return bool(folder and not folder.fault and folder.modified_at < before and not is_kept)

    return {
        each: snapshot.by_id[each]
        for each in registry.archived
        if all(map(is_untouched, (each, *snapshot.descendants(each))))
    }


async def apply_rules(core: Core) -> None:
    site = core.site
    await asyncio.to_thread(site.bin_time)  # so that the bin's clock sees time pass
    if (settings := await asyncio.to_thread(site.settings)) is None:
        return
    days = settings.bin_days if settings.bin_expiry else None
    if await asyncio.to_thread(expired_entries, site, days):
        await purge_bin(core, PurgeBin(expired=True))
    if settings.tidy_up and (ids := await untouched_archived(core, settings.tidy_up_days)):
        await remove_sessions(core, ids, Intent("rule", permanent=False), check=_still_archived)
        await site.signal()


def _still_archived(plan: Plan) -> None:
    for family in plan.families:
        if family.head.id not in plan.registry.archived or family.head.id in plan.registry.pinned:
            family.refusal = PlanChanged()
