"""Read logs into the index. Run as a program, it is one worker of a large job."""

import os
import pickle
import sys
import time
from collections import ChainMap
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from bridge.catalog.passages import passages_of
from bridge.catalog.reading import Facts, Reading
from bridge.catalog.store import Store, Update
from bridge.contract.browsing import Message
from bridge.dsh.folders import inspect
from bridge.log.conversation import Outline

_HELD_CHARACTERS = 2_000_000
_HELD_SECONDS = 0.1


class Work(NamedTuple):
    """Without `words`, only what the log refers to is kept: it is somebody else's copy."""

    path: str
    size: int
    words: bool


def index_logs(store: Store, work: Iterable[Work]) -> Iterator[dict[str, Facts]]:
    """Yields what each transaction has stored. Many small logs share one."""
    held: list[Update] = []
    deadline = time.monotonic() + _HELD_SECONDS
    for each in work:
        with suppress(FileNotFoundError):
            held.append(_read(store, each))
        if time.monotonic() > deadline:
            yield _commit(store, held)
            held, deadline = [], time.monotonic() + _HELD_SECONDS
    yield _commit(store, held)


def _commit(store: Store, updates: list[Update]) -> dict[str, Facts]:
    store.write([update for update in updates if update.first >= 0])
    return {update.path: update.facts.trimmed() for update in updates}


def _read(store: Store, work: Work) -> Update:
    reading = Reading(work.path, store.known(work.path))
    first, size = -1, 0  # -1: there is nothing new to store
    messages: list[Message] = []
    for number, more in reading:
        if number != first + len(messages) or first < 0:
            first, messages, size = number, [], 0
        if not work.words:
            continue
        messages += more
        size += sum(len(message.text) + 100 for message in more)
        if size > _HELD_CHARACTERS:
            # Stored under empty facts, so that an interruption means reading it all again.
            store.write([Update(work.path, reading.inode, first, [*passages_of(first, messages)])])
            first, messages, size = first + len(messages), [], 0
    if not work.words:
        reading.facts.outline = Outline()
    reading.facts.sketch = reading.mentions.sketch
    reading.facts.plain_folder = _plain_folder(work.path, reading.facts)
    passages = [*passages_of(first, messages)]
    return Update(work.path, reading.inode, first, passages, reading.facts, reading.mentions)


def _plain_folder(path: str, facts: Facts) -> bytes:
    folder = inspect(os.path.dirname(path), lambda _: (facts.header, facts.header_damage))
    return folder.stamp if folder and folder.is_plain else b""


def main() -> None:
    """Pickles on private pipes: a portion in, its facts out. It ends with its input."""
    if sys.platform != "win32":
        os.nice(10)
    store = Store(*pickle.load(sys.stdin.buffer))
    with suppress(EOFError):
        while work := pickle.load(sys.stdin.buffer):
            stored = ChainMap(*index_logs(store, map(Work._make, work)))
            pickle.dump(dict(stored), sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
