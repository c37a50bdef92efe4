"""Work out what a removal would take. It only reads, and serves the dry run and the deed alike."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from bridge.catalog.references import of_other_store
from bridge.catalog.snapshot import Snapshot
from bridge.contract.base import Notice
from bridge.contract.errors import (
    DescendantsActive,
    Problem,
    RunningWork,
    SessionDamaged,
    UnsupportedFormat,
)
from bridge.dsh.folders import Folder, inspect
from bridge.dsh.host.base import Resident
from bridge.dsh.layout import Home
from bridge.dsh.records import RecordFiles
from bridge.dsh.registry import Registry
from bridge.dsh.reminders import Task, read_reminders
from bridge.dsh.stores import UnknownRow
from bridge.removal.site import Site

# What goes along with a chosen session. A side conversation holds a copy of its history.
Along = Literal["everything", "side-conversations", "nothing"]


def goes_along(along: Along, *, is_side: bool) -> bool:
    return along == "everything" or (along == "side-conversations" and is_side)


def along_when(*, keep_subagents: bool) -> Along:
    return "side-conversations" if keep_subagents else "everything"


@dataclass
class Target:
    """One session, by whatever is left of it. `folder` was read from the disk for this plan."""

    id: str
    folder: Folder | None
    resident: Resident | None
    records: list[Path]
    reminders: dict[str, Task]
    marked: bool
    is_side: bool
    unknown_rows: list[UnknownRow]  # they name it, and will stay
    work: list[str] = field(default_factory=list)

    @property
    def exists(self) -> bool:
        return bool(self.folder or self.resident)

    @property
    def has_trace(self) -> bool:
        return bool(self.exists or self.records or self.reminders or self.marked)

    @property
    def bytes(self) -> int:
        return self.folder.bytes if self.folder else 0

    @property
    def origin(self) -> tuple[str | None, int, str | None]:
        """Its working directory, creation time and owner."""
        known = (self.folder and self.folder.header) or self.resident
        return (known.cwd, known.created_at, known.owner) if known else (None, 0, None)


@dataclass
class Family:
    """A chosen session, first, and the sessions that go with it, parents first."""

    members: list[Target]
    refusal: Problem | None = None

    @property
    def head(self) -> Target:
        return self.members[0]

    @property
    def ids(self) -> list[str]:
        return [member.id for member in self.members]

    @property
    def bytes(self) -> int:
        return sum(member.bytes for member in self.members)

    @property
    def side_conversations(self) -> int:
        return sum(member.is_side for member in self.members[1:])

    @property
    def warnings(self) -> list[Notice]:
        return [row.problem.notice for member in self.members for row in member.unknown_rows]

    @property
    def work(self) -> list[str]:
        return sorted({kind for member in self.members for kind in member.work})

    @property
    def busy(self) -> Problem | None:
        """The blocker that `force` lifts."""
        if not self.work:
            return None
        is_own = set(self.head.work) - {"subagent"}
        return (RunningWork if is_own else DescendantsActive)(
            sessionId=self.head.id, work=self.work
        )


@dataclass
class Plan:
    families: list[Family]
    snapshot: Snapshot
    registry: Registry
    along: Along

    @cached_property
    def ids(self) -> list[str]:
        return [member.id for family in self.families for member in family.members]


async def plan_removal(site: Site, ids: Iterable[str], along: Along = "everything") -> Plan:
    residents = await site.host.residents()
    snapshot = await site.catalog.refresh()
    plan = await asyncio.to_thread(_plan, site, [*ids], snapshot, residents, along)
    owners = {resident.owner for resident in residents.values()}
    members = (member for family in plan.families for member in family.members)
    awake = {member.id: member for member in members if member.resident or member.id in owners}
    for session_id, work in (await site.host.activity(awake)).items():
        awake[session_id].work = [kind for kind in work if kind != "schedule"]
    return plan


def _plan(
    site: Site, ids: list[str], snapshot: Snapshot, residents: dict[str, Resident], along: Along
) -> Plan:
    home, registry = site.home, site.registry.read()
    reminders, records = read_reminders(home), RecordFiles(home)
    in_memory = defaultdict(list)
    for resident in residents.values():
        if resident.owner:
            in_memory[resident.owner].append(resident.id)

    def target(session_id: str) -> Target:
        folder = _folder_now(home, snapshot.by_id.get(session_id), residents.get(session_id))
        return Target(
            session_id,
            folder,
            residents.get(session_id),
            records.of(session_id),
            reminders.of(session_id),
            registry.marks(session_id),
            is_side(session_id),
            [row for row in (*registry.unknown, *reminders.unknown) if row.names(session_id)],
        )

    def is_side(session_id: str) -> bool:
        resident = residents.get(session_id)
        return snapshot.is_side(session_id) or bool(resident and resident.origin == "side")

    def follows(session_id: str) -> bool:
        return goes_along(along, is_side=is_side(session_id))

    def owner_of(session_id: str) -> str | None:
        resident = residents.get(session_id)
        return snapshot.owner_of(session_id) or (resident.owner if resident else None)

    chosen, taken, families = dict.fromkeys(ids), set[str](), []
    # Heads before those that they may take along, so that nothing is planned twice.
    depths = depths_of(chosen, owner_of)
    for session_id in sorted(chosen, key=lambda each: depths.get(each, 0)):
        if session_id not in taken:
            below = snapshot.descendants(session_id, in_memory, follows)
            family = Family([target(each) for each in (session_id, *below) if each not in taken])
            family.refusal = _refusal(home, snapshot, family)
            taken.update(family.ids)
            families.append(family)
    return Plan(families, snapshot, registry, along)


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
    """The index never authorises a removal: the header is read again."""
    if known and known.fault == "link":
        return known
    if known:
        folder = inspect(known.path)
    elif resident:
        folder = inspect(os.fspath(home.folder_of(resident.id, resident.cwd)))
    else:
        return None
    return folder if folder and folder.fault != "no-log" else None


def _refusal(home: Home, snapshot: Snapshot, family: Family) -> Problem | None:
    if snapshot.has_segments:
        return UnsupportedFormat(path="sessions/.segments", reason="newer-format")
    for member in family.members:
        if unknown := snapshot.of_other_stores.get(member.id):
            return of_other_store(home, unknown)
        if not member.has_trace:
            continue
        # Where a disk ignores letter case, a mere mark can have the path of another session.
        folder = member.folder or inspect(os.fspath(home.folder_of(member.id, member.origin[0])))
        if folder is None or folder.fault == "no-log":
            continue
        path = home.name_of(folder.path)
        if folder.fault in ("newer-format", "unknown-files"):
            return UnsupportedFormat(path=path, reason=folder.fault)
        if folder.fault in ("link", "misplaced") or not folder.header:
            return SessionDamaged(path=path, reason=folder.fault)
        if folder.header.id != member.id:
            return SessionDamaged(path=path, reason="misplaced")
    if not family.head.exists and family.head.has_trace:
        # Its log may be on a disk that is not mounted.
        closed = [each.path for each in snapshot.projects.values() if each.is_closed]
        if closed or not snapshot.projects:
            path = home.name_of(closed[0] if closed else home.sessions)
            return UnsupportedFormat(path=path, reason="missing")
    return None
