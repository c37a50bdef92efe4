"""Which attachments and temp files anything in the home still refers to."""

import asyncio
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from bridge.catalog.catalog import Catalog
from bridge.catalog.index import Index
from bridge.catalog.reading import search_log
from bridge.catalog.snapshot import Snapshot
from bridge.contract.base import Notice
from bridge.contract.errors import Problem, UnreadableLog, UnreadArchive, UnsupportedFormat
from bridge.disk import files
from bridge.dsh.elsewhere import look_elsewhere, named_in_stores
from bridge.dsh.folders import Folder, Log
from bridge.dsh.layout import Home
from bridge.log.frames import Unreadable
from bridge.log.header import LOG_SUFFIXES, NEWEST_FORMAT, generation_of, is_compressed
from bridge.state.settings import read_settings

PURGING = ".purging"


@dataclass
class Census:
    """Every log anywhere in the home. `outside` has those that are in no session's folder."""

    snapshot: Snapshot
    outside: list[Log]
    doubts: list[Problem] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)

    @cached_property
    def logs(self) -> list[Log]:
        return self.snapshot.logs + self.outside


async def take_census(catalog: Catalog, only: list[str] | None = None) -> Census:
    """Of the session folders that are known already, it looks again at all, or `only` these."""
    snapshot = await (catalog.sweep() if only is None else catalog.refresh(only))
    return await asyncio.to_thread(_look_around, catalog, snapshot)


def _look_around(catalog: Catalog, snapshot: Snapshot) -> Census:
    home, doubts = catalog.home, []
    further = [os.fspath(home.bin / name) for name in files.names_in(home.bin)]
    further = [path for path in further if not path.endswith(PURGING) and os.path.isdir(path)]
    further += [folder.path for folder in snapshot.folders() if folder.nested]
    try:
        further += map(home.typed, read_settings(home).extra_log_folders)
    except Problem as unreadable:
        doubts.append(unreadable)
    doubts += [of_other_store(home, each) for each in snapshot.of_other_stores.values()]
    if patch := home.unreported_root():
        doubts.append(UnsupportedFormat(path=home.name_of(patch), reason="missing"))
    found = look_elsewhere(home, further)
    known = {log.path for log in snapshot.logs} if found.logs else ()
    outside = {log.path: log for log in found.logs if log.path not in known}
    for path in stray_logs(snapshot):
        try:
            outside[path] = Log.of(path, os.stat(path))
        except OSError:
            found.closed.append(path)
    found.closed += [project.path for project in snapshot.projects.values() if project.is_closed]
    found.closed += [
        each.path
        for each in snapshot.faulty
        if each.fault == "unread" or (each.fault == "link" and not each.logs)
    ]
    doubts += [UnreadableLog(path=home.name_of(path)) for path in found.closed]
    warnings = [UnreadArchive(path=home.name_of(path)).notice for path in found.archives]
    return Census(snapshot, list(outside.values()), doubts, warnings)


def of_other_store(home: Home, folder: Folder) -> Problem:
    return UnsupportedFormat(path=home.name_of(folder.path), reason="unknown-files")


def stray_logs(snapshot: Snapshot) -> list[str]:
    """Logs that lie directly in a project folder. One is enough to break DSH's whole list."""
    others = (path for project in snapshot.projects.values() for path in project.others)
    return [path for path in others if path.endswith(LOG_SUFFIXES)]


def unreadable_logs(catalog: Catalog, logs: Iterable[Log]) -> list[Log]:
    """After the logs were read. What the user has set aside counts as far as it decodes."""
    home = catalog.home
    set_aside, of_dsh = (
        f"{home.set_aside}{os.sep}",
        (f"{home.sessions}{os.sep}", f"{home.bin}{os.sep}"),
    )

    def is_unreadable(log: Log) -> bool:
        if (facts := catalog.index.facts.get(log.path)) is None:
            return True
        if not facts.unreadable or not log.size or log.path.startswith(set_aside):
            return False
        # Plain text with no header of DSH's is somebody's file that merely has a log's name.
        return bool(facts.header) or is_compressed(log.path) or log.path.startswith(of_dsh)

    return [log for log in logs if is_unreadable(log) and os.path.exists(log.path)]


