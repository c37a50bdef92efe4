"""When each archived session was archived or last looked at. DSH records neither."""

import threading
from collections.abc import Collection
from contextlib import suppress
from typing import Literal

from bridge.contract.base import Model
from bridge.disk import files
from bridge.disk.decoding import BAD_JSON, read_json
from bridge.dsh.layout import Home

_WORTH_STORING_MS = 3_600_000
_LOCK = threading.Lock()


class _Touches(Model):
    times: dict[str, int] = {}
    version: Literal[1] = 1


def times_of(home: Home, archived: Collection[str], archived_by: int) -> dict[str, int]:
    """One that was not archived at the last look counts from `archived_by`. Others are dropped."""
    with _LOCK:
        known = _read(home)
        times = {each: known.get(each, archived_by) for each in archived}
        if times != known:
            _write(home, times)
        return times


def touch(home: Home, ids: Collection[str]) -> None:
    with _LOCK:
        times, now = _read(home), files.now_ms()
        if stale := [each for each in ids if times.get(each, now) < now - _WORTH_STORING_MS]:
            _write(home, times | dict.fromkeys(stale, now))


def _read(home: Home) -> dict[str, int]:
    try:
        return read_json(home.touches, _Touches).times
    except (OSError, *BAD_JSON):
        return {}  # so the count starts again


def _write(home: Home, times: dict[str, int]) -> None:
    with suppress(OSError):
        files.write_json(home.touches, _Touches(times))
