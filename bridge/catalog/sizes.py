"""The one size of anything: its logs, and the uploads that nothing else uses.

It goes by what the index knows, and authorises nothing: the collector checks for itself.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from bridge.catalog.index import Index
from bridge.catalog.reading import Facts
from bridge.catalog.snapshot import Snapshot
from bridge.dsh.blobs import find_blobs, stored_digests


@dataclass
class Uploads:
    """The stored uploads that logs mention. It never changes, so any thread may read it."""

    of_log: dict[str, set[str]] = field(default_factory=dict)
    users: dict[str, set[str]] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)

    def only_in(self, log_paths: Iterable[str]) -> int:
        """The bytes that would go with these logs."""
        paths = set(log_paths)
        digests = {digest for path in paths for digest in self.of_log.get(path, ())}
        return sum(self.sizes[digest] for digest in digests if self.users[digest] <= paths)

    def by_family(self, snapshot: Snapshot) -> Counter[str]:
        """`only_in` for each session with its descendants."""
        families = {  # of each log, the sessions that would take it along
            log.path: {session_id, *snapshot.ancestors(session_id, len(snapshot.by_id))}
            for session_id, folder in snapshot.by_id.items()
            for log in folder.logs
            if log.path in self.of_log
        }
        sizes = Counter[str]()
        for digest, users in self.users.items():
            for session_id in set.intersection(*(families.get(path, set()) for path in users)):
                sizes[session_id] += self.sizes[digest]
        return sizes


class Sizes:
    """Every method blocks. It works again only on what has changed in the index."""

    def __init__(self, store: Path, index: Index) -> None:
        self._store, self._index = store, index
        self._lock = threading.RLock()
        self._facts: dict[str, Facts] | None = None
        self._mentioned: dict[bytes, set[str]] = {}  # by a log's stamp, which a move leaves alone
        self._uploads = Uploads()
        self._families: tuple[Snapshot, Uploads, Counter[str]] | None = None

    def uploads(self) -> Uploads:
        with self._lock:
            facts = {n: each for n, each in self._index.facts.copy().items() if each.has_mentions}
            if facts != self._facts:
                stored = stored_digests(self._store)
                is_whole = self._read_mentions(facts, stored)
                self._uploads = self._count(facts, stored)
                self._facts = facts if is_whole else None
            return self._uploads

    def uploads_by_family(self, snapshot: Snapshot) -> Counter[str]:
        with self._lock:
            uploads, known = self.uploads(), self._families
            if not known or known[0] is not snapshot or known[1] is not uploads:
                self._families = known = snapshot, uploads, uploads.by_family(snapshot)
            return known[2]

    def _read_mentions(self, facts: dict[str, Facts], stored: set[str]) -> bool:
        """A mere mention keeps an upload too. False if they cannot be had just now."""
        stamps = {each.stamp for each in facts.values()}
        self._mentioned = known = {n: each for n, each in self._mentioned.items() if n in stamps}
        new = [path for path, each in facts.items() if each.row and each.stamp not in known]
        if not new or not stored:
            return True
        if not self._index.is_busy_for_long:
            with suppress(OSError):
                for path, mentions in self._index.mentions(new):
                    known[facts[path].stamp] = mentions.digests & stored
                return True
        return False

    def _count(self, facts: dict[str, Facts], stored: set[str]) -> Uploads:
        of_log, users = {}, defaultdict(set)
        for path, each in facts.items():
            if digests := stored & {*each.attached, *self._mentioned.get(each.stamp, ())}:
                of_log[path] = digests
                for digest in digests:
                    users[digest].add(path)
        sizes = {digest: self._uploads.sizes.get(digest, 0) for digest in users}
        unweighed = [digest for digest, size in sizes.items() if not size]
        sizes |= {n: blob.bytes for n, blob in find_blobs(self._store, unweighed).items()}
        return Uploads(of_log, dict(users), sizes)
