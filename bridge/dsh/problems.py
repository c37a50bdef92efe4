"""Say in our own words what the disk has refused."""

import errno
import sys

from bridge.contract.errors import (
    DiskError,
    DiskFull,
    HomeReadOnly,
    NoPermission,
    Problem,
    SessionLocked,
)
from bridge.disk import files
from bridge.dsh.layout import Home


def as_problem(home: Home, error: Problem | OSError) -> Problem:
    if isinstance(error, Problem):
        return error
    if files.is_full(error):
        return DiskFull()
    path = home.name_of(error.filename) if error.filename else home.roots.home
    if error.errno == errno.EROFS:
        return HomeReadOnly(path=path)
    # Windows says "access is denied" of a file that is merely open, too.
    if isinstance(error, PermissionError) and sys.platform != "win32":
        return NoPermission(path=path)
    return SessionLocked(path=path) if files.is_busy(error) else DiskError(reason=error)
