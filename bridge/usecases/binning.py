"""List the bin, restore from it and purge it."""

import asyncio
from collections.abc import Callable, Collection

from bridge.contract.base import Notice
from bridge.contract.binning import (
    BinItem,
    BinListing,
    ListBin,
    PurgeBin,
    Purged,
    Restore,
    Restored,
)
from bridge.contract.browsing import Match
from bridge.contract.errors import BadRequest, ParentMissing, SessionNotFound, UnreadableSettings
from bridge.contract.text import fold, page_of
from bridge.disk import files
from bridge.removal.bin import logs_of
from bridge.removal.clock import DAY_MS
from bridge.removal.entry import Entry
from bridge.removal.finish import Outcome
from bridge.removal.plan import depths_of
from bridge.removal.purge import purge
from bridge.removal.restore import restore as restore_entries
from bridge.removal.site import Site
from bridge.state.settings import read_settings
from bridge.usecases.core import Core
from bridge.usecases.deleting import sole, tidy_after


def deadlines(site: Site, bin_days: int | None) -> Callable[[Entry], int | None]:
    """When each entry expires, by today's system clock."""
    if bin_days is None:
        return lambda _: None
    period = site.bin_time().offset + bin_days * DAY_MS
    return lambda entry: entry.manifest.deleted_at - entry.manifest.clock_offset + period


def expired_entries(site: Site, bin_days: int | None) -> list[Entry]:
    entries = site.bin.contents().entries
    deadline_of, now = deadlines(site, bin_days), files.now_ms()
    return [entry for entry in entries if (due := deadline_of(entry)) is not None and due <= now]


async def list_bin(core: Core, request: ListBin) -> BinListing:
    return await asyncio.to_thread(_listing, core.site, request)


def _listing(site: Site, request: ListBin) -> BinListing:
    contents, query = site.bin.contents(), fold(request.query)
    try:
        read_settings(site.home)
    except UnreadableSettings as paused:
        contents.warnings.append(paused.notice)
    entries, hits = contents.entries, {}
    if query:
        hits = _search(site, entries, query)
        entries = [each for each in entries if each.id in hits or query in _label(each)]
    deadline_of = deadlines(site, site.bin_days() if entries else None)

    def item(entry: Entry) -> BinItem:
        manifest, workspace = entry.manifest, entry.members[0].workspace
        match: Match | None = (
            site.catalog.index.match(*hits[entry.id], query) if entry.id in hits else None
        )
        sides = sum(member.is_side for member in entry.members[1:])
        return BinItem(
            *(entry.id, entry.session_id, manifest.title, manifest.first_prompt),
            workspace=workspace.title if workspace else None,
            subagents=len(entry.members) - 1 - sides,
            side_conversations=sides,
            bytes=entry.bytes,
            deleted_at=manifest.deleted_at,
            deleted_by=manifest.deleted_by,
            expires_at=deadline_of(entry),
            match=match,
        )

    now = files.now_ms()
    return BinListing(
        items=[item(entry) for entry in page_of(entries, request.offset, request.limit)],
        total=len(entries),
        bytes=sum(entry.bytes for entry in entries),
        expired=sum(due is not None and due <= now for due in map(deadline_of, entries)),
        warnings=contents.warnings,
    )


def _label(entry: Entry) -> str:
    manifest, workspace = entry.manifest, entry.members[0].workspace
    parts = (
        entry.session_id,
        manifest.title,
        manifest.first_prompt,
        workspace.title if workspace else None,
    )
    return "\0".join(filter(None, parts)).casefold()


def _search(site: Site, entries: list[Entry], query: str) -> dict[str, tuple[str, int]]:
    """By entry id, the log and passage in which its own conversation holds the query."""
    index = site.catalog.index
    current = {each.id: logs[0] for each in entries if (logs := logs_of(each, each.members[0]))}
    if not index.is_busy_for_long:
        index.read(list(current.values()))
    found = index.search(query)
    return {key: (log.path, found[log.path]) for key, log in current.items() if log.path in found}


