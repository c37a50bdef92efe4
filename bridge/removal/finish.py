"""Everything after the commit. Each step can be repeated, so recovery runs the same code."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from bridge.contract.base import Notice
from bridge.contract.errors import (
    CopyRemains,
    ExistsAgain,
    HostFailed,
    HostUnavailable,
    Problem,
    Unfinished,
    WrittenBack,
)
from bridge.disk import files
from bridge.dsh import records
from bridge.dsh.blobs import find_blobs, mirror
from bridge.dsh.elsewhere import set_aside_copies
from bridge.dsh.folders import Log, inspect
from bridge.dsh.layout import escape
from bridge.removal import transfer
from bridge.removal.bin import logs_of
from bridge.removal.entry import Entry
from bridge.removal.leftovers import Finder, Leftovers
from bridge.removal.site import Site, as_problem, together
from bridge.removal.traces import drop_traces, drop_written_back
from bridge.state import audit
from bridge.state.reserve import release_reserve, with_reserve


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
        await _clear_up(site, work, gated=gated, announce=announce)
    except (Problem, OSError):
        # On a full disk the registry cannot be written until we have made room.
        await _erase_contents(site, work)
        if any(entry.stage == ".purging" for entry, _ in work):
            await asyncio.to_thread(release_reserve, site.home)
        try:
            await _clear_up(site, work, gated=gated, announce=announce)
        except (Problem, OSError) as error:
            for entry, outcome in work:
                outcome.error = outcome.error or _after_commit(site, entry, error)
    await _close(site, work)


def _after_commit(site: Site, entry: Entry, error: Problem | OSError) -> Problem:
    """A bare "DSH did not answer" would suggest that the session is still there."""
    if isinstance(error, HostUnavailable | HostFailed):
        return Unfinished(sessionId=entry.session_id, reason=error)
    return as_problem(site.home, error)


async def _each(site: Site, work: Work, step: Callable[[Entry, Outcome], None]) -> None:
    """One family's failure does not stop the others."""

    def run(family: tuple[Entry, Outcome]) -> None:
        entry, outcome = family
        try:
            if not outcome.error:
                step(entry, outcome)
        except (Problem, OSError) as error:
            outcome.error = as_problem(site.home, error)

    await asyncio.to_thread(files.for_each, run, work)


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
            with home.writes_paused(home.records):
                if record and record.exists() and not entry.record_of(member).exists():
                    files.link_or_copy(record, entry.record_of(member))
    else:
        if entry.manifest.keep_attachments:
            leftovers.digests = set()
        if leftovers:
            outcome.freed_bytes += _note(site, entry, leftovers)
        outcome.has_leftovers = bool(leftovers)
    outcome.freed_bytes += _erase_copied_originals(entry)


def _note(site: Site, entry: Entry, leftovers: Leftovers) -> int:
    """Returns the bytes freed: on a full disk with no reserve, the logs must go first."""
    note = site.home.pending / f"{entry.id}.json"
    try:
        if not note.exists():
            with_reserve(site.home, lambda: files.write_json(note, leftovers, one_of_many=True))
        return 0
    except OSError as error:
        if not files.is_full(error):
            raise
    freed = _erase_copied_originals(entry) + entry.erase_contents()
    files.write_json(note, leftovers)
    return freed


def _erase_copied_originals(entry: Entry) -> int:
    return sum(transfer.erase_copied_original(entry, member) for member in entry.members)


async def _clear_up(site: Site, work: Work, *, gated: bool, announce: bool) -> None:
    gone = await _withdraw(site, work, gated=gated, announce=announce)

    async def drop() -> None:
        for session_id, size in (await drop_traces(site, list(gone))).items():
            gone[session_id].freed_bytes += size
        for session_id in await drop_written_back(site, list(gone)):
            gone[session_id].resurrected = True
            _warn(gone[session_id], WrittenBack(sessionId=session_id))

    await together(drop(), _erase_contents(site, work))  # DSH's part takes as long as ours


async def _withdraw(site: Site, work: Work, *, gated: bool, announce: bool) -> dict[str, Outcome]:
    """Take the rows off the pages. Returns the sessions whose traces may now be dropped."""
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
    # An entry that failed above may have yet to take its copy of a record.
    return {each: outcomes[each] for each in gone if not outcomes[each].error}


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


async def _erase_contents(site: Site, work: Work) -> None:
    if not (purging := [(entry, outcome) for entry, outcome in work if entry.stage == ".purging"]):
        return
    freed: dict[str, int] = {}

    def erase(entry: Entry, _: Outcome) -> None:
        freed[entry.id] = entry.erase_contents()

    await _each(site, purging, erase)
    names = {entry.folder_of(member).name for entry, _ in purging for member in entry.members}
    if problem := await asyncio.to_thread(site.catalog.index.erase_sessions, names):
        for _, outcome in purging:
            _warn(outcome, problem)
    for entry, outcome in purging:  # here, since the loop adds to the same sums meanwhile
        outcome.freed_bytes += freed.get(entry.id, 0)


async def _close(site: Site, work: Work) -> None:
    moves: dict[str, str] = {}

    def note() -> None:
        copies = set_aside_copies(site.home)
        deeds = []
        for entry, outcome in (family for family in work if not family[1].error):
            is_erased, actor = entry.stage == ".purging", entry.manifest.deleted_by
            deeds.append(audit.Deed("erase" if is_erased else "bin", actor, entry.ids, entry.bytes))
            for each in entry.ids if is_erased and copies else ():
                if path := copies.get(escape(each)):
                    _warn(outcome, CopyRemains(sessionId=each, path=site.home.name_of(path)))
        audit.record(site.home, deeds)

    def close(entry: Entry, outcome: Outcome) -> None:
        if entry.stage == ".purging":
            return entry.erase()
        moves.update({str(entry.folder_of(m)): str(entry.folder_of(m, "")) for m in entry.members})
        files.remove_if_empty(entry.path / "copied")
        entry.enter("")
        outcome.entry_id = entry.id

    await asyncio.to_thread(note)
    await _each(site, work, close)
    if moves:
        await asyncio.to_thread(site.catalog.index.moved, moves)
