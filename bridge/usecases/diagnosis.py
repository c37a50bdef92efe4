"""DSH's view beside the disk's."""

import asyncio
import functools
import platform
from contextlib import suppress
from typing import Literal, get_args

from bridge.catalog.catalog import Catalog
from bridge.catalog.references import require_known_store
from bridge.catalog.snapshot import Snapshot
from bridge.collect.leftover_collector import LeftoverCollector
from bridge.contract.base import Notice
from bridge.contract.cleaning import Diagnose, Diagnosis, Feature, IndexState, MissingAttachment
from bridge.contract.errors import HomeShared, Problem
from bridge.dsh.blobs import is_image_of_type, stored_digests
from bridge.dsh.host.base import About, Host
from bridge.dsh.layout import Home
from bridge.dsh.registry import read_registry
from bridge.engine.lock import WriterLock
from bridge.package import version
from bridge.state.services import other_services
from bridge.state.settings import read_settings
from bridge.usecases.anonymous import anonymous
from bridge.usecases.cleaning import Cleaning
from bridge.usecases.unknown import find_unknown


async def diagnose(
    home: Home,
    host: Host,
    catalog: Catalog,
    lock: WriterLock,
    leftovers: LeftoverCollector,
    cleaning: Cleaning,
    _: Diagnose,
) -> Diagnosis:
    """It answers whatever is broken, since that is when it is asked."""
    problems: list[Problem] = [*dict.fromkeys(lock.stuck.values())]
    kind: Literal["live", "stopped", "unreachable"] = host.kind
    try:
        about, residents = await host.about(), await host.residents()
    except Problem as problem:
        kind, about, residents = "unreachable", About(), {}
        problems.append(problem)
    view = await catalog.view(residents.values())
    snapshot = view.snapshot
    archived = await asyncio.to_thread(_check, home, catalog, snapshot, problems)
    unknown = await find_unknown(home, host, snapshot, residents)
    problems += [each.problem for each in unknown]
    off = {*about.features_off, *(feature for each in unknown for feature in each.stops)}
    problems += filter(None, [catalog.index.trouble])
    missing, damaged = await asyncio.to_thread(_from_index, home, catalog, snapshot)
    with suppress(Problem, OSError):  # with no scan to agree with, the index's count stands
        damaged = await cleaning.count_damaged() if view.complete else damaged
    ours = {"bridge": await asyncio.to_thread(version), "python": platform.python_version()}
    notices: list[Notice] = []
    for notice in (*(n.notice for n in problems), leftovers.held, leftovers.unscrubbed):
        if notice and notice not in notices:
            notices.append(notice)
    return Diagnosis(
        host=kind,
        on_disk_count=len(snapshot.by_id),
        in_memory_count=len(residents),
        archived=archived,
        in_memory_not_on_disk=[each for each in residents if each not in snapshot.by_id],
        versions={
            **ours,
            "platform": f"{platform.system()} {platform.release()}",
            **about.versions,
        },
        capabilities=about.capabilities,
        missing_capabilities=[name for name, there in about.capabilities.items() if not there],
        features_off=[each for each in get_args(Feature) if each in off],
        index=IndexState(view.complete, view.progress, damaged),
        missing_attachments=missing,
        problems=[anonymous(home, notice) for notice in notices],
    )


def _check(home: Home, catalog: Catalog, snapshot: Snapshot, problems: list[Problem]) -> list[str]:
    """Adds to the problems, and returns the archive set."""
    problems += [HomeShared(pid=service.pid) for service in other_services(home)]
    archived: list[str] = []
    try:
        archived += (registry := read_registry(home)).archived
        if registry.marked():
            require_known_store(catalog, snapshot)
    except Problem as problem:
        problems.append(problem)
    try:
        read_settings(home)
    except Problem as problem:
        problems.append(problem)
    return archived


def _from_index(
    home: Home, catalog: Catalog, snapshot: Snapshot
) -> tuple[list[MissingAttachment], int]:
    stored, known = stored_digests(home.attachments), catalog.index.facts
    is_sound = functools.cache(functools.partial(is_image_of_type, home.attachments))
    missing, damaged = [], 0
    for session_id, folder in snapshot.by_id.items():
        facts = known.get(folder.logs[0].path) if folder.logs else None
        damaged += bool(folder.fault or (facts and facts.damage))
        kinds = dict(facts.images if facts else ())
        for digest in facts.attached if facts else ():
            if digest not in stored or not is_sound(digest, kinds.get(digest, "")):
                missing.append(MissingAttachment(session_id, digest))
    return missing, damaged
