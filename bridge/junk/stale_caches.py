"""Projection-cache records with no session."""

import asyncio

from bridge.contract.cleaning import Finding
from bridge.home import files, records
from bridge.junk.base import Fixed, JunkClass, Survey


class StaleCaches(JunkClass):
    name = "staleCaches"

    async def find(self, survey: Survey) -> list[Finding]:
        return await asyncio.to_thread(self._find, survey)

    def _find(self, survey: Survey) -> list[Finding]:
        rejected = records.rejected_records(self.home)
        unknown = (survey.recorded | rejected.keys()) - survey.snapshot.by_id.keys()
        return [
            Finding(each, sum(map(files.size_of, paths)), "no-session")
            for each in sorted(unknown)
            if not survey.has_session(each)
            and (paths := records.record_files(self.home, each, rejected))
        ]

    async def fix(self, survey: Survey, findings: list[Finding]) -> Fixed:
        await self.site.host.edit_records([finding.id for finding in findings], {})
        rejected = await asyncio.to_thread(records.rejected_records, self.home)

        def erase(finding: Finding) -> int:
            for path in records.record_files(self.home, finding.id, rejected):
                files.erase(path)
            return finding.bytes

        return await self.fix_each(findings, erase)
