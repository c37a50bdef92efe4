"""Unreadable logs, misplaced folders and the like. They are set aside, never erased.

Only under `sessions/`, where they stand in DSH's way. A log past a limit of ours is not damaged.
"""

import asyncio
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bridge.catalog.references import stray_logs, unreadable_logs
from bridge.catalog.snapshot import Snapshot, id_of
from bridge.contract.cleaning import Finding, Reason
from bridge.disk import files
from bridge.dsh.folders import Folder, is_shell
from bridge.engine.plan import Plan
from bridge.junk.base import JunkClass
from bridge.junk.survey import Survey
from bridge.junk.unattended import is_unattended
from bridge.log.header import is_compressed
from bridge.operations.set_aside import SetAside


class _Found(NamedTuple):
    path: str
    reason: Reason
    session_id: str | None = None


class Damaged(JunkClass, SetAside):
    name = "damaged"
    reads_logs = True

    async def find(self, survey: Survey) -> list[Finding]:
        def find() -> list[Finding]:
            return [
                Finding(self.home.name_of(path), files.size_of(path), reason, session_id)
                for path, reason, session_id in self._damage(survey)
            ]

        return await asyncio.to_thread(find)

    def _damage(self, survey: Survey) -> Iterator[_Found]:
        catalog, snapshot = self.catalog, survey.snapshot
        read = [log for log in snapshot.logs if log.path in catalog.index.facts]
        unreadable: dict[str, Reason] = {
            log.path: reason
            for log in unreadable_logs(catalog, read)
            if (reason := catalog.index.facts[log.path].unreadable or "corrupt") != "over-limit"
        }
        compressed = _is_compressed_store(snapshot)
        for folder in snapshot.folders():
            if (
                folder.fault
                or unreadable
                or any(is_compressed(n.path) != compressed for n in folder.logs)
            ):
                yield from _damage_in(survey, folder, compressed, unreadable)
        yield from (_Found(path, "stray") for path in stray_logs(snapshot))

    async def plan_cleaning(self, survey: Survey, findings: list[Finding]) -> Plan:
        found = await asyncio.to_thread(lambda: list(self._damage(survey)))
        paths = {self.home.name_of(each.path): Path(each.path) for each in found}
        return await self.plan({each.id: paths[each.id] for each in findings if each.id in paths})


def _damage_in(
    survey: Survey, folder: Folder, compressed: bool, unreadable: dict[str, Reason]
) -> Iterator[_Found]:
    owner, fault = id_of(folder), folder.fault
    strays = [log for log in folder.logs if is_compressed(log.path) != compressed]
    match fault:
        case "link" | "newer-format" | "unknown-files" | "unread" | "over-limit":
            return
    if strays:
        yield from (_Found(log.path, "stray", owner) for log in strays)
    elif fault == "no-log":
        if not folder.nested and not is_shell(folder.path) and is_unattended(survey, folder):
            yield _Found(folder.path, "stray")
    elif fault:
        yield _Found(folder.path, fault, owner)
    elif reason := unreadable.get(folder.logs[0].path):
        yield _Found(folder.path, reason, owner)
    else:
        older = (log.path for log in folder.logs if log.path in unreadable)
        yield from (_Found(path, unreadable[path], owner) for path in older)


def _is_compressed_store(snapshot: Snapshot) -> bool:
    """A profile chooses one encoding for all logs, and a single file in the other breaks DSH."""
    kinds = Counter(
        frozenset(is_compressed(log.path) for log in folder.logs) for folder in snapshot.folders()
    )
    return kinds[frozenset([True])] >= kinds[frozenset([False])]
