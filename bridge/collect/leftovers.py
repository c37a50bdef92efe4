"""What an erased session may have left outside its folder, noted before its logs go."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal

from bridge.bin.contents import logs_of
from bridge.bin.entry import Entry
from bridge.catalog.index import Index
from bridge.catalog.reading import search_log
from bridge.collect.aliases import given_by
from bridge.contract.base import Model
from bridge.disk import files
from bridge.disk.decoding import BAD_JSON, read_json
from bridge.dsh.blobs import find_blobs, stored_digests
from bridge.dsh.folders import Log, inspect
from bridge.dsh.layout import Home
from bridge.dsh.originals import kept_by_originals
from bridge.dsh.temp import TempOutput, spill_folder_of
from bridge.log.frames import Unreadable
from bridge.log.mentions import Mentions
from bridge.state import audit
from bridge.state.reserve import with_reserve


class Leftovers(Model):
    """Candidates only: each goes if nothing else turns out to use it. It holds no words."""

    digests: set[str] = set()
    temp: set[str] = set()
    legacy_ids: set[str] = set()
    aliases: set[str] = set()  # of `digests`, by their keys
    version: Literal[1] = 1

    def __bool__(self) -> bool:
        return bool(self.digests or self.temp or self.legacy_ids)


class Finder:
    """Shares one look at the temp folder and the audit trail among the families of a batch."""

    def __init__(self, home: Home, index: Index) -> None:
        self._home, self._index = home, index
        self.left_to_original: dict[str, Path] = {}  # by id, the folder there of the same session

    def find(self, entries: list[Entry]) -> Leftovers:
        ids = {each for entry in entries for each in entry.ids}
        logs, unsent = _logs_in(entries), _unsent_in(entries)
        mentions = self._mentions(logs)
        digests = self._stored(mentions.digests | unsent)
        legacy_ids = ids if self._home.legacy_cache.exists() else set()
        temp = self._temp_of(ids, mentions)
        if temp and (shared := ids & self._in_originals.keys()):
            self.left_to_original |= {each: self._in_originals[each] for each in shared}
            temp = set()
        return Leftovers(digests, temp, legacy_ids, given_by(self._home, logs, digests, unsent))

    def uploads(self, entry: Entry) -> set[str]:
        return self._stored(self._mentions(_logs_in([entry])).digests | _unsent_in([entry]))

    def _mentions(self, logs: list[Log]) -> Mentions:
        found = Mentions()
        for log in logs:
            mentions = self._index.mentions_of(log)
            found.digests |= mentions.digests | mentions.attached
            found.temp |= mentions.temp
            found.command_logs |= mentions.command_logs
            if mentions.crowded:
                with suppress(OSError, Unreadable):
                    stored = stored_digests(self._home.attachments)
                    found.digests |= search_log(log.path, stored, salvage=False)
        return found

    def _stored(self, digests: set[str]) -> set[str]:
        return set(find_blobs(self._home.attachments, digests))

    def _temp_of(self, ids: set[str], mentions: Mentions) -> set[str]:
        temp = self._temp
        found = {name for each in ids for name in temp.spilled(spill_folder_of(each))}
        found |= self._ownerless(mentions.temp - found)
        noticed = set(mentions.command_logs)
        with suppress(OSError):  # a result that cannot be read must not hold the delete up
            noticed |= temp.noticed_in(found)
        return found | self._ownerless(noticed - found) | (noticed & temp.command_logs.keys())

    def _ownerless(self, names: set[str]) -> set[str]:
        """What a deleted parent spilled was kept for its fork, and goes with that."""
        owners = {name: self._temp.owner_of(name) for name in self._temp.find(names)}
        return {name for name, owner in owners.items() if owner and owner in self._erased}

    @cached_property
    def _temp(self) -> TempOutput:
        return TempOutput(self._home.temp)

    @cached_property
    def _erased(self) -> set[str]:
        return set(map(spill_folder_of, audit.erased_ids(self._home) - self._in_originals.keys()))

    @cached_property
    def _in_originals(self) -> dict[str, Path]:
        return kept_by_originals(self._home)


def _logs_in(entries: list[Entry]) -> list[Log]:
    logs = list[Log]()
    for entry in entries:
        for member in entry.members:
            copied = entry.receipt_of(member).exists() and inspect(str(entry.original_of(member)))
            logs += copied.logs if copied else logs_of(entry, member)
    return logs


def _unsent_in(entries: list[Entry]) -> set[str]:
    return {digest for entry in entries for member in entry.members for digest in member.uploads}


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
