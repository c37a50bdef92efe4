"""Everything after the commit. Each step can be repeated, so recovery runs the same code."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from bridge.contract.base import Notice
from bridge.contract.errors import CopyRemains, ExistsAgain, Problem, WrittenBack
from bridge.home import audit, files, records
from bridge.home.blobs import find_blobs, mirror
from bridge.home.folders import Log, inspect
from bridge.home.registry import RegistryEdit
from bridge.home.reminders import Task, read_reminders
from bridge.home.reserve import with_reserve
from bridge.removal import transfer
from bridge.removal.bin import logs_of
from bridge.removal.entry import Entry
from bridge.removal.leftovers import Finder
from bridge.removal.site import Site, as_problem


@dataclass
class Outcome:
    """What became of one family. With an `error` it is whole, or else recovery will finish it."""

    ids: list[str]
    entry_id: str | None = None
    error: Problem | None = None
    freed_bytes: int = 0
    has_leftovers: bool = False
    resurrected: bool = False
    unannounced: bool = False
    warnings: list[Notice] = field(default_factory=list)

    @property
    def needs_restart(self) -> list[str]:
        return self.ids if self.unannounced else []


Work = list[tuple[Entry, Outcome]]


async def finish(site: Site, work: Work, *, gated: bool = False, announce: bool = True) -> None:
    """`gated` says that these sessions cannot have been made anew, only written back."""
    finder = await asyncio.to_thread(Finder, site.home, site.catalog.index)
    await _each(site, work, lambda entry, outcome: _leave(site, finder, entry, outcome))
    try:
        await _drop_traces(site, work, gated=gated, announce=announce)
    except (Problem, OSError):
        # On a full disk DSH cannot write its registry until the logs have made room.
        await _erase_contents(site, work)
        try:
            await _drop_traces(site, work, gated=gated, announce=announce)
        except (Problem, OSError) as error:
            for _, outcome in work:
                outcome.error = outcome.error or as_problem(site.home, error)
    await _erase_contents(site, work)
    await asyncio.to_thread(_close, site, work)


async def _each(site: Site, work: Work, step: Callable[[Entry, Outcome], None]) -> None:
    """One family's failure does not stop the others."""

    def run() -> None:
        for entry, outcome in work:
            try:
                if not outcome.error:
                    step(entry, outcome)
            except (Problem, OSError) as error:
                outcome.error = as_problem(site.home, error)

    await asyncio.to_thread(run)


def _leave(site: Site, finder: Finder, entry: Entry, outcome: Outcome) -> None:
    """Note what the logs refer to while they can still be read, and keep what a restore needs."""
    home = site.home
    logs: list[Log] = []
    for member in entry.members:
        copied = entry.receipt_of(member).exists() and inspect(str(entry.original_of(member)))
        logs += copied.logs if copied else logs_of(entry, member)
    uploads = [digest for member in entry.members for digest in member.uploads]
    leftovers = finder.find(entry.ids, logs, uploads)
    if entry.stage == ".leaving":
        blobs = find_blobs(home.attachments, leftovers.digests).values()
        mirror(blobs, home.attachments, entry.attachments)
        for member in entry.members:
            record = records.record_path(home, member.id)
            if record and record.exists() and not entry.record_of(member).exists():
                files.link_or_copy(record, entry.record_of(member))
    else:
        if entry.manifest.keep_attachments:
            leftovers.digests = set()
        note = home.pending / f"{entry.id}.json"
        if leftovers and not note.exists():
            with_reserve(home, lambda: files.write_json(note, leftovers))
        outcome.has_leftovers = bool(leftovers)
    for member in entry.members:
        outcome.freed_bytes += transfer.erase_copied_original(entry, member)


async def _drop_traces(site: Site, work: Work, *, gated: bool, announce: bool) -> None:
    host = site.host
    outcomes = {each: outcome for entry, outcome in work for each in entry.ids}
    residents = await host.residents()
    if gated and (revived := [each for each in outcomes if each in residents]):
        await host.release(revived, even_if_running=True)
        residents = await host.residents()
    await _each(site, work, lambda entry, outcome: _clear_originals(entry, outcome, gated=gated))
    snapshot = await site.catalog.refresh()
    gone = []
    for session_id, outcome in outcomes.items():
        folder = snapshot.by_id.get(session_id)
        if folder and folder.fault == "misplaced":
            _warn(outcome, CopyRemains(sessionId=session_id, path=site.home.name_of(folder.path)))
        elif folder or session_id in residents:
            outcome.resurrected = True
            _warn(outcome, ExistsAgain(sessionId=session_id))
            continue
        gone.append(session_id)
    if announce and not await site.announce(gone, removed=True):
        for session_id in gone:
            outcomes[session_id].unannounced = True
    for session_id, size in (await drop_traces(site, gone)).items():
        outcomes[session_id].freed_bytes += size
    for session_id in await drop_written_back(site, gone):
        outcomes[session_id].resurrected = True
        _warn(outcomes[session_id], WrittenBack(sessionId=session_id))


