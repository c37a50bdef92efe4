"""The services that run on a home. Each holds a lock for as long as it lives."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from bridge.disk import files
from bridge.dsh.layout import Home


class Address(msgspec.Struct):
    url: str
    pid: int
    version: int = 1


@contextmanager
def advertised(home: Home, url: str) -> Iterator[None]:
    from filelock import FileLock

    path = home.services / f"{os.getpid()}.json"
    # The lock is a file of its own, because Windows lets nobody read a locked one.
    with FileLock(path.with_suffix(".lock"), thread_local=False):
        try:
            files.write_json(path, Address(url, os.getpid()))
            yield
        finally:
            with suppress(OSError):
                path.unlink()
    with suppress(OSError):
        path.with_suffix(".lock").unlink()


def _listed(home: Home) -> list[Address]:
    found = []
    for name in files.names_in(home.services):
        with suppress(OSError, msgspec.MsgspecError):
            if name.endswith(".json") and name != f"{os.getpid()}.json":
                found.append(msgspec.json.decode((home.services / name).read_bytes(), type=Address))
    return found


def other_services(home: Home) -> list[Address]:
    """The living services, apart from this process. The files of dead ones are removed."""
    return [address for address in _listed(home) if _is_alive(home, address)]


def _is_alive(home: Home, address: Address) -> bool:
    path = home.services / f"{address.pid}.json"
    if _is_locked(path.with_suffix(".lock")):
        return True
    with suppress(OSError):
        path.unlink()
        path.with_suffix(".lock").unlink()
    return False


def _is_locked(path: Path) -> bool:
    """By hand, since `filelock` needs the right to write and doubles a command's start-up time."""
    try:
        with path.open("rb") as file:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
                msvcrt.locking(file.fileno(), msvcrt.LK_UNLCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except OSError:
        return True
    return False
