"""The recycle bin."""

from bridge.contract.base import Actor, Count, Fingerprint, Id, Ids, Model, Notice, Query, Request
from bridge.contract.browsing import Match
from bridge.contract.reading import Kinds, Mode
from bridge.contract.removing import BatchPlan


class Moved(Model):
    moved: bool
    entry_id: str | None
    removed: list[str]
    needs_restart: list[str]
    warnings: list[Notice]


class MoveToBin(Request[Moved]):
    """Move a session to the bin, with its subagent sessions and side conversations.

    `force` stops its work first.
    """

    session_id: Id
    force: bool = False
    fingerprint: Fingerprint = None


class BinItem(Model):
    """`matchedId` is the session in it that a search found."""

    entry_id: str
    session_id: str
    title: str | None
    first_prompt: str | None
    workspace: str | None
    subagents: int
    side_conversations: int
    bytes: int
    total_bytes: int
    deleted_at: int
    deleted_by: Actor
    expires_at: int | None
    damage: str | None = None
    match: Match | None = None
    matched_id: str | None = None


class BinListing(Model):
    items: list[BinItem]
    total: int
    bytes: int
    total_bytes: int
    expired: int
    warnings: list[Notice]
    unsearched: int = 0


class ListBin(Request[BinListing]):
    """The bin, newest first. `query` matches as in `list` with `fullText`.

    `bytes` counts logs. `totalBytes` is what erasing would free, with the uploads that nothing
    else uses.
    `expiresAt` is null while expiry is off or paused; `warnings` says why it is paused.
    An entry whose manifest is spoilt has a `damage`. It is known by its logs, and never expires.
    """

    query: Query = ""
    offset: Count = 0
    limit: Count | None = None
    mode: Mode = "literal"
    kinds: Kinds | None = None


class Restored(Model):
    restored: list[str]
    needs_restart: list[str]
    warnings: list[Notice]


class Restore(Request[Restored]):
    """Bring a session back from the bin: its newest entry, unless `entryId` names another."""

    session_id: Id
    entry_id: Id | None = None


class Purged(Model):
    purged: list[str]
    freed_bytes: int
    warnings: list[Notice]


class EntryChoice(Model, forbid_unknown_fields=True):
    session_ids: Ids | None = None
    entry_ids: Ids | None = None
    expired: bool = False
    all: bool = False


class PlanPurge(EntryChoice, Request[BatchPlan]):
    """What `purgeBin` would erase, the entries of binned subagents too. It changes nothing."""


class PurgeBin(EntryChoice, Request[Purged]):
    """Erase bin entries for good. Give one of `sessionIds`, `entryIds`, `expired` and `all`."""

    fingerprint: Fingerprint = None
