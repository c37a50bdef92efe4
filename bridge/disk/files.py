"""File operations that survive a crash, wait out a busy file and never follow a link."""

import errno
import os
import shutil
import stat
import struct
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from bridge.disk.turns import turn_at

T = TypeVar("T")
StrPath = str | Path

_RETRY_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.4)
_BUSY = {errno.EPERM, errno.EACCES, errno.EBUSY, errno.ETXTBSY}
_FEW = 12
_STAMP = struct.Struct("QQqq")
_CLOCK_TICK_NS = 2_000_000_000  # FAT's, the coarsest
_MOUNT_POINT = 0xA0000003  # the reparse tag of a Windows junction

# On macOS, fsync leaves the data in the drive's cache, which can reorder it or lose it. A flush
# empties that cache, for every file, and is slow. A barrier only keeps the order.
_FLUSH = (51,)  # F_FULLFSYNC
_BARRIER = (85, *_FLUSH)  # F_BARRIERFSYNC


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def stamp_of(info: os.stat_result) -> bytes:
    """A file's identity, size and times. What was read from it holds while these stay."""
    return _STAMP.pack(info.st_ino % 2**64, info.st_size, info.st_mtime_ns, _ctime_ns(info))


def changed_at(info: os.stat_result) -> float:
    """Unlike the mtime alone, this is recent for a file that was just copied with its times."""
    return max(info.st_mtime_ns, _ctime_ns(info)) / 1e9


def _ctime_ns(info: os.stat_result) -> int:
    """The time of the last change of any kind, or on Windows that of the file's creation.

    There, since Python 3.12, `st_ctime` is the first from `fstat` and the second from `stat`.
    """
    if sys.platform == "win32":
        return getattr(info, "st_birthtime_ns", info.st_ctime_ns)
    return info.st_ctime_ns


def stamp_at(path: StrPath) -> bytes | None:
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return None


def settled_stamp(info: os.stat_result) -> bytes:
    """A stamp that matches nothing while a further change could still leave the times alone."""
    return stamp_of(info) if time.time_ns() - info.st_mtime_ns > _CLOCK_TICK_NS else b""


def is_busy(error: OSError) -> bool:
    return error.errno in _BUSY


def is_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def is_link(info: os.stat_result) -> bool:
    return stat.S_ISLNK(info.st_mode) or getattr(info, "st_reparse_tag", 0) == _MOUNT_POINT


def is_folder(path: StrPath) -> bool:
    """A real folder, as against a link to one."""
    try:
        info = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return stat.S_ISDIR(info.st_mode) and not is_link(info)


def names_in(folder: StrPath) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []


def entries_in(folder: StrPath) -> list[os.DirEntry[str]]:
    """On Windows these know their kind and size, without the file being opened."""
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except (FileNotFoundError, NotADirectoryError):
        return []


def files_under(path: StrPath) -> Iterator[tuple[str, os.stat_result]]:
    """Every file and link at or below `path`."""
    pending = [os.fspath(path)]
    while pending:
        current = pending.pop()
        try:
            info = os.lstat(current)
        except (FileNotFoundError, NotADirectoryError):
            continue
        if stat.S_ISDIR(info.st_mode) and not is_link(info):
            pending += (current + os.sep + name for name in names_in(current))
        else:
            yield current, info


def size_of(path: StrPath) -> int:
    """As far as we may look."""
    size = 0
    with suppress(PermissionError):
        for _, info in files_under(path):
            size += info.st_size
    return size


def patiently(action: Callable[[], T], *, also: int | None = None) -> T:
    """On Windows a virus scanner or an indexer often holds a file for a moment."""
    for pause in _RETRY_SECONDS:
        try:
            return action()
        except OSError as error:
            if not is_busy(error) and error.errno != also:
                raise
            time.sleep(pause)
    return action()


def _past_our_readers(action: Callable[[], T], path: StrPath) -> T:
    try:
        return action()
    except OSError as error:
        if not is_busy(error):
            raise
    with turn_at(os.path.dirname(each) for each, _ in files_under(path)):
        return patiently(action)


def move(source: Path, target: Path) -> None:
    """Rename, and never over anything."""
    if os.path.lexists(target):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(target))
    make_folder(target.parent)
    _past_our_readers(lambda: os.rename(source, target), source)


