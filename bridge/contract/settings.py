"""The plugin's settings."""

from typing import Annotated

from msgspec import Meta

from bridge.contract.base import Brief, Model, Request
from bridge.contract.removing import PlannedFamily

Days = Annotated[int, Meta(ge=1, le=3650)]
Minutes = Annotated[int, Meta(ge=15, le=1440)]
Hours = Annotated[float, Meta(ge=0, le=87_600)]
Folders = Annotated[list[Annotated[str, Meta(pattern=r"^[^\x00]+$")]], Meta(max_length=100)]


class Settings(Model, forbid_unknown_fields=True):
    bin_expiry: bool = True
    bin_days: Days = 30
    bin_check_minutes: Minutes = 60
    tidy_up: bool = False
    tidy_up_days: Days = 90
    attachment_grace_hours: Hours = 24
    extra_log_folders: Folders = []
    agent_tools: bool = True


class SettingsChange(Model, forbid_unknown_fields=True):
    bin_expiry: bool | None = None
    bin_days: Days | None = None
    bin_check_minutes: Minutes | None = None
    tidy_up: bool | None = None
    tidy_up_days: Days | None = None
    attachment_grace_hours: Hours | None = None
    extra_log_folders: Folders | None = None
    agent_tools: bool | None = None


class GetSettings(Request[Settings]):
    """All settings, or `settings/unreadable`."""


class SetSettings(SettingsChange, Request[Settings]):
    """Change the settings that are given, and return them all.

    `reset` first sets the stored file aside and starts from the defaults, with expiry off.
    """

    reset: bool = False


class Consequences(Model):
    expiring: int
    tidied: list[Brief]
    confirm: bool
    erased: list[PlannedFamily]


class PreviewSettings(SettingsChange, Request[Consequences]):
    """What would be `erased` from the bin at once, and what the tidy-up rule would take.

    It changes nothing. `expiring` counts the entries that would not expire without the change.
    `confirm` says that the user should see this before the change is made.
    """
