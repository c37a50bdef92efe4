"""Pass every log of a family through a function from events to events.

The new logs are written into the journal and read back. After the commit each is renamed over its
old one, so a log is always whole. Recovery needs only the journal, and not the function.
"""

import asyncio
import errno
import filecmp
import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from bridge.bin.contents import Bin
from bridge.bin.entry import Entry, Member, Stage
from bridge.catalog.catalog import Catalog
from bridge.contract.base import Model
from bridge.contract.errors import (
    LogChanged,
    LogTorn,
    NotRewritable,
    Problem,
    SessionLocked,
)
from bridge.disk import files
from bridge.disk.decoding import BAD_JSON, read_json
from bridge.dsh.folders import LOCK_NAME, Log, inspect
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home, escape
from bridge.dsh.lease import lease
from bridge.dsh.records import Record, for_the_list, read_record, record_path
from bridge.engine.families import stored_families_of
from bridge.engine.operation import Change, Operation, going_on
from bridge.engine.plan import Plan
from bridge.engine.recovery import give_reminders_back, roll_back
from bridge.log.conversation import Conversation, Outline
from bridge.log.event import Event
from bridge.log.file import LogFile
from bridge.log.frames import Torn, Unreadable, batches
from bridge.log.header import is_compressed, read_header
from bridge.log.reader import read_events
from bridge.log.writer import read_back, summary_of, write_events

# It is called once for each log, in a thread. The first event is the header.
Transform = Callable[[Iterator[Event]], Iterable[Event]]


def unchanged(events: Iterator[Event]) -> Iterator[Event]:
    return events


class Receipt(Model):
    """By session, the stamp of each log that was read, by its name and the current one first."""

    stamps: dict[str, dict[str, bytes]] = {}
    altered: set[str] = set()  # the sessions whose events are not what they were


class Rewrite(Operation):
    before: ClassVar[Stage] = ".rewriting"
    after = ".swapping"
    needs = "removing"

    def __init__(
        self, home: Home, host: Host, catalog: Catalog, bin: Bin, transform: Transform = unchanged
    ) -> None:
        super().__init__(home, host, catalog, bin)
        self._transform = transform

    async def plan(self, ids: Iterable[str]) -> Plan:
        return Plan(await stored_families_of(self.home, self.host, self.catalog, ids))

    def stage(self, change: Change) -> None:
        journal, receipt = change.entry, Receipt()
        with ExitStack() as leases:
            for folder in _folders_of(journal):
                leases.enter_context(lease(folder))
            self.undo(journal)
            for member in journal.members:
                for log in _logs_of(journal, member):
                    swap = _Swap.of(journal, member, os.path.basename(log.path))
                    receipt.stamps.setdefault(member.id, {})[swap.log.name] = log.stamp
                    if self._write(swap):
                        receipt.altered.add(member.id)
        files.write_json(_receipt_of(journal), receipt)

    def _write(self, swap: "_Swap") -> bool:
        """Returns whether any event is different."""
        source, shown = str(swap.log), self.home.name_of(swap.log)
        try:
            original = summary_of(read_events(source))  # the function might not read to the end
            written = write_events(swap.staged, self._transform(read_events(source)))
            new, (old, _) = read_back(swap.staged, written), read_header(LogFile(source))
        except Torn:
            raise LogTorn(path=shown) from None
        except Unreadable as error:
            raise NotRewritable(path=shown, reason=error.reason) from None
        # These name its folder and its file. One log out of place fails DSH's whole list.
        if not old or (new.id, new.cwd, new.version) != (old.id, old.cwd, old.version):
            raise NotRewritable(path=shown, reason="misplaced")
        _keep_time_and_mode(swap.log, swap.staged)
        files.sync([swap.staged, swap.staged.parent, swap.staged.parent.parent])
        return written != original

    def undo(self, journal: Entry) -> None:
        """The journal takes the staged logs with it, but not the drafts beside the old ones."""
        for member in journal.members:
            for log in _logs_of(journal, member):
                files.erase(files.draft_of(Path(log.path)))

    async def finish(self, changes: list[Change]) -> None:
        await self.for_each(changes, self._swap)
        await roll_back(self, [n.entry for n in changes if n.entry.stage == self.before])
        ids = [each for change in changes for each in change.entry.ids]
        await self.host.forget_logs(ids)
        for change in going_on(changes):
            if records := await asyncio.to_thread(self._trimmed_records, change.entry):
                put = {each: record for each, record in records.items() if record}
                await self.host.edit_records(records.keys() - put.keys(), put)
            await give_reminders_back(self.home, self.host, change.entry)
        # DSH takes a released session off its pages.
        if changes[0].announce and not await self.pages.announce(ids, removed=False):
            for change in changes:
                change.needs_restart = change.entry.ids
        await self.catalog.refresh([str(path) for n in changes for path in _folders_of(n.entry)])
        index, names = self.catalog.index, set(map(escape, ids))
        if words_remain := await asyncio.to_thread(index.erase_sessions, names):
            for change in changes:
                change.warn(words_remain)
        await self.for_each(changes, self._close)

    def _swap(self, change: Change) -> None:
        """Until the first rename the whole family can still be left as it was."""
        journal = change.entry
        stamps = _read_receipt(journal).stamps
        members = [member for member in journal.members if member.id in stamps]
        swaps = {n.id: [_Swap.of(journal, n, name) for name in stamps[n.id]] for n in members}

        def is_untouched() -> bool:
            return all(swap.is_due for each in swaps.values() for swap in each)

        try:
            with ExitStack() as leases:
                # DSH writes only to the current log, and may have done since it was read.
                for member in (each for each in members if swaps[each.id][0].is_due):
                    if _hold_if_unchanged(leases, journal, member, stamps[member.id]):
                        continue
                    if is_untouched():
                        raise LogChanged(sessionId=member.id)
                    change.warn(LogChanged(sessionId=member.id))
                    del swaps[member.id]
                for swap in (swap for each in swaps.values() for swap in each if swap.is_due):
                    swap.carry_out()
        except (Problem, OSError):
            if len(swaps) == len(members) and is_untouched():
                journal.enter(self.before)
            raise
        files.sync(filter(Path.exists, _folders_of(journal)))

    def _trimmed_records(self, journal: Entry) -> dict[str, Record | None]:
        """DSH trusts a cache record over the log. Only what its list needs is kept."""
        altered, trimmed = _read_receipt(journal).altered, dict[str, Record | None]()
        for member in (each for each in journal.members if each.id in altered):
            with self.home.writes_paused(self.home.records):
                stored = read_record(record_path(self.home, member.id))
            trimmed[member.id] = None
            if stored and (logs := _logs_of(journal, member)):
                with suppress(Unreadable):
                    trimmed[member.id] = for_the_list(stored, _title_in(logs[0]))
        return trimmed

    def _close(self, change: Change) -> None:
        files.erase(_receipt_of(change.entry))  # first: a staged log that is gone counts as swapped
        self.undo(change.entry)
        change.entry.erase()


