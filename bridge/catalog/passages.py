"""A conversation as the index holds it: runs of messages, each beside its casefolded text.

Search is a plain scan of that text, because SQLite's full-text index misses short Chinese words.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import msgspec

from bridge.contract.browsing import Match, Message, Role
from bridge.log.conversation import vector

_PASSAGE_CHARACTERS = 32_000
_BETWEEN = b"\xff"  # two messages. It is in no UTF-8 text
_BEFORE, _AFTER = 30, 90
_PART_OF_A_WORD = re.compile(r"^[A-Za-z]{1,12} ")
_MESSAGES = msgspec.msgpack.Decoder(list[tuple[Role, str, int]])


class Passage(NamedTuple):
    first: int
    length: int
    folded: bytes
    messages: bytes


def passages_of(first: int, messages: list[Message]) -> Iterator[Passage]:
    start = size = 0
    for end, message in enumerate(messages, 1):
        size += len(message.text)
        if size >= _PASSAGE_CHARACTERS or end == len(messages):
            run = messages[start:end]
            folded = _BETWEEN.join([each.text.casefold().encode() for each in run])
            rows = [(each.role, each.text, each.time) for each in run]
            yield Passage(first + start, len(run), folded, msgspec.msgpack.encode(rows))
            start, size = end, 0


def decode_messages(data: bytes) -> list[Message]:
    return [Message(*row) for row in _MESSAGES.decode(data)]


def find_in(folded: bytes, needle: bytes) -> int | None:
    """Which of a passage's messages is the first to hold it."""
    start = vector.find(folded, needle)
    return folded.count(_BETWEEN, 0, start) if start >= 0 else None


def match_in(number: int, text: str, folded_query: str) -> Match | None:
    folded = text.casefold()
    if (start := folded.find(folded_query)) < 0:
        return None
    end = start + len(folded_query)
    if len(folded) != len(text):  # a letter such as ß folds to several
        origins = (index for index, letter in enumerate(text) for _ in letter.casefold())
        matched = list(islice(origins, start, end))
        start, end = matched[0], matched[-1] + 1
    # Counted in bytes, so that wide letters do not push the match out of a narrow row.
    before = text[max(0, start - _BEFORE) : start].encode()[-_BEFORE:].decode(errors="ignore")
    if len(before) < start:
        before = "…" + _PART_OF_A_WORD.sub("", before)
    after = text[end : end + _AFTER] + ("…" if end + _AFTER < len(text) else "")
    return Match(number, *(part.replace("\n", " ") for part in (before, text[start:end], after)))
