"""DSH's view beside the disk's."""

import asyncio
import functools
import os
import platform
from typing import Literal, get_args

from bridge.catalog.references import require_known_store
from bridge.catalog.snapshot import Snapshot
from bridge.contract.base import Notice
from bridge.contract.cleaning import Diagnose, Diagnosis, Feature, IndexState, MissingAttachment
from bridge.contract.errors import HomeShared, Problem
from bridge.dsh.blobs import is_image_of_type, stored_digests
from bridge.dsh.host.base import About
from bridge.package import version
from bridge.removal.site import Site
from bridge.state.services import other_services
from bridge.state.settings import read_settings
from bridge.usecases.core import Core
from bridge.usecases.unknown import find_unknown


async def diagnose(core: Core, _: Diagnose) -> Diagnosis:
    """It answers whatever is broken, since that is when it is asked."""
    site = core.site
    problems: list[Problem] = [*dict.fromkeys(core.writer.stuck.values())]
    kind: Literal["live", "stopped", "unreachable"] = site.host.kind
    try:
        about, residents = await site.host.about(), await site.host.residents()
    except Problem as problem:
        kind, about, residents = "unreachable", About(), {}
        problems.append(problem)
    view = await site.catalog.view(residents.values())
    snapshot = view.snapshot
    archived = await asyncio.to_thread(_check, site, snapshot, problems)
    unknown = await find_unknown(site, snapshot, residents)
    problems += [each.problem for each in unknown]
    off = {*about.features_off, *(feature for each in unknown for feature in each.stops)}
    missing, damaged = await asyncio.to_thread(_from_index, site, snapshot)
    ours = {"bridge": await asyncio.to_thread(version), "python": platform.python_version()}
    notices: list[Notice] = []
    for notice in (*(n.notice for n in problems), core.afterwork.held, core.afterwork.unscrubbed):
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
        problems=[_without_home(site, notice) for notice in notices],
    )


def _check(site: Site, snapshot: Snapshot, problems: list[Problem]) -> list[str]:
    """Adds to the problems, and returns the archive set."""
    problems += [HomeShared(pid=service.pid) for service in other_services(site.home)]
    archived: list[str] = []
    try:
        archived += (registry := site.registry.read()).archived
        if registry.marked():
            require_known_store(site.catalog, snapshot)
    except Problem as problem:
        problems.append(problem)
    try:
        read_settings(site.home)
    except Problem as problem:
        problems.append(problem)
    return archived


def _from_index(site: Site, snapshot: Snapshot) -> tuple[list[MissingAttachment], int]:
    stored, known = stored_digests(site.home.attachments), site.catalog.index.facts
    is_sound = functools.cache(functools.partial(is_image_of_type, site.home.attachments))
    missing, damaged = [], 0
    for session_id, folder in snapshot.by_id.items():
        facts = known.get(folder.logs[0].path) if folder.logs else None
        damaged += bool(folder.fault or (facts and facts.damage))
        kinds = dict(facts.images if facts else ())
        for digest in facts.attached if facts else ():
            if digest not in stored or not is_sound(digest, kinds.get(digest, "")):
                missing.append(MissingAttachment(session_id, digest))
    return missing, damaged


def _without_home(site: Site, notice: Notice) -> Notice:
    """A home's path has the user's name in it."""

    def short(value: object) -> object:
        return (
            value.replace(os.fspath(site.home.root), "<home>") if isinstance(value, str) else value
        )

    details = {name: short(value) for name, value in notice.details.items()}
    return Notice(notice.code, str(short(notice.message)), details)
