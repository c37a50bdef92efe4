"""Projection-cache records with no session."""

import asyncio

from bridge.contract.cleaning import Finding
from bridge.dsh.records import RecordFiles, erase_records, size_of_records
from bridge.engine.operation import Change
from bridge.junk.base import JunkClass
from bridge.junk.survey import Survey


class StaleCaches(JunkClass):
    name = "staleCaches"
    needs = "removing"

    async def find(self, survey: Survey) -> list[Finding]:
        return await asyncio.to_thread(self._find, survey)

    def _find(self, survey: Survey) -> list[Finding]:
        unknown = survey.records.ids - survey.snapshot.by_id.keys()
        return [
            Finding(each, size_of_records(self.home, survey.records.of(each)), "no-session")
            for each in sorted(unknown)
            if not survey.has_session(each)
        ]

    async def finish(self, changes: list[Change]) -> None:
        records = await asyncio.to_thread(RecordFiles, self.home)
        await self.for_each(
            changes, lambda n: n.freed.append(erase_records(self.home, records.of(n.item.id)))
        )
        await self.host.edit_records([change.item.id for change in changes], {})
