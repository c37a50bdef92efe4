"""What an erased session may have left outside its folder, noted before its logs go."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from bridge.bin.contents import logs_of
from bridge.bin.entry import Entry
from bridge.catalog.index import Index
from bridge.catalog.reading import search_log
from bridge.contract.base import Model
from bridge.disk import files
from bridge.disk.decoding import BAD_JSON, read_json
from bridge.dsh.blobs import find_blobs, stored_digests
from bridge.dsh.folders import Log, inspect
from bridge.dsh.layout import Home
from bridge.dsh.temp import TempOutput, spill_folder_of
from bridge.log.frames import Unreadable
from bridge.state import audit
from bridge.state.reserve import with_reserve


class Leftovers(Model):
    """Candidates only: each goes if nothing else turns out to use it. It holds no words."""

    digests: set[str] = set()
    temp: set[str] = set()
    legacy_ids: set[str] = set()
    version: Literal[1] = 1

    def __bool__(self) -> bool:
        return bool(self.digests or self.temp or self.legacy_ids)


class Finder:
    """Shares one look at the temp folder and the audit trail among the families of a batch."""

    def __init__(self, home: Home, index: Index) -> None:
        self._home, self._index = home, index
        self._erased_spills: set[str] | None = None
        self.temp = TempOutput(home.temp)

    def find(self, entries: list[Entry]) -> Leftovers:
        members = [(entry, member) for entry in entries for member in entry.members]
        ids, logs = [member.id for _, member in members], list[Log]()
        for entry, member in members:
            copied = entry.receipt_of(member).exists() and inspect(str(entry.original_of(member)))
            logs += copied.logs if copied else logs_of(entry, member)
        found = Leftovers({digest for _, member in members for digest in member.uploads})
        found.legacy_ids = set(ids if self._home.legacy_cache.exists() else ())
        own_spills, quoted = set(map(spill_folder_of, ids)), set[str]()
        for log in logs:
            mentions = self._index.mentions_of(log)
            found.digests |= mentions.digests | mentions.attached
            found.temp |= mentions.command_logs & self.temp.command_logs.keys()
            quoted |= {name for name in mentions.temp if "/" in name}
            if mentions.crowded:
                with suppress(OSError, Unreadable):
                    stored = stored_digests(self._home.attachments)
                    found.digests |= search_log(log.path, stored, salvage=False)
        found.digests = set(find_blobs(self._home.attachments, found.digests))
        for folder_name in own_spills:
            found.temp |= self.temp.spilled(folder_name).keys()
        # What a deleted parent spilled was kept for this fork, and goes with it.
        for name in self.temp.find(quoted - found.temp):
            if name.partition("/")[0] in self._spills_of_erased():
                found.temp.add(name)
        return found

    def _spills_of_erased(self) -> set[str]:
        if self._erased_spills is None:
            self._erased_spills = set(map(spill_folder_of, audit.erased_ids(self._home)))
        return self._erased_spills


def note_leftovers(
    home: Home, entry_id: str, leftovers: Leftovers, make_room: Callable[[], None]
) -> None:
    """Only the first time: after a crash the logs may be gone already."""
    if not leftovers or (path := home.leftovers / f"{entry_id}.json").exists():
        return
    try:
        with_reserve(home, lambda: files.write_json(path, leftovers, one_of_many=True))
    except OSError as error:
        if not files.is_full(error):
            raise
        make_room()
        files.write_json(path, leftovers)


def noted_leftovers(home: Home) -> dict[Path, Leftovers]:
    """Of the entries that are gone. Until then their logs still exist."""
    found = {}
    for path in (home.leftovers / name for name in files.names_in(home.leftovers)):
        try:
            if not (home.bin / f"{path.stem}.purging").exists():
                found[path] = read_json(path, Leftovers)
        except BAD_JSON:
            found[path] = Leftovers()  # torn by a crash
        except OSError:
            continue
    return found
