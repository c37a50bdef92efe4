"""schedule.json: the reminders of all sessions, delivered ones too."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import Any

import msgspec

from bridge.contract.errors import UnreadableStore
from bridge.contract.removing import Reminder
from bridge.home.layout import Home
from bridge.home.stores import Unit, editing, read_store

Task = dict[str, Any]  # kept whole, so that it can be put back exactly


class _Record(msgspec.Struct, rename="camel"):
    scheduled_at: str
    kind: str = ""
    title: str = ""


class _Task(msgspec.Struct, rename="camel"):
    session_id: str
    record: _Record
    status: str = "active"


class _Tables(msgspec.Struct):
    tasks: dict[str, Task] = {}


class _Document(msgspec.Struct):
    unit: Unit
    tables: _Tables


def read_reminders(home: Home) -> dict[str, dict[str, Task]]:
    """Each session's reminders, by their ids."""
    document = read_store(home.reminders, _Document)
    by_session: defaultdict[str, dict[str, Task]] = defaultdict(dict)
    try:
        for reminder_id, task in document.tables.tasks.items() if document else ():
            by_session[msgspec.convert(task, _Task).session_id][reminder_id] = task
    except msgspec.ValidationError as error:
        raise UnreadableStore(path=home.reminders, reason=error) from None
    return dict(by_session)


def describe(task: Task) -> Reminder:
    known = msgspec.convert(task, _Task)
    return Reminder(known.record.title, known.record.scheduled_at, known.status == "active")


def has_passed(task: Task, now_ms: int) -> bool:
    """Whether it was to fire once, at a time that is over."""
    known = msgspec.convert(task, _Task)
    if known.status != "active" or known.record.kind not in ("at", "after"):
        return False
    return datetime.fromisoformat(known.record.scheduled_at).timestamp() * 1000 <= now_ms


def edit_reminders_file(home: Home, drop: Collection[str], put: dict[str, Task]) -> None:
    empty = {"unit": {"name": "schedule", "version": 1}, "global": None, "tables": {}}
    with editing(home.reminders, empty) as document:
        tasks = document["tables"].setdefault("tasks", {})
        for reminder_id in drop:
            tasks.pop(reminder_id, None)
        tasks.update(put)
