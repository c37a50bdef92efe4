"""The one way in which sessions are removed: one or many, for good or to the bin."""

import asyncio
import os
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from bridge.contract.cleaning import Feature
from bridge.contract.errors import (
    HostFailed,
    HostUnavailable,
    HostUnsupported,
    Problem,
    PromptArrived,
    SessionLocked,
    StillAttached,
    StopTimeout,
)
from bridge.disk import files
from bridge.dsh.host.base import Gate
from bridge.dsh.reminders import has_ended, involves_others
from bridge.removal import transfer
from bridge.removal.entry import Entry
from bridge.removal.finish import Outcome, finish
from bridge.removal.journal import Intent, amend, begin, manifests_for, with_room
from bridge.removal.plan import Family, Plan, Target, plan_removal
from bridge.removal.rollback import roll_back
from bridge.removal.site import Site, as_problem

_POLL_SECONDS = 0.02
_LEAST_SECONDS = 2.0  # for a call that starts near the deadline
_LEASE_PAUSES = (0.02, 0.1, 0.3)


def stop_seconds() -> float:
    try:
        return max(0.0, float(os.environ["DSH_SM_RELEASE_TIMEOUT_MS"]) / 1000)
    except (KeyError, ValueError):
        return 8.0


@dataclass
class _Removal:
    family: Family
    entry: Entry
    outcome: Outcome
    touched: bool = False  # whether DSH was asked to stop or release any of it

    @property
    def has_grown(self) -> bool:
        """Whether the family has a session or a reminder that the manifest lacks."""
        noted = {member.id: member.reminders.keys() for member in self.entry.members}
        return any(
            member.id not in noted or member.reminders.keys() - noted[member.id]
            for member in self.family.members
        )


async def remove(site: Site, plan: Plan, intent: Intent, *, announce: bool = True) -> list[Outcome]:
    """Carry out a plan, under the writer lock. Returns an outcome for each of its families."""
    outcomes = [Outcome(n.ids, error=await _blocker(site, n, intent)) for n in plan.families]
    going = [pair for pair in zip(plan.families, outcomes, strict=True) if not pair[1].error]
    if not going:
        return outcomes
    plan = replace(plan, families=[family for family, _ in going])
    async with site.host.gate(plan.ids) as gate:
        entries = await asyncio.to_thread(
            lambda: begin(site, manifests_for(site, plan, intent), intent)
        )
        removals = [_Removal(f, entry, o) for (f, o), entry in zip(going, entries, strict=True)]
        run = _Run(site, plan, intent, gate, removals)
        try:
            await run.commit()
        except (Problem, OSError) as error:
            for removal in run.active:
                if removal.entry.stage == ".moving":
                    removal.outcome.error = as_problem(site.home, error)
        failed = [each for each in removals if each.entry.stage == ".moving"]
        touched = [each for removal in failed if removal.touched for each in removal.entry.ids]
        await roll_back(site, [each.entry for each in failed], touched)
        committed = [(each.entry, each.outcome) for each in run.active]
        for removal in run.active:
            removal.outcome.warnings += removal.family.warnings
        if committed:
            await finish(site, committed, gated=gate.is_open, announce=announce)
    return outcomes


async def _blocker(site: Site, family: Family, intent: Intent) -> Problem | None:
    if blocker := family.refusal or (None if intent.force else family.busy):
        return blocker
    tasks = [task for member in family.members for task in member.reminders.values()]
    needed: list[Feature] = ["removingWithReminders" if tasks else "removing"]
    # A stop and the bin both take reminders away, which we may then have to give back.
    if (family.busy or not intent.permanent) and not all(map(has_ended, tasks)):
        needed.append("restoringReminders")
    for feature in needed:
        if capability := await site.host.lacks(feature):
            return HostUnsupported(capability=capability)
    return None


