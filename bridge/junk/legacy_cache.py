"""The single-file projection cache that an old DSH left."""

import asyncio

from bridge.contract.cleaning import Finding
from bridge.disk import files
from bridge.junk.base import Fixed, JunkClass, Survey


class LegacyCache(JunkClass):
    name = "legacyCache"

    async def find(self, survey: Survey) -> list[Finding]:
        path = self.home.legacy_cache
        if not await asyncio.to_thread(path.is_file):
            return []
        size = await asyncio.to_thread(files.size_of, path)
        return [Finding(self.home.name_of(path), size, "superseded")]

    async def fix(self, survey: Survey, findings: list[Finding]) -> Fixed:
        async with self.writer.scrubbing:  # a scrub under way would put the file back
            return await self.fix_each(findings, lambda _: files.erase(self.home.legacy_cache))
