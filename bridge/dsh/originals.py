"""The homes that this one was copied from. They share its session ids, and so its temp output."""

import os
from contextlib import suppress
from pathlib import Path

from bridge.contract.base import Model
from bridge.disk import files
from bridge.disk.decoding import BAD_JSON, read_json
from bridge.dsh.layout import Home, Roots, unescape

_FILE = "originals.json"


class _Originals(Model):
    homes: set[str] = set()
    version: int = 1


def note_originals(home: Home) -> None:
    """Before a start records the roots anew: until then they are the original's."""
    if homes := _other_homes(home):
        with suppress(OSError):
            files.write_json(home.own / _FILE, _Originals(homes))


def kept_by_originals(home: Home) -> dict[str, Path]:
    """The folder of each session that one of them has, in its place or in its bin."""
    return {
        unescape(folder.name): folder
        for other in map(Home.find, _other_homes(home))
        for folder in (*other.bin.glob("*/sessions/*/*"), *other.sessions.glob("*/*"))
    }


def _other_homes(home: Home) -> set[str]:
    paths = set[str]()
    with suppress(OSError, *BAD_JSON):
        paths |= read_json(home.own / _FILE, _Originals).homes
    with suppress(OSError, *BAD_JSON):
        paths.add(read_json(home.own / "roots.json", Roots).home)
    return {path for path in paths if not (os.path.isdir(path) and home.root.samefile(path))}
