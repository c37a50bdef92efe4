"""Carry out a plan: lock, plan, gate, journal, hold, stage, commit, finish.

The journal comes before the hold, because stopping a session deletes its reminders. What fails
before the commit is rolled back at once. Recovery does the same after a crash, or else finishes.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from bridge.bin.entry import Entry
from bridge.contract.cleaning import Feature
from bridge.contract.errors import (
    HostUnsupported,
    PlanChanged,
    Problem,
    SessionLocked,
    StillAttached,
)
from bridge.disk import files
from bridge.disk.logging import log
from bridge.dsh.host.base import Gate, Host, require
from bridge.dsh.layout import Home
from bridge.dsh.problems import as_problem
from bridge.dsh.reminders import has_ended
from bridge.engine import journal
from bridge.engine.hold import Hold, gated
from bridge.engine.lock import WriterLock
from bridge.engine.operation import Change, Operation, going_on
from bridge.engine.plan import Consent, Item, Plan
from bridge.engine.recovery import finish, roll_back
from bridge.state.reserve import with_reserve

Planner = Callable[[], Awaitable[Plan]]

_LEASE_PAUSES = (0.02, 0.1, 0.3)


@dataclass
class Runner:
    _home: Home
    _host: Host
    _lock: WriterLock

    async def run(
        self, operation: Operation, planner: Planner, consent: Consent, *, announce: bool = True
    ) -> list[Change]:
        """Returns what became of each item. It raises only if nothing at all may be changed."""
        async with self._lock.writing() as stuck:
            await require(self._host, operation.needs)
            run = _Run(self._home, self._host, operation, planner, consent, await planner())
            changes = [
                Change(n, consent.actor, consent.force, announce=announce) for n in run.plan.items
            ]
            for change in changes:
                change.error = stuck.get(change.item.id) or await run.blocker(change.item)
                change.warnings += change.item.warnings
            if going := going_on(changes):
                async with gated(self._host, going) as gate:
                    await run.carry_out(going, gate)
        for change in (each for each in changes if each.item.sessions or each.item.entries):
            code = change.error.code if change.error else None
            log.info(type(operation).__name__, ids=change.ids[:20], code=code)
        return changes


@dataclass
class _Run:
    home: Home
    host: Host
    operation: Operation
    planner: Planner
    consent: Consent
    plan: Plan

    async def carry_out(self, changes: list[Change], gate: Gate) -> None:
        operation = self.operation
        needs_flush = not operation.is_permanent
        hold = Hold(self.host, gate, self.consent.force, needs_flush, self.replan, self.write_down)
        await self.write_down(changes)
        try:
            await self.stage(changes, hold)
            hold.confirm(changes)
            await asyncio.to_thread(self.commit, going_on(changes))
        except (Problem, OSError) as error:
            for change in going_on(changes):
                change.error = as_problem(self.home, error)
        journals = (change.journal for change in changes if change.journal and operation.before)
        await roll_back(operation, [each for each in journals if each.stage == operation.before])
        for change in changes:
            change.is_gated = gate.is_open and bool(change.item.sessions)
        await finish(operation, going_on(changes))
        # DSH takes a released session off its pages.
        kept = [change.item for change in changes if change.error and change.was_disturbed]
        await operation.pages.announce([n.id for it in kept for n in it.sessions], removed=False)

    async def blocker(self, item: Item) -> Problem | None:
        if blocker := item.refusal or (None if self.consent.force else item.busy):
            return blocker
        if not self.consent.covers(item):
            return PlanChanged()
        tasks = [task for session in item.sessions for task in session.reminders.values()]
        needed: list[Feature] = ["removingWithReminders"] if tasks else []
        # A stop and the bin both take reminders away, which we may then have to give back.
        if (item.work or not self.operation.is_permanent) and not all(map(has_ended, tasks)):
            needed.append("restoringReminders")
        for feature in needed:
            if capability := await self.host.lacks(feature):
                return HostUnsupported(capability=capability)
        return None

    async def replan(self, changes: list[Change]) -> None:
        items, grown = {item.id: item for item in (await self.planner()).items}, []
        for change in changes:
            item = items.get(change.item.id)
            change.error = await self.blocker(item) if item else PlanChanged()
            if item and not change.error:
                if item.fingerprint != change.item.fingerprint:
                    grown.append(change)
                change.item = item
        await self.write_down(grown)

    async def write_down(self, changes: list[Change]) -> None:
        """Begin their journals, or add to them what is new."""
        if self.operation.after and changes:
            await asyncio.to_thread(self.with_room, partial(self._write_down, changes))

    def _write_down(self, changes: list[Change]) -> None:
        operation = self.operation
        if not operation.before:
            for change in changes:
                change.journal, *others = change.item.entries
                change.entry.takes([entry.id for entry in others])
            return
        plan = replace(self.plan, items=[change.item for change in changes])
        manifests = operation.manifests(plan, self.consent.actor)
        if changes[0].journal:
            for change, manifest in zip(changes, manifests, strict=True):
                journal.extend(change.entry, manifest)
            return
        journals = [Entry.new(self.home, operation.before, manifest) for manifest in manifests]
        journal.begin(self.home, journals)
        for change, begun in zip(changes, journals, strict=True):
            change.journal = begun

    async def stage(self, changes: list[Change], hold: Hold) -> None:
        """A page can open a session at any moment until it is staged, so try a few times."""
        for pause in (*_LEASE_PAUSES, None):
            await hold.take(changes)
            changes = [n for n in changes if isinstance(n.error, StillAttached | None)]
            leased = await asyncio.to_thread(self._stage, going_on(changes))
            changes = leased + [each for each in changes if isinstance(each.error, StillAttached)]
            if not changes or pause is None:
                return
            for change in changes:
                change.error = None
            await asyncio.sleep(pause)

    def _stage(self, changes: list[Change]) -> list[Change]:
        """Returns those whose lease somebody holds."""
        leased = []
        for change in changes:
            try:
                self.with_room(partial(self.operation.stage, change))
            except (Problem, OSError) as error:
                change.error = as_problem(self.home, error)
                if isinstance(error, SessionLocked):
                    leased.append(change)
        return leased

    def commit(self, changes: list[Change]) -> None:
        if not self.operation.after or not changes:
            return
        journal.sync_staged([change.entry for change in changes if change.entry.stage])
        for change in changes:
            try:
                change.entry.enter(self.operation.after)
            except OSError as error:
                change.error = as_problem(self.home, error)
        files.sync([self.home.bin])

    def with_room(self, write: Callable[[], None]) -> None:
        return with_reserve(self.home, write) if self.operation.is_permanent else write()
