"""A conversation as the index holds it: runs of messages, each beside its text as it reads.

Search is a plain scan of that text, because SQLite's full-text index misses short Chinese words.
"""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import zstandard

from bridge.contract.reading import Message, Role, TextKind
from bridge.matching.folding import as_read
from bridge.matching.query import Query

ROLE_OF: dict[TextKind, Role] = {"prompts": "user", "answers": "assistant"}

_PASSAGE_CHARACTERS = 32_000
_BETWEEN = b"\xff"  # two messages. It is in no UTF-8 text
_MESSAGES = msgspec.msgpack.Decoder(list[tuple[Role, str, int, list[str]]])


class Passage(NamedTuple):
    """`prompts` and `answers` each have a place for every message, empty for the other's."""

    first: int
    length: int
    prompts: bytes
    answers: bytes
    packed: bytes

    def folded(self, kind: TextKind) -> bytes:
        return self.prompts if kind == "prompts" else self.answers

    def holding(self, query: Query, kind: TextKind) -> Iterator[tuple[int, int]]:
        """The number of each message of this kind with any of the terms, and their mask."""
        if query.fold is as_read:
            masks = (n and query.held_by_folded(n) for n in self.folded(kind).split(_BETWEEN))
        else:
            role = ROLE_OF[kind]
            masks = (
                n.role == role and query.held_by(searched(n, query)) for n in unpack(self.packed)
            )
        return ((number, mask) for number, mask in enumerate(masks, self.first) if mask)


def unpack(packed: bytes) -> list[Message]:
    return [Message(*row) for row in _MESSAGES.decode(zstandard.decompress(packed))]


def searched(message: Message, query: Query | None = None) -> str:
    is_literal = query is not None and query.mode == "literal"
    return message.text if is_literal else "\n".join([message.text, *message.files])


def passages_of(first: int, messages: list[Message]) -> Iterator[Passage]:
    start = size = 0
    for end, message in enumerate(messages, 1):
        size += len(message.text)
        if size >= _PASSAGE_CHARACTERS or end == len(messages):
            run = messages[start:end]
            prompts, answers = (
                _BETWEEN.join([as_read(searched(n)) if n.role == role else b"" for n in run])
                for role in ROLE_OF.values()
            )
            rows = msgspec.msgpack.encode([(n.role, n.text, n.time, n.files) for n in run])
            yield Passage(first + start, len(run), prompts, answers, zstandard.compress(rows, 1))
            start, size = end, 0
