"""Decode JSON that JavaScript wrote."""

import re
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")

BAD_JSON = (msgspec.DecodeError, UnicodeError, RecursionError)

_HIGH, _LOW = rb"\\u[dD][89abAB][0-9a-fA-F]{2}", rb"\\u[dD][c-fC-F][0-9a-fA-F]{2}"
_ESCAPE = re.compile(rb"\\\\|%b%b|(%b|%b)" % (_HIGH, _LOW, _HIGH, _LOW))


def decode(decoder: msgspec.json.Decoder[T], data: bytes) -> T:
    """JavaScript cuts strings inside an emoji and writes the half, which msgspec refuses."""
    try:
        return decoder.decode(data)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError:
        if b"\\" not in data:
            raise
        return decoder.decode(_ESCAPE.sub(lambda found: b"\\ufffd" if found[1] else found[0], data))


def read_json(path: Path, kind: type[T]) -> T:
    """A file that a person may have edited and saved with a byte order mark."""
    return decode(msgspec.json.Decoder(kind), path.read_text("utf-8-sig").encode())
