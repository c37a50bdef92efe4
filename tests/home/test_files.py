"""What `files` promises on every system."""

import os
import struct
import time

import pytest

from bridge.home import files
from tests.support.systems import WINDOWS


@pytest.fixture
def path(root):
    """A file whose times of creation, writing and change all differ."""
    (path := root / "file").write_bytes(b"one")
    time.sleep(0.05)
    os.utime(path, (10**9, 10**9))
    return path


def test_a_stamp_is_the_same_by_name_and_by_descriptor(path):
    with path.open("rb") as file:
        stamp = files.stamp_of(os.fstat(file.fileno()))
    assert stamp == files.stamp_of(os.lstat(path)) == files.stamp_at(path)
    path.write_bytes(b"two")
    assert files.stamp_at(path) != stamp


def test_a_stamp_is_what_the_receipts_of_version_0_1_hold(path):
    info = os.lstat(path)
    fields = info.st_ino % 2**64, 3, 10**18, info.st_ctime_ns
    assert files.stamp_at(path) == struct.pack("QQqq", *fields)


@pytest.mark.skipif(WINDOWS, reason="Python gives no time of change for a path on Windows")
def test_a_stamp_shows_a_rewrite_that_keeps_size_and_mtime(path):
    stamp = files.stamp_at(path)
    time.sleep(0.05)
    path.write_bytes(b"two")
    os.utime(path, (10**9, 10**9))
    assert files.stamp_at(path) != stamp
