"""Removing sessions, one or many."""

from typing import Literal

from bridge.contract.base import Brief, Fingerprint, Id, Ids, Model, Notice, Request, State, Tally

Action = Literal["delete", "moveToBin", "restore", "archive", "unarchive"]
Removal = Literal["delete", "moveToBin"]
TraceKind = Literal["log", "cache", "workspace", "archive", "pin", "reminder", "memory", "temp"]


class WorkspaceName(Model):
    id: str
    title: str
    path: str


class Trace(Model):
    kind: TraceKind
    count: int
    bytes: int


class Reminder(Model):
    title: str
    scheduled_at: str
    active: bool


class Descendant(Brief):
    """`entryId` is set if it lies in the bin, in an entry of its own."""

    kind: Literal["subagent", "side"]
    entry_id: str | None = None


class Probed(Model):
    session_id: str
    exists: bool
    title: str | None = None
    first_prompt: str | None = None
    cwd: str | None = None
    created_at: int | None = None
    bytes: int = 0
    total_bytes: int = 0
    workspace: WorkspaceName | None = None
    archived: bool = False
    pinned: bool = False
    state: State = "idle"
    traces: list[Trace] = []
    descendants: list[Descendant] = []
    forks: list[Brief] = []
    same_title: list[Brief] = []
    reminders: list[Reminder] = []
    terminals: list[str] = []
    queued_prompts: list[str] = []
    attachments: Tally | None = None
    blockers: list[Notice] = []
    warnings: list[Notice] = []
    can_stop: bool = False
    confirm_bin: bool = False
    bin_days: int | None = None
    fingerprint: str = ""


class Probe(Request[Probed]):
    """What `action` would remove of a session, and what stands in the way. It changes nothing.

    `bytes` is the session's own folder, and `totalBytes` includes `descendants` and `attachments`:
    the uploads that nothing else uses, which is null until the index is complete. `canStop`
    says that `force` would lift every blocker. `confirmBin` says that even a move to the bin
    deserves a question, and `binDays` how long it would stay there (null: for ever).
    `terminals` has the titles of those that may be running a command.
    """

    session_id: Id
    action: Removal = "delete"
    keep_subagents: bool = False
    keep_attachments: bool = False


class Deleted(Model):
    deleted: bool
    removed: list[str]
    freed_bytes: int
    resurrected: bool
    needs_restart: list[str]
    warnings: list[Notice]


class Delete(Request[Deleted]):
    """Erase a session for good, with its subagent sessions and side conversations.

    `force` stops its work first. Without `allowUnarchived` only an archived session is taken.
    A session with no trace gives `deleted: false`. `needsRestart` lists the rows that could not
    be withdrawn from open pages; a reload is enough for them.
    """

    session_id: Id
    force: bool = False
    allow_unarchived: bool = False
    keep_subagents: bool = False
    keep_attachments: bool = False
    fingerprint: Fingerprint = None


class Erased(Model):
    session_ids: list[str]


class WhichErased(Request[Erased]):
    """Which of these ids were erased for good, so that a page can drop their drafts."""

    session_ids: Ids


class Failure(Model):
    session_id: str
    code: str
    message: str
    details: dict[str, object]


class PlannedFamily(Brief):
    """A chosen session or bin entry, and all that goes with it."""

    subagents: int
    side_conversations: int
    total_bytes: int
    running: bool
    pinned: bool
    entry_id: str | None
    descendants: list[Descendant]
    reminders: list[Reminder]
    terminals: list[str]
    queued_prompts: list[str]


class BatchPlan(Model):
    items: list[PlannedFamily]
    refused: list[Failure]
    count: int
    subagents: int
    side_conversations: int
    running: int
    pinned: int
    bytes: int
    total_bytes: int
    attachments: Tally | None
    temp: Tally
    confirm_twice: bool
    bin_days: int | None
    warnings: list[Notice]
    fingerprint: str


class PlanBatch(Request[BatchPlan]):
    """What removing these sessions would take. It changes nothing.

    `bytes` counts logs, and `totalBytes` includes `attachments`.
    `running` counts the items that need `force`; `refused` lists those that even `force` cannot
    take. `confirmTwice` says that a permanent delete of so many deserves a second tick. Give
    `fingerprint` to the change itself: what has grown since then fails as `session/plan-changed`.
    """

    session_ids: Ids
    action: Removal = "delete"
    keep_subagents: bool = False
    keep_attachments: bool = False


class Started(Model):
    job_id: str


class StartBatch(Request[Started]):
    """Start a job over many sessions. One failure does not stop the rest.

    A restore takes each session's newest entry, unless `entryIds` names another.
    """

    action: Action
    session_ids: Ids
    force: bool = False
    keep_subagents: bool = False
    keep_attachments: bool = False
    entry_ids: Ids = []
    fingerprint: Fingerprint = None


class Unchanged(Model):
    """It was as asked `already`, or it stays archived `with-parent`."""

    session_id: str
    reason: Literal["already", "with-parent"]


class JobState(Model):
    job_id: str
    action: Action
    total: int
    done: int = 0
    finished: bool = False
    cancelled: bool = False
    succeeded: list[str] = []
    failed: list[Failure] = []
    freed_bytes: int = 0
    warnings: list[Notice] = []
    unchanged: list[Unchanged] = []


class Job(Request[JobState]):
    """A job's progress. With `wait`, the answer comes when it ends, or after a quarter second.

    Once it has finished, `unchanged` has those of `succeeded` that archiving or unarchiving left
    as they were.
    """

    job_id: Id
    wait: bool = False


class CancelJob(Request[JobState]):
    """Stop a job after the sessions that it has in hand."""

    job_id: Id
