"""The single-file projection cache that an old DSH left."""

import asyncio

from bridge.contract.cleaning import Finding
from bridge.disk import files
from bridge.engine.operation import Change, Ground
from bridge.junk.base import JunkClass
from bridge.junk.survey import Survey


class LegacyCache(JunkClass):
    name = "legacyCache"

    def __init__(self, ground: Ground, scrubbing: asyncio.Lock) -> None:
        super().__init__(*ground)
        self._scrubbing = scrubbing

    async def find(self, survey: Survey) -> list[Finding]:
        path = self.home.legacy_cache
        if not await asyncio.to_thread(path.is_file):
            return []
        size = await asyncio.to_thread(files.size_of, path)
        return [Finding(self.home.name_of(path), size, "superseded")]

    async def finish(self, changes: list[Change]) -> None:
        async with self._scrubbing:  # a scrub under way would put the file back
            await self.for_each(
                changes, lambda n: n.freed.append(files.erase(self.home.legacy_cache))
            )
