"""What a test may need that a system lacks. Wine lacks some things that Windows has."""

import ctypes
import sys

import pytest

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")


def wine_lacks(what):
    """A mark for a test that real Windows can run."""
    return pytest.mark.skipif(WINE, reason=f"Wine has no {what}")
