"""The bin's own clock, so that a wrong system clock cannot empty the bin.

It follows the system's, but never runs backwards, and does not count the way back from a wrong
date. A jump and a long absence look the same from here, so a gap counts as at most a quarter of
the bin's period.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from bridge.contract.base import Model
from bridge.disk import files
from bridge.disk.decoding import BAD_JSON, read_json
from bridge.dsh.layout import Home

DAY_MS = 86_400_000

_WORTH_STORING_MS = 600_000
_LONGEST_ABSENCE_MS = 90 * DAY_MS


class Moment(Model):
    """The bin's time is `systemTime - offset`."""

    system_time: int
    offset: int
    latest_seen: int = 0
    version: Literal[1] = 1


class Clock:
    def __init__(self, home: Home, latest_deletion: Callable[[], int | None]) -> None:
        self._path = home.clock
        self._latest_deletion = latest_deletion
        self._lock = threading.Lock()
        self._stored_at = time.monotonic()

    def read(self, bin_days: int) -> Moment:
        with self._lock:
            now = files.now_ms()
            try:
                last = read_json(self._path, Moment)
            except (OSError, *BAD_JSON):
                # Carry on from the last moment that is known to have come.
                return self._store(Moment(now, now - (self._latest_deletion() or now)))
            gap = now - last.system_time
            witnessed = int((time.monotonic() - self._stored_at) * 1000)
            latest = max(last.latest_seen, last.system_time)
            is_behind = now < latest and gap < _LONGEST_ABSENCE_MS  # so `latest` was a mistake
            believed = min(gap if is_behind else now - latest, bin_days * DAY_MS // 4)
            counted = max(0, min(gap, max(believed, witnessed)))
            moment = Moment(now, last.offset + gap - counted, max(latest, now))
            return moment if gap == counted < _WORTH_STORING_MS else self._store(moment)

    def _store(self, moment: Moment) -> Moment:
        with suppress(OSError):
            files.write_json(self._path, moment)
            self._stored_at = time.monotonic()
        return moment
