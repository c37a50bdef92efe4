"""What a running service does between requests."""

import asyncio
import time
from contextlib import suppress

from bridge.contract.errors import AttachmentInUse, Problem
from bridge.contract.settings import Settings
from bridge.state.reserve import keep_reserve
from bridge.usecases.core import Core
from bridge.usecases.upkeep import apply_rules, resume

_QUIET_SECONDS = 0.3
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 0.5, 60.0


class Attendant:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._connected, self._changed = asyncio.Event(), asyncio.Event()
        self._suspects: set[str] = set()
        self._next_collection = 0.0

    def host_connected(self) -> None:
        self._connected.set()

    def session_changed(self, session_id: str) -> None:
        self._suspects.add(session_id)
        self._changed.set()

    async def run(self) -> None:
        core = self._core
        core.site.catalog.on_change = lambda: core.spawn(core.site.signal())
        core.site.catalog.catch_up()
        await asyncio.to_thread(keep_reserve, core.site.home)
        duties = self._on_connection(), self._on_work_left(), self._on_change(), self._on_time()
        await asyncio.gather(*duties)

    async def _on_connection(self) -> None:
        core = self._core
        while await self._connected.wait():
            self._connected.clear()
            core.settings_changed.set()
            core.writer.left_work.set()  # or the last service may have

    async def _on_work_left(self) -> None:
        """Try again and again: a file is let go of, room is made, another service leaves."""
        core, pause = self._core, 0.0
        left_work = core.writer.left_work
        while await left_work.wait():
            left_work.clear()
            await asyncio.wait([resuming := core.spawn(resume(core))])
            if resuming.exception() or left_work.is_set():
                pause = min(max(2 * pause, _FIRST_RETRY_SECONDS), _LONGEST_RETRY_SECONDS)
                await asyncio.sleep(pause)
                left_work.set()
            else:
                pause = 0.0

    async def _on_change(self) -> None:
        while await self._changed.wait():
            await asyncio.sleep(_QUIET_SECONDS)  # DSH holds events back for 200 ms before it writes
            self._changed.clear()
            suspects, self._suspects = self._suspects, set()
            await asyncio.wait([self._core.spawn(self._follow(suspects))])

    async def _follow(self, suspects: set[str]) -> None:
        core, catalog = self._core, self._core.site.catalog
        known = (await catalog.refresh()).by_id
        snapshot = await catalog.refresh(known[each].path for each in suspects & known.keys())
        folders = filter(None, map(snapshot.by_id.get, suspects))
        if logs := [log for folder in folders for log in folder.logs]:
            await catalog.read(logs)
            await core.site.signal()
        # Each try walks the whole home, and only a tool's end can be expected soon.
        held, now = core.afterwork.held, time.monotonic()
        if held and (held.code == AttachmentInUse.code or now > self._next_collection):
            self._next_collection = now + _LONGEST_RETRY_SECONDS
            await core.afterwork.collect()

    async def _on_time(self) -> None:
        core = self._core
        await core.settings_changed.wait()  # first set when DSH is there
        while True:
            core.settings_changed.clear()
            settings = await asyncio.to_thread(core.site.settings)
            with suppress(Problem):
                await core.site.host.offer_tools(bool(settings and settings.agent_tools))
            await asyncio.wait([core.spawn(apply_rules(core))])
            with suppress(TimeoutError):
                minutes = (settings or Settings()).bin_check_minutes
                await asyncio.wait_for(core.settings_changed.wait(), minutes * 60)
