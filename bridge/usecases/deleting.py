"""Delete sessions, or move them to the bin. Every front end removes through here."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from bridge.contract import binning, removing
from bridge.contract.base import Actor, Notice
from bridge.contract.errors import NotArchived, Problem, SessionNotFound
from bridge.disk.logging import log
from bridge.dsh.layout import Home
from bridge.dsh.registry import Registry, read_registry
from bridge.engine.families import Along
from bridge.engine.lock import WriterLock
from bridge.engine.operation import Change
from bridge.engine.plan import Consent, Item, Plan
from bridge.engine.runner import Runner
from bridge.operations.remove import Delete, MoveToBin
from bridge.operations.traces import check_again
from bridge.usecases.background import Background
from bridge.usecases.freeing import Freeing
from bridge.usecases.planning import Planning

RECHECK_SECONDS = 6.0  # DSH writes a cache record up to five seconds after an event
REVIEWS_END = Notice(
    "bin/reviews-end",
    "DSH's reviews of changed files do not come back from the bin. The files are untouched.",
    {},
)


@dataclass
class Removal:
    """What was asked for. `objection` is a caller's own reason to refuse an item."""

    action: removing.Removal
    ids: Iterable[str]
    keep_subagents: bool = False
    keep_attachments: bool = False
    objection: Callable[[Item, Registry], Problem | None] | None = None


@dataclass
class Deleting:
    _home: Home
    _delete: Delete
    _move_to_bin: MoveToBin
    _runner: Runner
    _lock: WriterLock
    _planning: Planning
    _freeing: Freeing
    _background: Background

    async def plan(self, asked: Removal) -> Plan:
        if asked.action == "delete":
            along: Along = "side-conversations" if asked.keep_subagents else "everything"
            plan = await self._delete.plan(
                asked.ids, along, keep_attachments=asked.keep_attachments
            )
        else:
            plan = await self._move_to_bin.plan(asked.ids)
            for item in filter(self._has_reviews, plan.items):
                item.warnings.append(REVIEWS_END)
        if asked.objection:
            registry = await asyncio.to_thread(read_registry, self._home)
            for item in plan.items:
                item.refusal = item.refusal or asked.objection(item, registry)
        return plan

    def _has_reviews(self, item: Item) -> bool:
        """DSH keeps each turn's changes in memory, and drops them as it lets the session go."""
        folders = (each.folder for each in item.sessions if each.resident and each.folder)
        outlines = map(self._move_to_bin.catalog.outline_of, folders)
        return any(outline and outline.changed_files for outline in outlines)

    async def remove(
        self, asked: Removal, consent: Consent, *, announce: bool = True
    ) -> list[Change]:
        operation = self._delete if asked.action == "delete" else self._move_to_bin
        changes = await self._runner.run(
            operation, lambda: self.plan(asked), consent, announce=announce
        )
        if awake := [n.id for change in changes for n in change.item.sessions if n.resident]:
            self._background.spawn(self._recheck(awake))
        if announce:
            self._background.spawn(operation.pages.signal())
        return changes

    async def _recheck(self, ids: list[str]) -> None:
        await asyncio.sleep(RECHECK_SECONDS)
        async with self._lock.writing():
            if back := await check_again(self._delete, ids):
                log.warning("written back and removed again", ids=back)

    async def probe(self, request: removing.Probe) -> removing.Probed:
        keeping = request.keep_subagents, request.keep_attachments
        asked = Removal(request.action, [request.session_id], *keeping)
        return await self._planning.probe(lambda: self.plan(asked))

    async def plan_batch(self, request: removing.PlanBatch) -> removing.BatchPlan:
        keeping = request.keep_subagents, request.keep_attachments
        asked = Removal(request.action, request.session_ids, *keeping)
        return await self._planning.describe(lambda: self.plan(asked))

    async def delete(self, request: removing.Delete, actor: Actor) -> removing.Deleted:
        keeping = request.keep_subagents, request.keep_attachments
        objection = None if request.allow_unarchived else _unless_archived
        asked = Removal("delete", [request.session_id], *keeping, objection)
        consent = Consent(actor, request.force, request.fingerprint)
        if not (change := _sole(await self.remove(asked, consent))):
            return removing.Deleted(False, [], 0, False, [], [])
        freed, warnings = await self._freeing.after([change])
        return removing.Deleted(
            True, change.ids, freed, change.resurrected, change.needs_restart, warnings
        )

    async def move_to_bin(self, request: binning.MoveToBin, actor: Actor) -> binning.Moved:
        asked = Removal("moveToBin", [request.session_id])
        consent = Consent(actor, request.force, request.fingerprint)
        if not (change := _sole(await self.remove(asked, consent))):
            return binning.Moved(False, None, [], [], [])
        entry = change.entry
        return binning.Moved(True, entry.id, entry.ids, change.needs_restart, change.warnings)


def _unless_archived(item: Item, registry: Registry) -> Problem | None:
    is_allowed = item.id in registry.archived or not item.sessions[0].exists
    return None if is_allowed else NotArchived(sessionId=item.id)


def _sole(changes: list[Change]) -> Change | None:
    """Removing what is gone already is no error."""
    (change,) = changes
    if isinstance(change.error, SessionNotFound):
        return None
    if change.error:
        raise change.error
    return change
