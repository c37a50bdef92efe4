"""What this DSH has that we do not know, and what each such thing costs."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, get_args

from bridge.catalog.snapshot import Snapshot
from bridge.contract.cleaning import Feature
from bridge.contract.errors import Problem, UnknownData, UnsupportedFormat
from bridge.disk import files
from bridge.dsh.host.base import Host, Resident
from bridge.dsh.layout import Home
from bridge.dsh.registry import read_registry
from bridge.dsh.reminders import read_reminders
from bridge.log.header import FOLLOWERS

MAX_EXAMPLES = 10  # of each kind

_EVERYTHING: tuple[Feature, ...] = get_args(Feature)


class Unknown(NamedTuple):
    problem: Problem
    stops: tuple[Feature, ...] = ()


async def find_unknown(
    home: Home, host: Host, snapshot: Snapshot, residents: dict[str, Resident]
) -> list[Unknown]:
    found = await asyncio.to_thread(lambda: [*_in_stores(home), *_in_folders(snapshot)])
    odd = (each.id for each in residents.values() if not each.is_understood)
    found += [Unknown(UnknownData(what=f"sessions: {n}")) for n in islice(odd, MAX_EXAMPLES)]
    with suppress(Problem):  # a DSH that cannot be asked is named already
        if residents and (doubt := (await host.unsent_uploads()).doubt):
            found.append(Unknown(doubt, ("freeingUploads",)))
    return found


def _in_stores(home: Home) -> Iterator[Unknown]:
    try:
        yield from (Unknown(row.problem) for row in read_registry(home).unknown[:MAX_EXAMPLES])
    except Problem as unreadable:
        yield Unknown(unreadable, _EVERYTHING)
    try:
        yield from (Unknown(n.problem) for n in read_reminders(home).unknown[:MAX_EXAMPLES])
    except Problem as unreadable:
        yield Unknown(unreadable, tuple(each for each in _EVERYTHING if each != "freeingUploads"))


def _in_folders(snapshot: Snapshot) -> Iterator[Unknown]:
    """By id, since a folder's path would give away the project's."""
    if snapshot.has_segments:
        problem = UnsupportedFormat(path="sessions/.segments", reason="newer-format")
        yield Unknown(problem, _EVERYTHING)
    newer = ((n, folder) for n, folder in snapshot.by_id.items() if folder.fault == "newer-format")
    for session_id, folder in islice((*snapshot.of_other_stores.items(), *newer), MAX_EXAMPLES):
        names = ", ".join(sorted(files.names_in(folder.path))[:MAX_EXAMPLES])
        yield Unknown(UnknownData(what=f"sessions: {session_id} ({names})"), ("freeingUploads",))
    origins = {folder.header.origin for folder in snapshot.by_id.values() if folder.header}
    for origin in sorted(filter(None, origins - FOLLOWERS))[:MAX_EXAMPLES]:
        yield Unknown(UnknownData(what=f"sessions: origin {origin[:40]}"))
