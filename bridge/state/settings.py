"""settings.json, which people may edit by hand."""

from typing import Any

import msgspec

from bridge.contract.errors import UnreadableSettings
from bridge.contract.settings import Settings
from bridge.disk import files
from bridge.disk.decoding import BAD_JSON, read_json
from bridge.dsh.layout import Home

VERSION = 1


def read_settings(home: Home) -> Settings:
    """An unknown key is an error: a misspelt `binDays` must not mean the shorter default."""
    try:
        stored = read_json(home.settings, dict[str, Any])
        if (version := stored.pop("version", VERSION)) not in (VERSION, str(VERSION)):
            raise UnreadableSettings(path=home.settings, reason=f"version {version} is not known")
        return msgspec.convert(stored, Settings, strict=False)
    except FileNotFoundError:
        return Settings()
    except (OSError, *BAD_JSON) as error:
        raise UnreadableSettings(path=home.settings, reason=error) from None


def settings_or_none(home: Home) -> Settings | None:
    try:
        return read_settings(home)
    except UnreadableSettings:
        return None


def write_settings(home: Home, settings: Settings) -> None:
    files.write_json(home.settings, {"version": VERSION, **msgspec.to_builtins(settings)})
