"""The single-file projection cache of an old DSH, which can be 500 MB and is never loaded whole.

DSH copies all of it back whenever it starts with no other record. Streaming parsers change or
refuse half an emoji and large numbers, so the records that stay are copied as the text they are.
"""

import json
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TextIO

from bridge.contract.errors import UnreadableStore
from bridge.disk import files

MAX_RECORD = 16 << 20

_CHUNK = 1 << 20
_FEW = 16  # looking for more ids than this takes as long as parsing
_TOKEN = re.compile(r"\S")
_DECODER = json.JSONDecoder()


def scrub(path: Path, ids: Collection[str]) -> None:
    """Take these sessions' records out of the file, if it has any."""
    files.erase(files.draft_of(path))
    if not ids or not path.exists() or (len(ids) <= _FEW and not _names_any(path, ids)):
        return
    try:
        with files.replacing(path) as target, path.open(encoding="utf-8-sig", newline="") as source:
            _copy(
                _Reader(source),
                lambda text: target.write(text.encode()),
                ("tables", "sessions"),
                ids,
            )
    except (ValueError, RecursionError):
        raise UnreadableStore(path=path, reason="it is not valid JSON") from None


class _Reader:
    def __init__(self, file: TextIO) -> None:
        self._file, self._text, self._at = file, "", 0

    def _read_more(self) -> None:
        rest = self._text[self._at :]
        if len(rest) > MAX_RECORD or not (more := self._file.read(max(_CHUNK, len(rest)))):
            raise ValueError
        self._text, self._at = rest + more, 0

    def peek(self) -> str:
        while not (token := _TOKEN.search(self._text, self._at)):
            self._read_more()
        self._at = token.start()
        return token[0]

    def skip(self, expected: str) -> None:
        if self.peek() != expected:
            raise ValueError
        self._at += 1

    def value(self) -> tuple[Any, str]:
        """The next value, and its text."""
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
                if end < len(self._text):  # or a number might go on
                    text, self._at = self._text[self._at : end], end
                    return value, text
            except json.JSONDecodeError:
                pass
            self._read_more()


def _copy(
    reader: _Reader, write: Callable[[str], object], inside: tuple[str, ...], ids: Collection[str]
) -> None:
    """Copy one object, less the ids in the object that the keys `inside` lead to."""
    reader.skip("{")
    write("{")
    separator = "\n"
    while reader.peek() != "}":
        key, key_text = reader.value()
        reader.skip(":")
        if not inside and str(key) in ids:
            reader.value()
        else:
            write(f"{separator}{key_text}: ")
            separator = ",\n"
            if inside and key == inside[0] and reader.peek() == "{":
                _copy(reader, write, inside[1:], ids)
            else:
                write(reader.value()[1])
        if reader.peek() != "}":
            reader.skip(",")
    reader.skip("}")
    write("\n}")


def _names_any(path: Path, ids: Collection[str]) -> bool:
    needles = [json.dumps(each, ensure_ascii=False).encode() for each in ids]
    overlap, window = max(map(len, needles)), b""
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            window = window[-overlap:] + chunk
            if any(needle in window for needle in needles):
                return True
    return False
