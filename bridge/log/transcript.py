"""A log's parts, each with its position: the start of its section, and its number there."""

from collections.abc import Iterator
from itertools import chain, islice, takewhile
from typing import NamedTuple

from bridge.contract.reading import Part
from bridge.log.file import LogFile
from bridge.log.sections import Section, parts_of, sections_of


class Position(NamedTuple):
    start: int = 0
    number: int = 0

    @classmethod
    def of(cls, at: str | None) -> "Position":
        return cls(*map(int, at.split("."))) if at else cls()

    def __str__(self) -> str:
        return f"{self.start}.{self.number}"


class Reading:
    """Parts, of which a new loop starts with the one that the last loop stopped at.

    A fork's inheritance is one section, which each page would otherwise decode from its start.
    """

    def __init__(self, parts: Iterator[Part]) -> None:
        self._parts, self._current = parts, list[Part]()

    def __iter__(self) -> Iterator[Part]:
        for part in chain(self._current, self._parts):
            self._current = [part]
            yield part


def placed(file: LogFile, section: Section, owner: str | None) -> Iterator[Part]:
    for number, part in enumerate(parts_of(file, section, owner)):
        part.at = str(Position(section.start, number))
        yield part


def parts_from(file: LogFile, owner: str | None, at: Position | None = None) -> Iterator[Part]:
    start, skipped = at or Position()
    for section in sections_of(file, start):
        yield from islice(placed(file, section, owner), skipped, None)
        skipped = 0


def position_before(file: LogFile, owner: str | None, at: Position, count: int) -> Position:
    """Of the part that many before this one, or of the first."""
    if at.number >= count:
        return Position(at.start, at.number - count)
    count -= at.number
    earlier = takewhile(lambda each: each.start < at.start, sections_of(file))
    for section in reversed(list(earlier)):
        if (count := count - sum(1 for _ in parts_of(file, section, owner))) <= 0:
            return Position(section.start, -count)
    return Position()
