"""The entries that are in the bin."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from bridge.bin.clock import DAY_MS, Clock, Moment
from bridge.bin.entry import MANIFEST, UNFINISHED, Entry, Member, Membership
from bridge.bin.loading import load_entry
from bridge.bin.order import Slot, slots_in
from bridge.contract.base import Notice
from bridge.contract.errors import UnreadableEntry
from bridge.contract.settings import Settings
from bridge.disk import files
from bridge.dsh.folders import Log, inspect
from bridge.dsh.layout import Home
from bridge.dsh.registry import Registry
from bridge.state.settings import settings_or_none


@dataclass
class Contents:
    """`entries` has the newest first."""

    entries: list[Entry] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)


class Bin:
    """Every method blocks. A manifest is read again only when its file has changed."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._known: dict[str, tuple[bytes | None, Entry]] = {}
        self._lock = threading.Lock()
        self._clock = Clock(home, self._latest_deletion)

    def contents(self) -> Contents:
        with self._lock:
            contents, known = Contents(), {}
            for name in files.names_in(self._home.bin):
                if name.endswith(UNFINISHED) or name.startswith("."):
                    continue
                stamp = files.stamp_at(f"{self._home.bin}{os.sep}{name}{os.sep}{MANIFEST}")
                was, entry = self._known.get(name, (None, None))
                try:
                    if not entry or entry.stage or was != stamp:
                        entry = load_entry(self._home, name)
                    known[name] = stamp, entry
                except UnreadableEntry as unreadable:
                    if files.is_folder(self._home.bin / name):
                        contents.warnings.append(unreadable.notice)
            self._known = known
        contents.entries = sorted((n for _, n in known.values()), key=_recency, reverse=True)
        return contents

    def named(self, entry_ids: Collection[str]) -> list[Entry]:
        entries = self.contents().entries if entry_ids else []
        return [entry for entry in entries if entry.id in entry_ids]

    def unfinished(self) -> list[str]:
        return [name for name in files.names_in(self._home.bin) if name.endswith(UNFINISHED)]

    def journals(self) -> list[Entry]:
        """For recovery, under the writer lock."""
        journals = []
        for name in sorted(self.unfinished()):
            with suppress(UnreadableEntry):
                journal = load_entry(self._home, name)
                # The manifest is written first and removed last: nothing else was there yet.
                if journal.is_salvaged and set(files.names_in(journal.path)) <= {MANIFEST}:
                    journal.erase()
                else:
                    journals.append(journal)
        return journals

    def now(self) -> Moment:
        return self._clock.read((settings_or_none(self._home) or Settings(bin_days=1)).bin_days)

    def deadlines(self, settings: Settings | None) -> Callable[[Entry], int | None]:
        """When each entry expires, by today's system clock."""
        if not settings or not settings.bin_expiry:
            return lambda _: None
        period = self.now().offset + settings.bin_days * DAY_MS
        return lambda entry: None if entry.is_salvaged else _recency(entry)[0] + period

    def expired(self, settings: Settings | None) -> list[Entry]:
        deadline_of, now = self.deadlines(settings), files.now_ms()
        due = ((entry, deadline_of(entry)) for entry in self.contents().entries)
        return [entry for entry, deadline in due if deadline is not None and deadline <= now]

    def _latest_deletion(self) -> int | None:
        return next((_recency(n)[0] for n in self.contents().entries if not n.is_salvaged), None)


def _recency(entry: Entry) -> tuple[int, str]:
    return entry.manifest.deleted_at - entry.manifest.clock_offset, entry.id


def logs_of(entry: Entry, member: Member) -> tuple[Log, ...]:
    """The current generation first."""
    folder = inspect(str(entry.folder_of(member)), lambda _: (None, None))
    return folder.logs if folder else ()


def binned_below(
    entries: list[Entry], only: Callable[[Member], bool] = lambda _: True
) -> Callable[[Iterable[str]], list[Entry]]:
    """Finds the entries of those who follow some sessions, but were binned by themselves.

    It gives each entry once, and none whose parent has a copy among the entries.
    """
    by_parent, copies = defaultdict(list), {each for entry in entries for each in entry.ids}
    for entry in entries:
        if only(head := entry.members[0]):
            by_parent[head.parent_id].append(entry)

    def below(ids: Iterable[str]) -> list[Entry]:
        found, parents = [], [each for each in ids if each not in copies]
        for parent in parents:
            for entry in by_parent.pop(parent, ()):
                found.append(entry)
                parents += entry.ids
        return found

    return below


@dataclass
class Places:
    """The places that binned sessions had in each workspace's list, and among the pinned."""

    workspaces: defaultdict[str, dict[str, Slot]]
    pinned: dict[str, Slot]

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> "Places":
        """Where an id has several entries, the first that is given counts."""
        places = cls(defaultdict(dict), {})
        for member in (member for entry in entries for member in entry.members):
            if member.workspace:
                places.workspaces[member.workspace.path].setdefault(
                    member.id, member.workspace.slot
                )
            if member.pinned:
                places.pinned.setdefault(member.id, member.pinned)
        return places

    def note(self, registry: Registry, leaving: list[Member]) -> None:
        """Give these members the marks and the places that they have now."""
        members = {member.id: member for member in leaving}
        for member in leaving:
            member.archived = member.id in registry.archived
        for session_id, slot in slots_in(list(registry.pinned), self.pinned, members).items():
            members[session_id].pinned = slot if session_id in registry.pinned else None
        for key in set(filter(None, map(registry.workspace_of.get, members))):
            each = registry.workspaces[key]
            slots = slots_in(each.session_ids, self.workspaces[each.path], members)
            for session_id, slot in slots.items():
                if registry.workspace_of.get(session_id) == key:
                    members[session_id].workspace = Membership(key, each.title, each.path, slot)
