"""The index's SQLite file, and the one policy for its trouble.

Busy: wait, and then count it as not writable. Corrupt: remove it, so that it is built again.
Not writable: say so in `trouble` and in the log, until `check` finds that it is over.
"""

import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from bridge.contract.errors import IndexNotWritable, Problem
from bridge.disk import files
from bridge.disk.logging import log

VERSION = 6
BUSY_SECONDS = 15.0

_BUSY_SECONDS_IN_TROUBLE = 0.1  # so that not every call waits for a lock that stays
_SPARE_BYTES = 8 << 20  # the last room on a disk is left to DSH

# `secure_delete` zeroes what is deleted, but not the copies that SQLite leaves in a page's free
# space when it moves rows between pages. So each row starts with a page of padding: its words
# then lie in overflow pages alone. There is no WAL, in which erased words would linger.
_PAGE = 1024
_SCHEMA = f"""
    PRAGMA page_size = {_PAGE};
    PRAGMA auto_vacuum = FULL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS logs (
        id INTEGER PRIMARY KEY, path_hash INTEGER UNIQUE, folder_hash INTEGER,
        padding BLOB DEFAULT (zeroblob({_PAGE})), facts BLOB, mentions BLOB);
    CREATE INDEX IF NOT EXISTS logs_by_folder ON logs (folder_hash);
    CREATE TABLE IF NOT EXISTS passages (
        log INTEGER, first INTEGER, count INTEGER,
        padding BLOB DEFAULT (zeroblob({_PAGE})), prompts BLOB, answers BLOB, packed BLOB);
    CREATE INDEX IF NOT EXISTS passages_in_order ON passages (log, first);
    CREATE TABLE IF NOT EXISTS sieves (
        log INTEGER, start INTEGER, end INTEGER,
        padding BLOB DEFAULT (zeroblob({_PAGE})), sieve BLOB);
    CREATE UNIQUE INDEX IF NOT EXISTS sieves_in_order ON sieves (log, start, end);
    PRAGMA user_version = {VERSION};
    COMMIT;
"""
_SETTINGS = "PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY;"


class IndexLost(Exception):
    """The file could not serve this call. The policy has been applied, and the logs must do."""


class Database:
    """Each use has its own connection, so any thread or process may use or remove the file."""

    def __init__(self, path: Path, on_removed: Callable[[], None]) -> None:
        self.path, self._on_removed = path, on_removed
        self.trouble: Problem | None = None

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self.path.exists():
                files.create(self.path, "ab").close()  # SQLite would let others read it
            wait = _BUSY_SECONDS_IN_TROUBLE if self.trouble else BUSY_SECONDS
            with closing(sqlite3.connect(self.path, timeout=wait, isolation_level=None)) as db:
                db.text_factory = bytes
                if (version := db.execute("PRAGMA user_version").fetchone()[0]) == 0:
                    db.executescript(_SCHEMA)
                elif version != VERSION:
                    raise sqlite3.DatabaseError("it is of another version")
                yield db
        except (OSError, sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if _is_corruption(error):
                log.warning("rebuilding the index", error=error)
                self.remove()
            else:
                self.report(error)
            raise IndexLost from error

    @contextmanager
    def writing(self, adding: int = 0) -> Iterator[sqlite3.Connection]:
        with self.reading() as db, db:
            if adding and shutil.disk_usage(self.path.parent).free < adding + _SPARE_BYTES:
                raise OSError("the disk is nearly full")
            db.executescript(f"{_SETTINGS} BEGIN EXCLUSIVE;")
            yield db

    def check(self) -> None:
        """Try a write, to learn whether there is trouble."""
        with suppress(IndexLost):
            with self.writing(adding=_SPARE_BYTES // 2) as db:
                db.execute(f"PRAGMA user_version = {VERSION}")
                db.rollback()
            if self.trouble:
                log.info("the index is writable again")
            self.trouble = None

    def report(self, cause: object) -> None:
        reason = getattr(cause, "strerror", None) or str(cause)
        if not self.trouble:
            log.warning("the index is not writable", reason=reason)
        self.trouble = IndexNotWritable(reason=reason)

    def remove(self) -> bool:
        """Whether it is gone. Its rows are given up either way."""
        self._on_removed()
        try:
            remove_index(self.path)
        except OSError as error:
            self.report(error)
            return False
        return True


def remove_index(path: Path) -> None:
    for suffix in ("", "-journal", "-wal", "-shm"):  # earlier versions had the last two
        files.erase(f"{path}{suffix}")


def _is_corruption(error: Exception) -> bool:
    if isinstance(error, sqlite3.OperationalError):
        return error.sqlite_errorcode == sqlite3.SQLITE_ERROR  # a table or a column is missing
    return not isinstance(error, OSError)
