"""Restore from the bin, and purge it."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass

from bridge.bin.contents import Bin
from bridge.contract import binning
from bridge.contract.base import Actor
from bridge.contract.errors import SessionNotFound
from bridge.contract.removing import BatchPlan
from bridge.engine.families import depths_of
from bridge.engine.operation import Change
from bridge.engine.pages import Pages
from bridge.engine.plan import Consent, Plan
from bridge.engine.runner import Runner
from bridge.operations.purge import Purge
from bridge.operations.restore import Restore
from bridge.usecases.freeing import Freeing
from bridge.usecases.planning import Planning


@dataclass
class Binning:
    _bin: Bin
    _restore: Restore
    _purge: Purge
    _runner: Runner
    _planning: Planning
    _freeing: Freeing
    _pages: Pages

    async def restore(self, request: binning.Restore, actor: Actor) -> binning.Restored:
        named = [request.entry_id] if request.entry_id else []

        async def plan() -> Plan:
            plan = await self._restore.plan([request.session_id], named)
            for item in plan.items:
                if named and any(entry.id not in named for entry in item.entries):
                    item.refusal = SessionNotFound(sessionId=item.id)
            return plan

        (change,) = await self._runner.run(self._restore, plan, Consent(actor))
        if change.error:
            raise change.error
        await self._pages.signal()
        return binning.Restored(change.ids, change.needs_restart, change.warnings)

    async def restore_many(
        self, ids: list[str], entry_ids: Collection[str], actor: Actor, *, announce: bool
    ) -> list[Change]:
        return await self._runner.run(
            self._restore,
            lambda: self._restore.plan(ids, entry_ids),
            Consent(actor),
            announce=announce,
        )

    async def parents_first(self, ids: list[str]) -> list[str]:
        entries = (await asyncio.to_thread(self._bin.contents)).entries
        members = {member.id: member for entry in reversed(entries) for member in entry.members}
        depths = depths_of(ids, lambda each: members[each].parent_id if each in members else None)
        return sorted(ids, key=lambda n: (depths[n], (n in members and members[n].cwd) or ""))

    async def plan_purge(self, request: binning.PlanPurge) -> BatchPlan:
        return await self._planning.describe(lambda: self._purge.plan_for(request))

    async def purge(self, request: binning.PurgeBin, actor: Actor) -> binning.Purged:
        consent = Consent(actor, fingerprint=request.fingerprint)
        changes = await self._runner.run(
            self._purge, lambda: self._purge.plan_for(request), consent
        )
        freed, warnings = await self._freeing.after(changes)
        if changes:
            await self._pages.signal()
        for change in changes:
            if change.error:
                raise change.error
        if request.all:  # of a later version
            warnings += (await asyncio.to_thread(self._bin.contents)).warnings
        purged = [entry.session_id for change in changes for entry in change.item.entries]
        return binning.Purged(purged, freed, warnings)
