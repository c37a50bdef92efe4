"""Archive, pin and workspace marks whose session has no log."""

import asyncio

from bridge.contract.cleaning import Finding
from bridge.junk.base import Fixed, JunkClass, Survey


class Ghosts(JunkClass):
    name = "ghosts"

    async def find(self, survey: Survey) -> list[Finding]:
        unknown = survey.registry.marked() - survey.snapshot.by_id.keys()
        return [Finding(n, 0, "no-log") for n in sorted(unknown) if not survey.has_session(n)]

    async def fix(self, survey: Survey, findings: list[Finding]) -> Fixed:
        ids, host = [finding.id for finding in findings], self.site.host
        await asyncio.to_thread(self.site.registry.back_up)
        await self.site.announce(ids, removed=True)
        await host.edit_registry(survey.registry.dropping(ids))
        await host.forget(ids)
        return Fixed(ids)
