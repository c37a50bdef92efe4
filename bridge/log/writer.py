"""Write a log as DSH reads it, and read it back before anybody relies on it."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import zstandard

from bridge.disk import files
from bridge.log.event import Event
from bridge.log.file import LogFile
from bridge.log.frames import Unreadable
from bridge.log.header import Header, is_compressed, read_header
from bridge.log.reader import read_events

FRAME_BYTES = 4 << 20  # DSH decodes a frame whole, and does nothing else meanwhile

# Like DSH's own frames, but for a window that spans one of ours.
_PARAMETERS = zstandard.ZstdCompressionParameters.from_level(
    6, window_log=22, write_checksum=True, write_content_size=False
)


@dataclass(frozen=True)
class Summary:
    """Enough to tell whether two logs have the same lines."""

    lines: int
    digest: bytes


def write_events(path: Path, events: Iterable[Event]) -> Summary:
    """The first event is the header, and the name says whether to compress. Not yet durable."""
    compressor = zstandard.ZstdCompressor(compression_params=_PARAMETERS)
    lines, digest = 0, hashlib.sha256()
    with files.create(path) as file:
        for count, content in _frames(events):
            lines += count
            digest.update(content)
            file.write(compressor.compress(content) if is_compressed(path.name) else content)
    return Summary(lines, digest.digest())


def read_back(path: Path, written: Summary) -> Header:
    """Raises as the reader does, unless it has just those lines, under a header that DSH lists."""
    found = summary_of(read_events(str(path)))
    header, damage = read_header(LogFile(str(path)))
    if header is None or damage or found != written:
        raise Unreadable(damage or "corrupt")
    return header


def summary_of(events: Iterable[Event]) -> Summary:
    lines, digest = 0, hashlib.sha256()
    for event in events:
        lines += 1
        digest.update(event.line)
        digest.update(b"\n")
    return Summary(lines, digest.digest())


def _frames(events: Iterable[Event]) -> Iterator[tuple[int, bytearray]]:
    """Each with its number of lines. The header has one to itself, and so has a longer line."""
    count, content = 0, bytearray()
    for number, event in enumerate(events):
        if number == 1 or (count and len(content) + len(event.line) >= FRAME_BYTES):
            yield count, content
            count, content = 0, bytearray()
        count += 1
        content += event.line
        content += b"\n"
    if count:
        yield count, content
