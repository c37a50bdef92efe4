"""Read and change the settings."""

import asyncio
import os
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import starmap

import msgspec

from bridge.bin.contents import Bin
from bridge.catalog.catalog import Catalog
from bridge.contract.base import Actor
from bridge.contract.errors import NoFolder
from bridge.contract.settings import (
    Consequences,
    GetSettings,
    PreviewSettings,
    SetSettings,
    Settings,
    SettingsChange,
)
from bridge.disk import files
from bridge.dsh.layout import Home
from bridge.engine.lock import WriterLock
from bridge.engine.pages import Pages
from bridge.state.settings import read_settings, write_settings
from bridge.usecases.rules import Rules


@dataclass
class Configuring:
    _home: Home
    _catalog: Catalog
    _bin: Bin
    _rules: Rules
    _lock: WriterLock
    _pages: Pages

    async def get(self, _: GetSettings) -> Settings:
        return await asyncio.to_thread(read_settings, self._home)

    async def set(self, request: SetSettings, _: Actor) -> Settings:
        async with self._lock.turn:
            settings = await asyncio.to_thread(_store, self._home, request)
        self._rules.are_due.set()
        await self._pages.signal()
        return settings

    async def preview(self, request: PreviewSettings) -> Consequences:
        old = await asyncio.to_thread(read_settings, self._home)
        new, expired = (
            await asyncio.to_thread(_changed, self._home, old, request),
            self._bin.expired,
        )
        more = await asyncio.to_thread(lambda: max(0, len(expired(new)) - len(expired(old))))
        folders = await self._rules.untouched_archived(new.tidy_up_days) if new.tidy_up else {}
        tidied = await asyncio.to_thread(
            lambda: list(starmap(self._catalog.brief, folders.items()))
        )
        is_shorter = new.bin_expiry and (not old.bin_expiry or new.bin_days < old.bin_days)
        takes_more = new.tidy_up and (not old.tidy_up or new.tidy_up_days < old.tidy_up_days)
        return Consequences(
            more, tidied, is_shorter or takes_more, await self._rules.would_erase(new)
        )


def _changed(home: Home, settings: Settings, change: SettingsChange) -> Settings:
    for folder in change.extra_log_folders or ():
        if folder not in settings.extra_log_folders and not os.path.isdir(home.typed(folder)):
            raise NoFolder(path=folder)
    given = {name: getattr(change, name) for name in SettingsChange.__struct_fields__}
    return msgspec.structs.replace(settings, **{k: v for k, v in given.items() if v is not None})


def _store(home: Home, request: SetSettings) -> Settings:
    if request.reset and home.settings.exists():
        name = f"settings-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.json"
        files.copy_file(home.settings, home.set_aside / name)
    old = Settings(bin_expiry=False) if request.reset else read_settings(home)
    write_settings(home, new := _changed(home, old, request))
    return new
