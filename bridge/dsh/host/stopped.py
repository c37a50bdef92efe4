"""A DSH that is not running: nothing is in memory, and we edit its files ourselves."""

import asyncio
import heapq
import os
from collections.abc import Collection
from pathlib import Path

from bridge.contract.errors import HomeShared
from bridge.disk import files
from bridge.dsh.host.base import Host
from bridge.dsh.layout import Home
from bridge.dsh.lease import is_leased
from bridge.dsh.records import Record, RecordFiles, record_path
from bridge.dsh.registry import RegistryEdit, edit_registry_file
from bridge.dsh.reminders import Task, edit_reminders_file

_NEWEST = 50


class StoppedHost(Host):
    def __init__(self, home: Home) -> None:
        self._home = home

    async def require_writable(self) -> None:
        await asyncio.to_thread(self._require_stopped)

    def _require_stopped(self) -> None:
        from bridge.dsh.processes import dsh_process  # psutil, which reading does not need

        if refusal := dsh_process(self._home):
            raise refusal
        # One in a container shows no process, but it holds the leases of its newest sessions.
        folders = heapq.nlargest(_NEWEST, self._home.sessions.glob("*/*/"), key=_changed_at)
        if any(is_leased(folder) for folder in folders if os.access(folder, os.X_OK)):
            raise HomeShared(pid="unknown")

    async def edit_registry(self, edit: RegistryEdit) -> None:
        await asyncio.to_thread(edit_registry_file, self._home, edit)

    async def edit_records(self, drop: Collection[str], put: dict[str, Record]) -> None:
        def edit() -> None:
            for path in filter(None, map(RecordFiles(self._home).current, drop)):
                files.erase(path)
            for session_id, record in put.items():
                if target := record_path(self._home, session_id):
                    files.write_json(target, record, one_of_many=True)

        await asyncio.to_thread(edit)

    async def edit_reminders(self, drop: dict[str, Task], put: dict[str, Task]) -> list[str]:
        if not drop and not put:
            return []
        return await asyncio.to_thread(edit_reminders_file, self._home, drop, put)


def _changed_at(folder: Path) -> float:
    try:
        return os.stat(folder).st_mtime
    except OSError:
        return 0
