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

_BLOCK_HEADER, _CHECKSUM = 3, 4
_HEADERS = 18 + _BLOCK_HEADER  # of a frame, at most, and of its first block
_ONE_BYTE_REPEATED = 1
_USUAL_BATCHES = 4  # in a section. They are spared the counting of their lines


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
    for number, batch in enumerate(
        batches(window, compressed=is_compressed(file.path), salvage=salvage)
    ):
        lines_left -= batch.count(b"\n") if number >= _USUAL_BATCHES else 0
        if lines_left < 0:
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
    size, head = file.info.st_size, file.peek(start, _HEADERS)
    while start < min(stop, size):
        end = _end_of_frame(file, start, head)
        head = file.peek(end, _HEADERS)
        is_whole = end == size or (end > start and head.startswith(MAGIC))
        if not is_whole:
            file.seek(start + 1)
            end = next_frame(file) or size
            head, is_whole = file.peek(end, _HEADERS), end == size  # a decoder tells torn from junk
        yield Section(start, end), is_whole
        start = end


def _end_of_frame(file: LogFile, start: int, head: bytes) -> int:
    """`start`, if no whole frame is there."""
    if not head.startswith(MAGIC) or len(head) <= len(MAGIC):
        return start
    length = zstandard.frame_header_size(head)
    end, block_header = start + length, head[length : length + _BLOCK_HEADER]
    while block := int.from_bytes(block_header, "little"):
        is_last, kind, length = block & 1, block >> 1 & 3, block >> 3
        end += _BLOCK_HEADER + (1 if kind == _ONE_BYTE_REPEATED else length)
        if is_last:
            return end + (_CHECKSUM if head[len(MAGIC)] & 4 else 0)
        block_header = file.peek(end, _BLOCK_HEADER)
    return start


def _line_ends(file: LogFile, start: int) -> Iterator[int]:
    size = file.info.st_size
    while start < size:
        file.seek(start + SECTION)
        while (data := file.read(4096)) and b"\n" not in data:
            pass
        yield (start := file.tell() - len(data) + data.index(b"\n") + 1 if data else size)
