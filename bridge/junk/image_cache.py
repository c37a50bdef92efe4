"""Resized copies of images, which DSH makes again when it needs them."""

import asyncio

from bridge.contract.cleaning import Finding
from bridge.dsh.blobs import derived_images
from bridge.engine.operation import Change
from bridge.junk.base import JunkClass
from bridge.junk.survey import Survey


class ImageCache(JunkClass):
    name = "imageCache"

    async def find(self, survey: Survey) -> list[Finding]:
        sizes = await asyncio.to_thread(derived_images, self.home)
        return [Finding(self.home.name_of(path), sizes[path], "derived") for path in sorted(sizes)]

    async def finish(self, changes: list[Change]) -> None:
        await self.for_each(changes, self.erase_file)
