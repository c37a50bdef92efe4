"""Read a log once, for everything that the index keeps of it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Self

import msgspec

from bridge.contract.browsing import Message
from bridge.disk.files import stamp_of
from bridge.log.conversation import Conversation, Outline
from bridge.log.file import LogFile
from bridge.log.frames import MAGIC, Damage, Unreadable, batches
from bridge.log.header import Header, is_compressed, read_header
from bridge.log.mentions import Mentions, named_in

_TAIL = 16


class Facts(msgspec.Struct, array_like=True, gc=False):
    """What a log held when it had this stamp. `tail` is the bytes before `offset`.

    `plain_folder` is the stamp that its folder had then, if it was a plain one.
    """

    stamp: bytes = b""
    header: Header | None = None
    header_damage: Damage | None = None
    damage: Damage | None = None
    outline: Outline = msgspec.field(default_factory=Outline)
    attached: tuple[str, ...] = ()
    offset: int = 0
    tail: bytes = b""
    images: tuple[tuple[str, str], ...] = ()
    sketch: int = 0  # of its mentions, which are too many to hold in memory
    plain_folder: bytes = b""

    def trimmed(self) -> Self:
        """For keeping in memory. A reading carries on from the stored facts, not from these."""
        self.tail = b""
        return self

    @property
    def unreadable(self) -> Damage | None:
        """Why what it refers to is not fully known."""
        return self.damage or (None if self.header else "no-header")


class Reading:
    """Iterate for a log's messages, as (number of the first, messages); then read the rest.

    Given what was known before, it carries on from there if the log has only grown. The numbers
    start again from 0 if it meets damage, and goes over the log once more to salvage it.
    """

    def __init__(
        self, path: str, known: tuple[Facts, Mentions] | None = None, *, only_words: bool = False
    ) -> None:
        self.path, self._only_words = path, only_words
        self.facts, self.mentions = known or (Facts(), Mentions())
        self.inode = 0

    def __iter__(self) -> Iterator[tuple[int, list[Message]]]:
        try:
            file = LogFile(self.path)
            self.inode = file.info.st_ino
            if stamp_of(file.info) != self.facts.stamp:
                yield from self._read(file, file.info.st_size)
                self.facts.stamp = stamp_of(file.info)
        except FileNotFoundError:
            raise  # it has been moved or deleted, which is no damage
        except OSError:
            # The stamp stays empty, so that the next look tries again.
            self.facts = msgspec.structs.replace(self.facts, stamp=b"", damage="corrupt", offset=0)

    def _read(self, file: LogFile, size: int) -> Iterator[tuple[int, list[Message]]]:
        if not self._can_resume(file, size):
            self._start_over(file)
        try:
            yield from self._take(file, salvage=False)
        except Unreadable as damage:
            if damage.reason == "corrupt" and is_compressed(self.path):
                self._start_over(file)
                with suppress(Unreadable):
                    yield from self._take(file, salvage=True)
            self.facts.damage, self.facts.offset = damage.reason, 0
        self.facts.attached = tuple(self.mentions.attached)
        self.facts.images = tuple(self.mentions.images.items())

    def _can_resume(self, file: LogFile, size: int) -> bool:
        """DSH cuts off a torn or failed append, so a log does not only ever grow."""
        facts = self.facts
        if not 0 < facts.offset < size or facts.damage or facts.header is None:
            return False
        expected = facts.tail + (MAGIC if is_compressed(self.path) else b"")
        file.seek(facts.offset - len(facts.tail))
        if file.read(len(expected)) != expected or read_header(file)[0] != facts.header:
            return False
        file.seek(facts.offset)
        return True

    def _start_over(self, file: LogFile) -> None:
        self.facts, self.mentions = Facts(b"", *read_header(file)), Mentions()
        file.seek(0)

    def _take(self, file: LogFile, *, salvage: bool) -> Iterator[tuple[int, list[Message]]]:
        facts = self.facts
        owner = facts.header.owner if facts.header else None
        conversation = Conversation(facts.outline, owner, file.info.st_size)
        batch = b"\n"
        yield facts.outline.messages, []
        for batch in batches(file, compressed=is_compressed(self.path), salvage=salvage):
            first = facts.outline.messages
            messages = conversation.read(batch)
            if not self._only_words:
                self.mentions.read(batch)
            if messages:
                yield first, messages
        if conversation.bad_lines:
            facts.damage = "corrupt"
        facts.offset = file.tell() if batch.endswith(b"\n") else 0
        file.seek(max(0, facts.offset - _TAIL))
        facts.tail = file.read(min(facts.offset, _TAIL))


def mentions_in(path: str) -> Mentions:
    reading = Reading(path)
    with suppress(FileNotFoundError):
        for _ in reading:
            pass
    return reading.mentions


def search_log(path: str, wanted: set[str], *, salvage: bool) -> set[str]:
    """For a log that mentions too much for the index: which of these names does it hold?"""
    found = batches(LogFile(path), compressed=is_compressed(path), salvage=salvage)
    return {name for batch in found for name in named_in(batch, wanted)}
