"""The index's rows. Each value has a checksum that ties it to its log and its place."""

import hashlib
import os
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from sqlite3 import Connection, DatabaseError
from typing import Any, NamedTuple

import msgspec

from bridge.catalog.database import Database
from bridge.catalog.passages import Passage, unpack
from bridge.catalog.reading import Facts
from bridge.contract.reading import Message
from bridge.disk import files
from bridge.dsh.layout import Home
from bridge.log.mentions import Mentions
from bridge.log.sections import Section

_LOGS_AT_ONCE = 200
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


class Sieved(NamedTuple):
    row: int
    section: Section
    sieve: bytes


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
        query = """SELECT first, packed FROM passages WHERE log = :row AND first < :end
            AND first >= (SELECT max(first) FROM passages WHERE log = :row AND first <= :start)
            ORDER BY first"""
        found: list[Message] = []
        end = offset + limit
        with self.database.reading() as db:
            for first, sealed in db.execute(query, {"row": row, "start": offset, "end": end}):
                messages = unpack(_unseal(sealed, row, first))
                if first <= (start := offset + len(found)):
                    found += messages[start - first : end - first]
        return found

    def passages(self, rows: list[int]) -> Iterator[tuple[int, Passage]]:
        query = "SELECT log, first, count, prompts, answers, packed FROM passages"
        with self.database.reading() as db:
            for row, first, count, *folded, packed in _of_logs(db, query, rows, "first"):
                prompts, answers = (_unseal(each, row, first, count) for each in folded)
                yield row, Passage(first, count, prompts, answers, _unseal(packed, row, first))

    def sieves(self, rows: list[int]) -> Iterator[Sieved]:
        query = "SELECT log, start, end, sieve FROM sieves"
        with self.database.reading() as db:
            for row, start, end, sealed in _of_logs(db, query, rows, "start"):
                yield Sieved(row, Section(start, end), _unseal(sealed, row, start, end))

    def last_sieved(self) -> dict[int, Section]:
        with self.database.reading() as db:
            found = db.execute("SELECT log, max(start), end FROM sieves GROUP BY log")
            return {row: Section(start, end) for row, start, end in found}

    def write_sieves(self, sieves: list[Sieved]) -> None:
        # Only while its log has a row, so a session that was just erased cannot return.
        insert = (
            "INSERT INTO sieves (log, start, end, sieve) SELECT id,?,?,? FROM logs WHERE id = ?"
        )
        with self.database.writing(adding=sum(len(each.sieve) for each in sieves)) as db:
            for row, section, sieve in sieves:
                db.execute("DELETE FROM sieves WHERE log = ? AND start >= ?", (row, section.start))
                db.execute(insert, (*section, _seal(sieve, row, *section), row))

    def write(self, updates: list[Update]) -> None:
        passages = (each for update in updates for each in update.passages)
        size = sum(len(n.prompts) + len(n.answers) + len(n.packed) for n in passages)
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
        for first, count, *folded, packed in update.passages:
            sealed = [
                *(_seal(each, row, first, count) for each in folded),
                _seal(packed, row, first),
            ]
            db.execute(
                """INSERT INTO passages (log, first, count, prompts, answers, packed)
                VALUES (?,?,?,?,?,?)""",
                (row, first, count, *sealed),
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


def _of_logs(db: Connection, query: str, rows: list[int], order: str) -> Iterator[Any]:
    """The lock is let go after each few logs, so a change goes first."""
    for start in range(0, len(rows), _LOGS_AT_ONCE):
        some = rows[start : start + _LOGS_AT_ONCE]
        places = ",".join("?" * len(some))
        yield from db.execute(f"{query} WHERE log IN ({places}) ORDER BY log, {order}", some)


def _delete(db: Connection, logs: list[tuple[str, Facts]]) -> None:
    for _, facts in logs:
        (found,) = db.execute("SELECT total(count) FROM passages WHERE log = ?", [facts.row])
        if found[0] < facts.outline.messages:
            raise DatabaseError("a passage cannot be found, so its words would stay")
        db.execute("DELETE FROM passages WHERE log = ?", [facts.row])
        db.execute("DELETE FROM sieves WHERE log = ?", [facts.row])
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
