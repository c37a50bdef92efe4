"""One look at the home, which every class of junk shares."""

import asyncio
from dataclasses import dataclass

from bridge.catalog.catalog import Catalog
from bridge.catalog.references import Census, require_known_store, take_census
from bridge.catalog.snapshot import Snapshot
from bridge.contract.errors import UnsupportedFormat
from bridge.dsh.blobs import stored_digests
from bridge.dsh.elsewhere import folders_in_other_roots
from bridge.dsh.host.base import Host, Resident
from bridge.dsh.layout import Home, escape
from bridge.dsh.records import RecordFiles
from bridge.dsh.registry import Registry, read_registry


@dataclass
class Survey:
    """`indexed` says that every log in it has been read."""

    registry: Registry
    records: RecordFiles
    residents: dict[str, Resident]
    census: Census
    other_roots: set[str]
    indexed: bool = False

    @property
    def snapshot(self) -> Snapshot:
        return self.census.snapshot

    def has_session(self, session_id: str) -> bool:
        snapshot = self.snapshot
        if any(session_id in n for n in (snapshot.by_id, snapshot.of_other_stores, self.residents)):
            return True
        is_elsewhere = escape(session_id) in self.other_roots
        return is_elsewhere or any(folder.bytes for folder in snapshot.named(session_id))


async def take_survey(home: Home, host: Host, catalog: Catalog) -> Survey:
    # DSH makes a session in memory, then its folder, and its marks and record last. Looking in
    # the opposite order, we never see a new session's mark without the session.
    registry = await asyncio.to_thread(read_registry, home)
    records = await asyncio.to_thread(RecordFiles, home)
    residents = await host.residents()
    census = await take_census(catalog)
    other_roots = await asyncio.to_thread(folders_in_other_roots, home)
    survey = Survey(registry, records, residents, census, other_roots)
    await asyncio.to_thread(_require_telling, home, catalog, survey)
    return survey


def _require_telling(home: Home, catalog: Catalog, survey: Survey) -> None:
    snapshot, marked = survey.snapshot, survey.registry.marked()
    if snapshot.has_segments or marked or survey.records.ids or stored_digests(home.attachments):
        require_known_store(catalog, snapshot)
    if not snapshot.by_id and not marked <= survey.residents.keys():
        raise UnsupportedFormat(path="sessions", reason="empty")
    if patch := home.unreported_root():
        raise UnsupportedFormat(path=home.name_of(patch), reason="missing")
    for project in snapshot.projects.values():
        if project.is_closed:
            raise UnsupportedFormat(path=home.name_of(project.path), reason="missing")
