"""The projection cache: one derived record for each session, which holds some of its words."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec

from bridge.home import files
from bridge.home.decoding import BAD_JSON, read_json
from bridge.home.layout import Home

_KEY = re.compile(r"[A-Za-z0-9_-]{1,240}")  # DSH keeps no record under any other id
_REJECTED = ".json.bak."


class Record(msgspec.Struct):
    version: int
    record: dict[str, Any]


def record_path(home: Home, session_id: str) -> Path | None:
    return home.records / f"{session_id}.json" if _KEY.fullmatch(session_id) else None


def recorded_ids(home: Home) -> set[str]:
    keys = (name[:-5] for name in files.names_in(home.records) if name.endswith(".json"))
    return set(filter(_KEY.fullmatch, keys))


def rejected_records(home: Home) -> dict[str, list[Path]]:
    """The copies that DSH keeps of records that failed its validation, by session id."""
    found = defaultdict(list)
    for name in files.names_in(home.records):
        if _REJECTED in name:
            found[name.partition(_REJECTED)[0]].append(home.records / name)
    return dict(found)


def record_files(home: Home, session_id: str, rejected: dict[str, list[Path]]) -> list[Path]:
    path = record_path(home, session_id)
    return ([path] if path and path.exists() else []) + rejected.get(session_id, [])


def read_record(path: Path | None) -> Record | None:
    try:
        return read_json(path, Record) if path else None
    except (OSError, *BAD_JSON):
        return None


def cached_title(home: Home, session_id: str) -> str | None:
    """A stand-in for the title until the log has been read."""
    stored = read_record(record_path(home, session_id))
    match stored and stored.record:
        case {"rows": {"title": {"val": str(title)}}}:
            return title
    return None
