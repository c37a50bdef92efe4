"""Projection-cache records with no session."""

import asyncio

from bridge.contract.cleaning import Finding
from bridge.dsh.records import erase_records, size_of_records
from bridge.junk.base import Fixed, JunkClass, Survey


class StaleCaches(JunkClass):
    name = "staleCaches"

    async def find(self, survey: Survey) -> list[Finding]:
        return await asyncio.to_thread(self._find, survey)

    def _find(self, survey: Survey) -> list[Finding]:
        unknown = survey.records.ids - survey.snapshot.by_id.keys()
        return [
            Finding(each, size_of_records(self.home, survey.records.of(each)), "no-session")
            for each in sorted(unknown)
            if not survey.has_session(each)
        ]

    async def fix(self, survey: Survey, findings: list[Finding]) -> Fixed:
        await self.site.host.edit_records([finding.id for finding in findings], {})

        def erase(finding: Finding) -> int:
            erase_records(self.home, survey.records.of(finding.id))
            return finding.bytes

        return await self.fix_each(findings, erase)