@dataclass
class _Swap:
    log: Path
    staged: Path

    @classmethod
    def of(cls, journal: Entry, member: Member, name: str) -> "_Swap":
        # Under a name that no search for logs takes for one, so that it is never indexed.
        staged = journal.path / "staged" / escape(member.id) / name.replace(".jsonl", ".new")
        return cls(journal.original_of(member) / name, staged)

    @property
    def is_due(self) -> bool:
        return self.staged.exists() or files.draft_of(self.log).exists()

    def carry_out(self) -> None:
        """From another file system it goes by way of a draft, which is whole once it is alone."""
        draft = files.draft_of(self.log)
        if self.staged.exists():
            try:
                return files.replace(self.staged, self.log)
            except OSError as error:
                if error.errno != errno.EXDEV:
                    raise
            self._copy_to(draft)
            files.erase(self.staged)
            files.sync([self.staged.parent])
        files.replace(draft, self.log)

    def _copy_to(self, draft: Path) -> None:
        files.erase(draft)
        with self.staged.open("rb") as source, files.create(draft) as copy:
            shutil.copyfileobj(source, copy)
        if not filecmp.cmp(self.staged, draft, shallow=False):
            raise OSError(errno.EIO, "The copy differs", str(draft))
        _keep_time_and_mode(self.staged, draft)
        files.sync([draft, draft.parent])


def _hold_if_unchanged(
    leases: ExitStack, journal: Entry, member: Member, stamps: dict[str, bytes]
) -> bool:
    try:
        leases.enter_context(_sure_lease(journal.original_of(member)))
    except (SessionLocked, FileNotFoundError):
        return False
    return {os.path.basename(log.path): log.stamp for log in _logs_of(journal, member)} == stamps


def _sure_lease(folder: Path) -> AbstractContextManager[None]:
    """A folder that was copied here can lack its lock file, and DSH could then walk in."""
    if sys.platform != "win32":
        os.close(os.open(folder / LOCK_NAME, os.O_CREAT | os.O_RDONLY | os.O_NOFOLLOW, 0o600))
    return lease(folder)


def _folders_of(journal: Entry) -> list[Path]:
    return [journal.original_of(member) for member in journal.members]


def _logs_of(journal: Entry, member: Member) -> tuple[Log, ...]:
    folder = inspect(str(journal.original_of(member)))
    if folder and folder.fault == "unread":
        raise OSError(errno.EIO, os.strerror(errno.EIO), folder.path)
    return folder.logs if folder else ()


def _receipt_of(journal: Entry) -> Path:
    return journal.path / "receipt.json"


def _read_receipt(journal: Entry) -> Receipt:
    """With none, or a spoilt one, there is nothing that is safe to swap."""
    try:
        return read_json(_receipt_of(journal), Receipt)
    except (FileNotFoundError, *BAD_JSON):
        return Receipt()


def _keep_time_and_mode(old: Path, new: Path) -> None:
    info = old.stat()
    os.utime(new, ns=(info.st_atime_ns, info.st_mtime_ns))
    new.chmod(stat.S_IMODE(info.st_mode))


def _title_in(log: Log) -> str | None:
    conversation = Conversation(Outline(), None, log.size)
    for batch in batches(LogFile(log.path), compressed=is_compressed(log.path)):
        conversation.read(batch)
    return conversation.outline.title
