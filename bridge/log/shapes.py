"""The members of an event that we read, for every format from v0 on. The rest are passed over."""

import io
from collections.abc import Iterator
from itertools import chain, pairwise

import msgspec

from bridge.disk.decoding import BAD_JSON, decode
from bridge.log.header import Time

try:
    import stringzilla

    vector = stringzilla
except ImportError:  # it has no wheel for every Python, and `bytes` has the same functions
    vector = bytes

ASSISTANT = b'{"type":"assistant/message"'

_EVENT = b'{"type":"'
_STREAM = b',"stream":['


class Attachment(msgspec.Struct, rename="camel", gc=False):
    attachment_id: str = ""
    name: str | None = None
    bytes: float = 0


class Block(msgspec.Struct, rename="camel", gc=False):
    type: str = ""
    text: msgspec.Raw = msgspec.Raw(b'""')  # left encoded, as reasoning is seldom wanted
    attachment: Attachment | None = None
    content: "list[Block] | str | None" = None  # up to v3, a result lies in a block of its own
    is_error: bool = False


class Source(msgspec.Struct, rename="camel", gc=False):
    kind: str = ""
    sender_session_id: str | None = None
    call_id: str | None = None


class Detail(msgspec.Struct, gc=False):
    """A goal, a rating, or why a turn ended."""

    kind: str = ""
    objective: str = ""
    note: str = ""
    message: str = ""
    error: "Detail | None" = None
    failure: "Detail | None" = None


class Data(msgspec.Struct, rename="camel", gc=False):
    content: list[Block] | None = None
    source: Source | None = None
    message: "Data | None" = None
    title: str | None = None
    label: str | None = None
    name: str = ""
    args: str = ""
    text: str = ""
    arguments: object = None
    call_id: str | None = None
    sub_call_id: str | None = None
    child_id: str | None = None
    is_error: bool = False
    operation: str = ""
    goal: Detail | None = None
    item: Detail | None = None
    reason: Detail | str | None = None


class Shape(msgspec.Struct, rename="camel", gc=False):
    type: str
    data: Data
    time: Time = 0
    surface_op: object = None

    @property
    def replaces(self) -> bool:
        """It shortens earlier events, for the model."""
        return isinstance(self.surface_op, dict)


_SHAPES = msgspec.json.Decoder(Shape)
_TEXT = msgspec.json.Decoder(str)


def starts_of(*types: str) -> tuple[bytes, ...]:
    return tuple(_EVENT + each.encode() + b'"' for each in types)


def lines_of(batch: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each whole line, after the one above it."""
    return pairwise(chain([b""], io.BytesIO(batch[: batch.rfind(b"\n") + 1])))


def may_be(line: bytes, starts: tuple[bytes, ...]) -> bool:
    """DSH puts the type first, so most lines are passed over without being parsed."""
    return line.startswith(starts) or not line.startswith(_EVENT)


def parse(line: bytes) -> Shape:
    # An answer ends in a recording of its stream, which is twice as long as the answer itself.
    if line.startswith(ASSISTANT) and (cut := vector.find(line, _STREAM)) >= 0:
        try:
            event = _SHAPES.decode(line[:cut] + b"}}")
            if event.data.message:
                return event
        except BAD_JSON:
            pass
    return decode(_SHAPES, line)


def text_of(blocks: list[Block], kind: str = "text") -> str:
    return "".join([decode(_TEXT, bytes(block.text)) for block in blocks if block.type == kind])
