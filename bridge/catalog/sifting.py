"""Which sections of a log are worth decoding for a query."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from bridge.catalog.index import Index
from bridge.dsh.folders import Log
from bridge.log.file import LogFile
from bridge.log.sections import Section, sections_of
from bridge.matching.query import Query


class Sifted(NamedTuple):
    """The sections that may hold any term, with their masks; and where the sieves end."""

    passing: dict[Section, int]
    unsieved_from: int | None

    def may_hold(self, terms: int) -> bool:
        for mask in self.passing.values():
            terms &= ~mask
        return not terms or self.unsieved_from is not None

    def sections(
        self, file: LogFile, query: Query, start: int = 0
    ) -> Iterator[tuple[Section, int]]:
        yield from ((each, mask) for each, mask in self.passing.items() if each.start >= start)
        if self.unsieved_from is not None:
            rest = sections_of(file, max(start, self.unsieved_from))
            yield from ((each, query.all) for each in rest)


def sift(index: Index, query: Query, logs: list[Log]) -> dict[str, Sifted]:
    passing = defaultdict[str, dict[Section, int]](dict)
    ends = dict.fromkeys((log.path for log in logs), 0)
    for path, section, sieve in index.sieves(logs):
        ends[path] = section.end
        if mask := query.passing(sieve):
            passing[path][section] = mask
    return {
        log.path: Sifted(passing[log.path], None if ends[log.path] == log.size else ends[log.path])
        for log in logs
    }
