"""Give each section of a log its sieve, so that a search decodes only those that may match."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from bridge.catalog.database import IndexLost
from bridge.catalog.reading import Facts
from bridge.catalog.store import Sieved, Store
from bridge.disk.files import stamp_of
from bridge.log.file import LogFile
from bridge.log.parts import words_of
from bridge.log.sections import parts_of, sections_of
from bridge.matching.folding import as_read
from bridge.matching.sieve import sieve_of

_SHARE = 10  # a sieve takes at most a tenth of the room of its section
_AT_ONCE = 200


class LogToSieve(NamedTuple):
    path: str
    size: int
    start: int
    facts: Facts


def sieve_logs(store: Store, logs: list[LogToSieve]) -> None:
    sieves = (sieved for log in logs for sieved in _sieves(log))
    with suppress(IndexLost):
        while some := list(islice(sieves, _AT_ONCE)):
            store.write_sieves(some)


def _sieves(log: LogToSieve) -> Iterator[Sieved]:
    """A log that has changed meanwhile, or cannot be read, waits for a later round."""
    with suppress(OSError):
        file = LogFile(log.path)
        if stamp_of(file.info) == log.facts.stamp:
            for section in sections_of(file, log.start):
                texts = (as_read(words_of(n)) for n in parts_of(file, section, log.facts.owner))
                room = (section.end - section.start) // _SHARE
                yield Sieved(log.facts.row, section, sieve_of(texts, room))
