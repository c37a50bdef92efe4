"""Read logs into the index."""

import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from bridge.catalog.database import IndexLost
from bridge.catalog.passages import passages_of
from bridge.catalog.reading import FactReader, Facts
from bridge.catalog.store import Store, Update
from bridge.contract.reading import Message
from bridge.log.conversation import Outline
from bridge.log.mentions import Mentions

_HELD_CHARACTERS = 2_000_000
_HELD_SECONDS = 0.2

Findings = dict[str, Facts | None]  # by path. None: the read failed


class LogToRead(NamedTuple):
    """Without `words`, only what the log refers to is kept: it is somebody else's copy."""

    path: str
    size: int
    words: bool
    known: Facts | None = None


def index_logs(store: Store, logs: Iterable[LogToRead]) -> Iterator[Findings]:
    """Yields after each transaction. Many small logs share one."""
    held: list[Update] = []
    deadline = time.monotonic() + _HELD_SECONDS
    for log in logs:
        try:
            held.append(_read(store, log))
        except FileNotFoundError:
            pass  # it has been moved or deleted
        except OSError:
            yield {log.path: None}
        if time.monotonic() > deadline:
            yield _commit(store, held)
            held, deadline = [], time.monotonic() + _HELD_SECONDS
    yield _commit(store, held)


def index_all(store: Store, logs: list[LogToRead]) -> Findings:
    return {path: facts for each in index_logs(store, logs) for path, facts in each.items()}


def _commit(store: Store, updates: list[Update]) -> Findings:
    found: Findings = {update.path: update.facts for update in updates}
    if updates and not store.database.trouble:
        with suppress(IndexLost):
            store.write(updates)
            return found
    for update in updates:
        update.facts.row = 0
    return found


def _read(store: Store, log: LogToRead) -> Update:
    reader = FactReader(log.path)
    if log.known and log.known.row and not store.database.trouble:
        with suppress(IndexLost):
            for _, mentions in store.mentions([(log.path, log.known)]):
                reader.carry_on_from(log.known, mentions)
    first = size = 0
    messages: list[Message] = []
    for number, more in reader:
        if not more:  # it starts, or starts over
            first, messages, size = number, [], 0
            reader.facts.row = reader.facts.row or secrets.randbits(62) + 1
        if log.words:
            messages += more
            size += sum(len(message.text) + 100 for message in more)
        if size > _HELD_CHARACTERS:
            # Stored under empty facts, so that an interruption means reading it all again.
            passages, so_far = [*passages_of(first, messages)], Facts(row=reader.facts.row)
            _commit(store, [Update(log.path, reader.inode, first, passages, so_far, Mentions())])
            first, messages, size = first + len(messages), [], 0
    if not log.words:
        reader.facts.outline = Outline()
    passages = [*passages_of(first, messages)]
    return Update(log.path, reader.inode, first, passages, reader.facts, reader.mentions)
