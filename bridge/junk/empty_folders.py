"""Project folders with nothing in them, and session folders with nothing but a lock file."""

import asyncio
import os
from pathlib import Path

from bridge.bin.transfer import clear_shell
from bridge.contract.cleaning import Finding
from bridge.contract.errors import NoLongerJunk
from bridge.disk import files
from bridge.dsh.folders import LITTER, is_shell
from bridge.dsh.layout import is_named_as_project
from bridge.engine.operation import Change
from bridge.engine.plan import Item, Plan
from bridge.junk.base import JunkClass
from bridge.junk.survey import Survey
from bridge.junk.unattended import is_unattended


class EmptyFolders(JunkClass):
    name = "emptyFolders"

    async def find(self, survey: Survey) -> list[Finding]:
        paths = await asyncio.to_thread(self._paths, survey)
        return [Finding(name, 0, "empty") for name in sorted(paths)]

    def _paths(self, survey: Survey) -> dict[str, str]:
        in_use = set(map(os.path.dirname, self.catalog.paths_of(survey.residents.values())))
        paths = [
            project.path
            for project in survey.snapshot.projects.values()
            if is_named_as_project(project.path)
            and not (project.folders or project.is_link or project.path in in_use)
            and LITTER.issuperset(files.names_in(project.path))
        ]
        paths += [
            folder.path
            for folder in survey.snapshot.faulty
            if folder.fault == "no-log" and is_shell(folder.path) and is_unattended(survey, folder)
        ]
        return {self.home.name_of(path): path for path in paths}

    async def plan_cleaning(self, survey: Survey, findings: list[Finding]) -> Plan:
        paths = await asyncio.to_thread(self._paths, survey)
        return Plan([Item(n.id, path=Path(paths[n.id])) for n in findings if n.id in paths])

    async def finish(self, changes: list[Change]) -> None:
        await self.for_each(changes, _remove)


def _remove(change: Change) -> None:
    path = change.item.path
    assert path
    for name in LITTER:
        files.erase(path / name)
    if not (files.remove_if_empty(path) or clear_shell(path)):
        raise NoLongerJunk(id=change.item.id)
