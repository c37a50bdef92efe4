"""Look at a home the way a suspicious user would."""

import asyncio
import hashlib
import inspect
import json
import mmap
import os
from contextlib import suppress
from pathlib import Path

import zstandard


def tree(folder):
    """Every file below a folder, with a hash of its bytes."""
    return {name: hashlib.sha256(_bytes_of(path)).hexdigest() for name, path in _files(folder)}


def _files(folder, prefix=""):
    """Each file's relative name and path. Not by `rglob`, which slows the kill tests down."""
    try:
        entries = list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from _files(entry.path, f"{prefix}{entry.name}/")
        elif os.path.isfile(entry.path):
            yield prefix + entry.name, entry.path


def dsh_files(home):
    """The tree of what is DSH's own."""
    kept = ("sessions/", "storages/", "attachments/", "cache/")
    return {name: digest for name, digest in tree(home).items() if name.startswith(kept)}


def files_holding(text, *folders):
    """Those whose name or content, decompressed if need be, has the text in any letter case."""
    needle = text.casefold().encode()
    paths = (path for folder in folders for _, path in _files(folder))
    return [Path(path) for path in paths if needle in (os.fsencode(path) + _content(path)).lower()]


def _bytes_of(path):
    with open(path, "rb") as file:
        with suppress(PermissionError):
            return file.read()
        # On Windows a lock, such as SQLite's, keeps readers out, but not a mapping.
        if not os.path.getsize(path):
            return b""
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
            return mapped[:]


def content_of(path):
    """Decompressed if need be."""
    return _content(os.fspath(path))


def _content(path):
    data = _bytes_of(path)
    if not path.endswith(".zstd"):
        return data
    return zstandard.ZstdDecompressor().decompressobj(read_across_frames=True).decompress(data)


def marks(home):
    """The registry on disk: each workspace's members by its path, the archived and the pinned."""
    document = json.loads((home / "storages/workspace.json").read_bytes())
    workspaces = document["tables"]["workspaces"].values()
    return {
        "workspaces": {each["path"]: each["sessionIds"] for each in workspaces},
        "archived": set(document["global"]["archivedSessionIds"]),
        "pinned": document["global"]["pinnedSessionIds"],
    }


async def eventually(condition, seconds=30):
    """Wait until a function, plain or async, gives something true, and return that."""
    async with asyncio.timeout(seconds):
        while True:
            with suppress(FileNotFoundError):  # the tree changed while it was being looked at
                result = condition()
                if result := await result if inspect.isawaitable(result) else result:
                    return result
            await asyncio.sleep(0.05)
