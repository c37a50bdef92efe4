"""What `files` promises on every system."""

import os
import stat
import struct
import time

import pytest

from bridge.disk import files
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


@pytest.mark.parametrize("disk", ["usual", *["a Windows share"] * WINDOWS])
def test_erasing_one_link_leaves_the_other_read_only(path, monkeypatch, disk):
    if disk != "usual":  # it knows no way to delete a read-only file
        from bridge.disk import read_only

        def set_if_known(file, kind, value, really_set=read_only._set):
            if kind == read_only._DISPOSITION_EX:
                raise OSError(0, "The parameter is incorrect", None, 87)
            really_set(file, kind, value)

        monkeypatch.setattr(read_only, "_set", set_if_known)
    path.chmod(0o400)
    (other := path.with_name("other")).hardlink_to(path)
    assert files.erase(path) == 0
    assert os.listdir(path.parent) == ["other"]
    assert not other.stat().st_mode & stat.S_IWUSR
    assert (files.erase(other), os.listdir(path.parent)) == (3, [])
