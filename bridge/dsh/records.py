"""The projection cache: one derived record for each session, which holds some of its words."""

import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from bridge.disk import files
from bridge.disk.decoding import BAD_JSON, read_json
from bridge.dsh.layout import Home

_KEY = re.compile(r"[A-Za-z0-9_-]{1,240}")  # DSH keeps no record under any other id
_REJECTED = ".json.bak."
_UNFINISHED = re.compile(r"\.[0-9a-f-]{36}\.tmp")
_CREATED_AT = re.compile(rb'"createdAt": ?(\d{1,16})')


class Record(msgspec.Struct):
    version: int
    record: dict[str, Any]


class RecordFiles:
    """One listing of the records. An id is looked up in it, as a disk may ignore letter case."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._names = set(files.names_in(home.records))
        self._rejected: dict[str, list[str]] = {}  # DSH's copies of those that failed validation
        for name in self._names:
            if _REJECTED in name:
                self._rejected.setdefault(name.partition(_REJECTED)[0], []).append(name)

    @property
    def ids(self) -> set[str]:
        keys = (name.removesuffix(".json") for name in self._names if name.endswith(".json"))
        return {*filter(_KEY.fullmatch, keys), *self._rejected}

    def current(self, session_id: str) -> Path | None:
        is_listed = f"{session_id}.json" in self._names
        return record_path(self._home, session_id) if is_listed else None

    def of(self, session_id: str) -> list[Path]:
        rejected = [self._home.records / name for name in self._rejected.get(session_id, ())]
        return [current, *rejected] if (current := self.current(session_id)) else rejected


def record_path(home: Home, session_id: str) -> Path | None:
    return home.records / f"{session_id}.json" if _KEY.fullmatch(session_id) else None


def size_of_records(home: Home, paths: list[Path]) -> int:
    with home.writes_paused(home.records):
        return sum(map(files.size_of, paths))


def erase_records(home: Home, paths: list[Path]) -> int:
    """Returns the bytes freed."""
    with home.writes_paused(home.records):
        return sum(map(files.erase, paths))


def erase_abandoned(home: Home, created_at: Collection[int]) -> dict[int, int]:
    """The records that DSH was writing when it died. They name a session only by its time.

    Returns the bytes freed, by that time.
    """
    freed = Counter[int]()
    for name in filter(_UNFINISHED.fullmatch, files.names_in(home.records)):
        with home.writes_paused(home.records), suppress(FileNotFoundError):
            found = _CREATED_AT.search((home.records / name).read_bytes())
            if found and int(found[1]) in created_at:
                freed[int(found[1])] += files.erase(home.records / name)
    return freed


def read_record(path: Path | None) -> Record | None:
    try:
        return read_json(path, Record) if path else None
    except (OSError, *BAD_JSON):
        return None


def for_the_list(stored: Record, title: str | None) -> Record | None:
    """Only the rows that DSH's list shows. It makes the others again when it opens the log."""
    match stored.record:
        case {"rows": {"title": dict(title_row), "sessionListMetadata": dict(metadata)}}:
            rows = {"title": title_row | {"val": title}, "sessionListMetadata": metadata}
            return Record(stored.version, stored.record | {"rows": rows})
    return None


def cached_title(home: Home, session_id: str) -> str | None:
    """A stand-in for the title until the log has been read."""
    with home.writes_paused(home.records):
        stored = read_record(record_path(home, session_id))
    match stored and stored.record:
        case {"rows": {"title": {"val": str(title)}}}:
            return title
    return None
