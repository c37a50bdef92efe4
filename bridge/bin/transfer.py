"""Move a session's folder between its place and a bin entry, also across file systems.

Across file systems the folder is copied, and its original erased only after the commit.
"""

import errno
import filecmp
import os
from pathlib import Path

import msgspec

from bridge.bin.entry import Entry, Member
from bridge.contract.errors import BinConflict
from bridge.disk import files
from bridge.dsh.folders import LOCK_NAME, Folder, inspect, is_shell
from bridge.dsh.lease import lease
from bridge.log.header import generation_of


def take(entry: Entry, member: Member, *, permanent: bool) -> None:
    original, target = entry.original_of(member), entry.folder_of(member)
    if not files.is_folder(original):
        return
    with lease(original):
        if not _renamed(original, target):
            files.write_json(entry.receipt_of(member), _stamps(inspect(str(original))))
            if not permanent:
                _copy(original, target)


def put_back(entry: Entry, member: Member) -> None:
    """Undo `take`, or restore. It can be repeated after a crash, and overwrites nothing."""
    source, original = entry.folder_of(member), entry.original_of(member)
    if not files.is_folder(source):
        return  # it never left, or is back already
    if not entry.receipt_of(member).exists():
        clear_shell(original)
        if not os.path.lexists(original):
            if _renamed(source, original):
                return
        elif not _is_copy_of(original, source):
            raise BinConflict(sessionId=member.id)
        _copy(source, original)
    files.move(source, entry.spent_of(member))


def take_again(entry: Entry, member: Member) -> None:
    """Undo `put_back`."""
    source, original = entry.folder_of(member), entry.original_of(member)
    if os.path.lexists(spent := entry.spent_of(member)):
        files.move(spent, source)
    if not os.path.lexists(source):
        with lease(original):
            files.move(original, source)
    elif files.is_folder(original) and _is_copy_of(original, source):
        erase_in_place(original)


def erase_copied_originals(entry: Entry) -> int:
    """After the commit. A log that has changed since it was copied is left alone."""
    if not (receipts := entry.receipt_of(entry.members[0]).parent).exists():
        return 0
    freed = sum(_erase_copied_original(entry, member) for member in entry.members)
    files.remove_if_empty(receipts)
    return freed


def _erase_copied_original(entry: Entry, member: Member) -> int:
    receipt, original = entry.receipt_of(member), entry.original_of(member)
    if not receipt.exists():
        return 0
    copied = msgspec.json.decode(receipt.read_bytes(), type=set[bytes])
    freed = erase_in_place(original) if _stamps(inspect(str(original))) <= copied else 0
    files.sync([original.parent] if original.parent.exists() else [])
    receipt.unlink()
    return freed


def erase_in_place(folder: Path) -> int:
    """The current log goes last, or DSH would fall back to an older one after a crash."""
    with lease(folder):
        # The lock file is the lease, so it outlasts the logs.
        names = sorted(set(files.names_in(folder)) - {LOCK_NAME}, key=_oldest_first)
        return sum(files.erase(folder / name) for name in names) + files.erase(folder)


def clear_shell(folder: Path) -> bool:
    if not is_shell(folder):
        return False
    with lease(folder):
        files.erase(folder / LOCK_NAME)
        return files.remove_if_empty(folder)


def move_or_copy(source: Path, target: Path) -> None:
    if not _renamed(source, target):
        _copy(source, target)
        files.erase(source)


def _renamed(source: Path, target: Path) -> bool:
    try:
        files.move(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        return False
    return True


def _stamps(folder: Folder | None) -> set[bytes]:
    return {log.stamp for log in folder.logs} if folder else set()


def _oldest_first(name: str) -> int:
    generation = generation_of(name)
    return -1 if generation is None else generation


def _copy(source: Path, target: Path) -> None:
    """The current log comes first, so that DSH never sees an older one alone."""
    paths = [Path(path) for path, _ in files.files_under(source)]
    for path in sorted(paths, key=lambda each: _oldest_first(each.name), reverse=True):
        copy = target / path.relative_to(source)
        if os.path.lexists(copy):
            continue
        if path.is_symlink():
            files.make_folder(copy.parent)
            copy.symlink_to(path.readlink())
        else:
            files.copy_file(path, copy)
    files.sync([target.parent] if paths else [])


def _is_copy_of(copy: Path, source: Path) -> bool:
    """Whether `copy` is what `_copy` leaves, finished or not."""
    if not files.is_folder(copy):
        return False
    for path in (Path(path) for path, _ in files.files_under(copy)):
        original = source / path.relative_to(copy)
        if path.suffix == ".tmp" or path.name == LOCK_NAME or path.is_symlink():
            continue
        if not original.is_file() or not filecmp.cmp(path, original, shallow=False):
            return False
    return True
