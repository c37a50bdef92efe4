"""Reading one session."""

from typing import Annotated, Literal

from msgspec import Meta

from bridge.contract.base import Brief, Count, Id, Model, Notice, Query, Request

Role = Literal["user", "assistant"]
TextKind = Literal["prompts", "answers", "thinking", "tools", "output"]
Kinds = Annotated[list[TextKind], Meta(min_length=1, max_length=5)]
Mode = Literal["literal", "words", "regex"]
Format = Literal["md", "html"]
Position = Annotated[str, Meta(pattern=r"^[0-9]{1,15}\.[0-9]{1,9}$")]


class Message(Model, gc=False, omit_defaults=True):
    """`files` names its attachments, and is left out if there are none."""

    role: Role
    text: str
    time: int
    files: list[str] = []


class Page(Model):
    session_id: str
    title: str | None
    first_prompt: str | None
    turns: int
    total: int
    messages: list[Message]
    complete: bool
    damage: str | None


class Preview(Request[Page]):
    """The human and assistant messages of a session, or of the bin entry `entryId`.

    While a large log is still being indexed, `complete` is false, and `title`, `turns` and
    `total` hold only for the part that was read for this page; `wait` waits for the whole.
    """

    session_id: Id
    entry_id: Id | None = None
    offset: Count = 0
    limit: Count = 100
    wait: bool = False


class Attached(Model, gc=False):
    digest: str
    name: str | None
    is_image: bool
    bytes: int


class Diff(Model):
    path: str
    old: str
    new: str


class Call(Model):
    """`summary` is one line. A shell's call has a `command`, and a change to a file a `diff`."""

    tool: str
    arguments: dict[str, str]
    summary: str = ""
    command: str | None = None
    diff: Diff | None = None


class Part(Model, gc=False):
    """One thing that was said or done.

    A `tools` part has a `call`, and shares its `callId` with its `output`. An `output` with no
    `callId` is the error that ended a turn. A `subagent` part marks where `subagentId` started.
    A `gap` stands for what cannot be read, and its `text` is the damage.
    """

    kind: TextKind | Literal["subagent", "gap"]
    text: str
    time: int
    at: str = ""
    attachments: list[Attached] = []
    call: Call | None = None
    call_id: str | None = None
    failed: bool = False
    subagent_id: str | None = None
    clipped: bool = False
    marks: list[str] = []


class TranscriptPage(Model):
    """`earlier` and `later` are the `at` to ask with, and null at that end of the log."""

    session_id: str
    title: str | None
    first_prompt: str | None
    turns: int | None
    damage: str | None
    subagents: list[Brief]
    parts: list[Part]
    earlier: str | None
    later: str | None


class Transcript(Request[TranscriptPage]):
    """All that was said and done in a session, or in the bin entry `entryId`, a page at a time.

    A page starts at the part `at`, or with `backwards` ends just before it. With no `at` it is
    the first page, or the last. A text of over 20,000 characters is `clipped`, unless `whole` is
    set. Each part's `marks` are the pieces of its text that match `query`.
    """

    session_id: Id
    entry_id: Id | None = None
    at: Position | None = None
    backwards: bool = False
    limit: Annotated[int, Meta(ge=1, le=1000)] = 100
    whole: bool = False
    query: Query = ""
    mode: Mode = "words"
    kinds: Kinds | None = None


class Hit(Model, gc=False):
    at: str
    kind: TextKind
    time: int


class Hits(Model):
    items: list[Hit]
    later: str | None


class FindInSession(Request[Hits]):
    """The parts of a transcript that hold any of the words, in order, from `at` on.

    It answers within moments. Ask again with `later` as `at`, until that is null.
    """

    session_id: Id
    query: Query
    entry_id: Id | None = None
    mode: Mode = "words"
    kinds: Kinds | None = None
    at: Position | None = None


class Exported(Model):
    """The document is in `markdown` or in `html`, and the other is null."""

    name: str
    markdown: str | None
    html: str | None = None
    warnings: list[Notice] = []


class Export(Request[Exported]):
    """One document of these sessions and bin entries, and a safe file name for it.

    Either list may be empty, but not both. `full` adds thinking, the calls' arguments and tool
    output to Markdown. HTML always has them, folded, and is one file with its images.
    """

    session_ids: Annotated[list[Id], Meta(max_length=10_000)] = []
    entry_ids: Annotated[list[Id], Meta(max_length=10_000)] = []
    format: Format = "md"
    full: bool = False
