"""Attachments and derived images, stored as DSH stores them."""

from __future__ import annotations

import hashlib
import random
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.rig.homes.files import Json, write


@dataclass
class Blob:
    digest: str
    block: Json  # how a message refers to it
    paths: list[str]
    bytes: int


def store_image(home: Path, png: bytes) -> Blob:
    width, height = struct.unpack_from(">II", png, 16)
    facts = {"mediaType": "image/png", "width": width, "height": height}
    return _store(home, png, "image", facts, "objects")


def store_file(home: Path, data: bytes, names: Sequence[str]) -> Blob:
    """A file is hard-linked once under each name that it was uploaded with."""
    return _store(home, data, "file", {"name": names[0]}, "file-objects", names)


def store_request_image(home: Path, rng: random.Random) -> str:
    """A resized image, such as DSH caches for the model. Returns its path in the home."""
    variant = rng.randbytes(32).hex()
    path = f"cache/attachments/request-images/{variant[:2]}/{variant}"
    write(home / path, noise_png(rng, 32))
    return path


def noise_png(rng: random.Random, side: int) -> bytes:
    return encode_png([rng.randbytes(side * 3) for _ in range(side)], level=0)


def encode_png(rgb_rows: Sequence[bytes], level: int = 6) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    pixels = zlib.compress(b"".join(b"\0" + row for row in rgb_rows), level)
    header = struct.pack(">IIBBBBB", len(rgb_rows[0]) // 3, len(rgb_rows), 8, 2, 0, 0, 0)
    chunks = map(chunk, (b"IHDR" + header, b"IDAT" + pixels, b"IEND"))
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)


def _store(
    home: Path, data: bytes, kind: str, facts: Json, folder: str, names: Sequence[str] = ()
) -> Blob:
    digest = hashlib.sha256(data).hexdigest()
    leaf = f"{digest[:2]}/{digest}"
    paths = [f"{folder}/{leaf}", *(f"files/{leaf}/{name}" for name in names)]
    paths = [f"attachments/v1/{path}" for path in paths]
    original, *aliases = (home / path for path in paths)
    write(original, data)
    original.chmod(0o400)
    for alias in aliases:
        alias.parent.mkdir(parents=True, exist_ok=True)
        alias.hardlink_to(original)
    reference = {"attachmentId": f"sha256:{digest}", "bytes": len(data), **facts}
    return Blob(digest, {"type": kind, "attachment": reference}, paths, len(data))