@dataclass
class _Run:
    """The steps between the journal and the commit. A family that fails drops out."""

    site: Site
    plan: Plan
    intent: Intent
    gate: Gate
    removals: list[_Removal]

    @property
    def active(self) -> list[_Removal]:
        return [each for each in self.removals if not each.outcome.error]

    async def commit(self) -> None:
        deadline = time.monotonic() + stop_seconds()
        waiting = self.active
        # A page can open a session at any moment until its folder has moved, so try a few times.
        for pause in (*_LEASE_PAUSES, None):
            await self._quieten(waiting, deadline)
            reopened = [each for each in waiting if isinstance(each.outcome.error, StillAttached)]
            locked = reopened + await asyncio.to_thread(self._take, waiting)
            if not locked or pause is None:
                break
            for removal in locked:
                removal.outcome.error = None
            waiting = locked
            await asyncio.sleep(pause)
        if not self.gate.is_open:
            raise HostUnavailable(reason="the channel closed")
        for removal in self.active:
            self._mind_the_gate(removal)
        await asyncio.to_thread(self._commit)

    async def _quieten(self, removals: list[_Removal], deadline: float) -> None:
        """Look again behind the gate, stop the work if forced, flush, and release."""
        host = self.site.host
        residents = await host.residents()
        awake = residents.keys() | {resident.owner for resident in residents.values()}
        removals = [each for each in removals if not awake.isdisjoint(each.entry.ids)]
        while removals:
            await self._look_again(removals)
            for removal in removals:
                if removal.family.busy and not removal.outcome.error:
                    removal.touched = True
            removals = [each for each in removals if not each.outcome.error]
            if not (busy := [each for each in removals if each.family.busy]):
                break
            if time.monotonic() > deadline:
                for each in busy:
                    each.outcome.error = _timeout(each.family)
                continue
            # Whether it worked shows in the next look.
            with suppress(TimeoutError, HostFailed):
                async with asyncio.timeout(_left_until(deadline)):
                    await self._stop([m for each in busy for m in each.family.members if m.work])
            await asyncio.sleep(_POLL_SECONDS)
        for removal in removals:
            await self._release(removal, deadline)

    async def _stop(self, members: list[Target]) -> None:
        """DSH's stop deletes reminders, and would write their titles into sessions that stay."""
        tasks = (each for member in members for each in member.reminders.items())
        shared = {key: task for key, task in tasks if involves_others(key, task)}
        await self.site.host.edit_reminders(shared, {})
        await self.site.host.stop([member.id for member in members])

    async def _look_again(self, removals: list[_Removal]) -> None:
        """Until the gate closed, a session could start work or a subagent, or set a reminder."""
        site, heads = self.site, [each.entry.session_id for each in removals]
        plan = await plan_removal(site, heads, self.plan.along)
        families = {family.head.id: family for family in plan.families}
        for removal in (each for each in removals if not each.outcome.error):
            removal.family = families[removal.entry.session_id]
            removal.outcome.error = await _blocker(site, removal.family, self.intent)
            self._mind_the_gate(removal)
            if not removal.outcome.error and removal.has_grown:
                await asyncio.to_thread(self._amend_manifest, removal, plan)

    def _amend_manifest(self, removal: _Removal, plan: Plan) -> None:
        entry, known = removal.entry, {member.id: member for member in removal.entry.members}
        (manifest,) = manifests_for(
            self.site, replace(plan, families=[removal.family]), self.intent
        )
        for member in manifest.members:
            if member.id in known:
                known[member.id].reminders |= member.reminders
            else:
                entry.members.append(member)
        amend(self.site, entry, self.intent)
        removal.outcome.ids = entry.ids

    def _mind_the_gate(self, removal: _Removal) -> None:
        if not self.intent.force and (met := self.gate.met.intersection(removal.entry.ids)):
            removal.outcome.error = removal.outcome.error or PromptArrived(sessionId=met.pop())

    async def _release(self, removal: _Removal, deadline: float) -> None:
        host = self.site.host
        ids = [member.id for member in reversed(removal.family.members) if member.resident]
        if not ids:
            return
        removal.touched = True
        try:
            async with asyncio.timeout(_left_until(deadline)):
                await self._flush(ids)
                await self._note_uploads(removal.entry)
                await host.release(ids, even_if_running=self.intent.force)
        except TimeoutError:
            removal.outcome.error = _timeout(removal.family)
            return
        except HostFailed as failure:
            removal.outcome.error = failure
            return
        residents = await host.residents()
        for staying in filter(None, map(residents.get, ids)):
            kind = PromptArrived if staying.running else StillAttached
            removal.outcome.error = kind(sessionId=staying.id)

    async def _flush(self, ids: list[str]) -> None:
        try:
            await self.site.host.flush(ids)
        except HostFailed:
            if not self.intent.permanent:  # a full disk must not keep a log that is to be erased
                raise

    async def _note_uploads(self, entry: Entry) -> None:
        """At the last moment: DSH forgets what is unsent when it releases a session."""
        with suppress(HostUnsupported):
            unsent = (await self.site.host.unsent_uploads()).by_session
            if holders := [member for member in entry.members if unsent.get(member.id)]:
                for member in holders:
                    member.uploads = sorted({*member.uploads, *unsent[member.id]})
                await asyncio.to_thread(amend, self.site, entry, self.intent)

    def _take(self, removals: list[_Removal]) -> list[_Removal]:
        """Returns those whose lease somebody holds."""
        locked = []
        for removal in (each for each in removals if not each.outcome.error):
            try:
                for member in reversed(removal.entry.members):
                    take = partial(
                        transfer.take, removal.entry, member, permanent=self.intent.permanent
                    )
                    with_room(self.site, self.intent, take)
            except (SessionLocked, OSError) as error:
                removal.outcome.error = as_problem(self.site.home, error)
                locked += [removal] * isinstance(error, SessionLocked)
        return locked

    def _commit(self) -> None:
        entries = [each.entry for each in self.active]
        members = [(entry, member) for entry in entries for member in entry.members]
        folders = [path.parent for e, m in members for path in (e.original_of(m), e.folder_of(m))]
        files.sync(filter(os.path.isdir, dict.fromkeys(folders)))
        for removal in self.active:
            try:
                removal.entry.enter(".purging" if self.intent.permanent else ".leaving")
            except OSError as error:
                removal.outcome.error = as_problem(self.site.home, error)
        self.site.catalog.index.moved(
            {str(e.original_of(m)): str(e.folder_of(m)) for e, m in members if e.stage != ".moving"}
        )
        files.sync([self.site.home.bin])


def _left_until(deadline: float) -> float:
    return max(_LEAST_SECONDS, deadline - time.monotonic())


def _timeout(family: Family) -> Problem:
    return StopTimeout(sessionId=family.head.id, running=family.work or ["turn"])
