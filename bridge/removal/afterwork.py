"""What follows a permanent delete, off the caller's path: the notes in `pending/`."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from bridge.catalog.references import plainly_used
from bridge.contract.base import Notice
from bridge.contract.errors import Problem, UnreadableStore
from bridge.disk import files
from bridge.disk.logging import log
from bridge.dsh import legacy_cache
from bridge.removal.collector import collect
from bridge.removal.leftovers import Leftovers, pending_notes
from bridge.removal.site import Site, as_problem
from bridge.removal.writer import Writer


@dataclass
class Report:
    freed_bytes: int = 0
    warnings: list[Notice] = field(default_factory=list)


class Afterwork:
    def __init__(self, site: Site, writer: Writer) -> None:
        self._site, self._writer = site, writer
        self._collecting, self._notes = asyncio.Lock(), asyncio.Lock()
        self.held: Notice | None = None  # why the last attempt left something undone
        self.unscrubbed: Notice | None = None

    async def collect(self) -> Report:
        async with self._collecting:
            notes = await self._finished_notes()
            digests = {each for note in notes.values() for each in note.digests}
            temp = {each for note in notes.values() for each in note.temp}
            report, left = Report(), set[str]()
            self.held = None
            try:
                used = await asyncio.to_thread(self._plainly_used, digests | temp)
                if (digests | temp) - used:
                    done = await collect(self._site, self._writer, digests - used, temp - used)
                    report, left = Report(sum(done.freed.values()), done.warnings), done.held
                    self.held = done.warnings[0] if left else None
            except (Problem, OSError) as error:
                self.held = as_problem(self._site.home, error).notice
                log.info("collection held", code=self.held.code)
                return Report(warnings=[self.held])
            await self._amend(
                notes, lambda note: Leftovers(note.digests & left, set(), note.legacy_ids)
            )
            return report

    async def scrub_legacy_cache(self) -> Report:
        async with self._writer.scrubbing:
            notes, report = await self._finished_notes(), Report()
            if not (ids := {each for note in notes.values() for each in note.legacy_ids}):
                return report
            try:
                await asyncio.to_thread(legacy_cache.scrub, self._site.home.legacy_cache, ids)
            except UnreadableStore as unreadable:
                # Trying again would not help. Cleaning the `legacyCache` class does.
                report.warnings.append(unreadable.notice)
                self.unscrubbed = unreadable.notice
            except OSError as error:
                return Report(warnings=[as_problem(self._site.home, error).notice])
            await self._amend(notes, lambda note: Leftovers(note.digests, note.temp))
            return report

    async def _finished_notes(self) -> dict[Path, Leftovers]:
        """Those whose entries are gone. Until then the logs still exist."""

        def read() -> dict[Path, Leftovers]:
            notes = pending_notes(self._site.home)
            purging = set(self._site.bin.unfinished()) if notes else set()
            return {
                path: note for path, note in notes.items() if f"{path.stem}.purging" not in purging
            }

        return await asyncio.to_thread(read)

    def _plainly_used(self, names: set[str]) -> set[str]:
        """The index alone may say "keep", which spares the full check for what is shared."""
        return plainly_used(self._site.catalog.index, names)

    async def _amend(
        self, notes: dict[Path, Leftovers], left: Callable[[Leftovers], Leftovers]
    ) -> None:
        def amend() -> None:
            for path, note in pending_notes(self._site.home).items():
                with suppress(OSError):
                    if path not in notes:
                        continue
                    if not (rest := left(note)):
                        files.erase(path)
                    elif rest != note:
                        files.write_json(path, rest)

        async with self._notes:
            await asyncio.to_thread(amend)
