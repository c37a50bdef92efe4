"""Undo a removal that was not committed."""

import asyncio
from contextlib import suppress

from bridge.contract.errors import BinConflict, Problem
from bridge.disk import files
from bridge.disk.logging import log
from bridge.dsh.registry import ListEdit, RegistryEdit
from bridge.dsh.reminders import Task, read_reminders
from bridge.removal import transfer
from bridge.removal.entry import Entry
from bridge.removal.site import Site


async def roll_back(site: Site, entries: list[Entry], released: list[str]) -> None:
    """What cannot be undone now stays as it is, for recovery. `released` get their rows back."""
    for entry in entries:
        try:
            if await asyncio.to_thread(_put_back, entry):
                await _put_back_reminders(site, entry)
                await asyncio.to_thread(entry.erase)
        except (Problem, OSError) as error:
            log.warning("rollback failed", entry=entry.id, kind=type(error).__name__)
    await site.announce(released, removed=False)


async def reintroduce(site: Site, ids: list[str]) -> None:
    """A DSH that started while these folders were away hides them from their workspaces."""
    if not ids:
        return
    with suppress(Problem):
        await site.host.remember(ids, many=await site.is_many(len(ids)))
        registry = await asyncio.to_thread(site.registry.read)
        holders = filter(None, map(registry.workspace_of.get, ids))
        if site.host.kind == "live":  # an empty edit has it tell its pages
            await site.host.edit_registry(RegistryEdit({each: ListEdit() for each in holders}))


async def _put_back_reminders(site: Site, entry: Entry) -> None:
    if any(member.reminders for member in entry.members):
        await site.host.settle_reminders()
        await site.host.edit_reminders({}, await asyncio.to_thread(_lost, site, entry))


def _put_back(entry: Entry) -> bool:
    """If an id has been taken since, what we hold is kept in the bin instead."""
    try:
        for member in entry.members:
            transfer.put_back(entry, member)
    except BinConflict:
        entry.enter("")
        return False
    projects = (entry.original_of(member).parent for member in entry.members)
    files.sync(project for project in projects if project.exists())
    return True


def _lost(site: Site, entry: Entry) -> dict[str, Task]:
    """Stopping a session deletes its reminders."""
    present = read_reminders(site.home).ids
    return {
        key: task
        for member in entry.members
        for key, task in member.reminders.items()
        if key not in present
    }
