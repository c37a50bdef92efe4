"""The attachment store, in which all sessions share each upload under its digest."""

import os
import re
import stat
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bridge.disk import files
from bridge.dsh.layout import Home

DIGEST = re.compile(r"[0-9a-f]{64}")
IMAGES, FILES, ALIASES = "objects", "file-objects", "files"


_SIGNATURES = {"png": b"\x89PNG", "jpeg": b"\xff\xd8", "gif": b"GIF8", "webp": b"RIFF"}


@dataclass
class Blob:
    """`parts` are the object or objects and the folder of aliases, relative to the store."""

    digest: str
    parts: list[str]
    files: dict[str, os.stat_result]

    @property
    def is_image(self) -> bool:
        return self.parts[0].startswith(IMAGES)

    @property
    def bytes(self) -> int:
        return sum({info.st_ino: info.st_size for info in self.files.values()}.values())

    @property
    def changed_at(self) -> float:
        return max(map(files.changed_at, self.files.values()), default=0)

    @property
    def uploaded_at(self) -> float:
        """The latest that it can have been uploaded. On Windows a repeat moves no time at all."""
        return time.time() if sys.platform == "win32" else self.changed_at


def stored_digests(store: Path) -> set[str]:
    return {
        name
        for folder in (os.path.join(store, kind) for kind in (IMAGES, FILES, ALIASES))
        for prefix in files.names_in(folder)
        for name in files.names_in(folder + os.sep + prefix)
        if name[:2] == prefix and DIGEST.fullmatch(name)
    }


def find_blobs(store: Path, digests: Iterable[str]) -> dict[str, Blob]:
    """Those of the digests that are stored. Nothing behind a link counts."""
    found, root = {}, os.fspath(store)
    for digest in filter(DIGEST.fullmatch, digests):
        blob = Blob(digest, [], {})
        for kind in (IMAGES, FILES, ALIASES):
            part = os.path.join(kind, digest[:2], digest)
            path = root + os.sep + part
            if os.path.lexists(path) and files.is_folder(os.path.dirname(path)):
                blob.parts.append(part)
                blob.files.update(files.files_under(path))
        if blob.parts and all(stat.S_ISREG(info.st_mode) for info in blob.files.values()):
            found[digest] = blob
    return found


def aliases_of(store: Path, digest: str) -> dict[str, Path]:
    """By the name that the file was uploaded under. Nothing behind a link counts."""
    folder = store / ALIASES / digest[:2] / digest
    is_real = files.is_folder(folder) and files.is_folder(folder.parent)
    entries = files.entries_in(folder) if is_real else []
    return {n.name: Path(n.path) for n in entries if n.is_file(follow_symlinks=False)}


def is_image_of_type(store: Path, digest: str, kind: str) -> bool:
    """True also if that cannot be told."""
    with suppress(OSError, KeyError), (store / IMAGES / digest[:2] / digest).open("rb") as file:
        return file.read(8).startswith(_SIGNATURES[kind])
    return True


def mirror(blobs: Iterable[Blob], source: Path, target: Path) -> None:
    """Give `target` its own links to these blobs of `source`, at the same relative paths."""
    for blob in blobs:
        for path in map(Path, blob.files):
            if not (copy := target / path.relative_to(source)).exists():
                files.link_or_copy(path, copy)


def derived_images(home: Home) -> dict[str, int]:
    """The resized copies that DSH makes for the model, and makes again when they are missing."""
    return {
        path: info.st_size
        for path, info in files.files_under(home.request_images)
        if DIGEST.fullmatch(os.path.basename(path))
    }
