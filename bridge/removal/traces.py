"""Drop what DSH keeps about a session outside its folder."""

import asyncio
from pathlib import Path

from bridge.disk import files
from bridge.dsh.records import RecordFiles, erase_records
from bridge.dsh.registry import RegistryEdit
from bridge.dsh.reminders import Task, read_reminders
from bridge.removal.site import Site, together


async def drop_traces(site: Site, ids: list[str]) -> dict[str, int]:
    """Drop the marks, reminders and cache records of sessions that have no log.

    Returns the bytes that each one's records took.
    """
    home, host = site.home, site.host

    def look() -> tuple[RegistryEdit, dict[str, Task], dict[str, list[Path]]]:
        reminders, records = read_reminders(home), RecordFiles(home)
        tasks = {key: task for each in ids for key, task in reminders.of(each).items()}
        paths = {each: records.of(each) for each in ids}
        return site.registry.read().dropping(ids), tasks, paths

    edit, tasks, paths = await asyncio.to_thread(look)
    sizes = dict.fromkeys(ids, 0)

    def erase(session_id: str) -> None:
        sizes[session_id] = erase_records(home, paths[session_id])

    async def drop_words() -> None:
        # DSH would erase them one by one, and knows nothing of those that it rejected.
        await asyncio.to_thread(files.for_each, erase, ids)
        await host.edit_records(ids, {})  # it queues behind the write that a release causes
        await host.edit_reminders(tasks, {})

    await together(drop_words(), host.edit_registry(edit))
    await host.forget(ids)
    return sizes


async def drop_written_back(site: Site, gone: list[str]) -> list[str]:
    """A write that was under way in DSH can land after the traces were dropped."""

    def look() -> list[str]:
        registry, records = site.registry.read(), RecordFiles(site.home)
        return [each for each in gone if registry.marks(each) or records.current(each)]

    if back := await asyncio.to_thread(look):
        await drop_traces(site, back)
    return back
