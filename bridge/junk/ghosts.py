"""Archive, pin and workspace marks whose session has no log."""

import asyncio

from bridge.contract.cleaning import Finding
from bridge.dsh.registry import back_up_registry, read_registry
from bridge.engine.operation import Change
from bridge.junk.base import JunkClass
from bridge.junk.survey import Survey


class Ghosts(JunkClass):
    name = "ghosts"

    async def find(self, survey: Survey) -> list[Finding]:
        unknown = survey.registry.marked() - survey.snapshot.by_id.keys()
        return [Finding(n, 0, "no-log") for n in sorted(unknown) if not survey.has_session(n)]

    async def finish(self, changes: list[Change]) -> None:
        ids = [change.item.id for change in changes]
        await asyncio.to_thread(back_up_registry, self.home)
        await self.pages.announce(ids, removed=True)
        registry = await asyncio.to_thread(read_registry, self.home)
        await self.host.edit_registry(registry.dropping(ids))
        await self.host.forget(ids)
