"""Archive or unarchive many sessions with one write of the registry."""

import asyncio

from bridge.contract.errors import RunningWork, SessionNotFound
from bridge.dsh.registry import ListEdit, RegistryEdit
from bridge.dsh.reminders import is_active, read_reminders
from bridge.removal.finish import Outcome
from bridge.usecases.core import Core


async def set_archived(core: Core, ids: list[str], *, archived: bool, force: bool) -> list[Outcome]:
    """As in DSH, work and active reminders stand in the way of archiving, and it drops the pin."""
    site, host = core.site, core.site.host
    async with core.writer.writing():
        residents, snapshot = await host.residents(), await site.catalog.refresh()
        registry = await asyncio.to_thread(site.registry.read)
        reminders = await asyncio.to_thread(read_reminders, site.home)
        outcomes = {each: Outcome([each]) for each in ids}
        for each in ids:
            if each not in snapshot.by_id and each not in residents:
                outcomes[each].error = SessionNotFound(sessionId=each)
        changing = [
            n for n in ids if not outcomes[n].error and (n in registry.archived) != archived
        ]
        if not archived:
            await host.edit_registry(RegistryEdit(archived=ListEdit(changing)))
            return list(outcomes.values())
        awake = residents.keys() | {resident.owner for resident in residents.values()}
        active = {
            each: {key: task for key, task in tasks.items() if is_active(task)}
            for each in changing
            if (tasks := reminders.of(each))
        }
        busy = {each: ["schedule"] for each, tasks in active.items() if tasks}
        busy |= await host.activity([each for each in changing if each in awake])
        if not force:
            for each, work in busy.items():
                outcomes[each].error = RunningWork(sessionId=each, work=work)
            changing = [each for each in changing if each not in busy]
        marks = ListEdit(insert=list(enumerate(changing, len(registry.archived))))
        await host.edit_registry(RegistryEdit({}, marks, registry.dropping(changing).pinned))
        if force and busy:
            await host.stop(list(busy))
            await host.edit_reminders(
                {k: t for each in active.values() for k, t in each.items()}, {}
            )
        return list(outcomes.values())
