"""DSH's single-file stores. A running DSH writes them before it answers, so they are current."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from bridge.contract.errors import UnknownData, UnreadableStore, UnsupportedFormat
from bridge.disk.decoding import BAD_JSON, read_json
from bridge.disk.files import patiently, replacing
from bridge.dsh.layout import Home

T = TypeVar("T")


class Unit(msgspec.Struct):
    name: str
    version: int


@dataclass
class UnknownRow:
    """A row of a shape that we do not know. It is left as it is."""

    store: str
    key: str
    value: object

    def names(self, session_id: str) -> bool:
        return msgspec.json.encode(session_id) in msgspec.json.encode(self.value)

    @property
    def problem(self) -> UnknownData:
        return UnknownData(what=f"{self.store}: {self.key}")


def read_store(home: Home, path: Path, kind: type[T]) -> T | None:
    try:
        with home.writes_paused(path):
            return patiently(lambda: read_json(path, kind))
    except FileNotFoundError:
        return None
    except (OSError, *BAD_JSON) as error:
        raise UnreadableStore(path=path, reason=error) from None


def require_version(path: Path, unit: Unit, version: int) -> None:
    if unit.version != version:
        raise UnsupportedFormat(path=path, reason="newer-format")


@contextmanager
def editing(path: Path, empty: dict[str, Any]) -> Iterator[Any]:
    """Change a store while DSH is stopped, keeping every key that we do not know."""
    document = json.loads(path.read_bytes()) if path.exists() else empty
    yield document
    with replacing(path) as file:
        file.write(encode_as_dsh(document))


def encode_as_dsh(document: object) -> bytes:
    text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace")  # half an emoji stays the escape that it was
