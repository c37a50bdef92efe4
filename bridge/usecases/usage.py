"""Where the disk went."""

import os
from pathlib import Path

from bridge.bin.contents import Bin
from bridge.catalog.catalog import Catalog
from bridge.catalog.sizes import Uploads
from bridge.catalog.snapshot import Snapshot
from bridge.contract.browsing import DiskUsage, Place, PlaceKind, Usage, WorkspaceUsage
from bridge.disk import files
from bridge.disk.weighing import folders_in, sizes_in, weigh
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
from bridge.usecases.bin_listing import indexed_logs
from bridge.usecases.listing import Sessions
from bridge.usecases.viewing import Overview, overview_of

LARGEST = 10
SMALL_PLACE = 64 << 10


async def usage(home: Home, host: Host, catalog: Catalog, bin: Bin, request: Usage) -> DiskUsage:
    overview = await overview_of(home, host, catalog, wait=request.wait)
    return await catalog.query(lambda: _usage(home, catalog, bin, overview))


def _usage(home: Home, catalog: Catalog, bin: Bin, overview: Overview) -> DiskUsage:
    entries = bin.contents().entries
    binned = [path for paths in indexed_logs(catalog, entries).values() for path in paths]
    sessions, uploads = Sessions(catalog, overview), catalog.sizes.uploads()
    snapshot, records = sessions.snapshot, sizes_in(home.records)
    # The bin has links of its own to its uploads, so it is weighed after the store.
    seen = set[int]()
    stored, in_bin = weigh(home.attachments, seen), weigh(home.bin, seen)
    bin_logs, bin_uploads = sum(entry.bytes for entry in entries), uploads.only_in(binned)
    places = _places(home, snapshot, sum(records.values()), in_bin - bin_logs)

    def size_of(kind: PlaceKind) -> int:
        return sum(place.bytes for place in places if place.kind == kind)

    logs = sum(folder.bytes for folder in snapshot.folders())
    heads = [each for each in snapshot.by_id if each not in snapshot.tops]
    largest = sorted(heads, key=sessions.size_of, reverse=True)[:LARGEST]
    return DiskUsage(
        total=logs + stored + bin_logs + sum(place.bytes for place in places),
        logs=logs,
        attachments=stored - bin_uploads,
        caches=size_of("caches"),
        bin=bin_logs + bin_uploads,
        index=size_of("index"),
        set_aside=size_of("setAside"),
        other=size_of("other"),
        unused_attachments=max(0, stored - sum(uploads.sizes.values())),
        places=places,
        workspaces=_workspaces(sessions, uploads, records),
        largest=[sessions.row(each) for each in largest],
        complete=overview.view.complete,
    )


def _workspaces(
    sessions: Sessions, uploads: Uploads, records: dict[str, int]
) -> list[WorkspaceUsage]:
    snapshot, titles = sessions.snapshot, sessions.registry.workspaces
    uncounted, shares = dict(uploads.sizes), dict[tuple[str, bool], WorkspaceUsage]()
    for session_id, folder in snapshot.by_id.items():
        orphaned = bool(snapshot.owner_of(snapshot.tops.get(session_id, session_id)))
        key = "" if orphaned else sessions.workspace_of(session_id) or ""
        if (share := shares.get((key, orphaned))) is None:
            title = titles[key].title if key else None
            share = shares[key, orphaned] = WorkspaceUsage(key, title, orphaned)
        share.sessions += not snapshot.owner_of(session_id)
        share.logs += folder.bytes
        share.caches += records.get(f"{session_id}.json", 0)
        used = (digest for log in folder.logs for digest in uploads.of_log.get(log.path, ()))
        counted = sum(uncounted.pop(digest, 0) for digest in used)
        is_head = session_id not in snapshot.tops
        own = sessions.size_of(session_id) - snapshot.family_bytes[session_id] if is_head else 0
        share.attachments += counted
        share.shared += counted - own
    return sorted(shares.values(), key=lambda each: -each.logs - each.attachments - each.caches)


def _places(home: Home, snapshot: Snapshot, records: int, bin_overhead: int) -> list[Place]:
    """All that is no log and no upload, the largest first."""
    strays = sum(files.size_of(path) for each in snapshot.projects.values() for path in each.others)
    found = [
        Place("caches", home.name_of(home.records), records),
        Place("other", home.name_of(home.bin), bin_overhead),
        Place("other", home.name_of(home.sessions), strays + sum(sizes_in(home.sessions).values())),
    ]
    kinds: dict[Path, PlaceKind] = {
        home.request_images: "caches",
        home.legacy_cache: "caches",
        home.set_aside: "setAside",
        **{Path(f"{home.index}{end}"): "index" for end in ("", "-wal", "-shm", "-journal")},
    }
    counted = {home.sessions, home.records, home.attachments, home.bin, home.own, home.storages}
    skip = {os.fspath(path) for path in (*counted, *kinds)}
    for folder in dict.fromkeys((home.root, home.own, home.storages)):
        # By its listing: on Windows a `stat` of a store would get in the way of DSH's writes.
        for name, size in sizes_in(folder).items():
            found.append(
                Place(kinds.get(folder / name, "other"), home.name_of(folder / name), size)
            )
        for path in folders_in(folder):
            if path not in skip:
                found.append(Place("other", home.name_of(path), weigh(path, skip=skip)))
    found += [
        Place(kinds[n], home.name_of(n), weigh(n)) for n in (home.request_images, home.set_aside)
    ]
    found = sorted((each for each in found if each.bytes > 0), key=lambda each: -each.bytes)
    small = [each for each in found if each.kind == "other" and each.bytes < SMALL_PLACE]
    rest = [Place("other", None, sum(each.bytes for each in small))] if small else []
    return [each for each in found if each not in small] + rest
