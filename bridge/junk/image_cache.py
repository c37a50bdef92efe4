"""Resized copies of images, which DSH makes again when it needs them."""

import asyncio

from bridge.contract.cleaning import Finding
from bridge.disk import files
from bridge.dsh.blobs import derived_images
from bridge.junk.base import Fixed, JunkClass, Survey


class ImageCache(JunkClass):
    name = "imageCache"

    async def find(self, survey: Survey) -> list[Finding]:
        sizes = await asyncio.to_thread(derived_images, self.home)
        return [Finding(self.home.name_of(path), sizes[path], "derived") for path in sorted(sizes)]

    async def fix(self, survey: Survey, findings: list[Finding]) -> Fixed:
        return await self.fix_each(findings, lambda each: files.erase(self.home.root / each.id))
