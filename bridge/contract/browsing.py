"""Finding sessions."""

from typing import Annotated, Literal

from msgspec import Meta

from bridge.contract.base import Count, Id, Ids, Model, Progress, Query, Request, State
from bridge.contract.reading import Kinds, Mode, TextKind

Kind = Literal["root", "fork", "subagent", "side"]
Tab = Literal["all", "active", "archived"]


class Filter(Model, forbid_unknown_fields=True):
    """Conditions that must all hold. An empty `workspaceId` means "in no workspace".

    `workspace` takes a title or path as a person types it.
    """

    workspace_id: str | None = None
    workspace: Query | None = None
    active_before: Count | None = None
    larger_than: Count | None = None
    max_turns: Count | None = None
    pinned: bool | None = None
    folder_gone: bool | None = None
    parent_id: Id | None = None
    active_after: Count | None = None


class Match(Model):
    """Where a search matched a conversation: `before + text + after` is the snippet.

    `messageIndex` counts as `preview` does, and is null outside prompts and answers.
    """

    message_index: int | None
    before: str
    text: str
    after: str
    kind: TextKind
    time: int


class Parent(Model):
    session_id: str
    title: str | None
    first_prompt: str | None


class Row(Model, gc=False):
    """In a search, a subagent's `top` is the ancestor that DSH can open, or the bin restore."""

    session_id: str
    title: str | None
    first_prompt: str | None
    kind: Kind
    parent_id: str | None
    cwd: str | None
    workspace_id: str | None
    workspace: str | None
    created_at: int
    active_at: int
    turns: int | None
    bytes: int
    total_bytes: int
    upload_bytes: int
    counted_in: list[str]
    subagents: int
    side_conversations: int
    attachments: int
    archived: bool
    pinned: bool
    folder_gone: bool
    state: State
    damage: str | None
    snippet: str | None = None
    match: Match | None = None
    top: Parent | None = None
    entry_id: str | None = None


class Counts(Model):
    all: int
    active: int
    archived: int


class Listing(Model):
    items: list[Row]
    total: int
    counts: Counts
    complete: bool
    progress: Progress
    unsearched: int = 0


class Selector(Model, forbid_unknown_fields=True):
    tab: Tab = "all"
    sort: Literal["activity", "created", "size", "relevance"] = "activity"
    query: Query = ""
    full_text: bool = False
    subagents: bool = False
    filter: Filter | None = None
    mode: Mode = "literal"
    kinds: Kinds | None = None


class List(Selector, Request[Listing]):
    """Sessions, newest or largest first; all of them unless `limit` is given.

    `query` matches title, first prompt, id and workspace, and with `fullText` the prompts and
    answers: as one string, in any letter case. Another `mode` matches as `search` does.
    `bytes` is the session's own folder. `totalBytes`, by which sizes sort and filter, is what
    deleting it would free: with its subagents and side conversations, and with the uploads that
    nothing else uses, which are `uploadBytes`.
    `subagents` and `sideConversations` count direct children, which `filter.parentId` lists.
    `counts` holds for the query and filter. `complete` is false while logs are still being
    indexed or searched, unless `wait` is set.
    """

    offset: Count = 0
    limit: Count | None = None
    wait: bool = False


class Search(Request[Listing]):
    """Every session that holds all the words, the best first: subagents and the bin included.

    Quotes make a phrase, and the `mode` `regex` takes RE2's syntax. Titles, ids and workspaces
    count unless `kinds` are given. A session in the bin has an `entryId`; a `tab` or a `filter`
    leaves those out. Without `wait` it answers within a second or so: while `unsearched`
    sessions are left, ask again, and the search carries on.
    """

    query: Annotated[str, Meta(min_length=1, max_length=1000)]
    offset: Count = 0
    limit: Count | None = None
    wait: bool = False
    mode: Mode = "words"
    kinds: Kinds | None = None
    tab: Tab = "all"
    filter: Filter | None = None
    include_bin: bool = True


class Selected(Model):
    """`countedIn`, here and in a row, names the nearest ancestors whose sizes include this one."""

    session_id: str
    total_bytes: int
    counted_in: list[str]


class Selection(Model):
    items: list[Selected]
    pinned_left_out: int


class SelectAll(Selector, Request[Selection]):
    """Everything that `list` would match, less the pinned sessions, once the index is complete.

    With `among`, it answers at once which of those are listed, or folded under one that is.
    """

    include_pinned: bool = False
    among: Ids | None = None


class Resolved(Model):
    session_ids: list[str]


class ResolveIds(Request[Resolved]):
    """Whole ids for unique prefixes (`session-` may be left off), among sessions or in the bin."""

    prefixes: list[Id]
    in_bin: bool = False


class WorkspaceUsage(Model):
    """`shared` is the part of `attachments` that deleting no one session would free."""

    workspace_id: str
    title: str | None
    orphaned: bool = False
    sessions: int = 0
    logs: int = 0
    attachments: int = 0
    caches: int = 0
    shared: int = 0


PlaceKind = Literal["caches", "index", "setAside", "other"]


class Place(Model):
    """A file or folder, less what is counted elsewhere. With no `path`, the small ones."""

    kind: PlaceKind
    path: str | None
    bytes: int


class DiskUsage(Model):
    total: int
    logs: int
    attachments: int
    caches: int
    bin: int
    index: int
    set_aside: int
    other: int
    unused_attachments: int
    places: list[Place]
    workspaces: list[WorkspaceUsage]
    largest: list[Row]
    complete: bool


class Usage(Request[DiskUsage]):
    """Where the disk went: by kind, by workspace, and the largest sessions with their subagents.

    `total` is the whole home, and the sum of `logs`, `attachments`, `caches`, `bin`, `index`,
    `setAside` and `other`. A shared attachment counts once, and under `bin` if only the bin uses
    it. `unusedAttachments` is the part of `attachments` that no indexed log mentions. A workspace
    with an empty id holds the ungrouped sessions or, if `orphaned`, those whose parent is gone.
    """

    wait: bool = False
