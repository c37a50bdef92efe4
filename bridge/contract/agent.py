"""What the adapter sends for a call of an agent tool."""

from typing import Any, Literal

from bridge.contract.base import Id, Model, Request


class Caller(Model, forbid_unknown_fields=True):
    """The calling session, as DSH knows it."""

    session_id: Id
    subagent: bool
    approval_policy: str | None = None


class Approval(Model):
    """As DSH's `approval.request` takes it."""

    reason: str
    display_reason: dict[str, str]


class Choice(Model):
    """As DSH's `userQuestions.ask` takes it."""

    id: str
    question: str
    detail: str
    options: list[dict[str, str]]


class Question(Model):
    """What a person must be asked, in one of DSH's two ways."""

    ticket: str
    approval: Approval | None = None
    choice: Choice | None = None


class Reply(Model, forbid_unknown_fields=True):
    ticket: str
    answer: str


class ToolStep(Model):
    text: str | None = None
    ask: Question | None = None


class RunTool(Request[ToolStep]):
    """Run an agent tool: the answer is its result, or a question to call again with a reply to."""

    tool: Literal["session_delete", "session_find"]
    arguments: Any
    caller: Caller
    reply: Reply | None = None
