"""What the tests of later versions share."""

import json
import uuid
from contextlib import asynccontextmanager, suppress

from tests.e2e.page.steps import new_sessions
from tests.rig.versions import order
from tests.support.disk import eventually, files_holding

THEN = "2026-01-01T00:00:00.000Z"


def new_word():
    return f"word{uuid.uuid4().hex[:10]}"


async def new_session(host, title=None):
    """An answered session, still open in DSH."""
    (session,) = await new_sessions(host, title or new_word())
    return session


async def delete(host, session, **options):
    answer = await host.call("delete", sessionId=session, allowUnarchived=True, **options)
    assert answer["deleted"]
    return answer


async def until_no_trace(host, *words):
    for word in words:
        with suppress(TimeoutError):
            await eventually(lambda word=word: not files_holding(word, host.home), 10)
        assert files_holding(word, host.home) == []


async def problems(host, code):
    return [each for each in (await host.call("diagnose"))["problems"] if each["code"] == code]


async def activity(host, session):
    return [work["kind"] for work in await order(host, "activity", sessionId=session)]


@asynccontextmanager
async def hidden(host, path):
    """Take one more of DSH's members from the adapter."""
    await order(host, "hide", path=path)
    try:
        yield
    finally:
        await order(host, "show", path=path)


def reminder(title="Water the plants", *, rrule=False, **fields):
    """A row that is not due for a long time."""
    timing = {"kind": "after", "afterSeconds": 86_400}
    if rrule:
        timing = {"kind": "rrule", "rrule": "DTSTART:20990101T000000Z\nRRULE:FREQ=DAILY"}
    record = {"id": f"schedule-{uuid.uuid4()}", "title": title, "prompt": title, **timing}
    return {"record": {**record, "scheduledAt": "2099-01-01T00:00:00.000Z"}, **fields}


def aimed_at(session):
    return {"kind": "session", "sessionId": session}


def id_of(row):
    return row["record"]["id"]


async def plant(host, *rows):
    """Store the rows just as they are given, and give them by id."""
    for row in rows:
        await order(host, "plantReminder", row=row)
    return {id_of(row): row for row in rows}


def reminders_file(home):
    return json.loads((home / "storages/schedule.json").read_bytes())


def stored(host, ids):
    """Those of these reminders that the file holds."""
    rows = reminders_file(host.home)["tables"]["tasks"]
    return {key: rows[key] for key in ids if key in rows}


def write_reminders(home, version, *rows):
    tables = {"tasks": {id_of(row): row for row in rows}}
    document = {"unit": {"name": "schedule", "version": version}, "global": None, "tables": tables}
    (home / "storages").mkdir(parents=True, exist_ok=True)
    (home / "storages/schedule.json").write_text(json.dumps(document))
