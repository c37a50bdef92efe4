"""Attachments, stored as DSH stores them."""

from __future__ import annotations

import random
import struct
import zlib
from dataclasses import dataclass

from tests.rig.homes.files import Json


@dataclass
class Blob:
    digest: str
    block: Json  # how a message refers to it
    paths: list[str]
    bytes: int


def png(rng: random.Random, side: int) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    pixels = zlib.compress(b"".join(b"\0" + rng.randbytes(side * 3) for _ in range(side)), 0)
    header = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        map(chunk, (b"IHDR" + header, b"IDAT" + pixels, b"IEND"))
    )
