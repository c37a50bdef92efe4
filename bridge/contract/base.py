"""The building blocks of every request and answer."""

from typing import Annotated, Any, Generic, Literal, TypeVar

from msgspec import Meta, Struct

MAX_IDS = 50_000

Id = Annotated[str, Meta(min_length=1, max_length=4096)]
Ids = Annotated[list[Id], Meta(max_length=MAX_IDS)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
# From a plan. With it, a change that would do more than that plan showed is refused.
Fingerprint = str | None
Query = Annotated[str, Meta(max_length=1000)]

Actor = Literal["page", "cli", "agent", "script", "rule"]
State = Literal["running", "waiting", "idle"]

Answer = TypeVar("Answer")


class Model(Struct, rename="camel"):
    """A value on the wire or on disk. Times are epoch milliseconds, sizes bytes."""


class Request(Model, Generic[Answer], forbid_unknown_fields=True):
    """The body of one method. The class's name, with a small first letter, is the method's."""

    @classmethod
    def method(cls) -> str:
        return cls.__name__[0].lower() + cls.__name__[1:]


class Notice(Model):
    """An error, warning or blocker. A page translates `code`, filling in `details`."""

    code: str
    message: str
    details: dict[str, Any] = {}


class Brief(Model):
    """Enough to recognise a session."""

    session_id: str
    title: str | None
    first_prompt: str | None
    created_at: int
    bytes: int


class Tally(Model):
    count: int = 0
    bytes: int = 0


class Progress(Model):
    """Bytes of logs that the index has read, and has to read in all."""

    done: int
    total: int
