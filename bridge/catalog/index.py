"""The index as one process sees it: each log's facts in memory, and the rest in the file.

Whatever the file cannot give is read from the log, so its trouble costs only time.
"""

import os
import threading
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice, takewhile

from bridge.catalog.database import IndexLost
from bridge.catalog.indexing import Findings, LogToRead, index_all, index_logs
from bridge.catalog.passages import Passage, passages_of
from bridge.catalog.reading import FactReader, Facts, mentions_in, messages_in
from bridge.catalog.sieving import LogToSieve, sieve_logs
from bridge.catalog.store import Store, folder_name_of
from bridge.catalog.workers import Workers, cost_of
from bridge.contract.errors import Problem, WordsRemain
from bridge.contract.reading import Message
from bridge.disk import files
from bridge.dsh.folders import Fault, Log, header_from_disk
from bridge.dsh.layout import Home
from bridge.log.header import Header
from bridge.log.mentions import Mentions
from bridge.log.sections import SECTION, Section

SMALL_JOB = 24 << 20
UNSIEVED = 8 << 20


class Index:
    """Every method blocks, and may be called from any thread."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._store = Store(home, lambda: self._store_again(list(self.facts.values())))
        self._database = self._store.database
        self._workers = Workers(home.roots, self._database)
        self._sievers = Workers(home.roots, self._database)
        self._reading, self._sieving = threading.Lock(), threading.Lock()
        self._stopping, self._can_sieve = False, True
        self._sessions, self._bin = f"{home.sessions}{os.sep}", f"{home.bin}{os.sep}"
        self._unerased: set[str] = set()  # names of folders that have rows to erase
        self.failed: set[str] = set()  # logs that are no backlog, since their last read failed
        self.is_busy_for_long = False
        self.facts: dict[str, Facts] = {}
        with suppress(IndexLost):
            stored = self._store.all_facts()
            self.facts = {path: facts for path, facts in stored.items() if facts.stamp}
            self._unerased.update(map(folder_name_of, stored.keys() - self.facts.keys()))

    @property
    def trouble(self) -> Problem | None:
        return self._database.trouble

    def stop(self) -> None:
        self._stopping, self._can_sieve = True, False
        self._workers.stop()
        self._sievers.stop()

    def fresh(self, log: Log) -> Facts | None:
        facts = self.facts.get(log.path)
        return facts if facts is not None and facts.stamp == log.stamp else None

    def header_of(self, log: Log) -> tuple[Header | None, Fault | None]:
        facts = self.fresh(log)
        return (facts.header, facts.header_damage) if facts else header_from_disk(log)

    def backlog(self, logs: Iterable[Log]) -> list[LogToRead]:
        """What is left to read of these logs."""
        found, can_store = [], not self.trouble
        for log in logs:
            facts = self.facts.get(log.path)
            is_due = not facts or facts.stamp != log.stamp or (can_store and not facts.row)
            if is_due and log.path not in self.failed:
                read = facts.offset if facts and facts.row and can_store else 0
                size = log.size - read if read < log.size else log.size
                found.append(LogToRead(log.path, size, self._is_ours(log.path), facts))
        return found

    def _is_ours(self, path: str) -> bool:
        """A log in a session's own folder or in our bin, as against another plugin's copy."""
        in_place = path.startswith(self._sessions) and path.count(os.sep, len(self._sessions)) == 2
        return in_place or path.startswith(self._bin)

    def read(self, logs: list[Log]) -> None:
        """Afterwards each log has facts as new as this call, unless it is gone or a read failed."""
        self.failed.difference_update(log.path for log in logs)
        if self.trouble:
            self._database.check()
        if self.backlog(logs):
            with self._reading:
                self._read({each.path: each for each in self.backlog(logs)})

    def _read(self, left: dict[str, LogToRead]) -> None:
        def done(found: Findings) -> None:
            for path, facts in found.items():
                del left[path]
                if facts:
                    self.facts[path] = facts
                else:  # with no facts it holds collection up, and is not taken for damaged
                    self.facts.pop(path, None)
                    self.failed.add(path)
            if self._stopping:
                raise InterruptedError

        self.is_busy_for_long = cost_of(list(left.values())) > SMALL_JOB
        try:
            if self.is_busy_for_long and not self._stopping:
                self._database.check()
                if not self.trouble:
                    self._workers.run(index_all, list(left.values()), done)
            rest = takewhile(lambda _: not self._stopping, list(left.values()))
            for found in index_logs(self._store, rest):
                done(found)
        finally:
            self.is_busy_for_long = False

    def _store_again(self, lacking: Iterable[Facts]) -> None:
        """The file does not have their rows after all, so they are backlog."""
        for facts in lacking:
            facts.row = 0

    def moved(self, folders: dict[str, str]) -> None:
        """Renaming a folder leaves its logs' stamps alone, so nothing needs reading again."""
        new_paths = {}
        for path in list(self.facts) if folders else ():
            folder, _, name = path.rpartition(os.sep)
            has_moved = folder in folders and os.path.lexists(folders[folder])
            if has_moved and (facts := self.facts.pop(path, None)):
                new_paths[facts.row] = folders[folder] + os.sep + name
                self.facts[new_paths[facts.row]] = facts
        if new_paths:
            with suppress(IndexLost):
                self._store.rename(new_paths)

    def erase_sessions(self, folder_names: Collection[str]) -> Problem | None:
        """After their logs were erased or rewritten. Returns a problem if words may remain."""
        names = set(folder_names)
        known = {n: facts for n, facts in self.facts.copy().items() if folder_name_of(n) in names}
        stale = {n: facts.row for n, facts in known.items() if files.stamp_at(n) != facts.stamp}
        for path in stale:
            self.facts.pop(path, None)
        try:
            self._store.erase(names, stale.values())
        except IndexLost:
            if not self._database.remove() and (trouble := self.trouble):
                self._unerased |= names
                return WordsRemain(path=self._home.name_of(self._home.index), **trouble.details)
        return None

    def prune(self, present: list[Log]) -> None:
        """Erase the logs that vanished behind our back, and what could not be erased before."""
        for path in self.facts.copy().keys() - {log.path for log in present}:
            if not os.path.exists(path):
                self.facts.pop(path, None)
                self._unerased.add(folder_name_of(path))
        if not self.trouble and (names := self._unerased.copy()):
            with suppress(IndexLost):
                self._store.erase(names, ())
                self._unerased -= names

    def mentions_of(self, log: Log) -> Mentions:
        """From the index if it is up to date, and otherwise from the log, without waiting."""
        try:
            if self.fresh(log):
                return dict(self.mentions([log.path])).get(log.path, Mentions())
            return mentions_in(log.path)
        except OSError:
            return Mentions(crowded=True)

    def mentions(self, paths: Iterable[str]) -> Iterator[tuple[str, Mentions]]:
        """It leaves out logs that mention nothing, and raises `OSError` if it cannot tell."""
        left = {n: facts for n in paths if not (facts := self.facts.get(n)) or facts.has_mentions}
        if stored := [(path, facts) for path, facts in left.items() if facts and facts.row]:
            with suppress(IndexLost):
                for path, mentions in self._store.mentions(stored):
                    del left[path]
                    yield path, mentions
                self._store_again(filter(None, left.values()))
        for path in left:
            yield path, mentions_in(path)

    def passages(self, paths: Iterable[str]) -> Iterator[tuple[str, Passage]]:
        """A log's come in order. After trouble with the file, some can come twice."""
        left = {n: each for n in paths if (each := self.facts.get(n)) and each.outline.messages}
        by_row, seen = {facts.row: path for path, facts in left.items()}, Counter[int]()
        with suppress(IndexLost):
            for row, passage in self._store.passages(list(by_row)):
                seen[row] += passage.length
                yield by_row[row], passage
            left = {n: each for n, each in left.items() if seen[each.row] < each.outline.messages}
            self._store_again(left.values())
        for path in left:
            with suppress(FileNotFoundError):
                for first, messages in FactReader(path, only_words=True):
                    yield from ((path, each) for each in passages_of(first, messages))

    def sieves(self, logs: list[Log]) -> Iterator[tuple[str, Section, bytes]]:
        """Those that still hold: for each log, a run of sections from its start."""
        known = ((log, self.facts.get(log.path)) for log in logs)
        by_row = {facts.row: log for log, facts in known if facts and facts.stamp == log.stamp}
        ends = dict.fromkeys(by_row, 0)
        with suppress(IndexLost):
            for row, section, sieve in self._store.sieves(list(by_row)):
                if section.start == ends[row] and _is_final(section, by_row[row].size):
                    ends[row] = section.end
                    yield by_row[row].path, section, sieve

    def sieve(self) -> None:
        """In workers, and only once so much lacks a sieve that a search would feel it."""
        with self._sieving, suppress(IndexLost):
            logs, last = [], self._store.last_sieved()
            for path, facts in self.facts.copy().items():
                section = last.get(facts.row, Section(0, 0))
                is_due = facts.row and facts.is_searchable and section.end != facts.size
                if is_due and self._is_ours(path):
                    start = section.end if _is_final(section, facts.size) else section.start
                    logs.append(LogToSieve(path, facts.size - start, start, facts))
            if cost_of(logs) > UNSIEVED and self._can_sieve and not self.trouble:
                self._can_sieve = False  # for good if they fail, or each request would start more
                has_run = self._sievers.run(sieve_logs, logs, lambda _: None)
                self._can_sieve = has_run and not self._stopping

    def messages(self, path: str, offset: int, limit: int) -> list[Message]:
        if (facts := self.facts.get(path)) and facts.row:
            with suppress(IndexLost):
                found = self._store.messages(facts.row, offset, limit)
                if len(found) >= min(limit, facts.outline.messages - offset):
                    return found
                self._store_again([facts])
        return [message for _, message in islice(messages_in(path), offset, offset + limit)]


def _is_final(section: Section, size: int) -> bool:
    """A short one was the last, and has grown if its log has."""
    return section.end == size or section.end - section.start >= SECTION
