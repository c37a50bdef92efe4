"""Sizes from folder listings, which open no file. Links are not followed."""

import os
from collections.abc import Container, Iterator
from contextlib import suppress

from bridge.disk.files import StrPath, entries_in, is_link


def sizes_in(folder: StrPath) -> dict[str, int]:
    """Of the files that lie directly in it, by name."""
    return {entry.name: size for entry, size in _listing(folder) if size is not None}


def folders_in(folder: StrPath) -> list[str]:
    return [entry.path for entry, size in _listing(folder) if size is None]


def weigh(folder: StrPath, seen: set[int] | None = None, skip: Container[str] = ()) -> int:
    """All files below it. With `seen`, a set of inodes, one with several names counts once."""
    total, pending = 0, [folder]
    while pending:
        for entry, size in _listing(pending.pop()):
            if size is None:
                if entry.path not in skip:
                    pending.append(entry.path)
            elif seen is None or _is_new(entry, seen):
                total += size
    return total


def _is_new(entry: os.DirEntry[str], seen: set[int]) -> bool:
    try:
        inode = entry.inode()
    except OSError:
        return False
    is_new = not inode or inode not in seen  # some file systems have no inodes
    seen.add(inode)
    return is_new


def _listing(folder: StrPath) -> Iterator[tuple[os.DirEntry[str], int | None]]:
    """A folder has no size. What vanishes, or is closed to us, is left out."""
    with suppress(PermissionError):
        for entry in entries_in(folder):
            with suppress(OSError):
                info = entry.stat(follow_symlinks=False)
                is_folder = entry.is_dir(follow_symlinks=False) and not is_link(info)
                yield entry, None if is_folder else info.st_size
