"""Look at chosen sessions, and at those that go with them. It only reads."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Literal

from bridge.catalog.catalog import Catalog
from bridge.catalog.references import of_other_store
from bridge.catalog.snapshot import Snapshot
from bridge.contract.errors import (
    DiskError,
    PlanChanged,
    Problem,
    SessionDamaged,
    SessionNotFound,
    UnsupportedFormat,
)
from bridge.dsh.folders import Folder, inspect
from bridge.dsh.host.base import Host, Resident, awake_in
from bridge.dsh.layout import Home
from bridge.dsh.problems import as_problem
from bridge.dsh.records import RecordFiles
from bridge.dsh.registry import read_registry
from bridge.dsh.reminders import read_reminders
from bridge.engine.plan import Item, Session
from bridge.log.file import LogFile

# What goes along with a chosen session. A side conversation holds a copy of its history.
Along = Literal["everything", "side-conversations", "nothing"]


def goes_along(along: Along, *, is_side: bool) -> bool:
    return along == "everything" or (along == "side-conversations" and is_side)


async def families_of(
    home: Home, host: Host, catalog: Catalog, ids: Iterable[str], along: Along
) -> list[Item]:
    """An item for each id that no other takes along, refused if it is not sound."""
    residents, snapshot = await host.residents(), await catalog.refresh()
    items = await asyncio.to_thread(_families, home, snapshot, residents, [*ids], along)
    sessions = {each.id: each for item in items for each in item.sessions}
    for session_id, work in (await host.work(awake_in(residents) & sessions.keys())).items():
        sessions[session_id].work = work
    return items


async def stored_families_of(
    home: Home, host: Host, catalog: Catalog, ids: Iterable[str]
) -> list[Item]:
    """Whole families, for work on their logs: a mere mark or record is not enough."""
    items = await families_of(home, host, catalog, ids, "everything")
    for item in items:
        if not item.refusal and not item.sessions[0].folder:
            item.refusal = SessionNotFound(sessionId=item.id)
    # A journal keeps their titles, and the index may not have seen a young session yet.
    folders = (each.folder for item in items for each in item.sessions if each.folder)
    await catalog.read_if_quick([log for folder in folders for log in folder.logs[:1]])
    return items


def _families(
    home: Home, snapshot: Snapshot, residents: dict[str, Resident], ids: list[str], along: Along
) -> list[Item]:
    registry, reminders, records = read_registry(home), read_reminders(home), RecordFiles(home)
    in_memory = defaultdict(list)
    for resident in residents.values():
        if resident.owner:
            in_memory[resident.owner].append(resident.id)

    unknown_rows, unread = (*registry.unknown, *reminders.unknown), defaultdict(list)
    for each in (folder for folder in snapshot.faulty if folder.fault == "unread"):
        unread[os.path.dirname(each.path)].append(_why_unread(home, each).notice)

    def session(session_id: str) -> Session:
        return Session(
            session_id,
            _folder_now(home, snapshot.by_id.get(session_id), residents.get(session_id)),
            residents.get(session_id),
            records.of(session_id),
            reminders.of(session_id),
            registry.marks(session_id),
        )

    def follows(session_id: str) -> bool:
        known = snapshot.header_of(session_id) or residents.get(session_id)
        return goes_along(along, is_side=bool(known and known.origin == "side"))

    def owner_of(session_id: str) -> str | None:
        known = snapshot.header_of(session_id) or residents.get(session_id)
        return known.owner if known else None

    # Heads before those that they may take along, so that nothing is planned twice.
    depths, taken, items = depths_of(ids, owner_of), set[str](), []
    for head in sorted(dict.fromkeys(ids), key=depths.__getitem__):
        if head not in taken:
            family = (head, *snapshot.descendants(head, in_memory, follows))
            item = Item(head, [session(each) for each in family if each not in taken])
            item.refusal = _refusal(home, snapshot, item)
            rows = (row for row in unknown_rows if any(map(row.names, item.ids)))
            item.warnings = [row.problem.notice for row in rows]
            if folder := item.sessions[0].folder:  # one that is unread could be its subagent's
                item.warnings += unread[os.path.dirname(folder.path)]
            taken.update(item.ids)
            items.append(item)
    return items


def depths_of(ids: Iterable[str], owner_of: Callable[[str], str | None]) -> dict[str, int]:
    depths: dict[str, int] = {}
    for session_id in ids:
        line: dict[str, None] = {}
        current: str | None = session_id
        while current is not None and current not in depths and current not in line:
            line[current] = None
            current = owner_of(current)
        above = depths.get(current, -1) if current else -1
        depths.update((each, above + n) for n, each in enumerate(reversed(line), 1))
    return depths


def _folder_now(home: Home, known: Folder | None, resident: Resident | None) -> Folder | None:
    """The index never authorises a change: the header is read again."""
    if known and known.fault == "link":
        return known
    if known:
        folder = inspect(known.path)
    elif resident:
        folder = inspect(os.fspath(home.folder_of(resident.id, resident.cwd)))
    else:
        return None
    return folder if folder and folder.fault != "no-log" else None


def _refusal(home: Home, snapshot: Snapshot, item: Item) -> Problem | None:
    if snapshot.has_segments:
        return UnsupportedFormat(path="sessions/.segments", reason="newer-format")
    head, *followers = item.sessions
    for session in item.sessions:
        if unknown := snapshot.of_other_stores.get(session.id):
            return of_other_store(home, unknown)
        if session.has_trace and (problem := _unsound(home, session)):
            return problem
    if not head.has_trace:
        return SessionNotFound(sessionId=head.id)
    if not {each.owner for each in followers if each.exists} <= set(item.ids):
        return PlanChanged()  # its own header does not bear the catalog out
    closed = [each.path for each in snapshot.projects.values() if each.is_closed]
    if not head.exists and (closed or not snapshot.projects):  # its disk may not be mounted
        path = home.name_of(closed[0] if closed else home.sessions)
        return UnsupportedFormat(path=path, reason="missing")
    return None


def _unsound(home: Home, session: Session) -> Problem | None:
    # Where a disk ignores letter case, a mere mark can have the path of another session.
    folder = session.folder or inspect(os.fspath(home.folder_of(session.id, session.cwd)))
    if folder is None or folder.fault == "no-log":
        return None
    path = home.name_of(folder.path)
    if folder.fault == "unread":
        return _why_unread(home, folder)
    if folder.fault in ("newer-format", "unknown-files"):
        return UnsupportedFormat(path=path, reason=folder.fault)
    if folder.fault in ("link", "misplaced") or not folder.header:
        return SessionDamaged(path=path, reason=folder.fault)
    return None if folder.header.id == session.id else SessionDamaged(path=path, reason="misplaced")


def _why_unread(home: Home, folder: Folder) -> Problem:
    try:
        os.listdir(folder.path)
        for log in folder.logs:
            LogFile(log.path, piece=1)
    except OSError as error:
        return as_problem(home, error)
    return DiskError(reason=f"{home.name_of(folder.path)}. Try again.")
