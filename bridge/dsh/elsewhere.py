"""Logs and stores outside the session folders: they too can refer to attachments."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from bridge.disk import files
from bridge.dsh.folders import Log
from bridge.dsh.layout import Home
from bridge.log.header import LOG_SUFFIXES, generation_of
from bridge.log.mentions import named_in

_NEVER_BINS = {"node_modules", ".git"}
_ARCHIVE = re.compile(r"\.(zip|tar|tgz|gz|zst|xz|bz2|7z)$", re.IGNORECASE)
_BIN = re.compile(r"trash|recycle|backup|snapshot|archive", re.IGNORECASE)
_CHUNK = 1 << 20


@dataclass
class Elsewhere:
    logs: list[Log] = field(default_factory=list)
    archives: list[str] = field(default_factory=list)
    closed: list[str] = field(default_factory=list)  # folders that we cannot look into


def look_elsewhere(home: Home, further: Iterable[str]) -> Elsewhere:
    """Walk the home and `further`. No list of other plugins' bins could be complete."""
    passed_over = {
        _identity(path)
        for path in (
            *(home.sessions, home.records.parent, home.request_images, home.own, home.profiles),
            *(home.attachments.parent, home.root / "dsh-runtimes"),
        )
    }
    # Links are followed at the top only: that is where people move a folder to another disk.
    tops = (os.path.join(home.root, name) for name in files.names_in(home.root))
    pending = [path for path in tops if os.path.isdir(path)]
    found = Elsewhere(closed=[path for path in further if not os.path.isdir(path)])
    pending += [*further, *map(os.fspath, (*home.other_sessions, home.set_aside))]
    while pending:
        identity = _identity(folder := pending.pop())
        if identity in passed_over or os.path.basename(folder) in _NEVER_BINS:
            continue
        passed_over.add(identity)
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    elif _is_log(home, entry):
                        found.logs.append(Log.of(entry.path, os.stat(entry.path)))
                    elif _ARCHIVE.search(entry.name) and _BIN.search(home.name_of(folder)):
                        found.archives.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            if os.path.basename(folder) != "lost+found":
                found.closed.append(folder)
    return found


def _identity(folder: files.StrPath) -> object:
    """The same for every path that leads to it."""
    try:
        info = os.stat(folder)
    except OSError:
        return os.fspath(folder)
    return (info.st_dev, info.st_ino) if info.st_ino else os.fspath(folder)


def folders_in_other_roots(home: Home) -> set[str]:
    """Two profiles can keep their sessions apart, and yet share the registry and the uploads."""
    projects = (root / name for root in home.other_sessions for name in files.names_in(root))
    return {name for project in projects for name in files.names_in(project)}


def set_aside_copies(home: Home) -> dict[str, str]:
    """The folders under `set-aside/`, by the session folder's name that theirs starts with."""
    folders = {os.path.dirname(path) for path, _ in files.files_under(home.set_aside)}
    return {re.split(r"[^\w.~-]", os.path.basename(each))[0]: each for each in folders}


def _is_log(home: Home, entry: os.DirEntry[str]) -> bool:
    was_stray = entry.name.endswith(LOG_SUFFIXES) and entry.path.startswith(str(home.set_aside))
    return (was_stray or generation_of(entry.name) is not None) and entry.is_file()


def named_in_stores(home: Home, wanted: set[str]) -> set[str]:
    """Other plugins keep digests in their JSON under storages/."""
    found: set[str] = set()
    for path in _stores(home):
        with home.writes_paused(path), suppress(FileNotFoundError):
            if path.is_file():
                found |= _named_in_file(path, wanted)
    return found


def _named_in_file(path: Path, wanted: set[str]) -> set[str]:
    found, window = set[str](), b""
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            window = window[-64:] + chunk
            found |= named_in(window, wanted)
    return found


def _stores(home: Home) -> Iterator[Path]:
    """By listings alone, which open no file."""
    derived = (home.records.parent, home.legacy_cache, home.registry)
    for entry in files.entries_in(home.storages):
        if Path(entry.path) in derived:
            continue
        pending = [entry]
        while pending:
            if (each := pending.pop()).is_dir(follow_symlinks=each is entry):
                pending += files.entries_in(each.path)
            elif each.name.endswith(".json"):
                yield Path(each.path)
