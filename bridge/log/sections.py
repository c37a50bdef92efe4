"""A log in sections, each of which can be decoded alone. An append changes only the last."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import zstandard

from bridge.contract.reading import Part
from bridge.log.conversation import FREE_LINES
from bridge.log.file import LogFile
from bridge.log.frames import MAGIC, Unreadable, batches, next_frame
from bridge.log.header import is_compressed
from bridge.log.parts import parts_in

SECTION = 160 << 10  # a millisecond or two to read

_FRAME_HEADER, _BLOCK_HEADER, _CHECKSUM = 18, 3, 4
_ONE_BYTE_REPEATED = 1


class Section(NamedTuple):
    start: int
    end: int


def sections_of(file: LogFile, start: int = 0) -> Iterator[Section]:
    """From the start of one on."""
    size, is_plain = file.info.st_size, not is_compressed(file.path)
    ends = _line_ends(file, start) if is_plain else (n.end for n, _ in _frames(file, start, size))
    for end in ends:
        if end - start >= SECTION or end == size:
            yield Section(start, end)
            start = end


def parts_of(file: LogFile, section: Section, owner: str | None) -> Iterator[Part]:
    """All that can be read, and a gap for each stretch that cannot."""
    count = 0
    try:
        _require_whole(file, section)
        for part in _read(file, section, owner):
            yield part
            count += 1
    except Unreadable as damage:
        if damage.reason == "corrupt":
            yield from islice(_frame_by_frame(file, section, owner), count, None)
        else:
            yield Part("gap", damage.reason, 0)


def _require_whole(file: LogFile, section: Section) -> None:
    """A decoder would take the frames after one that was cut short for the rest of it."""
    if is_compressed(file.path) and not all(is_whole for _, is_whole in _frames(file, *section)):
        raise Unreadable("corrupt")


def _read(
    file: LogFile, section: Section, owner: str | None, salvage: bool = False
) -> Iterator[Part]:
    window, lines_left = file.window(*section), FREE_LINES + section.end - section.start
    for batch in batches(window, compressed=is_compressed(file.path), salvage=salvage):
        if (lines_left := lines_left - batch.count(b"\n")) < 0:
            raise Unreadable("over-limit")
        yield from parts_in(batch, owner)


def _frame_by_frame(file: LogFile, section: Section, owner: str | None) -> Iterator[Part]:
    was_gap = False
    for frame, _ in _frames(file, *section):
        try:
            _require_whole(file, frame)
            for _ in batches(file.window(*frame), compressed=True):
                pass
            yield from _read(file, frame, owner)
            was_gap = False
        except Unreadable as damage:
            for part in _salvaged(file, frame, owner):
                yield part
                was_gap = False
            if not was_gap:
                yield Part("gap", damage.reason, 0)
            was_gap = True


def _salvaged(file: LogFile, frame: Section, owner: str | None) -> Iterator[Part]:
    try:
        yield from (part for part in _read(file, frame, owner, True) if part.kind != "gap")
    except Unreadable:
        return


def _frames(file: LogFile, start: int, stop: int) -> Iterator[tuple[Section, bool]]:
    """By their headers alone, and whether each is whole or merely the log's torn end.

    Bytes that are no frame go with the frame before them.
    """
    size = file.info.st_size
    while start < min(stop, size):
        file.seek(end := _end_of_frame(file, start))
        is_whole = end == size or (end > start and file.read(len(MAGIC)) == MAGIC)
        if not is_whole:
            file.seek(start + 1)
            end = next_frame(file) or size
            is_whole = end == size  # the decoder tells a torn end from junk
        yield Section(start, end), is_whole
        start = end


def _end_of_frame(file: LogFile, start: int) -> int:
    """`start`, if no whole frame is there."""
    file.seek(start)
    header = file.read(_FRAME_HEADER)
    if not header.startswith(MAGIC) or len(header) <= len(MAGIC):
        return start
    end = start + zstandard.frame_header_size(header)
    while file.seek(end) and (block := int.from_bytes(file.read(_BLOCK_HEADER), "little")):
        is_last, kind, length = block & 1, block >> 1 & 3, block >> 3
        end += _BLOCK_HEADER + (1 if kind == _ONE_BYTE_REPEATED else length)
        if is_last:
            return end + (_CHECKSUM if header[len(MAGIC)] & 4 else 0)
    return start


def _line_ends(file: LogFile, start: int) -> Iterator[int]:
    size = file.info.st_size
    while start < size:
        file.seek(start + SECTION)
        while (data := file.read(4096)) and b"\n" not in data:
            pass
        yield (start := file.tell() - len(data) + data.index(b"\n") + 1 if data else size)
