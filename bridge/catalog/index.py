"""The index as one process sees it: each log's facts in memory, over the SQLite file."""

import os
import threading
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

from bridge.catalog.indexing import Work, index_logs
from bridge.catalog.passages import match_in
from bridge.catalog.reading import Facts, mentions_in
from bridge.catalog.store import IndexLost, Store
from bridge.catalog.workers import Workers, cost_of
from bridge.contract.browsing import Match, Message
from bridge.contract.errors import Problem
from bridge.disk import files
from bridge.dsh.folders import Folder, Log, header_from_disk
from bridge.dsh.layout import Home
from bridge.log.frames import Damage
from bridge.log.header import LOG_SUFFIXES, NEWEST_FORMAT, Header
from bridge.log.mentions import Mentions

SMALL_JOB = 24 << 20
_REST_SECONDS = 10.0
_FAT_TICK_NS = 10_000_000

_LOG_NAMES = [  # the likeliest first
    f"session{f'.v{generation}' if generation else ''}{suffix}"
    for generation in range(NEWEST_FORMAT, -1, -1)
    for suffix in reversed(LOG_SUFFIXES)
]


class Index:
    """Every method blocks, and may be called from any thread."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._store = Store(home.index, home.root)
        self._workers = Workers()
        self._reading = threading.Lock()
        self._stopping = False
        self._headers: dict[str, tuple[Header | None, Damage | None]] = {}  # of unread logs
        self._resting: dict[str, float] = {}  # logs that could not be opened, and until when
        self.is_busy_for_long = False
        self.logs_read = 0
        self.trouble: Problem | None = None
        self._sessions, self._bin = f"{home.sessions}{os.sep}", f"{home.bin}{os.sep}"
        self.facts: dict[str, Facts] = {}
        with suppress(IndexLost):
            self.facts = self._store.all_facts()

    def stop(self) -> None:
        self._stopping = True
        self._workers.stop()

    def close(self) -> None:
        self.stop()
        with self._reading:
            self._store.close()

    @contextmanager
    def _guarded(self) -> Iterator[Store]:
        try:
            yield self._store
        except IndexLost:
            self.facts = {}
            raise

    def fresh(self, log: Log) -> Facts | None:
        facts = self.facts.get(log.path)
        return facts if facts is not None and facts.stamp == log.stamp else None

    def header_of(self, log: Log) -> tuple[Header | None, Damage | None]:
        if (facts := self.fresh(log)) is None:
            self._headers[log.path] = read = header_from_disk(log)
            return read
        log.stamp = facts.stamp  # equal already: this keeps one copy in place of two
        return facts.header, facts.header_damage

    def recall(self, folder: str) -> Folder | None:
        """A plain folder that is as it was when its log was read, without listing it.

        It gets no stamp, so the first sweep lists it after all.
        """
        for name in _LOG_NAMES:
            if facts := self.facts.get(path := folder + os.sep + name):
                break
        else:
            return None
        try:
            info, log = os.lstat(folder), Log.of(path, os.lstat(path))
        except OSError:
            return None
        if files.stamp_of(info) != facts.plain_folder or log.stamp != facts.stamp:
            return None
        if info.st_mtime_ns % _FAT_TICK_NS == 0:  # there a folder's time can ignore its entries
            return None
        return Folder("", b"", (log,), log.size, facts.header, None, False)

    def backlog(self, logs: Iterable[Log]) -> list[Work]:
        """What is left to read of these logs."""
        known, work = self.facts, []
        for log in logs:
            facts = known.get(log.path)
            if facts and not facts.stamp and self._resting.get(log.path, 0) > time.monotonic():
                continue
            if facts is None or facts.stamp != log.stamp:
                read = facts.offset if facts and facts.offset < log.size else 0
                work.append(Work(log.path, log.size - read, self._is_ours(log.path)))
        return work

    def _is_ours(self, path: str) -> bool:
        """A log in a session's own folder or in our bin, as against another plugin's copy."""
        in_place = path.startswith(self._sessions) and path.count(os.sep, len(self._sessions)) == 2
        return in_place or path.startswith(self._bin)

    def read(self, logs: list[Log]) -> None:
        """Afterwards the facts of each log are at least as new as this call, unless it is gone."""
        if not self.backlog(logs):
            return None
        for last_try in (False, False, True):
            try:
                with self._reading, self._alone(), self._guarded() as store:
                    return self._read(store, logs)
            except IndexLost:
                if last_try:
                    raise

    def _alone(self) -> AbstractContextManager[object]:
        """One process reads at a time. The next one then finds the work done."""
        from filelock import FileLock

        return nullcontext() if self._store.is_private else FileLock(f"{self._home.index}.lock")

    def _read(self, store: Store, logs: list[Log]) -> None:
        work, stamps = self.backlog(logs), {log.path: log.stamp for log in logs}
        left = {each.path: each for each in work}

        def done(stored: dict[str, Facts]) -> None:
            for path, facts in stored.items():
                # Equal to what the folders hold already: one copy will do.
                if (header := self._headers.pop(path, (None, None))[0]) == facts.header:
                    facts.header = header
                if stamps[path] == facts.stamp:
                    facts.stamp = stamps[path]
                facts.plain_folder = b""  # of use only to the next process
                self.facts[left.pop(path).path] = facts
                self.logs_read += 1
                if not facts.stamp:
                    self._resting[path] = time.monotonic() + _REST_SECONDS

        self.is_busy_for_long = cost_of(work) > SMALL_JOB
        try:
            if self.is_busy_for_long and not store.is_private and not self._stopping:
                self._workers.run(store, work, done)
            remaining = (each for each in list(left.values()) if not self._stopping)
            for stored in index_logs(store, remaining):
                done(stored)
        finally:
            self.is_busy_for_long, self._headers = False, {}
        if self._stopping:
            raise InterruptedError

    def moved(self, folders: dict[str, str]) -> None:
        """Renaming a folder leaves its logs' stamps alone, so nothing needs reading again."""
        moves = {
            path: folders[folder] + os.sep + name
            for path, folder, name in self._logs_in(folders)
            if os.path.lexists(folders[folder])
        }
        if moves:
            with suppress(IndexLost), self._guarded() as store:
                store.rename(moves)
                for old, new in moves.items():
                    if facts := self.facts.pop(old, None):
                        self.facts[new] = facts

    def erase_sessions(self, folder_names: Collection[str]) -> Problem | None:
        """After their logs were erased or rewritten. Returns a problem if words may remain."""
        names = set(folder_names)
        try:
            with self._guarded() as store:
                known = store.all_facts() | self.facts
        except IndexLost:
            return None
        self.erase(
            path
            for path, facts in known.items()
            if os.path.basename(os.path.dirname(path)) in names
            and files.stamp_at(path) != facts.stamp
        )
        return None

    def _logs_in(self, folders: Iterable[str]) -> list[tuple[str, str, str]]:
        named = (
            (folder + os.sep + name, folder, name) for folder in folders for name in _LOG_NAMES
        )
        return [each for each in named if each[0] in self.facts]

    def erase(self, paths: Iterable[str]) -> None:
        if paths := list(paths):
            for path in paths:
                self.facts.pop(path, None)
            with suppress(IndexLost), self._guarded() as store:
                store.erase(paths)

    def settle(self) -> None:
        """Empty the WAL now, or the next delete would have to."""
        with suppress(IndexLost), self._guarded() as store:
            store.empty_wal()

    def prune(self, present: set[str]) -> None:
        """Erase the logs that vanished behind our back."""
        self.erase(
            path for path in list(self.facts) if path not in present and not os.path.exists(path)
        )

    def mentions_of(self, log: Log) -> Mentions:
        """From the index if it is up to date, and otherwise from the log, without waiting."""
        if (facts := self.fresh(log)) and not facts.sketch:
            return Mentions()
        with suppress(IndexLost), self._guarded() as store:
            if (known := store.known(log.path)) and known[0].stamp == log.stamp:
                return known[1]
        return mentions_in(log.path)

    def mentioning(self, paths: Iterable[str], sketch: int) -> Iterator[tuple[str, Mentions]]:
        """Those of these logs, all read before, that can mention something with this sketch."""
        for path in paths:
            if (facts := self.facts.get(path)) and not facts.sketch & sketch:
                continue
            with self._guarded() as store:
                stored = store.known(path)
            # Another process can have dropped the row, or be halfway through writing it again.
            if not (facts and stored and (stored[0].stamp or not facts.stamp)):
                self.facts.pop(path, None)
                raise IndexLost
            yield path, stored[1]

    def search(self, folded_query: str) -> dict[str, int]:
        with self._guarded() as store:
            return store.search(folded_query.encode())

    def match(self, path: str, first: int, folded_query: str) -> Match | None:
        with self._guarded() as store:
            return match_in(first, store.passage(path, first), folded_query)

    def messages(self, path: str, offset: int, limit: int) -> list[Message]:
        with self._guarded() as store:
            return store.messages(path, offset, limit)
