"""Read and change the settings."""

import asyncio
from datetime import UTC, datetime

import msgspec

from bridge.contract.settings import (
    Consequences,
    GetSettings,
    PreviewSettings,
    SetSettings,
    Settings,
    SettingsChange,
)
from bridge.disk import files
from bridge.state.settings import read_settings, write_settings
from bridge.usecases.binning import expired_entries
from bridge.usecases.core import Core
from bridge.usecases.upkeep import untouched_archived


async def get_settings(core: Core, _: GetSettings) -> Settings:
    return await asyncio.to_thread(read_settings, core.site.home)


def _changed(settings: Settings, change: SettingsChange) -> Settings:
    given = {name: getattr(change, name) for name in SettingsChange.__struct_fields__}
    return msgspec.structs.replace(settings, **{k: v for k, v in given.items() if v is not None})


async def set_settings(core: Core, request: SetSettings) -> Settings:
    home = core.site.home

    def store() -> Settings:
        if request.reset and home.settings.exists():
            name = f"settings-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.json"
            files.copy_file(home.settings, home.set_aside / name)
        old = Settings(bin_expiry=False) if request.reset else read_settings(home)
        write_settings(home, new := _changed(old, request))
        return new

    async with core.writer.turn:
        settings = await asyncio.to_thread(store)
    core.settings_changed.set()
    await core.site.signal()
    return settings


async def preview_settings(core: Core, request: PreviewSettings) -> Consequences:
    site = core.site
    old = await asyncio.to_thread(read_settings, site.home)
    new = _changed(old, request)

    def expiring(settings: Settings) -> int:
        return len(expired_entries(site, settings.bin_days if settings.bin_expiry else None))

    more = await asyncio.to_thread(lambda: max(0, expiring(new) - expiring(old)))
    folders = await untouched_archived(core, new.tidy_up_days) if new.tidy_up else {}
    tidied = await asyncio.to_thread(
        lambda: [site.catalog.brief(*each) for each in folders.items()]
    )
    is_shorter = new.bin_expiry and (not old.bin_expiry or new.bin_days < old.bin_days)
    takes_more = new.tidy_up and (not old.tidy_up or new.tidy_up_days < old.tidy_up_days)
    return Consequences(more, tidied, confirm=is_shorter or takes_more)
