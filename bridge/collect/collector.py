"""Erase attachments and temp output, once it is certain that nothing uses them."""

import asyncio
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from bridge.catalog.catalog import Catalog
from bridge.catalog.references import referenced, referenced_in, take_census
from bridge.collect.aliases import erase_from_bin, key_of, of_blobs, spare_aliases
from bridge.contract.base import Notice
from bridge.contract.errors import AttachmentInUse, HostUnsupported, UnknownData, UnsupportedFormat
from bridge.dsh import quarantine
from bridge.dsh.blobs import Blob, find_blobs
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
from bridge.dsh.registry import read_registry
from bridge.dsh.temp import TempOutput
from bridge.engine.lock import WriterLock
from bridge.state.reserve import with_reserve

# An upload is stored a moment before its receipt, or the prompt that it came with, exists.
SETTLE_SECONDS = 1.0
# These can come to refer to a blob that nothing refers to yet. A fork reads its source first.
_MAY_ATTACH = re.compile(r"fork|prompt|upload", re.IGNORECASE)
_REQUEST_SECONDS = 10.0


@dataclass
class Collected:
    """`freed` has what was erased. `held` may be in use, and is worth another try later."""

    freed: dict[str, int] = field(default_factory=dict)
    held: set[str] = field(default_factory=set)
    warnings: list[Notice] = field(default_factory=list)


@dataclass
class Collector:
    _home: Home
    _host: Host
    _catalog: Catalog
    _lock: WriterLock
    _collecting: asyncio.Lock = field(default_factory=asyncio.Lock)  # two would upset the marks

    async def collect(
        self, digests: set[str], temp: set[str], aliases: Iterable[str] = ()
    ) -> Collected:
        """Mark, settle, check, quarantine, check again, erase. In any doubt it raises.

        A blob that stays loses those of the `aliases` that nothing uses.
        """
        result, keys = Collected(), set(aliases)
        async with self._collecting:
            raced = await self._collect(digests, temp, keys, result)
            # By the second round, the name of the upload that got in can be seen.
            if raced and (raced := await self._collect(raced, set(), keys, result)):
                result.held |= raced
                result.warnings.append(AttachmentInUse().notice)
        return result

    async def _collect(
        self, digests: set[str], temp: set[str], aliases: set[str], result: Collected
    ) -> set[str]:
        """Returns the blobs whose aliases stayed because an upload got in first."""
        home = self._home
        await self._catalog.read((await take_census(self._catalog)).logs)  # the slow part, unlocked
        async with self._lock.writing():
            blobs = await asyncio.to_thread(find_blobs, home.attachments, digests)
            await self._require_sole_user(check_processes=bool(blobs))
            await self._hold_back(blobs, result)
            blobs = await asyncio.to_thread(quarantine.mark, home, blobs.keys() - result.held)
        try:
            await self._settle(blobs)
            async with self._lock.writing():
                try:
                    unused = await self._unused(set(blobs), result, thorough=False)
                    move = partial(quarantine.take_in, home, unused)
                    aside = await asyncio.to_thread(with_reserve, home, move)
                    unused = await self._unused(aside | temp, result, thorough=True)
                    result.freed |= await asyncio.to_thread(quarantine.erase, home, unused & aside)
                finally:
                    await asyncio.to_thread(quarantine.put_all_back, home)
                result.freed |= await asyncio.to_thread(
                    self._erase_temp, temp & unused, temp - unused
                )
                keys = of_blobs(aliases, blobs.keys() - result.freed.keys())
                return await self._drop_aliases(keys) if keys else set()
        finally:
            await asyncio.to_thread(quarantine.unmark, blobs.values())

    async def _hold_back(self, blobs: dict[str, Blob], result: Collected) -> None:
        try:
            if blobs:
                (await self._host.unsent_uploads()).digests()
        except (HostUnsupported, UnknownData) as unsupported:
            result.held.update(blobs)
            result.warnings.append(unsupported.notice)
            return
        if held := await self._about_to_be_used(blobs):
            result.held |= held
            result.warnings.append(AttachmentInUse().notice)

    async def _settle(self, blobs: dict[str, Blob]) -> None:
        """Let what began before the marks were set come to its end, where we can see it."""
        if self._host.kind != "live":
            return
        deadline = time.monotonic() + _REQUEST_SECONDS
        earlier = {
            n for n, path in (await self._host.requests()).items() if _MAY_ATTACH.search(path)
        }
        newest = max((blob.uploaded_at for blob in blobs.values()), default=0)
        await asyncio.sleep(min(SETTLE_SECONDS, newest + SETTLE_SECONDS - time.time()))
        while earlier and (earlier := earlier & (await self._host.requests()).keys()):
            if time.monotonic() > deadline:
                raise AttachmentInUse
            await asyncio.sleep(0.05)

    async def _unused(self, names: set[str], result: Collected, *, thorough: bool) -> set[str]:
        """Unless `thorough`, it trusts the last sweep for all but the logs that DSH has open."""
        if not names:
            return names
        # In this order: sending a file ends its receipt only once the prompt is in the session.
        if any(len(name) == 64 for name in names):
            names = names - (await self._host.unsent_uploads()).digests()
        await self._host.flush(residents := await self._host.residents())
        only = None if thorough else self._catalog.paths_of(residents.values())
        used, warnings = await referenced(self._catalog, names, only)
        result.warnings += [each for each in warnings if each not in result.warnings]
        return names - used

    async def _require_sole_user(self, *, check_processes: bool) -> None:
        from bridge.dsh.processes import dsh_process

        snapshot = await self._catalog.refresh()
        if not snapshot.projects and (await asyncio.to_thread(read_registry, self._home)).marked():
            raise UnsupportedFormat(path="sessions", reason="empty")
        if check_processes and self._host.kind == "live":
            refusal = await asyncio.to_thread(dsh_process, self._home, but_ours=True)
            if refusal:  # we cannot see the unsent uploads of a second DSH
                raise refusal

    async def _about_to_be_used(self, blobs: dict[str, Blob]) -> set[str]:
        """A tool stores an image at once, but its result can wait behind the step's other calls."""
        running = [each for each in (await self._host.residents()).values() if each.running]
        starts = [each.step.tools_since if each.step else 0 for each in running]
        since = min((start for start in starts if start is not None), default=None)
        if since is None:
            return set()
        return {
            d
            for d, blob in blobs.items()
            if blob.is_image and blob.uploaded_at * 1000 >= since - 50
        }

    async def _drop_aliases(self, keys: set[str]) -> set[str]:
        """Of marked blobs that stay, those of these names that nothing uses."""
        home, catalog = self._home, self._catalog
        for digest, name in (await self._host.unsent_uploads()).names:
            keys = keys - (of_blobs(keys, [digest]) if name is None else {key_of(digest, name)})
        await self._host.flush(await self._host.residents())
        census = await take_census(catalog)
        await catalog.read(census.logs)

        def drop() -> set[str]:
            referenced_in(catalog, census, set())  # for its doubts
            spare = spare_aliases(home, catalog.index, (log.path for log in census.logs), keys)
            erase_from_bin(home, spare)
            try:
                return {n for n in spare if not quarantine.erase_aliases(home, n, spare[n])}
            finally:
                quarantine.put_all_back(home)

        return await asyncio.to_thread(drop)

    def _erase_temp(self, unused: set[str], used: set[str]) -> dict[str, int]:
        if not unused:
            return {}
        temp = TempOutput(self._home.temp)
        return temp.erase(unused - temp.noticed_in(used))
