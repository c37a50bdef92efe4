"""List and search the bin."""

import asyncio
import os
from collections import defaultdict

from bridge.bin.contents import Bin, Contents, logs_of
from bridge.bin.entry import Entry, Member
from bridge.catalog.catalog import Catalog
from bridge.catalog.searching import Found, Search
from bridge.contract.binning import (
    BinItem,
    BinListing,
    ListBin,
)
from bridge.contract.errors import Unfinished, UnreadableSettings
from bridge.contract.text import page_of
from bridge.disk import files
from bridge.dsh.layout import Home
from bridge.engine.lock import WriterLock
from bridge.matching.query import Query
from bridge.state.settings import read_settings
from bridge.usecases.finding import find, key_of, subjects_in_bin


async def list_bin(
    home: Home, catalog: Catalog, bin: Bin, lock: WriterLock, request: ListBin
) -> BinListing:
    contents, query = (
        await catalog.query(bin.contents),
        Query(request.query, request.mode, request.kinds),
    )
    search, found = catalog.search_for(query) if query else None, Found({}, 0)
    if search:
        subjects = await catalog.query(lambda: subjects_in_bin(catalog, query, contents.entries))
        found = await find(catalog, search, subjects)
    listing = await catalog.query(
        lambda: _listing(home, catalog, bin, request, contents, search, found)
    )
    if not lock.has_recovered:  # until then these are neither in their places nor in the bin
        for name in await asyncio.to_thread(bin.unfinished):
            listing.warnings.append(Unfinished(sessionId=name, reason="it waits its turn").notice)
    return listing


def _listing(
    home: Home,
    catalog: Catalog,
    bin: Bin,
    request: ListBin,
    contents: Contents,
    search: Search | None,
    found: Found,
) -> BinListing:
    logs, uploads = indexed_logs(catalog, contents.entries), catalog.sizes.uploads()
    settings = None
    try:
        settings = read_settings(home)
    except UnreadableSettings as paused:
        contents.warnings.append(paused.notice)

    def matched(entry: Entry) -> Member | None:
        return next((each for each in entry.members if key_of(entry, each) in found.hits), None)

    entries = list(filter(matched, contents.entries)) if search else contents.entries
    deadline_of = bin.deadlines(settings if entries else None)

    def item(entry: Entry) -> BinItem:
        manifest, workspace = entry.manifest, entry.members[0].workspace
        member = matched(entry)
        sides = sum(each.is_side for each in entry.members[1:])
        return BinItem(
            *(entry.id, entry.session_id, manifest.title, manifest.first_prompt),
            workspace=workspace.title if workspace else None,
            subagents=len(entry.members) - 1 - sides,
            side_conversations=sides,
            bytes=entry.bytes,
            total_bytes=entry.bytes + uploads.only_in(logs[entry.id]),
            deleted_at=manifest.deleted_at,
            deleted_by=manifest.deleted_by,
            expires_at=deadline_of(entry),
            damage="no-manifest" if entry.is_salvaged else None,
            match=search.match_of(found.hits[key_of(entry, member)]) if search and member else None,
            matched_id=member.id if member else None,
        )

    now, size = files.now_ms(), sum(entry.bytes for entry in entries)
    return BinListing(
        items=[item(entry) for entry in page_of(entries, request.offset, request.limit)],
        total=len(entries),
        bytes=size,
        total_bytes=size + uploads.only_in(path for each in entries for path in logs[each.id]),
        expired=sum(due is not None and due <= now for due in map(deadline_of, entries)),
        warnings=contents.warnings,
        unsearched=found.unsearched,
    )


def indexed_logs(catalog: Catalog, entries: list[Entry]) -> defaultdict[str, list[str]]:
    """The paths by entry id. An entry with uploads is read first, if the index lacks it."""
    index, top = catalog.index, f"{catalog.home.bin}{os.sep}"
    paths = defaultdict(list)
    for path in (each for each in index.facts.copy() if each.startswith(top)):
        paths[path[len(top) :].partition(os.sep)[0]].append(path)
    unread = [each for each in entries if each.id not in paths and each.attachments.exists()]
    if unread and not index.is_busy_for_long:
        logs = [(n.id, log) for n in unread for member in n.members for log in logs_of(n, member)]
        index.read([log for _, log in logs])
        for entry_id, log in logs:
            paths[entry_id].append(log.path)
    return paths
