"""What a running service does between requests."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from bridge.catalog.catalog import Catalog
from bridge.collect.leftover_collector import LeftoverCollector
from bridge.contract.errors import AttachmentInUse, Problem
from bridge.contract.settings import Settings
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
from bridge.engine.lock import WriterLock
from bridge.engine.pages import Pages
from bridge.state import touches
from bridge.state.reserve import keep_reserve
from bridge.state.settings import settings_or_none
from bridge.usecases.background import Background
from bridge.usecases.rules import Rules

_QUIET_SECONDS = 0.3
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 0.5, 60.0


@dataclass
class Attendant:
    _home: Home
    _host: Host
    _catalog: Catalog
    _lock: WriterLock
    _leftovers: LeftoverCollector
    _rules: Rules
    _pages: Pages
    _background: Background

    def __post_init__(self) -> None:
        self._changed, self._dsh_acted = asyncio.Event(), asyncio.Event()
        self._suspects: set[str] = set()

    def host_connected(self) -> None:
        self._rules.are_due.set()
        self._lock.left_unfinished.set()  # by the last service, perhaps

    def session_changed(self, session_id: str) -> None:
        self._suspects.add(session_id)
        self._changed.set()

    async def run(self) -> None:
        self._catalog.on_change = lambda: self._background.spawn(self._pages.signal())
        self._catalog.catch_up()
        await asyncio.to_thread(keep_reserve, self._home)
        duties = self._on_unfinished, self._on_change, self._collect_what_was_held, self._on_time
        await asyncio.gather(*(duty() for duty in duties))

    async def resume(self) -> None:
        """Finish whatever was interrupted."""
        await self._lock.recover()
        await asyncio.gather(self._leftovers.collect(), self._leftovers.scrub_legacy_cache())

    async def _on_unfinished(self) -> None:
        """Try again and again: a file is let go of, room is made, another service leaves."""
        unfinished, pause = self._lock.left_unfinished, 0.0
        while await unfinished.wait():
            unfinished.clear()
            await asyncio.wait([resuming := self._background.spawn(self.resume())])
            if resuming.exception() or unfinished.is_set():
                pause = _longer(pause)
                await asyncio.sleep(pause)
                unfinished.set()
            else:
                pause = 0.0

    async def _on_change(self) -> None:
        while await self._changed.wait():
            await asyncio.sleep(_QUIET_SECONDS)  # DSH holds events back for 200 ms before it writes
            self._changed.clear()
            suspects, self._suspects = self._suspects, set()
            await asyncio.wait([self._background.spawn(self._follow(suspects))])
            self._dsh_acted.set()

    async def _follow(self, suspects: set[str]) -> None:
        catalog = self._catalog
        await asyncio.to_thread(touches.touch, self._home, suspects)
        known = (await catalog.refresh()).by_id
        snapshot = await catalog.refresh(known[each].path for each in suspects & known.keys())
        folders = filter(None, map(snapshot.by_id.get, suspects))
        if logs := [log for folder in folders for log in folder.logs]:
            await catalog.read(logs)
            await self._pages.signal()

    async def _collect_what_was_held(self) -> None:
        """Whatever DSH does next is the cue for another try. Each walks the whole home."""
        pause = 0.0
        while await self._dsh_acted.wait():
            self._dsh_acted.clear()
            if self._leftovers.held:
                await asyncio.wait([self._background.spawn(self._leftovers.collect())])
            held = self._leftovers.held
            # Only a tool's end can be expected soon.
            pause = _longer(pause) if held and held.code != AttachmentInUse.code else 0.0
            await asyncio.sleep(pause)

    async def _on_time(self) -> None:
        await self._rules.are_due.wait()  # first set when DSH is there
        while True:
            self._rules.are_due.clear()
            settings = await asyncio.to_thread(settings_or_none, self._home)
            with suppress(Problem):
                await self._host.offer_tools(bool(settings and settings.agent_tools))
            await asyncio.wait([self._background.spawn(self._rules.apply())])
            with suppress(TimeoutError):
                minutes = (settings or Settings()).bin_check_minutes
                await asyncio.wait_for(self._rules.are_due.wait(), minutes * 60)


def _longer(pause: float) -> float:
    return min(max(2 * pause, _FIRST_RETRY_SECONDS), _LONGEST_RETRY_SECONDS)
