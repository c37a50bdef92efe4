"""What a stored upload is, so that a person can recognise it."""

import base64
import mimetypes
import os
from contextlib import suppress
from pathlib import Path

from bridge.contract.cleaning import Finding, Picture
from bridge.dsh.blobs import ALIASES, Blob, find_blobs

MAX_PICTURE = 8 << 20

# Only what a browser draws without running or fetching anything: no SVG.
_PICTURES = {
    (0, b"\x89PNG"): "image/png",
    (0, b"\xff\xd8\xff"): "image/jpeg",
    (0, b"GIF8"): "image/gif",
    (8, b"WEBP"): "image/webp",
}


def describe(blob: Blob) -> Finding:
    """DSH keeps a file's names, but not an image's."""
    aliases = os.path.join(ALIASES, blob.digest[:2], blob.digest)
    names = sorted(os.path.basename(n) for n in blob.files if os.path.dirname(n).endswith(aliases))
    name = ", ".join(names).encode(errors="replace").decode() or None
    picture = _picture_type(blob)
    return Finding(
        *(blob.digest, blob.bytes, "unreferenced"),
        name=name,
        media_type=picture or (mimetypes.guess_type(f"./{names[0]}")[0] if names else None),
        stored_at=max((info.st_mtime_ns // 10**6 for info in blob.files.values()), default=None),
        has_picture=bool(picture) and blob.bytes <= MAX_PICTURE,
    )


def picture_of(store: Path, digest: str) -> Picture:
    blob = find_blobs(store, [digest]).get(digest)
    if not blob or blob.bytes > MAX_PICTURE or not (kind := _picture_type(blob)):
        return Picture(None)
    data = base64.b64encode(Path(next(iter(blob.files))).read_bytes()).decode()
    return Picture(f"data:{kind};base64,{data}")


def _picture_type(blob: Blob) -> str | None:
    start = b""
    with suppress(OSError, StopIteration), Path(next(iter(blob.files))).open("rb") as file:
        start = file.read(12)
    return next(
        (kind for (at, mark), kind in _PICTURES.items() if start.startswith(mark, at)), None
    )