def find_entry(entries: list[Entry], session_id: str, entry_id: str | None) -> Entry:
    """The newest entry that holds the session, whether as its head or as a subagent."""
    holding = [n for n in entries if entry_id in (None, n.id) and session_id in n.ids]
    if not holding:
        raise SessionNotFound(sessionId=session_id)
    return next((entry for entry in holding if entry.session_id == session_id), holding[0])


async def restore(core: Core, request: Restore) -> Restored:
    site, session_id = core.site, request.session_id
    async with core.writer.writing():
        if session_id in core.writer.stuck:
            raise core.writer.stuck[session_id]
        entries = (await asyncio.to_thread(site.bin.contents)).entries
        entry = find_entry(entries, session_id, request.entry_id)
        if entry.session_id != session_id:
            raise ParentMissing(sessionId=session_id, parentId=entry.session_id)
        outcome = sole(await restore_entries(site, [entry], core.actor))
    core.spawn(site.signal())
    return Restored(outcome.ids, outcome.needs_restart, outcome.warnings)


async def parents_first(core: Core, ids: list[str]) -> list[str]:
    entries = (await asyncio.to_thread(core.site.bin.contents)).entries
    members = {member.id: member for entry in reversed(entries) for member in entry.members}
    depths = depths_of(ids, lambda each: members[each].parent_id if each in members else None)
    return sorted(ids, key=lambda n: (depths[n], (n in members and members[n].cwd) or ""))


async def restore_sessions(
    core: Core, ids: list[str], *, announce: bool, entry_ids: Collection[str] = ()
) -> list[Outcome]:
    async with core.writer.writing():
        entries = (await asyncio.to_thread(core.site.bin.contents)).entries
        newest = {entry.session_id: entry for entry in reversed(entries)}
        named = set(entry_ids)
        newest |= {entry.session_id: entry for entry in reversed(entries) if entry.id in named}
        heads = {each: entry.session_id for entry in reversed(entries) for each in entry.ids}
        chosen = [newest[each] for each in ids if each in newest]
        outcomes = await restore_entries(core.site, chosen, core.actor, announce=announce)
    handled = {each for outcome in outcomes for each in outcome.ids}
    return outcomes + [
        Outcome([each], error=ParentMissing(sessionId=each, parentId=heads[each]))
        for each in ids
        if each in heads and each not in handled
    ]


async def purge_bin(core: Core, request: PurgeBin) -> Purged:
    site = core.site
    ways = (
        request.session_ids is not None,
        request.entry_ids is not None,
        request.expired,
        request.all,
    )
    if sum(ways) != 1:
        raise BadRequest(reason="give one of sessionIds, entryIds, expired and all")

    warnings: list[Notice] = []

    def choose() -> list[Entry]:
        if request.expired:
            settings = read_settings(site.home)
            entries = expired_entries(site, settings.bin_days if settings.bin_expiry else None)
        else:
            sessions, named = set(request.session_ids or ()), set(request.entry_ids or ())
            contents = site.bin.contents()
            warnings.extend(contents.warnings if request.all else ())
            entries = [
                n
                for n in contents.entries
                if request.all or n.session_id in sessions or n.id in named
            ]
        return entries

    async with core.writer.writing():
        outcomes = await purge(site, await asyncio.to_thread(choose), core.actor)
    after = await tidy_after(core, wait=any(outcome.has_leftovers for outcome in outcomes))
    if outcomes:
        await site.signal()
    for outcome in outcomes:
        if outcome.error:
            raise outcome.error
    return Purged(
        purged=[outcome.ids[0] for outcome in outcomes],
        freed_bytes=sum(outcome.freed_bytes for outcome in outcomes) + after.freed_bytes,
        warnings=warnings + [n for each in outcomes for n in each.warnings] + after.warnings,
    )
