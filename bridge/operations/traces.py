"""What DSH keeps of a removed session outside its folder, and what it writes back."""

import asyncio
from pathlib import Path

from bridge.bin import transfer
from bridge.contract.errors import CopyRemains, ExistsAgain, WrittenBack
from bridge.disk import files
from bridge.dsh.folders import inspect
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
from bridge.dsh.records import RecordFiles, erase_abandoned, erase_records
from bridge.dsh.registry import RegistryEdit, read_registry
from bridge.dsh.reminders import Task, read_reminders
from bridge.engine.operation import Change, Operation, together


async def clear_traces(operation: Operation, changes: list[Change]) -> None:
    """Take the rows off the pages; then drop the marks, reminders and cache records."""
    home, host = operation.home, operation.host
    by_id = {each: change for change in changes for each in change.entry.ids}
    residents = await host.residents()
    if revived := [each for each in by_id if each in residents and by_id[each].is_gated]:
        await host.release(revived, even_if_running=True)
        residents = await host.residents()
    await operation.for_each(changes, _clear_originals)
    on_disk, gone = (await operation.catalog.refresh()).by_id, []
    for session_id, change in by_id.items():
        folder = on_disk.get(session_id)
        if folder and folder.fault == "misplaced":
            change.warn(CopyRemains(sessionId=session_id, path=home.name_of(folder.path)))
        elif folder or session_id in residents:
            change.resurrected = True
            change.warn(ExistsAgain(sessionId=session_id))
            continue
        gone.append(session_id)
    shown = [each for each in gone if by_id[each].announce]
    if not await operation.pages.announce(shown, removed=True):
        for session_id in shown:
            by_id[session_id].needs_restart = by_id[session_id].entry.ids
    # One that failed earlier may have yet to take its copy of a record.
    gone = [each for each in gone if not by_id[each].error]
    for session_id, size in (await _drop(home, host, gone)).items():
        by_id[session_id].freed.append(size)
    by_time = {member.created_at: change for change in changes for member in change.entry.members}
    for created_at, size in (await asyncio.to_thread(erase_abandoned, home, by_time)).items():
        by_time[created_at].freed.append(size)
    for session_id in await _drop_written_back(home, host, gone):
        by_id[session_id].resurrected = True
        by_id[session_id].warn(WrittenBack(sessionId=session_id))


def _clear_originals(change: Change) -> None:
    entry = change.entry
    for member in entry.members:
        if (folder := inspect(str(original := entry.original_of(member)))) is None:
            continue
        is_ours = folder.header is None or folder.header.created_at == member.created_at
        if change.is_gated and entry.stage == ".purging" and is_ours and folder.fault != "link":
            transfer.erase_in_place(original)
        elif not transfer.clear_shell(original):
            continue
        change.resurrected = True
        change.warn(WrittenBack(sessionId=member.id))


async def _drop(home: Home, host: Host, ids: list[str]) -> dict[str, int]:
    """Returns the bytes that each one's records took."""

    def look() -> tuple[RegistryEdit, dict[str, Task], dict[str, list[Path]]]:
        reminders, records = read_reminders(home), RecordFiles(home)
        tasks = {key: task for each in ids for key, task in reminders.of(each).items()}
        return read_registry(home).dropping(ids), tasks, {each: records.of(each) for each in ids}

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


async def check_again(operation: Operation, ids: list[str]) -> list[str]:
    """Some seconds after these were released. Returns those that DSH had written back."""
    residents, on_disk = await operation.host.residents(), (await operation.catalog.refresh()).by_id
    cold = [each for each in ids if each not in residents]
    # A release that we gave up on can still end, and takes the row of a kept session along.
    await operation.pages.announce([each for each in cold if each in on_disk], removed=False)
    gone = [each for each in cold if each not in on_disk]
    return await _drop_written_back(operation.home, operation.host, gone)


async def _drop_written_back(home: Home, host: Host, gone: list[str]) -> list[str]:
    """A write that was under way in DSH can land after the traces were dropped."""

    def look() -> list[str]:
        registry, records = read_registry(home), RecordFiles(home)
        return [each for each in gone if registry.marks(each) or records.current(each)]

    if back := await asyncio.to_thread(look):
        await _drop(home, host, back)
    return back
