"""Unreadable logs, misplaced folders and the like. They are set aside or mended, never erased."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path

from bridge.catalog.references import stray_logs, unreadable_logs
from bridge.catalog.snapshot import Snapshot, id_of
from bridge.contract.cleaning import Finding, Reason
from bridge.contract.errors import NoLongerJunk, RunningWork
from bridge.disk import files
from bridge.dsh.folders import Folder, is_shell
from bridge.dsh.lease import lease
from bridge.junk.base import Fixed, JunkClass, Survey
from bridge.junk.two_workspaces import keeping_one, listed_twice
from bridge.junk.unattended import is_unattended
from bridge.log.header import is_compressed
from bridge.removal.transfer import set_aside

Damage = tuple[str, Reason, str | None]  # a path, what is wrong with it, and whose it is


class Damaged(JunkClass):
    name = "damaged"

    async def find(self, survey: Survey) -> list[Finding]:
        def find() -> list[Finding]:
            return [
                Finding(self.home.name_of(path), files.size_of(path), reason, session_id)
                for path, reason, session_id in self._damage(survey)
            ]

        twice = [Finding(n, 0, "two-workspaces", n) for n in listed_twice(survey.registry)]
        return await asyncio.to_thread(find) + twice

    def _damage(self, survey: Survey) -> Iterator[Damage]:
        catalog, snapshot = self.site.catalog, survey.snapshot
        read = [log for log in survey.census.logs if log.path in catalog.index.facts]
        unreadable: dict[str, Reason] = {
            log.path: catalog.index.facts[log.path].unreadable or "corrupt"
            for log in unreadable_logs(catalog, read)
        }
        compressed = _is_compressed_store(snapshot)
        for folder in snapshot.folders():
            if (
                folder.fault
                or unreadable
                or any(is_compressed(n.path) != compressed for n in folder.logs)
            ):
                yield from _damage_in(survey, folder, compressed, unreadable)
        strays = stray_logs(snapshot)
        yield from ((path, "stray", None) for path in strays)
        for log in survey.census.outside:
            if log.path in unreadable and log.path not in strays:
                yield log.path, unreadable[log.path], None

    async def fix(self, survey: Survey, findings: list[Finding]) -> Fixed:
        site, snapshot = self.site, survey.snapshot
        damage = await asyncio.to_thread(lambda: list(self._damage(survey)))
        paths = {self.home.name_of(path): Path(path) for path, _, _ in damage}
        whole = {
            finding.id: session_id
            for finding in findings
            if (session_id := finding.session_id) in snapshot.by_id
            and Path(snapshot.by_id[session_id].path) == paths.get(finding.id)
        }
        busy = await site.host.activity([n for n in whole.values() if n in survey.residents])
        busy = {each: work for each, work in busy.items() if work != ["schedule"]}
        idle = [each for each in whole.values() if each in survey.residents and each not in busy]
        await site.host.release(idle, even_if_running=False)
        shelf = self.home.set_aside / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"

        def move(finding: Finding) -> int:
            if (session_id := whole.get(finding.id)) in busy:
                raise RunningWork(sessionId=session_id, work=busy[session_id])
            if (path := paths.get(finding.id)) is None:
                raise NoLongerJunk(id=finding.id)
            with lease(path) if path.is_dir() else nullcontext():
                name = Path(finding.id)  # absolute if it lies outside the home
                set_aside(path, shelf / name.relative_to(name.anchor))
            return 0

        twice = [finding.id for finding in findings if finding.reason == "two-workspaces"]
        fixed = await self.fix_each([each for each in findings if each.id not in twice], move)
        await site.announce([whole[each] for each in fixed.cleaned if each in whole], removed=True)
        await site.announce([whole[n] for n in fixed.failed if whole.get(n) in idle], removed=False)
        if twice:
            await asyncio.to_thread(site.registry.back_up)
            await site.host.edit_registry(keeping_one(survey, twice))
        fixed.cleaned += twice
        await site.catalog.sweep()
        if any(finding.reason in ("misplaced", "stray") for finding in findings):
            await site.signal("refresh")  # these had made DSH's whole list fail
        return fixed


def _damage_in(
    survey: Survey, folder: Folder, compressed: bool, unreadable: dict[str, Reason]
) -> Iterator[Damage]:
    owner, fault = id_of(folder), folder.fault
    strays = [log for log in folder.logs if is_compressed(log.path) != compressed]
    if fault == "link" or fault == "newer-format" or fault == "unknown-files" or fault == "unread":
        return
    if strays:
        yield from ((log.path, "stray", owner) for log in strays)
    elif fault == "no-log":
        if not folder.nested and not is_shell(folder.path) and is_unattended(survey, folder):
            yield folder.path, "stray", None
    elif fault:
        yield folder.path, fault, owner
    elif reason := unreadable.get(folder.logs[0].path):
        yield folder.path, reason, owner
    else:
        older = (log.path for log in folder.logs if log.path in unreadable)
        yield from ((path, unreadable[path], owner) for path in older)


def _is_compressed_store(snapshot: Snapshot) -> bool:
    """A profile chooses one encoding for all logs, and a single file in the other breaks DSH."""
    kinds = Counter(
        frozenset(is_compressed(log.path) for log in folder.logs) for folder in snapshot.folders()
    )
    return kinds[frozenset([True])] >= kinds[frozenset([False])]
