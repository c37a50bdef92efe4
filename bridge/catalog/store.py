"""The index's rows. Each value has a checksum that ties it to its log and its place."""

import hashlib
import os
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from sqlite3 import Connection, DatabaseError
from typing import NamedTuple

import msgspec

from bridge.catalog.database import Database
from bridge.catalog.passages import Passage, decode_messages, find_in
from bridge.catalog.reading import Facts
from bridge.contract.browsing import Message
from bridge.disk import files
from bridge.dsh.layout import Home
from bridge.log.mentions import Mentions

_PASSAGES_AT_ONCE = 500
_FACTS = msgspec.msgpack.Decoder(tuple[bytes, Facts])
_MENTIONS = msgspec.msgpack.Decoder(tuple[bytes, Mentions])
_encode = msgspec.msgpack.encode


class Update(NamedTuple):
    """Replaces a log's passages from message number `first` on."""

    path: str
    inode: int
    first: int
    passages: list[Passage]
    facts: Facts
    mentions: Mentions


class Store:
    """A method raises `IndexLost` if the file cannot serve it. Paths outlive a move of the home."""

    def __init__(self, home: Home, on_removed: Callable[[], None] = lambda: None) -> None:
        self.database = Database(home.index, on_removed)
        self._prefix = os.fspath(home.root) + os.sep

    def all_facts(self) -> dict[str, Facts]:
        with self.database.reading() as db:
            return dict(self._logs(db, "1"))

    def _logs(self, db: Connection, where: str, *values: int) -> list[tuple[str, Facts]]:
        found = []
        for row, sealed in db.execute(f"SELECT id, facts FROM logs WHERE {where}", values):
            stored, facts = _FACTS.decode(_unseal(sealed, row))
            found.append((os.path.join(self._prefix, os.fsdecode(stored)), facts))
        return found

    def _columns(self, path: str, facts: Facts) -> tuple[int, int, bytes, int]:
        """`path_hash`, `folder_hash`, `facts` and `id`."""
        short = path.removeprefix(self._prefix)
        sealed = _seal(_encode((os.fsencode(short), facts)), facts.row)
        return _hash(short), _hash(folder_name_of(path)), sealed, facts.row

    def mentions(self, logs: Iterable[tuple[str, Facts]]) -> Iterator[tuple[str, Mentions]]:
        """Of those logs whose rows still go with these facts."""
        with self.database.reading() as db:
            db.execute("BEGIN")  # or each query would take the file's lock anew
            for path, facts in logs:
                for (sealed,) in db.execute("SELECT mentions FROM logs WHERE id = ?", [facts.row]):
                    stamp, mentions = _MENTIONS.decode(_unseal(sealed, facts.row))
                    if stamp == facts.stamp:
                        yield path, mentions

    def messages(self, row: int, offset: int, limit: int) -> list[Message]:
        """Fewer, if some are missing."""
        query = """SELECT first, messages FROM passages WHERE log = :row AND first < :end
            AND first >= (SELECT max(first) FROM passages WHERE log = :row AND first <= :start)
            ORDER BY first"""
        found: list[Message] = []
        end = offset + limit
        with self.database.reading() as db:
            for first, sealed in db.execute(query, {"row": row, "start": offset, "end": end}):
                messages = decode_messages(_unseal(sealed, row, first))
                if first <= (start := offset + len(found)):
                    found += messages[start - first : end - first]
        return found

    def search(self, needle: bytes) -> tuple[dict[int, int], Counter[int]]:
        """By row: the first message that holds the needle, and how many were looked at."""
        query = "SELECT rowid, log, first, count, folded FROM passages WHERE rowid > ? LIMIT ?"
        hits: dict[int, int] = {}
        seen, before, last = Counter[int](), -1, 0
        with self.database.reading() as db:
            while last > before:  # the lock is let go after each query, so a change goes first
                before, passages = last, db.execute(query, (last, _PASSAGES_AT_ONCE))
                for last, row, first, count, sealed in passages:  # noqa: B007
                    folded = _unseal(sealed, row, first, count)
                    seen[row] += count
                    if row not in hits and (number := find_in(folded, needle)) is not None:
                        hits[row] = first + number
        return hits, seen

    def write(self, updates: list[Update]) -> None:
        size = sum(2 * len(each.folded) for update in updates for each in update.passages)
        with self.database.writing(adding=size) as db:
            for update in updates:
                # Checked inside the transaction, so a session that was just erased cannot return.
                carries_on = not update.first or self._logs(db, "id = ?", update.facts.row)
                if carries_on and _is_same_file(update):
                    self._write(db, update)

    def _write(self, db: Connection, update: Update) -> None:
        row, columns = update.facts.row, self._columns(update.path, update.facts)
        _delete(db, self._logs(db, "path_hash = ? AND id != ?", columns[0], row))
        db.execute(
            "REPLACE INTO logs (path_hash, folder_hash, facts, id, mentions) VALUES (?,?,?,?,?)",
            (*columns, _seal(_encode((update.facts.stamp, update.mentions)), row)),
        )
        db.execute("DELETE FROM passages WHERE log = ? AND first >= ?", (row, update.first))
        db.executemany(
            "INSERT INTO passages (log, first, count, folded, messages) VALUES (?,?,?,?,?)",
            (
                (row, first, count, _seal(folded, row, first, count), _seal(messages, row, first))
                for first, count, folded, messages in update.passages
            ),
        )

    def rename(self, new_paths: dict[int, str]) -> None:
        query = "UPDATE logs SET path_hash = ?, folder_hash = ?, facts = ? WHERE id = ?"
        with self.database.writing() as db:
            for row, path in new_paths.items():
                for _, facts in self._logs(db, "id = ?", row):
                    columns = self._columns(path, facts)
                    _delete(db, self._logs(db, "path_hash = ? AND id != ?", columns[0], row))
                    db.execute(query, columns)

    def erase(self, folder_names: Collection[str], rows: Collection[int]) -> None:
        """These rows, and any other in such a folder whose log is gone or has changed."""
        with self.database.writing() as db:
            for row in rows:
                _delete(db, self._logs(db, "id = ?", row))
            for name in folder_names:
                logs = self._logs(db, "folder_hash = ?", _hash(name))
                _delete(db, [each for each in logs if files.stamp_at(each[0]) != each[1].stamp])


