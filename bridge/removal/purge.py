"""Erase entries of the bin for good."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Iterable

from bridge.contract.base import Actor
from bridge.disk import files
from bridge.dsh.host.base import require
from bridge.removal.entry import Entry
from bridge.removal.finish import Outcome, Work, finish
from bridge.removal.plan import Along, goes_along
from bridge.removal.site import Site


def binned_below(
    entries: list[Entry], ids: Iterable[str], along: Along = "everything"
) -> list[Entry]:
    """The entries of sessions that would go along with these, but were binned by themselves."""
    by_parent = defaultdict(list)
    for entry in entries:
        if goes_along(along, is_side=entry.members[0].is_side):
            by_parent[entry.members[0].parent_id].append(entry)
    below, parents = [], list(ids)
    for parent in parents:
        for entry in by_parent.pop(parent, ()):
            below.append(entry)
            parents += entry.ids
    return below


async def purge(site: Site, entries: list[Entry], actor: Actor) -> list[Outcome]:
    """Under the writer lock. Their binned subagents go too, and have outcomes of their own."""
    outcomes = await _purge(site, entries, actor)
    return outcomes + await purge_below(site, outcomes, actor)


async def purge_below(
    site: Site, erased: list[Outcome], actor: Actor, along: Along = "everything"
) -> list[Outcome]:
    """A subagent follows its parent, and without it could never be restored."""
    entries = (await asyncio.to_thread(site.bin.contents)).entries
    ids = {each for outcome in erased if not outcome.error for each in outcome.ids}
    if not binned_below(entries, ids, along):
        return []
    ids -= (await site.catalog.refresh()).by_id.keys()
    ids -= {each for entry in entries for each in entry.ids}
    return await _purge(site, binned_below(entries, ids, along), actor)


async def _purge(site: Site, entries: list[Entry], actor: Actor) -> list[Outcome]:
    work: Work = [(entry, Outcome(entry.ids)) for entry in entries]
    if work:
        await require(site.host, "removing")
        await asyncio.to_thread(_commit, site, entries, actor)
        await finish(site, work, announce=False)
    return [outcome for _, outcome in work]


def _commit(site: Site, entries: list[Entry], actor: Actor) -> None:
    for entry in entries:
        entry.enter(".purging")
        entry.manifest.deleted_by = actor
    files.sync([site.home.bin])
    site.catalog.index.moved(
        {
            os.fspath(entry.folder_of(member, "")): os.fspath(entry.folder_of(member))
            for entry in entries
            for member in entry.members
        }
    )
