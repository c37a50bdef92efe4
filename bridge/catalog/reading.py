"""Read a log once, for everything that the index keeps of it."""

import copy
import zlib
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from bridge.contract.reading import Message
from bridge.disk.files import stamp_of
from bridge.log.conversation import Conversation, Outline
from bridge.log.file import LogFile
from bridge.log.frames import MAGIC, Damage, Unreadable, batches
from bridge.log.header import Header, is_compressed, read_header
from bridge.log.mentions import Mentions, named_in

_PIECE = 1 << 20


class Facts(msgspec.Struct, array_like=True, gc=False):
    """What a log held when it had this stamp."""

    stamp: bytes = b""
    header: Header | None = None
    header_damage: Damage | None = None
    damage: Damage | None = None
    outline: Outline = msgspec.field(default_factory=Outline)
    attached: tuple[str, ...] = ()
    images: tuple[tuple[str, str], ...] = ()
    has_mentions: bool = False
    offset: int = 0  # where reading can carry on, if the bytes before it still have `checksum`
    checksum: int = 0
    row: int = 0  # where the index keeps its messages and mentions. 0: only the log has them
    size: int = 0

    @property
    def owner(self) -> str | None:
        return self.header.owner if self.header else None

    @property
    def is_searchable(self) -> bool:
        """Beyond its prompts and answers. A log past our limits could take for ever."""
        return self.damage != "over-limit"

    @property
    def unreadable(self) -> Damage | None:
        """Why what it refers to is not fully known."""
        return self.damage or (None if self.header else "no-header")


class FactReader:
    """Iterate for a log's messages, as (number of the first, messages); then take the facts.

    An empty list marks the start, and a new start from 0 to salvage a damaged log. A read that
    fails raises `OSError`: that is no fact about the log.
    """

    def __init__(self, path: str, *, only_words: bool = False) -> None:
        self.path, self._only_words = path, only_words
        self.facts, self.mentions = Facts(), Mentions()
        self.inode = 0

    def carry_on_from(self, facts: Facts, mentions: Mentions) -> None:
        """They are used if the log has only grown since."""
        self.facts, self.mentions = copy.deepcopy(facts), mentions

    def __iter__(self) -> Iterator[tuple[int, list[Message]]]:
        file, offset = LogFile(self.path), self.facts.offset
        self.inode = file.info.st_ino
        # Summed before it is decoded, so that a change meanwhile shows the next time.
        known = _checksum(file, offset)
        whole = 0 if self._only_words else _checksum(file, file.info.st_size, known)
        if known != self.facts.checksum or not self._can_carry_on(file):
            self._start_over(file)
        try:
            yield from self._take(file, salvage=False)
        except Unreadable as damage:
            if damage.reason == "corrupt" and is_compressed(self.path):
                self._start_over(file)
                with suppress(Unreadable):
                    yield from self._take(file, salvage=True)
            self.facts.damage, self.facts.offset = damage.reason, 0
        facts, mentions = self.facts, self.mentions
        facts.stamp, facts.checksum, facts.size = stamp_of(file.info), whole, file.info.st_size
        facts.attached, facts.images = tuple(mentions.attached), tuple(mentions.images.items())
        facts.has_mentions = mentions != Mentions()

    def _can_carry_on(self, file: LogFile) -> bool:
        offset = self.facts.offset
        if not 0 < offset <= file.info.st_size or self.facts.unreadable:
            return False
        file.seek(offset)
        is_mid_frame = is_compressed(self.path) and file.read(len(MAGIC)) not in (MAGIC, b"")
        file.seek(offset)
        return not is_mid_frame

    def _start_over(self, file: LogFile) -> None:
        self.facts, self.mentions = Facts(b"", *read_header(file)), Mentions()
        file.seek(0)

    def _take(self, file: LogFile, *, salvage: bool) -> Iterator[tuple[int, list[Message]]]:
        facts = self.facts
        conversation = Conversation(facts.outline, facts.owner, file.info.st_size)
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
        facts.offset = file.info.st_size if batch.endswith(b"\n") else 0


def _checksum(file: LogFile, end: int, so_far: int = 0) -> int:
    while data := file.read(min(_PIECE, end - file.tell())):
        so_far = zlib.crc32(data, so_far)
    return so_far


def mentions_in(path: str) -> Mentions:
    reader = FactReader(path)
    for _ in reader:
        pass
    reader.mentions.crowded |= bool(reader.facts.damage)  # there may be more than was seen
    return reader.mentions


def messages_in(path: str) -> Iterator[tuple[int, Message]]:
    """Each with its number, and once."""
    seen = 0
    for first, messages in FactReader(path, only_words=True):
        yield from enumerate(messages[seen - first :], seen)
        seen = max(seen, first + len(messages))


def search_log(path: str, wanted: set[str], *, salvage: bool) -> set[str]:
    """For a log that mentions too much for the index: which of these names does it hold?"""
    found = batches(LogFile(path), compressed=is_compressed(path), salvage=salvage)
    return {name for batch in found for name in named_in(batch, wanted)}
