"""Where the disk went."""

import os
from contextlib import suppress

from bridge.bin.contents import Bin
from bridge.catalog.catalog import Catalog
from bridge.contract.browsing import DiskUsage, Usage, WorkspaceUsage
from bridge.disk import files
from bridge.dsh.blobs import derived_images, find_blobs, stored_digests
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
from bridge.usecases.listing import Sessions
from bridge.usecases.viewing import Overview, overview_of

LARGEST = 10


async def usage(home: Home, host: Host, catalog: Catalog, bin: Bin, request: Usage) -> DiskUsage:
    overview = await overview_of(home, host, catalog, wait=request.wait)
    return await catalog.query(lambda: _usage(home, catalog, bin, overview))


def _usage(home: Home, catalog: Catalog, bin: Bin, overview: Overview) -> DiskUsage:
    sessions, known = Sessions(catalog, overview), catalog.index.facts
    snapshot, titles = sessions.snapshot, overview.registry.workspaces
    stored = find_blobs(home.attachments, stored_digests(home.attachments))
    uncounted = {digest: blob.bytes for digest, blob in stored.items()}
    attachments, records = sum(uncounted.values()), _sizes_in(os.fspath(home.records))
    workspaces: dict[str, WorkspaceUsage] = {}
    for session_id, folder in snapshot.by_id.items():
        key = sessions.workspace_of(session_id) or ""
        if (share := workspaces.get(key)) is None:
            share = workspaces[key] = WorkspaceUsage(key, titles[key].title if key else None)
        share.sessions += not snapshot.owner_of(session_id)
        share.logs += folder.bytes
        share.caches += records.get(f"{session_id}.json", 0)
        for facts in filter(None, (known.get(log.path) for log in folder.logs)):
            share.attachments += sum(uncounted.pop(digest, 0) for digest in facts.attached)
    logs = sum(folder.bytes for folder in snapshot.folders())
    caches = sum(records.values()) + sum(derived_images(home).values())
    caches += files.size_of(home.legacy_cache)
    in_bin = sum(entry.bytes for entry in bin.contents().entries)
    heads = [each for each in snapshot.by_id if each not in snapshot.tops]
    largest = sorted(heads, key=sessions.size_of, reverse=True)[:LARGEST]
    return DiskUsage(
        *(logs + attachments + caches + in_bin, logs, attachments, caches, in_bin),
        workspaces=sorted(workspaces.values(), key=lambda n: -n.logs - n.attachments - n.caches),
        largest=[sessions.row(each) for each in largest],
        complete=overview.view.complete,
    )


def _sizes_in(folder: str) -> dict[str, int]:
    sizes = {}
    for entry in files.entries_in(folder):
        with suppress(OSError):
            sizes[entry.name] = entry.stat(follow_symlinks=False).st_size
    return sizes
