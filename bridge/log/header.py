"""A log's name and its first line."""

import functools
import io
import re
from typing import Annotated, Literal, cast

import msgspec

from bridge.contract.browsing import Kind
from bridge.disk.decoding import BAD_JSON, decode
from bridge.log.file import LogFile
from bridge.log.frames import Damage, first_frame

NEWEST_FORMAT = 4
LOG_NAME = re.compile(r"session(?:\.v([1-9]\d{0,8}))?\.jsonl(\.zstd)?")
LOG_SUFFIXES = (".jsonl", ".jsonl.zstd")
# The origins of sessions that go with their parent. The sidebar lists neither kind.
FOLLOWERS = frozenset({"subagent", "side"})

_MAX_HEADER = 1 << 16

Time = Annotated[int, msgspec.Meta(ge=0, le=2**53)]


class Header(msgspec.Struct, rename="camel", gc=False, omit_defaults=True):
    type: Literal["session"]
    id: Annotated[str, msgspec.Meta(min_length=1)]
    created_at: Time
    version: Time = 0
    cwd: str | None = None
    parent_session: str | None = None
    origin: str | None = None
    is_seeded: bool = False
    seed_length: Time | None = None  # v0 and v1 have this in place of `isSeeded`

    @property
    def kind(self) -> Kind:
        if self.origin in FOLLOWERS:
            return cast(Kind, self.origin)
        return "fork" if self.is_seeded or self.seed_length or self.parent_session else "root"

    @property
    def owner(self) -> str | None:
        """The session that this one follows when it is deleted. A fork has none."""
        return owner_in(self.origin, self.parent_session)


def owner_in(origin: str | None, parent_session: str | None) -> str | None:
    return parent_session if origin in FOLLOWERS else None


_DECODER = msgspec.json.Decoder(Header)


@functools.lru_cache(maxsize=256)
def generation_of(name: str) -> int | None:
    """The format version in a log's name; None if it is no log."""
    match = LOG_NAME.fullmatch(name)
    return int(match[1] or 0) if match else None


def is_compressed(path: str) -> bool:
    return path.endswith(".zstd")


def read_header(file: LogFile) -> tuple[Header | None, Damage | None]:
    """The header, and why DSH would not list this log, if it would not."""
    file.seek(0)
    if is_compressed(file.path):
        content, whole = first_frame(file, _MAX_HEADER)
    else:
        content, whole = io.BytesIO(file.read(_MAX_HEADER)).readline(), True
    line, newline, rest = content.partition(b"\n")
    try:
        header = decode(_DECODER, line)
    except BAD_JSON:
        return None, "no-header"
    if rest:
        return header, "one-frame"
    return (header, None) if whole and newline else (None, "no-header")
