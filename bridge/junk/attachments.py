"""Blobs that nothing refers to, and uploads that were broken off."""

import asyncio
import time

from bridge.catalog.references import referenced, referenced_in
from bridge.contract.cleaning import Finding
from bridge.contract.errors import AttachmentInUse, Problem
from bridge.disk import files
from bridge.dsh.blobs import DIGEST, find_blobs, stored_digests
from bridge.junk.base import Fixed, JunkClass, Survey
from bridge.removal.collector import collect
from bridge.state.settings import read_settings

_LONGEST_UPLOAD_PAUSE = 3600


class Attachments(JunkClass):
    name = "attachments"

    async def find(self, survey: Survey) -> list[Finding]:
        try:
            return await self.find_or_refuse(survey) if survey.indexed else []
        except Problem as doubt:
            survey.warnings.append(doubt.notice)
            return []

    async def find_or_refuse(self, survey: Survey) -> list[Finding]:
        catalog, store = self.site.catalog, self.home.attachments
        grace = (await asyncio.to_thread(read_settings, self.home)).attachment_grace_hours * 3600
        unused = await asyncio.to_thread(stored_digests, store)
        if unused or survey.snapshot.exists:
            unused -= (await self.site.host.unsent_uploads()).digests()
            try:
                unused -= await asyncio.to_thread(referenced_in, catalog, survey.census, unused)
            except FileNotFoundError:
                unused -= (await referenced(catalog, unused))[0]
        blobs = await asyncio.to_thread(find_blobs, store, sorted(unused))
        return [
            Finding(digest, blob.bytes, "unreferenced")
            for digest, blob in blobs.items()
            if not grace or time.time() - blob.changed_at > grace
        ] + await asyncio.to_thread(self._broken_off, max(grace, _LONGEST_UPLOAD_PAUSE))

    def _broken_off(self, age: float) -> list[Finding]:
        return [
            Finding(self.home.name_of(path), info.st_size, "unfinished-upload")
            for path, info in files.files_under(self.home.attachments / "tmp")
            if time.time() - files.changed_at(info) > age
        ]

    async def clean(self, shown: set[str], *, indexed: bool) -> Fixed:
        """The collector takes the writer lock itself, and only for its short steps."""
        survey, findings = await self.recheck(shown, indexed=indexed)
        fixed = await self.fix(survey, findings) if findings else Fixed()
        fixed.warnings += survey.warnings
        return fixed

    async def fix(self, survey: Survey, findings: list[Finding]) -> Fixed:
        digests = {finding.id for finding in findings if DIGEST.fullmatch(finding.id)}
        collected = await collect(self.site, self.writer, digests, set())
        others = [finding for finding in findings if finding.id not in digests]
        fixed = await self.fix_each(others, lambda each: files.erase(self.home.root / each.id))
        fixed.cleaned += sorted(collected.freed)
        fixed.freed_bytes += sum(collected.freed.values())
        fixed.failed |= dict.fromkeys(collected.held, AttachmentInUse())
        return fixed
