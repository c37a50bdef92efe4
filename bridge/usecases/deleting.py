"""Delete sessions, or move them to the bin."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from bridge.contract.binning import Moved, MoveToBin
from bridge.contract.errors import NotArchived
from bridge.contract.removing import Delete, Deleted, Erased, WhichErased
from bridge.disk import files
from bridge.disk.logging import log
from bridge.removal.afterwork import Report
from bridge.removal.finish import Outcome
from bridge.removal.journal import Intent
from bridge.removal.pipeline import remove
from bridge.removal.plan import Along, Plan, along_when, plan_removal
from bridge.removal.purge import purge_below
from bridge.removal.traces import drop_written_back
from bridge.state import audit
from bridge.state.reserve import keep_reserve
from bridge.usecases.core import Core

AFTERWORK_SECONDS = 3.0
RECHECK_SECONDS = 6.0  # DSH writes a cache record up to five seconds after an event
_QUICK_SCRUB_BYTES = 8 << 20


async def remove_sessions(
    core: Core,
    ids: Iterable[str],
    intent: Intent,
    *,
    keep_subagents: bool = False,
    check: Callable[[Plan], None] = lambda _: None,
    announce: bool = True,
) -> list[Outcome]:
    """Every front end removes through here. An id of which there is nothing has no outcome.

    `check` sees the plan under the writer lock, and may raise, or refuse some of its families.
    """
    site, ids, along = core.site, list(ids), along_when(keep_subagents=keep_subagents)
    async with core.writer.writing():
        stuck = [Outcome([n], error=core.writer.stuck[n]) for n in ids if n in core.writer.stuck]
        free = (each for each in ids if each not in core.writer.stuck)
        plan = await plan_removal(site, free, along)
        check(plan)
        families = [
            family
            for family in plan.families
            if (family.head.has_trace if intent.permanent else family.head.folder)
        ]
        outcomes = await remove(site, replace(plan, families=families), intent, announce=announce)
        if intent.permanent:
            await _take_binned_below(core, outcomes, along)
    for outcome in outcomes:
        code = outcome.error.code if outcome.error else None
        log.info("removal", ids=outcome.ids[:20], permanent=intent.permanent, code=code)
    if awake := [member.id for each in families for member in each.members if member.resident]:
        core.spawn(_recheck(core, awake))
    return stuck + outcomes


async def _take_binned_below(core: Core, outcomes: list[Outcome], along: Along) -> None:
    for below in await purge_below(core.site, outcomes, core.actor, along):
        first = next(outcome for outcome in outcomes if not outcome.error)
        first.freed_bytes += below.freed_bytes
        first.has_leftovers |= below.has_leftovers
        if below.error:
            first.warnings.append(below.error.notice)
        else:
            first.ids = first.ids + below.ids


async def _recheck(core: Core, ids: list[str]) -> None:
    site = core.site
    await asyncio.sleep(RECHECK_SECONDS)
    async with core.writer.writing():
        residents, on_disk = await site.host.residents(), (await site.catalog.refresh()).by_id
        cold = [each for each in ids if each not in residents]
        # A release that we gave up on can still end, and takes the row of a kept session along.
        await site.announce([each for each in cold if each in on_disk], removed=False)
        if back := await drop_written_back(site, [each for each in cold if each not in on_disk]):
            log.warning("written back and removed again", ids=back)


async def tidy_after(core: Core, *, wait: bool) -> Report:
    """Collect what erased sessions left. If that is quick, the caller learns what it freed."""
    site = core.site
    core.spawn(asyncio.to_thread(keep_reserve, site.home))
    if not wait:
        return Report()
    collecting = core.spawn(core.afterwork.collect())
    scrubbing = core.spawn(core.afterwork.scrub_legacy_cache())
    quick = [] if site.catalog.index.is_busy_for_long else [collecting]
    if await asyncio.to_thread(files.size_of, site.home.legacy_cache) < _QUICK_SCRUB_BYTES:
        quick.append(scrubbing)
    report = Report()
    for task in (await asyncio.wait(quick, timeout=AFTERWORK_SECONDS))[0] if quick else ():
        with suppress(Exception):  # `spawn` logs it, and the note stays for the next try
            report.freed_bytes += task.result().freed_bytes
            report.warnings += task.result().warnings
    return report


async def delete(core: Core, request: Delete) -> Deleted:
    def require_archived(plan: Plan) -> None:
        for family in plan.families:
            if family.head.exists and family.head.id not in plan.registry.archived:
                raise family.refusal or NotArchived(sessionId=family.head.id)

    outcomes = await remove_sessions(
        core,
        [request.session_id],
        Intent(core.actor, True, request.force, request.keep_attachments),
        keep_subagents=request.keep_subagents,
        check=(lambda _: None) if request.allow_unarchived else require_archived,
    )
    if not outcomes:
        return Deleted(False, [], 0, False, [], [])
    outcome = sole(outcomes)
    after = await tidy_after(core, wait=outcome.has_leftovers)
    return Deleted(
        deleted=True,
        removed=outcome.ids,
        freed_bytes=outcome.freed_bytes + after.freed_bytes,
        resurrected=outcome.resurrected,
        needs_restart=outcome.needs_restart,
        warnings=outcome.warnings + after.warnings,
    )


async def move_to_bin(core: Core, request: MoveToBin) -> Moved:
    intent = Intent(core.actor, permanent=False, force=request.force)
    if not (outcomes := await remove_sessions(core, [request.session_id], intent)):
        return Moved(False, None, [], [], [])
    outcome = sole(outcomes)
    core.spawn(core.site.signal())
    return Moved(True, outcome.entry_id, outcome.ids, outcome.needs_restart, outcome.warnings)


def sole(outcomes: list[Outcome]) -> Outcome:
    (outcome,) = outcomes
    if outcome.error:
        raise outcome.error
    return outcome


async def which_erased(core: Core, request: WhichErased) -> Erased:
    site = core.site
    async with core.writer.turn:  # a row is withdrawn a moment before its delete is on record
        erased = await asyncio.to_thread(audit.erased_ids, site.home)
    if erased := erased.intersection(request.session_ids):
        erased -= (await site.host.residents()).keys() | (await site.catalog.refresh()).by_id.keys()
        binned = (await asyncio.to_thread(site.bin.contents)).entries
        erased -= {session_id for entry in binned for session_id in entry.ids}
    return Erased(sorted(erased))
