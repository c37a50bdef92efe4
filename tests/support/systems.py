"""What a test may need that a system lacks. Wine lacks some things that Windows has."""

import ctypes
import os
import sys
import tempfile
from contextlib import suppress

import pytest

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")


def wine_lacks(what):
    """A mark for a test that real Windows can run."""
    return pytest.mark.skipif(WINE, reason=f"Wine has no {what}")


def _can_link():
    with tempfile.TemporaryDirectory() as folder, suppress(OSError):
        os.symlink(folder, link := os.path.join(folder, "link"))
        return os.path.islink(link)  # Wine says that it made one
    return False


needs_links = pytest.mark.skipif(
    not _can_link(), reason="Wine has no symlinks" if WINE else "symlinks need a privilege"
)
needs_shell = wine_lacks("pwsh and no sandbox for it, so DSH has no shell")
needs_creation_times = wine_lacks("creation times: it gives the mtime")
