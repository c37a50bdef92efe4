"""Collect the leftovers that permanent deletes have noted."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from bridge.catalog.index import Index
from bridge.catalog.references import plainly_used
from bridge.collect.aliases import of_blobs, spare_aliases
from bridge.collect.collector import Collected, Collector
from bridge.collect.leftovers import Leftovers, noted_leftovers
from bridge.contract.base import Notice
from bridge.contract.errors import Problem, UnreadableStore
from bridge.disk import files
from bridge.disk.logging import log
from bridge.dsh import legacy_cache
from bridge.dsh.layout import Home
from bridge.dsh.problems import as_problem
from bridge.dsh.temp import TempOutput


class LeftoverCollector:
    def __init__(self, home: Home, index: Index, collector: Collector) -> None:
        self._home, self._index, self._collector = home, index, collector
        self._collecting, self._amending = asyncio.Lock(), asyncio.Lock()
        self.scrubbing = asyncio.Lock()  # held while the legacy cache is rewritten
        self.held: Notice | None = None  # why the last attempt left something undone
        self.unscrubbed: Notice | None = None

    async def collect(self) -> Collected:
        async with self._collecting:
            noted = await asyncio.to_thread(noted_leftovers, self._home)
            digests = {each for leftovers in noted.values() for each in leftovers.digests}
            temp = {each for leftovers in noted.values() for each in leftovers.temp}
            aliases = {each for leftovers in noted.values() for each in leftovers.aliases}
            done, self.held = Collected(), None
            try:
                used = await asyncio.to_thread(self._plainly_kept, digests, temp, aliases)
                if (digests | temp) - used:
                    done = await self._collector.collect(digests - used, temp - used, aliases)
                    self.held = done.warnings[0] if done.held else None
            except (Problem, OSError) as error:
                self.held = as_problem(self._home, error).notice
                log.info("collection held", code=self.held.code)
                return Collected(warnings=[self.held])

            def left(each: Leftovers) -> Leftovers:
                held = each.digests & done.held
                return Leftovers(held, set(), each.legacy_ids, of_blobs(each.aliases, held))

            await self._amend(noted, left)
            return done

    def _plainly_kept(self, digests: set[str], temp: set[str], aliases: set[str]) -> set[str]:
        """The index alone may say "keep", which spares the full check for what is shared."""
        home, index = self._home, self._index
        used = plainly_used(index, digests | temp)
        if used & temp:
            used |= TempOutput(home.temp).noticed_in(used & temp)
        try:
            spare = spare_aliases(home, index, list(index.facts), of_blobs(aliases, used))
        except OSError:
            return used - digests
        return used - spare.keys()

    async def scrub_legacy_cache(self) -> Collected:
        async with self.scrubbing:
            noted, done = await asyncio.to_thread(noted_leftovers, self._home), Collected()
            if not (ids := {each for leftovers in noted.values() for each in leftovers.legacy_ids}):
                return done
            try:
                await asyncio.to_thread(legacy_cache.scrub, self._home.legacy_cache, ids)
            except UnreadableStore as unreadable:
                # Trying again would not help. Cleaning the `legacyCache` class does.
                done.warnings.append(unreadable.notice)
                self.unscrubbed = unreadable.notice
            except OSError as error:
                return Collected(warnings=[as_problem(self._home, error).notice])
            await self._amend(noted, lambda each: replace(each, legacy_ids=set()))
            return done

    async def _amend(
        self, noted: dict[Path, Leftovers], left: Callable[[Leftovers], Leftovers]
    ) -> None:
        def amend() -> None:
            for path, leftovers in noted_leftovers(self._home).items():
                with suppress(OSError):
                    if path not in noted:
                        continue
                    if not (rest := left(leftovers)):
                        files.erase(path)
                    elif rest != leftovers:
                        files.write_json(path, rest)

        async with self._amending:
            await asyncio.to_thread(amend)
