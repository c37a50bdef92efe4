"""Small real file systems, where this user may mount them."""

import errno
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest


def run(*command):
    if sys.platform != "linux" or not shutil.which(command[0]):
        pytest.skip(f"it needs Linux's {command[0]}")
    if subprocess.run(command, capture_output=True).returncode:
        pytest.skip(f"{command[0]} is not allowed here")


@contextmanager
def small_disk(folder, kind="tmpfs", megabytes=24):
    """On ext4 a new folder needs room too."""
    folder.mkdir(exist_ok=True)
    if kind == "tmpfs":
        run("mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder)
    else:
        image = folder.with_suffix(".img")
        run("mkfs.ext4", "-q", "-b", "4096", "-m", "0", image, f"{megabytes}M")
        run("mount", "-o", "loop", image, folder)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    """Until not one more byte fits."""
    # A sync gives back room that was set aside in advance, and a large file can leave a block.
    while _grow(disk / "filler") or _grow(disk / f"crumb-{os.urandom(4).hex()}"):
        pass


def _grow(path):
    written = 0
    with open(path, "ab", buffering=0) as file:
        for size in (1 << 20, 1 << 12, 1):
            try:
                while True:
                    written += file.write(bytes(size))
            except OSError as error:
                assert error.errno == errno.ENOSPC
        os.fsync(file.fileno())
    return written


def room(disk):
    return shutil.disk_usage(disk).free
