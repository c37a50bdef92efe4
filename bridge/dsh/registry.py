"""workspace.json: workspaces, their members, and the archive and pin marks."""

from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from typing import Any

import msgspec

from bridge.contract.errors import BackupFailed, UnreadableStore
from bridge.disk import files
from bridge.dsh.layout import Home
from bridge.dsh.stores import Unit, UnknownRow, editing, read_store, require_version

KEPT_BACKUPS = 5
_VERSION = 2


class Workspace(msgspec.Struct, rename="camel"):
    path: str
    title: str
    session_ids: list[str]


class _Marks(msgspec.Struct, rename="camel"):
    archived_session_ids: list[str] = []
    pinned_session_ids: list[str] = []


class _Tables(msgspec.Struct):
    workspaces: dict[str, Any] = {}


class _Document(msgspec.Struct):
    unit: Unit
    tables: _Tables
    marks: _Marks | None = msgspec.field(default=None, name="global")


_EMPTY = _Document(Unit("workspace", _VERSION), _Tables())


class ListEdit(msgspec.Struct):
    """Remove these ids, then insert those, each at its index, lowest first."""

    remove: list[str] = []
    insert: list[tuple[int, str]] = []

    def __bool__(self) -> bool:
        return bool(self.remove or self.insert)

    def apply(self, ids: list[str]) -> list[str]:
        leaving = {*self.remove, *(each for _, each in self.insert)}
        result = [each for each in ids if each not in leaving]
        for index, each in self.insert:
            result.insert(index, each)
        return result


class RegistryEdit(msgspec.Struct):
    """A relative change, which leaves alone what the user does in DSH meanwhile."""

    workspaces: dict[str, ListEdit] = {}
    archived: ListEdit = msgspec.field(default_factory=ListEdit)
    pinned: ListEdit = msgspec.field(default_factory=ListEdit)

    def __bool__(self) -> bool:
        return bool(self.workspaces or self.archived or self.pinned)


class Registry:
    def __init__(self, rows: dict[str, Any], marks: _Marks) -> None:
        self.workspaces: dict[str, Workspace] = {}
        self.unknown: list[UnknownRow] = []
        for workspace_id, row in rows.items():
            try:
                self.workspaces[workspace_id] = msgspec.convert(row, Workspace)
            except msgspec.ValidationError:
                self.unknown.append(UnknownRow("workspace.json", workspace_id, row))
        self.archived = dict.fromkeys(marks.archived_session_ids)
        self.pinned = dict.fromkeys(marks.pinned_session_ids)

    @cached_property
    def workspace_of(self) -> dict[str, str]:
        """Each member's workspace id."""
        return {
            member: workspace_id
            for workspace_id, workspace in self.workspaces.items()
            for member in workspace.session_ids
        }

    def marked(self) -> set[str]:
        return {*self.workspace_of, *self.archived, *self.pinned}

    def marks(self, session_id: str) -> bool:
        return any(session_id in ids for ids in (self.workspace_of, self.archived, self.pinned))

    def dropping(self, ids: Collection[str]) -> RegistryEdit:
        leaving = set(ids)
        workspaces = {
            workspace_id: ListEdit(list(leaving.intersection(workspace.session_ids)))
            for workspace_id, workspace in self.workspaces.items()
            if not leaving.isdisjoint(workspace.session_ids)
        }
        return RegistryEdit(
            workspaces,
            archived=ListEdit([each for each in ids if each in self.archived]),
            pinned=ListEdit([each for each in ids if each in self.pinned]),
        )


def read_registry(home: Home) -> Registry:
    """The file is read again only when it has changed."""
    stamp = b""
    with suppress(OSError), home.writes_paused(home.registry):
        stamp = files.settled_stamp(home.registry.stat())
    return _read(home, stamp or object())


@lru_cache(maxsize=1)
def _read(home: Home, _stamp: object) -> Registry:
    document = read_store(home, home.registry, _Document) or _EMPTY
    require_version(home.registry, document.unit, _VERSION)
    return Registry(document.tables.workspaces, document.marks or _Marks())


def back_up_registry(home: Home) -> None:
    try:
        with home.writes_paused(home.registry):
            if not home.registry.exists():
                return
            content = home.registry.read_bytes()
        older = sorted(files.names_in(home.backups))
        name = f"workspace-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}.json"
        with files.replacing(home.backups / name) as copy:
            copy.write(content)
        for outdated in older[: 1 - KEPT_BACKUPS]:
            files.erase(home.backups / outdated)
    except OSError as error:
        if files.is_full(error):
            raise
        raise BackupFailed(reason=error) from None


def edit_registry_file(home: Home, edit: RegistryEdit) -> None:
    """For a stopped DSH only: a running one writes the whole file back from its memory."""
    if not home.registry.exists() and (edit.archived.insert or edit.pinned.insert):
        raise UnreadableStore(path=home.registry, reason="it is missing. Start DSH once.")
    if not edit or not home.registry.exists():
        return
    with editing(home.registry, {}) as document:
        for workspace_id, change in edit.workspaces.items():
            workspace = document["tables"]["workspaces"][workspace_id]
            workspace["sessionIds"] = change.apply(workspace["sessionIds"])
        for key, change in ("archivedSessionIds", edit.archived), ("pinnedSessionIds", edit.pinned):
            if change and (marks := document.get("global")) is not None:
                marks[key] = change.apply(marks.get(key, []))
