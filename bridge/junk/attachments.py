"""Blobs that nothing refers to, and uploads that were broken off."""

import asyncio
import time

from bridge.catalog.references import referenced, referenced_in
from bridge.collect.collector import Collector
from bridge.contract.base import Actor
from bridge.contract.cleaning import Finding
from bridge.contract.errors import AttachmentInUse, NoLongerJunk
from bridge.disk import files
from bridge.dsh.blobs import DIGEST, find_blobs, stored_digests
from bridge.engine.operation import Change, Ground
from bridge.engine.runner import Runner
from bridge.junk.base import JunkClass
from bridge.junk.survey import Survey
from bridge.junk.uploads import describe
from bridge.state.settings import read_settings

_LONGEST_UPLOAD_PAUSE = 3600


class Attachments(JunkClass):
    name = "attachments"
    reads_logs = True

    def __init__(self, ground: Ground, collector: Collector) -> None:
        super().__init__(*ground)
        self._collector = collector

    async def find(self, survey: Survey) -> list[Finding]:
        """It raises if it cannot tell what is in use."""
        if not survey.indexed:
            return []
        catalog, store = self.catalog, self.home.attachments
        grace = (await asyncio.to_thread(read_settings, self.home)).attachment_grace_hours * 3600
        unused = await asyncio.to_thread(stored_digests, store)
        if unused or survey.snapshot.exists:
            unused -= (await self.host.unsent_uploads()).digests()
            try:
                unused -= await asyncio.to_thread(referenced_in, catalog, survey.census, unused)
            except FileNotFoundError:
                unused -= (await referenced(catalog, unused))[0]
        blobs = await asyncio.to_thread(find_blobs, store, sorted(unused))
        old = [n for n in blobs.values() if not grace or time.time() - n.changed_at > grace]
        found = await asyncio.to_thread(lambda: sorted(map(describe, old), key=lambda n: -n.bytes))
        return found + await asyncio.to_thread(self._broken_off, max(grace, _LONGEST_UPLOAD_PAUSE))

    def _broken_off(self, age: float) -> list[Finding]:
        return [
            Finding(
                *(self.home.name_of(path), info.st_size, "unfinished-upload"),
                stored_at=info.st_mtime_ns // 10**6,
            )
            for path, info in files.files_under(self.home.attachments / "tmp")
            if time.time() - files.changed_at(info) > age
        ]

    async def clean(self, runner: Runner, shown: set[str], actor: Actor) -> list[Change]:
        """The collector takes the writer lock itself, and only for its short steps."""
        changes = [Change(item, actor) for item in (await self.plan_again(shown)).items]
        await self.finish(changes)
        return changes

    async def finish(self, changes: list[Change]) -> None:
        blobs = {change.item.id: change for change in changes if DIGEST.fullmatch(change.item.id)}
        collected = await self._collector.collect(set(blobs), set())
        for digest, change in blobs.items():
            if digest in collected.freed:
                change.freed.append(collected.freed[digest])
            else:
                change.error = (
                    AttachmentInUse() if digest in collected.held else NoLongerJunk(id=digest)
                )
        await self.for_each([n for n in changes if n.item.id not in blobs], self.erase_file)
