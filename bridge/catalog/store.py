"""The index's SQLite file."""

import hashlib
import os
import sqlite3
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from bridge.catalog.passages import Passage, decode_messages
from bridge.catalog.reading import Facts
from bridge.contract.browsing import Message
from bridge.disk import files
from bridge.log.mentions import Mentions

VERSION = 3

# `secure_delete` zeroes what is deleted, but not the copies that SQLite leaves in a page's free
# space when it moves rows between pages. So each row starts with a page of padding: its words
# then lie in overflow pages alone, which never move.
_PAGE = 1024
_SCHEMA = f"""
    PRAGMA page_size = {_PAGE};
    PRAGMA journal_mode = WAL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS logs (
        id INTEGER PRIMARY KEY, key INTEGER NOT NULL UNIQUE,
        padding BLOB DEFAULT (zeroblob({_PAGE})), path BLOB, facts BLOB, mentions BLOB);
    CREATE TABLE IF NOT EXISTS passages (
        log INTEGER NOT NULL, first INTEGER NOT NULL,
        padding BLOB DEFAULT (zeroblob({_PAGE})), folded BLOB, messages BLOB);
    CREATE INDEX IF NOT EXISTS passages_in_order ON passages (log, first);
    PRAGMA user_version = {VERSION};
    COMMIT;
"""
_BUSY_SECONDS = 10
_OUTSIDE = "\0"  # before a path that is not under the root
_FACTS = msgspec.msgpack.Decoder(Facts)
_MENTIONS = msgspec.msgpack.Decoder(Mentions)
_LOG = "(SELECT id FROM logs WHERE key = ?)"


class IndexLost(Exception):
    """The file was corrupt or is gone. It has been made afresh, so whatever was known is void."""


@dataclass
class Update:
    """Replaces a log's passages from message number `first` on."""

    path: str
    inode: int
    first: int
    passages: list[Passage] = field(default_factory=list)
    facts: Facts = field(default_factory=Facts)
    mentions: Mentions = field(default_factory=Mentions)


