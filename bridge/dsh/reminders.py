"""schedule.json: the reminders of all sessions, delivered ones too.

Since DSH 0.2.2 a row has a `target` in place of its `sessionId`, but only once it has been
written again, so one file holds both shapes.
"""

import hashlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import msgspec

from bridge.contract.removing import Reminder
from bridge.dsh.layout import Home
from bridge.dsh.stores import Unit, UnknownRow, editing, read_store

Task = dict[str, Any]  # kept whole, so that it can be put back exactly

# All that a row can hold which names no session. Any other key could be a new way to name one.
_OF_NO_OWNER = {
    *("status", "createdAt", "updatedAt", "involvedSessionIds"),
    *("lastDelivery", "deliveryHistory", "pendingDelivery"),
}


class _Tables(msgspec.Struct):
    tasks: dict[str, Any] = {}


class _Document(msgspec.Struct):
    unit: Unit
    tables: _Tables


@dataclass
class Reminders:
    """`by_session` has each session's rows by their ids. Nobody can tell whose `unknown` are."""

    ids: Collection[str] = ()
    by_session: dict[str, dict[str, Task]] = field(default_factory=dict)
    unknown: list[UnknownRow] = field(default_factory=list)

    def of(self, session_id: str) -> dict[str, Task]:
        return self.by_session.get(session_id, {})


def read_reminders(home: Home) -> Reminders:
    document = read_store(home, home.reminders, _Document)
    rows = document.tables.tasks if document else {}
    found = Reminders(rows.keys())
    for reminder_id, row in rows.items():
        if owner := owner_of(reminder_id, row):
            found.by_session.setdefault(owner, {})[reminder_id] = row
        elif not _starts_a_session_each_time(row):
            found.unknown.append(UnknownRow(home.reminders.name, reminder_id, row))
    return found


def owner_of(reminder_id: str, row: object) -> str | None:
    """The session that it is delivered to, which need not exist yet."""
    match row:
        case {"target": {"kind": "session" | "new_once", "sessionId": str(session_id)}}:
            return session_id
        case {"target": {"kind": "new_once", **rest}} if "sessionId" not in rest:
            return _reserved_session(reminder_id)
        case {"target": _}:
            return None
        case {"sessionId": str(session_id)}:
            return session_id
        case {"record": _, **rest} if rest.keys() <= _OF_NO_OWNER:
            return _reserved_session(reminder_id)
    return None


def _reserved_session(reminder_id: str) -> str:
    return "session-schedule-" + hashlib.sha256(reminder_id.encode()).hexdigest()


def _starts_a_session_each_time(row: object) -> bool:
    match row:
        case {"target": {"kind": "new"}}:
            return True
    return False


def _recorded(task: Task, key: str) -> str:
    record = task.get("record")
    return value if isinstance(record, dict) and isinstance(value := record.get(key), str) else ""


def is_active(task: Task) -> bool:
    return bool(task.get("status", "active") == "active")


def has_ended(task: Task) -> bool:
    """A paused one is not active, but has not ended either."""
    return task.get("status") in ("ended", "inactive")


def involves_others(reminder_id: str, task: Task) -> bool:
    """Whether DSH would tell other sessions, in their logs, that it has been deleted."""
    return task.get("involvedSessionIds", []) not in ([], [owner_of(reminder_id, task)])


def describe(task: Task) -> Reminder:
    return Reminder(_recorded(task, "title"), _recorded(task, "scheduledAt"), is_active(task))


def has_passed(task: Task, now_ms: int) -> bool:
    """Whether it was to fire once, at a time that is over."""
    if is_active(task) and _recorded(task, "kind") in ("at", "after"):
        with suppress(ValueError):
            due = datetime.fromisoformat(_recorded(task, "scheduledAt"))
            return due.timestamp() * 1000 <= now_ms
    return False


def edit_reminders_file(home: Home, drop: Collection[str], put: dict[str, Task]) -> list[str]:
    """Returns the ids that were not put: one new row would cost DSH 0.2.1 all its reminders."""
    empty = {"unit": {"name": "schedule", "version": 1}, "global": None, "tables": {}}
    with editing(home.reminders, empty) as document:
        tasks = document["tables"].setdefault("tasks", {})
        for reminder_id in drop:
            tasks.pop(reminder_id, None)
        is_old = document["unit"]["version"] == 1
        refused = [key for key, task in put.items() if is_old and "target" in task]
        tasks.update({key: task for key, task in put.items() if key not in refused})
    return refused
