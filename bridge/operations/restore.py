"""Bring entries back from the bin, exactly and without a restart."""

import asyncio
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from bridge.bin import transfer
from bridge.bin.contents import Places, logs_of
from bridge.bin.entry import Entry
from bridge.bin.order import insertion
from bridge.contract.errors import (
    BinConflict,
    IncompleteEntry,
    ParentMissing,
    Problem,
    ReminderPassed,
    ReminderRefused,
    SessionDamaged,
    SessionNotFound,
    Ungrouped,
)
from bridge.disk import files
from bridge.dsh import reminders
from bridge.dsh.blobs import find_blobs, mirror, stored_digests
from bridge.dsh.folders import inspect, is_shell
from bridge.dsh.problems import as_problem
from bridge.dsh.records import Record, read_record
from bridge.dsh.registry import ListEdit, RegistryEdit, read_registry
from bridge.engine.operation import Change, Operation, going_on
from bridge.engine.plan import Item, Plan
from bridge.state import audit


class Restore(Operation):
    after = ".restoring"
    needs = "removing"

    async def plan(self, ids: list[str], entry_ids: Collection[str] = ()) -> Plan:
        """Parents must come first. Each id's newest entry is taken, unless another is named."""
        return await asyncio.to_thread(self._plan, ids, set(entry_ids), await self._present())

    async def _present(self) -> set[str]:
        return set((await self.catalog.refresh()).by_id) | (await self.host.residents()).keys()

    def _plan(self, ids: list[str], named: set[str], present: set[str]) -> Plan:
        oldest_first = self.bin.contents().entries[::-1]
        entries = sorted(oldest_first, key=lambda each: each.id in named)  # the last one counts
        own = {entry.session_id: entry for entry in entries}
        heads = {each: entry.session_id for entry in entries for each in entry.ids}
        items, coming = [], set[str]()
        for session_id in (each for each in ids if each in own or each not in coming):
            if (entry := own.get(session_id)) is None:
                items.append(Item(session_id, refusal=_not_restorable(session_id, heads)))
                continue
            items.append(Item(session_id, entries=[entry], refusal=_refusal(entry, present, heads)))
            if not items[-1].refusal:
                present.update(entry.ids)
                coming.update(entry.ids)
        return Plan(items)

    def stage(self, change: Change) -> None:
        """Blobs first: a log must only name blobs that exist."""
        kept = change.entry.attachments
        mirror(find_blobs(kept, stored_digests(kept)).values(), kept, self.home.attachments)

    async def finish(self, changes: list[Change]) -> None:
        await asyncio.to_thread(self._move_back, changes, await self._present())
        if not (changes := going_on(changes)):
            return
        ids = [each for change in changes for each in change.entry.ids]
        any_slot = await self.host.keeps_any_slot()
        edit, records, tasks = await asyncio.to_thread(
            lambda: (self._marks(changes, any_slot), _records(changes), _reminders(changes))
        )
        await self.host.edit_records([], records)
        await self.host.remember(ids, many=await self.pages.is_many(len(ids)))
        await self.host.edit_registry(edit)
        _warn_of_refused(changes, set(await self.host.edit_reminders({}, tasks)))
        if changes[0].announce and not await self.pages.announce(ids, removed=False):
            for change in changes:
                change.needs_restart = change.entry.ids
        deeds = [audit.Deed("restore", n.actor, n.entry.ids, n.entry.bytes) for n in changes]
        await asyncio.to_thread(audit.record, self.home, deeds)
        await self.for_each(changes, lambda change: change.entry.close())

    def _move_back(self, changes: list[Change], present: set[str]) -> None:
        moves: dict[str, str] = {}
        binned = {each for entry in self.bin.contents().entries for each in entry.ids}
        for change in changes:
            entry = change.entry
            try:
                _put_back_whole(entry, present, binned)
            except (Problem, OSError) as error:
                change.error = as_problem(self.home, error)
                binned.update(entry.ids)
                continue
            present.update(entry.ids)
            moves |= {str(entry.folder_of(m, "")): str(entry.original_of(m)) for m in entry.members}
            self._check(change)
        self.catalog.index.moved(moves)
        projects = dict.fromkeys(Path(folder).parent for folder in moves.values())
        files.sync(filter(Path.exists, [*projects, self.home.bin]))

    def _check(self, change: Change) -> None:
        """Only what has really come back is reported, or given its marks."""
        entry, facts = change.entry, self.catalog.index.facts
        for member in list(entry.members):
            folder = inspect(str(entry.original_of(member)))
            if folder and folder.fault == "unread":
                continue  # says nothing about the log, which was moved as it was
            if not folder or not folder.logs:
                entry.members.remove(member)
                if member.bytes:
                    change.warn(IncompleteEntry(sessionId=member.id))
                continue
            known = facts.get(str(entry.folder_of(member, "") / Path(folder.logs[0].path).name))
            if (damage := folder.fault or (known and known.damage)) and damage != "over-limit":
                change.warn(SessionDamaged(path=self.home.name_of(folder.path), reason=damage))

    def _marks(self, changes: list[Change], any_slot: bool) -> RegistryEdit:
        registry = read_registry(self.home)
        places = Places.of([*(change.entry for change in changes), *self.bin.contents().entries])
        by_path = {workspace.path: key for key, workspace in registry.workspaces.items()}
        returning: dict[str, set[str]] = {}
        archived, pinned = [], set()
        for change in changes:
            for member in change.entry.members:
                if member.archived and member.id not in registry.archived:
                    archived.append(member.id)
                if member.pinned and member.id not in registry.pinned:
                    pinned.add(member.id)
                if not member.workspace or member.id in registry.workspace_of:
                    continue
                path = member.workspace.path
                if path in by_path and (any_slot or os.path.isdir(member.cwd or path)):
                    returning.setdefault(path, set()).add(member.id)
                else:
                    change.warn(Ungrouped(sessionId=member.id))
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


