"""What a running service does between requests."""

import asyncio
from contextlib import suppress

from bridge.contract.errors import HomeShared, Problem
from bridge.contract.settings import Settings
from bridge.home.reserve import keep_reserve
from bridge.maintenance.core import Core
from bridge.maintenance.upkeep import apply_rules, resume

_QUIET_SECONDS = 0.3
_HANDOVER_TRIES, _HANDOVER_SECONDS = 10, 0.5


class Attendant:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._connected, self._changed = asyncio.Event(), asyncio.Event()
        self._suspects: set[str] = set()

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
        await asyncio.gather(self._on_connection(), self._on_change(), self._on_time())

    async def _on_connection(self) -> None:
        core = self._core
        while await self._connected.wait():
            self._connected.clear()
            core.settings_changed.set()
            core.spawn(self._resume())

    async def _resume(self) -> None:
        # After a quick restart of DSH, the last service can take a moment to leave.
        for _ in range(_HANDOVER_TRIES):
            with suppress(HomeShared):
                return await resume(self._core)
            await asyncio.sleep(_HANDOVER_SECONDS)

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
        if core.afterwork.held:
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
