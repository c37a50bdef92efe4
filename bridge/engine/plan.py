"""All that a change would do. Dialogs, approvals and dry runs draw it; the runner does it."""

import base64
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from bridge.bin.entry import Entry
from bridge.contract.base import Actor, Notice
from bridge.contract.errors import DescendantsActive, Problem, RunningWork
from bridge.dsh.folders import Folder
from bridge.dsh.host.base import Resident, Work
from bridge.dsh.reminders import Task

_TOKEN = 8  # characters of a fingerprint, for each effect


@dataclass
class Session:
    """One session, by whatever is left of it. `folder` was read from the disk for this plan."""

    id: str
    folder: Folder | None
    resident: Resident | None
    records: list[Path]
    reminders: dict[str, Task]
    is_marked: bool
    work: Work = field(default_factory=Work)
    unsent_uploads: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        known = (self.folder and self.folder.header) or self.resident
        self.cwd = known.cwd if known else None
        self.created_at = known.created_at if known else 0
        self.owner = known.owner if known else None
        self.is_side = bool(known and known.origin == "side")
        self.bytes = self.folder.bytes if self.folder else 0
        self.exists = bool(self.folder or self.resident)
        self.has_trace = bool(self.exists or self.records or self.reminders or self.is_marked)


@dataclass
class Item:
    """One thing that the user chose, and all that goes with it. It is changed whole, or not at all.

    `sessions` are held while it is changed. They and the bin's `entries` have parents first.
    """

    id: str
    sessions: list[Session] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    path: Path | None = None
    refusal: Problem | None = None
    warnings: list[Notice] = field(default_factory=list)  # of what may be its, and will stay

    @property
    def ids(self) -> list[str]:
        binned = (each for entry in self.entries for each in entry.ids)
        return [*(session.id for session in self.sessions), *binned] or [self.id]

    @property
    def bytes(self) -> int:
        return sum(each.bytes for each in self.sessions) + sum(each.bytes for each in self.entries)

    @property
    def work(self) -> list[str]:
        return sorted({kind for session in self.sessions for kind in session.work.kinds})

    @property
    def busy(self) -> Problem | None:
        """The blocker that `force` lifts."""
        if not self.work:
            return None
        is_own = set(self.sessions[0].work.kinds) - {"subagent"}
        kind = RunningWork if is_own else DescendantsActive
        return kind(sessionId=self.sessions[0].id, work=self.work)

    @property
    def fingerprint(self) -> str:
        digests = (hashlib.blake2b(each.encode(), digest_size=6) for each in self._effects())
        return base64.urlsafe_b64encode(b"".join(each.digest() for each in digests)).decode()

    def _effects(self) -> Iterator[str]:
        if self.work:
            yield f"stop {self.id}"
        yield from (f"entry {entry.id}" for entry in self.entries)
        for session in self.sessions:
            parts = "", *session.reminders, *session.work.terminals, *session.work.queued_prompts
            yield from (f"session {session.id} {part}" for part in parts)


@dataclass
class Plan:
    items: list[Item]
    keep_attachments: bool = False

    @property
    def fingerprint(self) -> str:
        return "".join(item.fingerprint for item in self.items if not item.refusal)


@dataclass
class Consent:
    """Who asks, whether work may be stopped, and the fingerprint of the plan that they saw."""

    actor: Actor
    force: bool = False
    fingerprint: str | None = None

    def covers(self, item: Item) -> bool:
        """A fingerprint is a token for each effect, so an item may shrink but never grow."""
        return self.fingerprint is None or _tokens(item.fingerprint) <= self._agreed

    @cached_property
    def _agreed(self) -> set[str]:
        return _tokens(self.fingerprint or "")


def _tokens(fingerprint: str) -> set[str]:
    return {fingerprint[start : start + _TOKEN] for start in range(0, len(fingerprint), _TOKEN)}
