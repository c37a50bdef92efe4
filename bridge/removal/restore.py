"""Bring entries back from the bin, exactly and without a restart."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path

from bridge.contract.base import Actor
from bridge.contract.errors import (
    BinConflict,
    ParentMissing,
    Problem,
    ReminderPassed,
    ReminderRefused,
    Unfinished,
    Ungrouped,
)
from bridge.disk import files
from bridge.dsh import records, reminders
from bridge.dsh.blobs import find_blobs, mirror, stored_digests
from bridge.dsh.host.base import require
from bridge.dsh.registry import ListEdit, RegistryEdit
from bridge.removal import transfer
from bridge.removal.bin import Places
from bridge.removal.entry import Entry
from bridge.removal.finish import Outcome, Work
from bridge.removal.order import insertion
from bridge.removal.site import Site, as_problem
from bridge.state import audit


async def restore(
    site: Site, entries: list[Entry], actor: Actor, *, announce: bool = True
) -> list[Outcome]:
    """Under the writer lock. Parents must come before the entries of their subagents."""
    await require(site.host, "removing")
    present = set((await site.catalog.refresh()).by_id) | (await site.host.residents()).keys()
    work = [(entry, Outcome(entry.ids, entry.id)) for entry in entries]
    await asyncio.to_thread(_bring_back, site, work, present)
    back = [(entry, outcome) for entry, outcome in work if not outcome.error]
    try:
        if back:
            await _reinstate(site, back, announce=announce)
            await asyncio.to_thread(_close, site, back, actor)
    except (Problem, OSError) as error:
        for entry, outcome in back:
            outcome.error = Unfinished(sessionId=entry.session_id, reason=error)
    return [outcome for _, outcome in work]


def _bring_back(site: Site, work: Work, present: set[str]) -> None:
    moves: dict[str, str] = {}
    for entry, outcome in work:
        try:
            if entry.stage == "":
                _check(entry, present)
            _move(site, entry)
        except (Problem, OSError) as error:
            outcome.error = as_problem(site.home, error)
            continue
        present.update(entry.ids)
        moves |= {str(entry.folder_of(m, "")): str(entry.original_of(m)) for m in entry.members}
    site.catalog.index.moved(moves)
    projects = dict.fromkeys(Path(folder).parent for folder in moves.values())
    files.sync(filter(Path.exists, [*projects, site.home.bin]))


def _check(entry: Entry, present: set[str]) -> None:
    for member in entry.members:
        if not files.is_folder(entry.folder_of(member)):
            continue
        original = entry.original_of(member)
        if member.id in present or (
            os.path.lexists(original) and not transfer.clear_shell(original)
        ):
            raise BinConflict(sessionId=member.id)
    parent = entry.members[0].parent_id
    if parent and parent not in present and not entry.manifest.was_orphan:
        raise ParentMissing(sessionId=entry.session_id, parentId=parent)


def _move(site: Site, entry: Entry) -> None:
    # Blobs first: a log must only name blobs that exist.
    kept = find_blobs(entry.attachments, stored_digests(entry.attachments))
    mirror(kept.values(), entry.attachments, site.home.attachments)
    entry.enter(".restoring")
    moved = []
    try:
        for member in entry.members:
            held = files.is_folder(entry.folder_of(member))
            moved += [member] * held
            transfer.put_back(entry, member)
    except (Problem, OSError):
        with suppress(Problem, OSError):
            for member in moved:
                transfer.take_again(entry, member)
            entry.enter("")
        raise


async def _reinstate(site: Site, work: Work, *, announce: bool) -> None:
    host = site.host
    ids = [each for entry, _ in work for each in entry.ids]
    edit, cached, tasks = await asyncio.to_thread(
        lambda: (_marks(site, work), _records(site, work), _reminders(work))
    )
    await host.edit_records([], cached)
    await host.remember(ids, many=await site.is_many(len(ids)))
    await host.edit_registry(edit)
    _warn_of_refused(work, set(await host.edit_reminders({}, tasks)))
    if announce and not await site.announce(ids, removed=False):
        for _, outcome in work:
            outcome.unannounced = True


def _marks(site: Site, work: Work) -> RegistryEdit:
    registry = site.registry.read()
    places = Places.of([*(entry for entry, _ in work), *site.bin.contents().entries])
    by_path = {workspace.path: key for key, workspace in registry.workspaces.items()}
    returning: dict[str, set[str]] = {}
    archived, pinned = [], set()
    for entry, outcome in work:
        for member in entry.members:
            if member.archived and member.id not in registry.archived:
                archived.append(member.id)
            if member.pinned and member.id not in registry.pinned:
                pinned.add(member.id)
            if not member.workspace or member.id in registry.workspace_of:
                continue
            if (path := member.workspace.path) in by_path and os.path.isdir(member.cwd or path):
                returning.setdefault(path, set()).add(member.id)
            else:
                outcome.warnings.append(Ungrouped(sessionId=member.id).notice)
    workspaces = {
        by_path[path]: insertion(
            registry.workspaces[by_path[path]].session_ids, places.workspaces[path], members
        )
        for path, members in returning.items()
    }
    return RegistryEdit(
        workspaces,
        archived=ListEdit(insert=list(enumerate(archived, len(registry.archived)))),
        pinned=insertion(list(registry.pinned), places.pinned, pinned),
    )


def _records(site: Site, work: Work) -> dict[str, records.Record]:
    """Without its record a row has no title, and making one from a large log would stall DSH."""
    return {
        member.id: record
        for entry, _ in work
        for member in entry.members
        if (record := records.read_record(entry.record_of(member)))
    }


def _reminders(work: Work) -> dict[str, reminders.Task]:
    tasks = {}
    for entry, outcome in work:
        for member in entry.members:
            for key, task in member.reminders.items():
                if reminders.has_passed(task, files.now_ms()):
                    due = reminders.describe(task).scheduled_at
                    outcome.warnings.append(
                        ReminderPassed(sessionId=member.id, scheduledAt=due).notice
                    )
                else:
                    tasks[key] = task
    return tasks


def _warn_of_refused(work: Work, refused: set[str]) -> None:
    for entry, outcome in work:
        for member in entry.members:
            for key in refused.intersection(member.reminders):
                title = reminders.describe(member.reminders[key]).title
                outcome.warnings.append(ReminderRefused(sessionId=member.id, title=title).notice)


def _close(site: Site, work: Work, actor: Actor) -> None:
    audit.record(site.home, [audit.Deed("restore", actor, e.ids, e.bytes) for e, _ in work])
    files.for_each(Entry.erase, [entry for entry, _ in work])
