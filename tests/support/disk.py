"""Look at a home the way a suspicious user would."""

import asyncio
import hashlib
import inspect
import json
import mmap
from contextlib import suppress
from pathlib import Path

import zstandard


def tree(folder):
    """Every file below a folder, with a hash of its bytes."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {
        path.relative_to(folder).as_posix(): hashlib.sha256(_bytes_of(path)).hexdigest()
        for path in paths
    }


def dsh_files(home):
    """The tree of what is DSH's own."""
    kept = ("sessions/", "storages/", "attachments/", "cache/")
    return {name: digest for name, digest in tree(home).items() if name.startswith(kept)}


def files_holding(text, *folders):
    """Those whose name or content, decompressed if need be, has the text in any letter case."""
    needle = text.casefold().encode()
    paths = (path for folder in folders for path in Path(folder).rglob("*") if path.is_file())
    return [path for path in paths if needle in (bytes(path) + _content(path)).lower()]


def _bytes_of(path):
    with path.open("rb") as file:
        with suppress(PermissionError):
            return file.read()
        # On Windows a lock, such as SQLite's, keeps readers out, but not a mapping.
        if not path.stat().st_size:
            return b""
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
            return mapped[:]


def _content(path):
    data = _bytes_of(path)
    if path.suffix != ".zstd":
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
