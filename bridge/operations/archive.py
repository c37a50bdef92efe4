"""Archive or unarchive many sessions with one write of the registry."""

import asyncio

from bridge.contract.errors import RunningWork, SessionNotFound
from bridge.dsh.registry import ListEdit, RegistryEdit, read_registry
from bridge.dsh.reminders import Task, is_active, read_reminders
from bridge.engine.operation import Change, Operation
from bridge.engine.plan import Item, Plan


class Unarchive(Operation):
    async def plan(self, ids: list[str], *, force: bool = False) -> Plan:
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

    async def plan(self, ids: list[str], *, force: bool = False) -> Plan:
        plan = await super().plan(ids)
        busy = {} if force else (await self._look(ids))[1]
        for item in plan.items:
            if work := busy.get(item.id):
                item.refusal = item.refusal or RunningWork(sessionId=item.id, work=work)
        return plan

    async def finish(self, changes: list[Change]) -> None:
        edit, busy, tasks = await self._look([change.item.id for change in changes])
        await self.host.edit_registry(edit)
        if busy:
            await self.host.stop(list(busy))
            await self.host.edit_reminders(tasks, {})

    async def _look(
        self, ids: list[str]
    ) -> tuple[RegistryEdit, dict[str, list[str]], dict[str, Task]]:
        """The edit, and the work and the reminders that it would end."""
        residents = await self.host.residents()
        registry = await asyncio.to_thread(read_registry, self.home)
        reminders = await asyncio.to_thread(read_reminders, self.home)
        ids = [each for each in ids if each not in registry.archived]
        active = {n: {k: t for k, t in reminders.of(n).items() if is_active(t)} for n in ids}
        awake = residents.keys() | {resident.owner for resident in residents.values()}
        work = await self.host.work([each for each in ids if each in awake])
        busy = {each: ["schedule"] for each in ids if active[each]}
        busy |= {n: [*each.running, *busy.get(n, ())] for n, each in work.items() if each.running}
        marks = ListEdit(insert=list(enumerate(ids, len(registry.archived))))
        tasks = {key: task for each in active.values() for key, task in each.items()}
        return RegistryEdit({}, marks, registry.dropping(ids).pinned), busy, tasks
