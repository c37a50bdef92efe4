"""One session's folder, and whether DSH can use it."""

import os
import re
import stat
from collections.abc import Callable
from typing import Literal

import msgspec

from bridge.disk import files
from bridge.dsh.layout import escape, project_key
from bridge.log.file import LogFile
from bridge.log.frames import Damage
from bridge.log.header import NEWEST_FORMAT, Header, generation_of, read_header

LOCK_NAME = "session.lock"
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}  # what file managers leave where they look

_UNFINISHED_LOG = re.compile(r"\.?session\.(.+\.)?jsonl(\..+)?\.tmp")

# "unread" is no damage: a read failed, and the next look tries again.
Fault = Damage | Literal["misplaced", "newer-format", "link", "no-log", "unknown-files", "unread"]


class Log(msgspec.Struct, gc=False):
    path: str
    stamp: bytes
    size: int
    modified_at: int

    @classmethod
    def of(cls, path: str, info: os.stat_result) -> "Log":
        return cls(path, files.stamp_of(info), info.st_size, info.st_mtime_ns // 1_000_000)


HeaderSource = Callable[[Log], tuple[Header | None, Fault | None]]


class Folder(msgspec.Struct, gc=False):
    """`logs` has the current generation first. `nested` says that it holds further folders."""

    path: str
    stamp: bytes
    logs: tuple[Log, ...]
    bytes: int
    header: Header | None
    fault: Fault | None
    nested: bool

    @property
    def modified_at(self) -> int:
        return self.logs[0].modified_at if self.logs else 0

    @property
    def created_at(self) -> int:
        return self.header.created_at if self.header else self.modified_at

    def has_changed(self) -> bool:
        try:
            for log in self.logs:
                if files.stamp_of(os.stat(log.path)) != log.stamp:
                    return True
            return files.stamp_of(os.stat(self.path)) != self.stamp
        except OSError:
            return True


def is_shell(path: files.StrPath) -> bool:
    """DSH makes the folder and its lock file whenever it tries to open a session."""
    return files.is_folder(path) and set(files.names_in(path)) <= {LOCK_NAME}


def header_from_disk(log: Log) -> tuple[Header | None, Fault | None]:
    try:
        return read_header(LogFile(log.path, piece=4096))
    except OSError:
        return None, "unread"


def inspect(path: str, header_of: HeaderSource = header_from_disk) -> Folder | None:
    """What lies at `sessions/<project>/<id>`; None if no folder does."""
    try:
        return _inspect(path, header_of)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return Folder(path, b"", (), 0, None, "unread", False)


def _inspect(path: str, header_of: HeaderSource) -> Folder:
    stamp, names = files.settled_stamp(os.stat(path)), os.listdir(path)
    found: list[tuple[int, Log]] = []
    size, nested, linked = 0, False, False
    for name in names:
        if name == LOCK_NAME:
            continue
        try:
            info = os.lstat(child := path + os.sep + name)
            generation = generation_of(name)
            if generation is not None and files.is_link(info):
                linked = True
                info = os.stat(child)
        except FileNotFoundError:
            continue
        if stat.S_ISDIR(info.st_mode):
            size, nested = size + files.size_of(child), True
            continue
        size += info.st_size
        if generation is not None and stat.S_ISREG(info.st_mode):
            found.append((generation, Log.of(child, info)))
    if not found:
        return Folder(path, stamp, (), size, None, "link" if linked else _why_no_log(path), nested)
    found.sort(key=lambda each: (each[0], each[1].path), reverse=True)
    generation, current = found[0]
    header, damage = header_of(current)
    fault = "link" if linked else _fault_of(path, generation, header) or damage
    return Folder(path, stamp, tuple(log for _, log in found), size, header, fault, nested)


def _why_no_log(path: str) -> Fault:
    """A crash leaves a lock or half a log. Anything else can be another store's session."""
    names = {os.path.basename(each) for each, _ in files.files_under(path)}
    is_known = all(map(_UNFINISHED_LOG.fullmatch, names - LITTER - {LOCK_NAME}))
    return "no-log" if is_known else "unknown-files"


def _fault_of(path: str, generation: int, header: Header | None) -> Fault | None:
    if max(generation, header.version if header else 0) > NEWEST_FORMAT:
        return "newer-format"
    if header is None:
        return None
    place = os.sep + project_key(header.cwd) + os.sep + escape(header.id)
    if not path.endswith(place) and not _is_same(path, path.rsplit(os.sep, 2)[0] + place):
        return "misplaced"
    return None if header.version == generation else "misplaced"


def _is_same(path: str, other: str) -> bool:
    """Two spellings are one folder where the file system ignores letter case."""
    try:
        return path.lower() == other.lower() and os.path.samefile(path, other)
    except OSError:
        return False
