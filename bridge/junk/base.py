"""What every class of junk has in common."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar

from bridge.catalog.references import Census, require_known_store, take_census
from bridge.catalog.snapshot import Snapshot
from bridge.contract.base import Actor, Notice
from bridge.contract.cleaning import Finding, JunkName
from bridge.contract.errors import Problem, UnsupportedFormat
from bridge.dsh.blobs import stored_digests
from bridge.dsh.elsewhere import folders_in_other_roots
from bridge.dsh.host.base import Resident
from bridge.dsh.layout import escape
from bridge.dsh.records import RecordFiles
from bridge.dsh.registry import Registry
from bridge.removal.site import Site, as_problem
from bridge.removal.writer import Writer


@dataclass
class Survey:
    """One look at the home. `indexed` says that every log in it has been read."""

    site: Site
    registry: Registry
    records: RecordFiles
    residents: dict[str, Resident]
    census: Census
    other_roots: set[str]
    indexed: bool = False
    warnings: list[Notice] = field(default_factory=list)

    @property
    def snapshot(self) -> Snapshot:
        return self.census.snapshot

    def has_session(self, session_id: str) -> bool:
        if session_id in self.snapshot.by_id or session_id in self.residents:
            return True
        if escape(session_id) in self.other_roots or session_id in self.snapshot.of_other_stores:
            return True
        return any(folder.bytes for folder in self.snapshot.named(session_id))


async def take_survey(site: Site) -> Survey:
    # DSH makes a session in memory, then its folder, and its marks and record last. Looking in
    # the opposite order, we never see a new session's mark without the session.
    registry = await asyncio.to_thread(site.registry.read)
    records = await asyncio.to_thread(RecordFiles, site.home)
    residents = await site.host.residents()
    census = await take_census(site.catalog)
    other_roots = await asyncio.to_thread(folders_in_other_roots, site.home)
    survey = Survey(site, registry, records, residents, census, other_roots)
    await asyncio.to_thread(_require_telling, survey)
    return survey


def _require_telling(survey: Survey) -> None:
    home, snapshot = survey.site.home, survey.snapshot
    is_marked = survey.registry.marked() or survey.records.ids
    is_new = not (is_marked or stored_digests(home.attachments))
    if snapshot.has_segments or not is_new:
        require_known_store(survey.site.catalog, snapshot)
    if not snapshot.by_id and not survey.registry.marked() <= survey.residents.keys():
        raise UnsupportedFormat(path="sessions", reason="empty")
    if patch := home.unreported_root():
        raise UnsupportedFormat(path=home.name_of(patch), reason="missing")
    for project in snapshot.projects.values():
        if project.is_closed:
            raise UnsupportedFormat(path=home.name_of(project.path), reason="missing")


@dataclass
class Fixed:
    cleaned: list[str] = field(default_factory=list)
    failed: dict[str, Problem] = field(default_factory=dict)
    freed_bytes: int = 0
    warnings: list[Notice] = field(default_factory=list)


class JunkClass(ABC):
    name: ClassVar[JunkName]

    def __init__(self, site: Site, writer: Writer, actor: Actor) -> None:
        self.site, self.home, self.writer, self.actor = site, site.home, writer, actor

    @abstractmethod
    async def find(self, survey: Survey) -> list[Finding]:
        """It changes nothing."""

    @abstractmethod
    async def fix(self, survey: Survey, findings: list[Finding]) -> Fixed: ...

    async def recheck(self, shown: set[str], *, indexed: bool) -> tuple[Survey, list[Finding]]:
        """Those that still are junk. A scan can be minutes old by the time the user clicks."""
        survey = await take_survey(self.site)
        if indexed:
            await self.site.catalog.read(survey.census.logs)
            survey.indexed = True
        return survey, [each for each in await self.find(survey) if each.id in shown]

    async def clean(self, shown: set[str], *, indexed: bool) -> Fixed:
        async with self.writer.writing():
            survey, findings = await self.recheck(shown, indexed=indexed)
            return await self.fix(survey, findings) if findings else Fixed()

    async def fix_each(self, findings: list[Finding], fix: Callable[[Finding], int]) -> Fixed:
        """`fix` blocks, and returns the bytes freed. One failure does not stop the rest."""

        def run() -> Fixed:
            fixed = Fixed()
            for finding in findings:
                try:
                    fixed.freed_bytes += fix(finding)
                    fixed.cleaned.append(finding.id)
                except (Problem, OSError) as error:
                    fixed.failed[finding.id] = as_problem(self.home, error)
            return fixed

        return await asyncio.to_thread(run)
