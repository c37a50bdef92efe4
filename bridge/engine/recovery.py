"""Roll back what was not committed, and finish what was: at once, or after a crash."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from bridge.bin.contents import Bin
from bridge.bin.entry import Entry
from bridge.contract.errors import HostFailed, HostUnavailable, Problem, Unfinished
from bridge.disk import files
from bridge.disk.logging import log
from bridge.dsh import quarantine
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
from bridge.dsh.problems import as_problem
from bridge.dsh.records import record_path
from bridge.dsh.registry import ListEdit, RegistryEdit, read_registry
from bridge.dsh.reminders import read_reminders
from bridge.engine.operation import Change, Operation, going_on
from bridge.engine.pages import Pages
from bridge.engine.plan import Item


async def roll_back(operation: Operation, journals: list[Entry]) -> None:
    """What cannot be undone now stays as it is, for the next recovery."""
    for journal in journals:
        try:
            await asyncio.to_thread(operation.undo, journal)
            if journal.stage:
                await give_reminders_back(operation.home, operation.host, journal)
                await asyncio.to_thread(journal.close)
        except (Problem, OSError) as error:
            log.warning("rollback failed", entry=journal.id, kind=type(error).__name__)


async def give_reminders_back(home: Home, host: Host, journal: Entry) -> None:
    """Those that stopping the sessions has deleted."""
    if tasks := {key: task for each in journal.members for key, task in each.reminders.items()}:
        await host.settle_reminders()
        present = (await asyncio.to_thread(read_reminders, home)).ids
        await host.edit_reminders({}, {key: tasks[key] for key in tasks if key not in present})


async def finish(operation: Operation, changes: list[Change]) -> None:
    try:
        if changes:
            await operation.finish(changes)
    except (Problem, OSError) as error:
        for change in going_on(changes):
            # A bare "DSH did not answer" would suggest that nothing has happened.
            if change.journal and isinstance(error, HostUnavailable | HostFailed):
                change.error = Unfinished(sessionId=change.item.id, reason=error)
            else:
                change.error = as_problem(operation.home, error)


@dataclass
class Recovery:
    """It comes before every change. `operations` are those that have journals."""

    _home: Home
    _host: Host
    _bin: Bin
    _pages: Pages
    _operations: list[Operation]

    def is_needed(self) -> bool:
        return bool(self._bin.unfinished()) or self._home.quarantine.exists()

    async def recover(self) -> dict[str, Problem]:
        """Returns the sessions that it could not finish, with the reason."""
        if not (journals := await asyncio.to_thread(self._journals)):
            return {}
        log.info("recovering", entries=[each.id + each.stage for each in journals])
        by_stage = {n.stage: [e for e in journals if e.stage == n.stage] for n in journals}
        changes = []
        for operation in self._operations:
            uncommitted = by_stage.pop(operation.before, [])
            await roll_back(operation, uncommitted)
            await self._reintroduce([each for journal in uncommitted for each in journal.ids])
            committed = [_resumed(each) for each in by_stage.pop(operation.after or "", [])]
            await finish(operation, committed)
            changes += committed
        await self._pages.signal()
        errors = {change.entry.id: change.error for change in changes}
        return {
            session_id: errors.get(each.id)
            or Unfinished(sessionId=each.session_id, reason="its files cannot be moved")
            for each in await asyncio.to_thread(self._journals)
            for session_id in each.ids
        }

    def _journals(self) -> list[Entry]:
        home = self._home
        with suppress(OSError):  # only unused blobs are there, so it need not hold up a delete
            quarantine.put_all_back(home)
        journals = self._bin.journals()
        # What we were writing when we died can hold words, and DSH would never clear it away.
        records = (record_path(home, each) for journal in journals for each in journal.ids)
        for path in filter(None, (home.registry, home.reminders, *records)):
            files.erase(files.draft_of(path))
        return journals

    async def _reintroduce(self, ids: list[str]) -> None:
        """A DSH that started while these folders were away hides them from their workspaces."""
        if not ids or self._host.kind != "live":
            return
        await self._pages.announce(ids, removed=False)
        with suppress(Problem):
            await self._host.remember(ids, many=await self._pages.is_many(len(ids)))
            registry = await asyncio.to_thread(read_registry, self._home)
            holders = filter(None, map(registry.workspace_of.get, ids))
            # An empty edit has it tell its pages.
            await self._host.edit_registry(RegistryEdit({each: ListEdit() for each in holders}))


def _resumed(journal: Entry) -> Change:
    actor = "rule" if journal.stage == ".restoring" else journal.manifest.deleted_by
    return Change(Item(journal.session_id, entries=[journal]), actor, journal=journal)