class Store:
    """Safe across threads and processes. Where the file cannot be written, a private copy serves.

    Paths are stored relative to `root`, so that the index outlives a move of the home.
    """

    def __init__(self, path: Path, root: Path) -> None:
        self.path, self.root = path, root
        self._prefix = os.fspath(root) + os.sep
        self._lock = threading.RLock()
        self._open()

    def _open(self) -> None:
        self.is_private = False
        try:
            self._db = self._open_file()
        except (OSError, sqlite3.OperationalError):
            self._open_private(copy=True)

    def _open_file(self) -> sqlite3.Connection:
        files.create(self.path, "ab").close() if not self.path.exists() else os.utime(self.path)
        db = _connect(self.path)
        try:
            if (version := db.execute("PRAGMA user_version").fetchone()[0]) == 0:
                db.executescript(_SCHEMA)
            if version in (0, VERSION):
                _configure(db)
                self._inode = self.path.stat().st_ino
                return db
        except sqlite3.DatabaseError as error:
            if not _is_corruption(error):
                db.close()
                raise
        db.close()
        remove_index(self.path)
        return self._open_file()

    def _open_private(self, *, copy: bool) -> None:
        self.is_private = True
        self._db = _connect(":memory:")
        if copy:
            # With no right to write, SQLite can open a closed WAL database only as `immutable`.
            mode = "ro" if Path(f"{self.path}-wal").exists() else "ro&immutable=1"
            with suppress(sqlite3.Error):
                source = sqlite3.connect(f"{self.path.as_uri()}?mode={mode}", uri=True)
                try:
                    if source.execute("PRAGMA user_version").fetchone()[0] == VERSION:
                        source.backup(self._db)
                finally:
                    source.close()
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def _using(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                if not self.is_private and not self._is_in_place():
                    self._db.close()
                    self._open()
                    raise IndexLost
                yield self._db
            except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
                # Whatever went wrong, a full disk included, no stale words may stay behind.
                self._db.close()
                with suppress(OSError):
                    remove_index(self.path)
                if _is_corruption(error) and not self.is_private:
                    self._open()
                else:
                    self._open_private(copy=False)
                raise IndexLost from error

    def _is_in_place(self) -> bool:
        try:
            return os.stat(self.path).st_ino == self._inode
        except OSError:
            return False

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._using() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def _stored(self, path: str) -> bytes:
        stored = path[len(self._prefix) :] if path.startswith(self._prefix) else _OUTSIDE + path
        return stored.encode(errors="surrogatepass")

    def _key(self, path: str) -> int:
        return int.from_bytes(hashlib.blake2b(self._stored(path), digest_size=7).digest())

    def _path(self, stored: bytes) -> str:
        path = stored.decode(errors="surrogatepass")
        return sys.intern(path[1:] if path[0] == _OUTSIDE else self._prefix + path)

    def all_facts(self) -> dict[str, Facts]:
        with self._using() as db:
            rows = db.execute("SELECT path, facts FROM logs")
            return {self._path(path): _FACTS.decode(facts).trimmed() for path, facts in rows}

    def known(self, path: str) -> tuple[Facts, Mentions] | None:
        with self._using() as db:
            query = "SELECT facts, mentions FROM logs WHERE key = ?"
            row = db.execute(query, (self._key(path),)).fetchone()
            return (_FACTS.decode(row[0]), _MENTIONS.decode(row[1])) if row else None

    def write(self, updates: list[Update]) -> None:
        with self._writing() as db:
            for update in updates:
                # Checked inside the transaction, so a session that was just erased cannot return.
                if _is_same_file(update):
                    self._write(db, update)

    def _write(self, db: sqlite3.Connection, update: Update) -> None:
        key = self._key(update.path)
        facts, mentions = map(msgspec.msgpack.encode, (update.facts, update.mentions))
        db.execute(
            """INSERT INTO logs (key, path, facts, mentions) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT (key) DO UPDATE SET facts = ?3, mentions = ?4""",
            (key, self._stored(update.path), facts, mentions),
        )
        db.execute(f"DELETE FROM passages WHERE log = {_LOG} AND first >= ?", (key, update.first))
        db.executemany(
            f"INSERT INTO passages (log, first, folded, messages) VALUES ({_LOG}, ?, ?, ?)",
            [(key, *passage) for passage in update.passages],
        )

    def rename(self, moves: dict[str, str]) -> None:
        with self._writing() as db:
            self._delete(db, moves.values())
            db.executemany(
                "UPDATE logs SET key = ?, path = ? WHERE key = ?",
                [(self._key(new), self._stored(new), self._key(old)) for old, new in moves.items()],
            )

    def erase(self, paths: Iterable[str]) -> None:
        """Leaves nothing of these logs in the file or its WAL."""
        with self._writing() as db:
            self._delete(db, paths)
        self.empty_wal()

    def empty_wal(self) -> None:
        with self._using() as db:
            if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 1:
                raise sqlite3.OperationalError("another process keeps the WAL in use")

    def _delete(self, db: sqlite3.Connection, paths: Iterable[str]) -> None:
        keys = msgspec.json.encode([self._key(path) for path in paths]).decode()
        query = "SELECT id FROM logs WHERE key IN (SELECT value FROM json_each(?))"
        ids = db.execute(query, (keys,)).fetchall()
        db.executemany("DELETE FROM passages WHERE log = ?", ids)
        db.executemany("DELETE FROM logs WHERE id = ?", ids)

    def search(self, needle: bytes) -> dict[str, int]:
        """For each log that holds the needle, where its first such passage starts."""
        query = """SELECT path, first FROM logs JOIN (
            SELECT log, min(first) AS first FROM passages NOT INDEXED
            WHERE instr(folded, ?) GROUP BY log) ON id = log"""
        with self._using() as db:
            return {self._path(path): first for path, first in db.execute(query, (needle,))}

    def messages(self, path: str, offset: int, limit: int) -> list[Message]:
        query = f"""SELECT first, messages FROM passages WHERE log = {_LOG} AND first < ?2
            AND first >= (SELECT max(first) FROM passages WHERE log = {_LOG} AND first <= ?4)
            ORDER BY first"""
        key, found = self._key(path), []
        with self._using() as db:
            for first, messages in db.execute(query, (key, offset + limit, key, offset)):
                found += decode_messages(messages)[max(0, offset - first) : offset + limit - first]
        return found

    def passage(self, path: str, first: int) -> list[Message]:
        query = f"SELECT messages FROM passages WHERE log = {_LOG} AND first = ?"
        with self._using() as db:
            row = db.execute(query, (self._key(path), first)).fetchone()
            return decode_messages(row[0]) if row else []


def remove_index(path: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        files.erase(f"{path}{suffix}")


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(
        path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )


def _configure(db: sqlite3.Connection) -> None:
    db.executescript("""
        PRAGMA secure_delete = ON;
        PRAGMA synchronous = NORMAL;
        PRAGMA cache_size = 400;
        PRAGMA temp_store = MEMORY;
        PRAGMA wal_autocheckpoint = 65536;
    """)


def _is_corruption(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    missing_table = code == sqlite3.SQLITE_ERROR
    return missing_table or not isinstance(error, sqlite3.OperationalError)


def _is_same_file(update: Update) -> bool:
    try:
        return update.inode in (0, os.stat(update.path).st_ino)
    except OSError:
        return False
