"""After a permanent delete: collect its leftovers, and say what it freed in all."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from bridge.catalog.index import Index
from bridge.collect.leftover_collector import LeftoverCollector
from bridge.contract.base import Notice
from bridge.disk import files
from bridge.dsh.layout import Home
from bridge.engine.operation import Change
from bridge.state.reserve import keep_reserve
from bridge.usecases.background import Background

WAIT_SECONDS = 3.0
_QUICK_SCRUB_BYTES = 8 << 20


@dataclass
class Freeing:
    _home: Home
    _index: Index
    _leftovers: LeftoverCollector
    _background: Background

    async def after(
        self, changes: list[Change], is_permanent: bool = True
    ) -> tuple[int, list[Notice]]:
        """The bytes and the warnings. A collection that is not quick goes on without the caller."""
        freed = sum(sum(change.freed) for change in changes)
        warnings = [each for change in changes for each in change.warnings]
        if not is_permanent:
            return freed, warnings
        self._background.spawn(asyncio.to_thread(keep_reserve, self._home))
        if not self._leftovers.held and not any(change.has_leftovers for change in changes):
            return freed, warnings
        collecting = self._background.spawn(self._leftovers.collect())
        scrubbing = self._background.spawn(self._leftovers.scrub_legacy_cache())
        quick = [] if self._index.is_busy_for_long else [collecting]
        if await asyncio.to_thread(files.size_of, self._home.legacy_cache) < _QUICK_SCRUB_BYTES:
            quick.append(scrubbing)
        for task in (await asyncio.wait(quick, timeout=WAIT_SECONDS))[0] if quick else ():
            with suppress(Exception):  # it has been logged, and the leftovers stay noted
                freed += sum(task.result().freed.values())
                warnings += task.result().warnings
        return freed, warnings
