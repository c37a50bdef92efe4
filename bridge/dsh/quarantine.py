"""The steps by which a blob leaves the store without a racing upload ever being lost.

DSH ends every upload, a repeated one too, by making the file read-only. So we set the write bit,
move the blob away, and only then look: if the bit is gone, an upload got in first.
"""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from bridge.disk import files
from bridge.dsh.blobs import (
    ALIASES,
    Blob,
    aliases_of,
    derived_images,
    find_blobs,
    mirror,
    stored_digests,
)
from bridge.dsh.layout import Home

_READ_ONLY, _MARKED = 0o400, 0o600


def mark(home: Home, digests: Iterable[str]) -> dict[str, Blob]:
    """Returns each as it was just before, since a mark hides the time of its last upload."""
    marked: dict[str, Blob] = {}
    for digest in digests:
        found = find_blobs(home.attachments, [digest])
        _set_mode(found.values(), _MARKED)
        marked |= found
    return marked


def unmark(blobs: Iterable[Blob]) -> None:
    _set_mode(blobs, _READ_ONLY)


def _set_mode(blobs: Iterable[Blob], mode: int) -> None:
    for path in (path for blob in blobs for path in blob.files):
        with suppress(FileNotFoundError):
            os.chmod(path, mode)


def take_in(home: Home, digests: set[str]) -> set[str]:
    """Returns those that no upload touched since they were marked."""
    for blob in find_blobs(home.attachments, digests).values():
        # The object first: an upload makes its alias from it, and fails loudly if it is gone.
        for part in sorted(blob.parts, key=lambda part: part.startswith(ALIASES + os.sep)):
            with suppress(FileNotFoundError):
                files.move(home.attachments / part, home.quarantine / part)
    return untouched(home, digests)


def untouched(home: Home, digests: set[str]) -> set[str]:
    uploaded_again = find_blobs(home.attachments, digests)
    return {
        digest
        for digest, blob in find_blobs(home.quarantine, digests).items()
        if digest not in uploaded_again
        and all(info.st_mode & stat.S_IWUSR for info in blob.files.values())
    }


def erase(home: Home, digests: set[str]) -> dict[str, int]:
    """Returns the bytes freed for each."""
    blobs = find_blobs(home.quarantine, untouched(home, digests))
    if any(blob.is_image for blob in blobs.values()):
        # Nothing says which image a derived one was made from, and DSH makes them again.
        for path in derived_images(home):
            files.erase(path)
    return {
        digest: sum(files.erase(home.quarantine / part) for part in blob.parts)
        for digest, blob in blobs.items()
    }


def erase_aliases(home: Home, digest: str, names: set[str]) -> bool:
    """Of a marked blob that stays. False if an upload got in first."""
    folder = Path(ALIASES, digest[:2], digest)
    for name in names:
        with suppress(FileNotFoundError):
            files.move(home.attachments / folder / name, home.quarantine / folder / name)
    aside = aliases_of(home.quarantine, digest).values()
    if not all(path.stat().st_mode & stat.S_IWUSR for path in aside):
        return False
    files.erase(home.quarantine / folder)
    return True


def put_all_back(home: Home) -> None:
    """Also the recovery from a crash."""
    if not files.is_folder(home.quarantine):
        return
    blobs = find_blobs(home.quarantine, stored_digests(home.quarantine))
    mirror(blobs.values(), home.quarantine, home.attachments)
    back = find_blobs(home.attachments, blobs).values()
    files.sync(Path(path).parent for blob in back for path in blob.files)
    files.erase(home.quarantine)
    unmark(back)
