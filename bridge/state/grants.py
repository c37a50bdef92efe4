"""Admission without a stored secret.

A caller makes up a cookie and proves that it may write to the home, by creating a file named
after the cookie's hash. An agent's sandbox can read that name, but not turn it back, nor add one.
"""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

from bridge.disk import files
from bridge.dsh.layout import Home

STALE_SECONDS = 24 * 3600


def grant(home: Home) -> str:
    """Returns the new cookie's value."""
    for name in files.names_in(home.grants):
        if not _is_fresh(home.grants / name):
            with suppress(OSError):
                (home.grants / name).unlink()
    value = os.urandom(32).hex()
    files.create(_path(home, value)).close()
    return value


def revoke(home: Home, value: str) -> None:
    _path(home, value).unlink(missing_ok=True)


def is_granted(home: Home, value: str) -> bool:
    return bool(value) and _is_fresh(_path(home, value))


def _path(home: Home, value: str) -> Path:
    return home.grants / hashlib.sha256(value.encode(errors="replace")).hexdigest()


def _is_fresh(path: Path) -> bool:
    try:
        return abs(time.time() - path.stat().st_mtime) < STALE_SECONDS
    except OSError:
        return False
