"""The entries that are in the bin."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from bridge.contract.base import Notice
from bridge.contract.errors import UnreadableEntry
from bridge.disk import files
from bridge.dsh.folders import Log, inspect
from bridge.dsh.layout import Home
from bridge.removal.entry import UNFINISHED, Entry, Member
from bridge.removal.order import Slot


@dataclass
class Contents:
    """`entries` has the newest first."""

    entries: list[Entry] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)


class Bin:
    """A manifest does not change while its entry is in the bin, so each is read once."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._known: dict[str, Entry] = {}
        self._lock = threading.Lock()

    def contents(self) -> Contents:
        with self._lock:
            contents, known = Contents(), {}
            for name in files.names_in(self._home.bin):
                if name.endswith(UNFINISHED) or name.startswith("."):
                    continue
                entry = self._known.get(name)
                try:
                    known[name] = (
                        Entry.load(self._home, name) if not entry or entry.stage else entry
                    )
                except UnreadableEntry as unreadable:
                    if files.is_folder(self._home.bin / name):
                        contents.warnings.append(unreadable.notice)
            self._known = known
        contents.entries = sorted(known.values(), key=_recency, reverse=True)
        return contents

    def unfinished(self) -> list[str]:
        return [name for name in files.names_in(self._home.bin) if name.endswith(UNFINISHED)]


def _recency(entry: Entry) -> tuple[int, str]:
    return entry.manifest.deleted_at - entry.manifest.clock_offset, entry.id


def logs_of(entry: Entry, member: Member) -> tuple[Log, ...]:
    """The current generation first."""
    folder = inspect(str(entry.folder_of(member)), lambda _: (None, None))
    return folder.logs if folder else ()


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