async def referenced(
    catalog: Catalog, wanted: set[str], only: list[str] | None = None
) -> tuple[set[str], list[Notice]]:
    """Those of the names that any log or store holds. It raises if that cannot be told."""
    for _ in range(3):
        census = await take_census(catalog, only)
        await catalog.read(census.logs)
        try:
            return await asyncio.to_thread(referenced_in, catalog, census, wanted), census.warnings
        except FileNotFoundError:
            only = None  # something moved while we looked
    raise UnreadableLog(path=catalog.home.name_of(catalog.home.index))


def referenced_in(catalog: Catalog, census: Census, wanted: set[str]) -> set[str]:
    home, index, logs = catalog.home, catalog.index, census.logs
    require_known_store(catalog, census.snapshot)
    for doubt in census.doubts:
        raise doubt
    for log in (*(log for each in census.snapshot.faulty for log in each.logs), *census.outside):
        if (generation_of(os.path.basename(log.path)) or 0) > NEWEST_FORMAT:
            raise UnsupportedFormat(path=home.name_of(log.path), reason="newer-format")
    for log in unreadable_logs(catalog, logs):
        raise UnreadableLog(path=home.name_of(log.path))
    for log in logs:
        if not index.fresh(log):
            os.stat(log.path)  # one that has gone may have moved to where we had looked already
    found, crowded = set[str](), []
    try:
        for path, mentions in index.mentions(log.path for log in logs):
            found |= mentions.among(wanted)
            if mentions.crowded:
                crowded.append(path)
        for path in crowded:  # afterwards, since the index is locked until then
            if left := wanted - found:
                found |= _ask_the_log(home, path, left)
    except FileNotFoundError:
        raise
    except OSError as error:
        raise UnreadableLog(path=home.name_of(error.filename or home.sessions)) from error
    return found | named_in_stores(home, wanted - found)


def _ask_the_log(home: Home, path: str, wanted: set[str]) -> set[str]:
    is_set_aside = path.startswith(os.fspath(home.set_aside))
    try:
        return search_log(path, wanted, salvage=is_set_aside)
    except Unreadable:
        if is_set_aside:
            return set()
        raise UnreadableLog(path=home.name_of(path)) from None


def plainly_used(index: Index, wanted: set[str]) -> set[str]:
    """By any log that the index knows. It may say "keep", and never "erase"."""
    with suppress(OSError):
        return _used_by(index, list(index.facts), wanted)
    return set()


def own_uploads(index: Index, log_paths: Collection[str]) -> set[str] | None:
    """The digests that these logs mention and no other known log does. None: it cannot tell."""
    if (known := set(index.facts)).issuperset(log_paths):
        with suppress(OSError):
            digests = {digest for _, each in index.mentions(log_paths) for digest in each.digests}
            return digests - _used_by(index, known.difference(log_paths), digests)
    return None


def _used_by(index: Index, paths: Iterable[str], wanted: set[str]) -> set[str]:
    found = ((path, each.among(wanted)) for path, each in index.mentions(paths if wanted else ()))
    return {name for path, names in found if names and os.path.exists(path) for name in names}


def require_known_store(catalog: Catalog, snapshot: Snapshot) -> None:
    """An unmounted disk must never look like a home in which nothing is used."""
    sessions = catalog.home.name_of(catalog.home.sessions)
    if snapshot.has_segments:
        raise UnsupportedFormat(path=f"{sessions}/.segments", reason="newer-format")
    if not snapshot.exists:
        raise UnsupportedFormat(path=sessions, reason="missing")