async def drop_written_back(site: Site, gone: list[str]) -> list[str]:
    """A write that was under way in DSH can land after the traces were dropped."""

    def look() -> list[str]:
        registry = site.registry.read()
        return [n for n in gone if registry.marks(n) or records.record_files(site.home, n, {})]

    if back := await asyncio.to_thread(look):
        await drop_traces(site, back)
    return back


def _clear_originals(entry: Entry, outcome: Outcome, *, gated: bool) -> None:
    for member in entry.members:
        if (folder := inspect(str(original := entry.original_of(member)))) is None:
            continue
        is_ours = folder.header is None or folder.header.created_at == member.created_at
        if gated and entry.stage == ".purging" and is_ours and folder.fault != "link":
            transfer.erase_in_place(original)
        elif not transfer.clear_shell(original):
            continue
        outcome.resurrected = True
        _warn(outcome, WrittenBack(sessionId=member.id))


def _warn(outcome: Outcome, problem: Problem) -> None:
    if problem.notice not in outcome.warnings[-8:]:
        outcome.warnings.append(problem.notice)


async def drop_traces(site: Site, ids: list[str]) -> dict[str, int]:
    """Drop the marks, reminders and cache records of sessions that have no log.

    Returns the bytes that each one's records took.
    """
    home, host = site.home, site.host

    def look() -> tuple[RegistryEdit, dict[str, Task], dict[str, list[Path]]]:
        reminders, rejected = read_reminders(home), records.rejected_records(home)
        tasks = {key: task for each in ids for key, task in reminders.get(each, {}).items()}
        paths = {each: records.record_files(home, each, rejected) for each in ids}
        return site.registry.read().dropping(ids), tasks, paths

    edit, tasks, paths = await asyncio.to_thread(look)
    sizes = await asyncio.to_thread(
        lambda: {each: sum(map(files.size_of, found)) for each, found in paths.items()}
    )
    await host.edit_records(ids, {})  # it queues behind the write that a release causes
    # DSH knows nothing of rejected records, nor of those that it could not read.
    await asyncio.to_thread(
        lambda: [files.erase(path) for found in paths.values() for path in found]
    )
    await host.edit_reminders(tasks, {})
    await host.edit_registry(edit)
    await host.forget(ids)
    return sizes


async def _erase_contents(site: Site, work: Work) -> None:
    purging = [(entry, outcome) for entry, outcome in work if entry.stage == ".purging"]
    folders = set[str]()

    def erase(entry: Entry, outcome: Outcome) -> None:
        outcome.freed_bytes += entry.erase_contents()

    def unindex() -> None:
        for entry, _ in purging:
            for member in entry.members:
                places = (entry.folder_of(member), entry.folder_of(member, ""))
                folders.update(map(str, (entry.original_of(member), *places)))
        site.catalog.index.erase_under(folders)

    await _each(site, purging, erase)
    if purging:
        await asyncio.to_thread(unindex)


def _close(site: Site, work: Work) -> None:
    done = [(entry, outcome) for entry, outcome in work if not outcome.error]
    deeds = [
        audit.Deed(
            "erase" if entry.stage == ".purging" else "bin",
            entry.manifest.deleted_by,
            entry.ids,
            entry.bytes,
        )
        for entry, _ in done
    ]
    audit.record(site.home, deeds)
    moves: dict[str, str] = {}
    for entry, outcome in done:
        try:
            if entry.stage == ".purging":
                entry.erase()
            else:
                moves |= {
                    str(entry.folder_of(m)): str(entry.folder_of(m, "")) for m in entry.members
                }
                files.remove_if_empty(entry.path / "copied")
                entry.enter("")
                outcome.entry_id = entry.id
        except OSError as error:
            outcome.error = as_problem(site.home, error)
    site.catalog.index.moved(moves)
