"""Archive or unarchive many sessions with one write of the registry."""

import asyncio

from bridge.contract.errors import RunningWork, SessionNotFound
from bridge.dsh.host.base import awake_in
from bridge.dsh.registry import ListEdit, RegistryEdit, read_registry
from bridge.dsh.reminders import Task, is_active, read_reminders
from bridge.engine.operation import Change, Operation, going_on
from bridge.engine.plan import Item, Plan
from bridge.state import touches


class Unarchive(Operation):
    async def plan(self, ids: list[str]) -> Plan:
        known = (await self.host.residents()).keys() | (await self.catalog.refresh()).by_id.keys()
        return Plan(
            [Item(n, refusal=None if n in known else SessionNotFound(sessionId=n)) for n in ids]
        )

    async def finish(self, changes: list[Change]) -> None:
        archived = (await asyncio.to_thread(read_registry, self.home)).archived
        ids = [change.item.id for change in changes if change.item.id in archived]
        await self.host.edit_registry(RegistryEdit(archived=ListEdit(ids)))


class Archive(Unarchive):
    """As in DSH, running work and active reminders stand in the way, and the pin is dropped."""

    async def finish(self, changes: list[Change]) -> None:
        busy, tasks = await self._work([change.item.id for change in changes])
        for change in changes:
            if (work := busy.get(change.item.id)) and not change.force:
                change.error = RunningWork(sessionId=change.item.id, work=work)
        registry = await asyncio.to_thread(read_registry, self.home)
        ids = [n.item.id for n in going_on(changes) if n.item.id not in registry.archived]
        marks = ListEdit(insert=list(enumerate(ids, len(registry.archived))))
        await self.host.edit_registry(RegistryEdit({}, marks, registry.dropping(ids).pinned))
        await asyncio.to_thread(touches.touch, self.home, ids)
        if stopping := [each for each in ids if each in busy]:
            await self.host.stop(stopping)
            await self.host.edit_reminders(
                {k: t for n in stopping for k, t in tasks[n].items()}, {}
            )

    async def _work(
        self, ids: list[str]
    ) -> tuple[dict[str, list[str]], dict[str, dict[str, Task]]]:
        """By session, the work and the reminders that archiving would end."""
        awake = awake_in(await self.host.residents())
        archived = (await asyncio.to_thread(read_registry, self.home)).archived
        reminders = await asyncio.to_thread(read_reminders, self.home)
        ids = [each for each in ids if each not in archived]
        active = {n: {k: t for k, t in reminders.of(n).items() if is_active(t)} for n in ids}
        work = await self.host.work([each for each in ids if each in awake])
        busy = {each: ["schedule"] for each in ids if active[each]}
        busy |= {n: [*each.running, *busy.get(n, ())] for n, each in work.items() if each.running}
        return busy, active