def replace(source: Path, target: Path) -> None:
    """Rename over a file that our own readers may have open."""
    _past_our_readers(lambda: os.replace(source, target), target)


def make_folder(path: Path) -> None:
    """Like `mkdir -p`, with every new level private."""
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)


def link_or_copy(source: Path, target: Path) -> None:
    make_folder(target.parent)
    try:
        os.link(source, target)
    except FileExistsError:
        pass
    except OSError:
        copy_file(source, target)


def copy_file(source: Path, target: Path) -> None:
    with source.open("rb") as original, replacing(target) as copy:
        shutil.copyfileobj(original, copy)
    shutil.copystat(source, target)


def erase(path: StrPath) -> int:
    """Remove a file, link or tree if it is there. Returns the bytes freed: those of last links."""
    try:
        info = os.lstat(path)
        if stat.S_ISDIR(info.st_mode) and not is_link(info):
            freed = sum(erase(os.path.join(path, name)) for name in os.listdir(path))
            # On Windows a file that is still open keeps its name until it is closed.
            patiently(lambda: os.rmdir(path), also=errno.ENOTEMPTY)
            return freed
        _past_our_readers(lambda: _unlink(path, info), path)
    except FileNotFoundError:
        return 0
    return info.st_size if info.st_nlink == 1 else 0


def _unlink(path: StrPath, info: os.stat_result) -> None:
    if sys.platform == "win32" and not is_link(info) and not info.st_mode & stat.S_IWRITE:
        from bridge.disk import read_only

        return read_only.unlink(os.fspath(path))
    os.unlink(path)


def remove_if_empty(folder: StrPath) -> bool:
    try:
        os.rmdir(folder)
    except OSError:
        return False
    return True


def for_each(action: Callable[[T], object], items: Sequence[T], threads: int = 4) -> None:
    """A sync or an unlink mostly waits for the disk, so many are several times quicker at once."""

    def work_through(share: Sequence[T]) -> None:
        for item in share:
            action(item)

    if len(items) <= _FEW:
        return work_through(items)
    from concurrent.futures import ThreadPoolExecutor  # a command that only reads can skip it

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work_through, (items[start::threads] for start in range(threads))))


def sync(paths: Iterable[Path]) -> None:
    """Make files and folders durable. Given together, they share the file system's commits."""
    unique = list(dict.fromkeys(paths))
    for_each(_sync, unique, threads=12)
    if sys.platform == "darwin":
        for one_on_each_disk in {os.stat(path).st_dev: path for path in unique}.values():
            _sync(one_on_each_disk, _FLUSH)


def _sync(path: Path, on_macos: Sequence[int] = ()) -> None:
    if sys.platform == "win32" and path.is_dir():
        return  # Windows cannot open a folder this way; NTFS journals its renames
    descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    try:
        _fsync(descriptor, on_macos)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some shares cannot sync folders
            raise
    finally:
        os.close(descriptor)


def _fsync(descriptor: int, on_macos: Sequence[int]) -> None:
    """With the first of these commands that the file system takes. A share may take none."""
    if sys.platform == "darwin":
        import fcntl

        for command in on_macos:
            try:
                fcntl.fcntl(descriptor, command)
                return
            except OSError as error:
                if error.errno == errno.EIO or is_full(error):
                    raise
    os.fsync(descriptor)


def create(path: Path, mode: str = "wb") -> BinaryIO:
    """Open a private file for writing."""
    make_folder(path.parent)
    return open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600))  # type: ignore[return-value]


def draft_of(path: Path) -> Path:
    """Where `replacing` writes first. DSH takes `*.tmp` for a write in flight, and ignores it."""
    return path.with_name(f".{path.name}.tmp")


@contextmanager
def replacing(path: Path, *, one_of_many: bool = False) -> Iterator[BinaryIO]:
    """Write a file so that it is always whole: the old one, or the new one.

    As `one_of_many` it reaches the disk before any later change, but on macOS maybe not at once.
    """
    draft, on_macos = draft_of(path), _BARRIER if one_of_many else _FLUSH
    try:
        with create(draft) as file:
            yield file
            file.flush()
            _fsync(file.fileno(), on_macos)
        patiently(lambda: os.replace(draft, path))
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
    _sync(path.parent, on_macos)


def readable_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def write_json(path: Path, value: object, *, one_of_many: bool = False) -> None:
    with replacing(path, one_of_many=one_of_many) as file:
        file.write(readable_json(value))