def folder_name_of(path: str) -> str:
    return path.rsplit(os.sep, 2)[-2]


def _delete(db: Connection, logs: list[tuple[str, Facts]]) -> None:
    for _, facts in logs:
        (found,) = db.execute("SELECT total(count) FROM passages WHERE log = ?", [facts.row])
        if found[0] < facts.outline.messages:
            raise DatabaseError("a passage cannot be found, so its words would stay")
        db.execute("DELETE FROM passages WHERE log = ?", [facts.row])
        db.execute("DELETE FROM logs WHERE id = ?", [facts.row])


def _hash(name: str) -> int:
    """SQLite's own indexes have no padding, so no name may be in them."""
    return int.from_bytes(hashlib.blake2b(os.fsencode(name), digest_size=7).digest())


def _checksum(value: bytes, place: tuple[int, ...]) -> bytes:
    return zlib.crc32(value, zlib.crc32(_encode(place))).to_bytes(4)


def _seal(value: bytes, *place: int) -> bytes:
    return value + _checksum(value, place)


def _unseal(sealed: object, *place: int) -> bytes:
    if not isinstance(sealed, bytes) or _checksum(value := sealed[:-4], place) != sealed[-4:]:
        raise DatabaseError("a checksum is wrong")
    return value


def _is_same_file(update: Update) -> bool:
    try:
        return update.inode == os.stat(update.path).st_ino
    except OSError:
        return False
