"""Project folders with nothing in them, and session folders with nothing but a lock file."""

import asyncio
import os
from pathlib import Path

from bridge.contract.cleaning import Finding
from bridge.contract.errors import NoLongerJunk
from bridge.disk import files
from bridge.dsh.folders import LITTER, is_shell
from bridge.junk.base import Fixed, JunkClass, Survey
from bridge.junk.unattended import is_unattended
from bridge.removal.transfer import clear_shell


class EmptyFolders(JunkClass):
    name = "emptyFolders"

    async def find(self, survey: Survey) -> list[Finding]:
        paths = await asyncio.to_thread(self._paths, survey)
        return [Finding(name, 0, "empty") for name in sorted(paths)]

    def _paths(self, survey: Survey) -> dict[str, str]:
        in_use = set(map(os.path.dirname, self.site.catalog.paths_of(survey.residents.values())))
        paths = [
            project.path
            for project in survey.snapshot.projects.values()
            if not (project.folders or project.is_link or project.path in in_use)
            and LITTER.issuperset(files.names_in(project.path))
        ]
        paths += [
            folder.path
            for folder in survey.snapshot.faulty
            if folder.fault == "no-log" and is_shell(folder.path) and is_unattended(survey, folder)
        ]
        return {self.home.name_of(path): path for path in paths}

    async def fix(self, survey: Survey, findings: list[Finding]) -> Fixed:
        paths = await asyncio.to_thread(self._paths, survey)

        def remove(finding: Finding) -> int:
            path = paths.get(finding.id)
            for name in LITTER if path else ():
                files.erase(f"{path}{os.sep}{name}")
            if not path or not (files.remove_if_empty(path) or clear_shell(Path(path))):
                raise NoLongerJunk(id=finding.id)
            return 0

        return await self.fix_each(findings, remove)
