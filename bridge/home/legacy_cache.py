"""The single-file projection cache of an old DSH, which can be 500 MB and is never loaded whole.

DSH copies all of it back whenever it starts with no other record.
"""

import json
from collections.abc import Collection
from pathlib import Path

import ijson  # type: ignore[import-untyped]

from bridge.contract.errors import UnreadableStore
from bridge.home import files

_CHUNK = 1 << 20
_FEW = 16  # looking for more ids than this takes as long as parsing


def scrub(path: Path, ids: Collection[str]) -> None:
    """Take these sessions' records out of the file, if it has any."""
    files.erase(files.draft_of(path))
    if not ids or not path.exists() or (len(ids) <= _FEW and not _names_any(path, ids)):
        return
    try:
        with files.replacing(path) as target, path.open("rb") as source:
            unit = json.dumps(next(ijson.items(source, "unit"), None))
            target.write(f'{{"unit":{unit},"global":null,"tables":{{"sessions":{{'.encode())
            source.seek(0)
            separator = "\n"
            for key, record in ijson.kvitems(source, "tables.sessions", use_float=True):
                if key not in ids:
                    target.write(f"{separator}{json.dumps(key)}:{json.dumps(record)}".encode())
                    separator = ",\n"
            target.write(b"\n}}}\n")
    except (ijson.JSONError, UnicodeError, RecursionError):
        raise UnreadableStore(path=path, reason="it is not valid JSON") from None


def _names_any(path: Path, ids: Collection[str]) -> bool:
    needles = [json.dumps(each, ensure_ascii=False).encode() for each in ids]
    overlap, window = max(map(len, needles)), b""
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            window = window[-overlap:] + chunk
            if any(needle in window for needle in needles):
                return True
    return False