def _not_restorable(session_id: str, heads: dict[str, str]) -> Problem:
    if session_id in heads:
        return ParentMissing(sessionId=session_id, parentId=heads[session_id])
    return SessionNotFound(sessionId=session_id)


def _refusal(entry: Entry, present: set[str], binned: Collection[str]) -> Problem | None:
    head = entry.members[0]
    if not logs_of(entry, head):
        return IncompleteEntry(sessionId=head.id)
    for member in (each for each in entry.members if files.is_folder(entry.folder_of(each))):
        original = entry.original_of(member)
        if member.id in present or (os.path.lexists(original) and not is_shell(original)):
            return BinConflict(sessionId=member.id)
    return _missing_parent(entry, present, binned)


def _missing_parent(entry: Entry, present: set[str], binned: Collection[str]) -> Problem | None:
    """With a parent that is nowhere any more it may come back, as an orphan."""
    parent = entry.members[0].parent_id
    if parent in binned and parent not in present and parent not in entry.ids:
        return ParentMissing(sessionId=entry.session_id, parentId=parent)
    return None


def _put_back_whole(entry: Entry, present: set[str], binned: set[str]) -> None:
    """Or else leave the entry in the bin, whole."""
    moved = []
    try:
        if problem := _missing_parent(entry, present, binned):  # its restore has just failed
            raise problem
        for member in entry.members:
            if files.is_folder(entry.folder_of(member)):
                moved.append(member)
            transfer.put_back(entry, member)
    except (Problem, OSError):
        with suppress(Problem, OSError):
            for member in moved:
                transfer.take_again(entry, member)
            entry.enter("")
        raise


def _records(changes: list[Change]) -> dict[str, Record]:
    """Without its record a row has no title, and making one from a large log would stall DSH."""
    return {
        member.id: record
        for change in changes
        for member in change.entry.members
        if (record := read_record(change.entry.record_of(member)))
    }


def _reminders(changes: list[Change]) -> dict[str, reminders.Task]:
    tasks = {}
    for change in changes:
        for member in change.entry.members:
            for key, task in member.reminders.items():
                if reminders.has_passed(task, files.now_ms()):
                    due = reminders.describe(task).scheduled_at
                    change.warn(ReminderPassed(sessionId=member.id, scheduledAt=due))
                else:
                    tasks[key] = task
    return tasks


def _warn_of_refused(changes: list[Change], refused: set[str]) -> None:
    for change in changes:
        for member in change.entry.members:
            for key in refused.intersection(member.reminders):
                title = reminders.describe(member.reminders[key]).title
                change.warn(ReminderRefused(sessionId=member.id, title=title))
