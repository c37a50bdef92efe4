"""One thing goes wrong in the middle of a change, and nothing is lost by it."""

import asyncio
import errno
import json
import os
import uuid
from pathlib import Path

import pytest

from bridge.contract.errors import HomeBusy
from bridge.disk import files
from bridge.engine.lock import WriterLock
from bridge.operations.archive import Archive
from tests.support.logs import CREATED_AT, prompt, title, write_image, write_session
from tests.support.service import run_job, stopped_service


def remind(home, session):
    record = {"kind": "every", "title": "Stretch", "scheduledAt": "2099-01-01T00:00:00Z"}
    tasks = {"r1": {"sessionId": session, "status": "active", "record": record}}
    store = {"unit": {"name": "schedule", "version": 1}, "global": None, "tables": {"tasks": tasks}}
    (home / "storages").mkdir(exist_ok=True)
    (home / "storages/schedule.json").write_text(json.dumps(store))


def reminders(home):
    return list(json.loads((home / "storages/schedule.json").read_bytes())["tables"]["tasks"])


@pytest.fixture
async def binned_apart(home, service):
    """The logs of a parent and its subagent, each of which has an entry of its own."""
    write_session(home, "kept", prompt("Hello"))
    parent = write_session(home, "parent", prompt("Hello"))
    child = write_session(home, "child", prompt("Count"), owner="parent")
    for session in ("child", "parent"):
        await service.call("moveToBin", sessionId=session)
    return parent, child


async def test_an_unforced_archive_spares_a_reminder_that_was_just_set(home, service, monkeypatch):
    async def plan_and_remind(*arguments):
        planned = await plan(*arguments)
        await asyncio.to_thread(remind, home, "busy")
        return planned

    write_session(home, "busy", prompt("Hello"))
    plan = Archive.plan
    monkeypatch.setattr(Archive, "plan", plan_and_remind)
    (failed,) = (await run_job(service, "archive", ["busy"]))["failed"]
    assert (failed["code"], reminders(home)) == ("session/running-work", ["r1"])


async def test_a_restore_outlasts_a_failed_read(home, service, monkeypatch):
    def listdir_or_fail(path):
        if os.path.basename(path) == "back" and log.exists():
            raise OSError(errno.EMFILE, "Too many open files")
        return listdir(path)

    write_session(home, "kept", prompt("Hello"))
    log, listdir = write_session(home, "back", prompt("Hello")), os.listdir
    remind(home, "back")
    await service.call("moveToBin", sessionId="back")
    monkeypatch.setattr(os, "listdir", listdir_or_fail)
    answer = await service.call("restore", sessionId="back")
    assert (answer["restored"], answer["warnings"], reminders(home)) == (["back"], [], ["r1"])


async def test_a_subagent_stays_binned_if_its_parent_does(binned_apart, service, monkeypatch):
    def move_or_fail(source, target):
        if Path(target).name == "parent":
            raise OSError(errno.EIO, "Input/output error")
        return move(source, target)

    (_, child), move = binned_apart, files.move
    monkeypatch.setattr(files, "move", move_or_fail)
    job = await run_job(service, "restore", ["parent", "child"])
    assert [each["code"] for each in job["failed"]] == ["home/disk-error", "bin/parent-missing"]
    assert (child.exists(), (await service.call("listBin"))["total"]) == (False, 2)


async def test_a_purge_needs_no_room(binned_apart, service, monkeypatch):
    def no_room(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(files, "write_json", no_room)
    assert (await service.call("purgeBin", sessionIds=["parent"]))["purged"] == ["parent", "child"]
    assert (await service.call("listBin"))["total"] == 0


async def test_the_bin_names_what_recovery_could_not_get_at(root, home, monkeypatch):
    def busy(_):
        raise HomeBusy

    write_session(home, "kept", prompt("Hello"))
    write_session(home, "halfway", prompt("Hello"))
    async with stopped_service(root) as service:
        entry = (await service.call("moveToBin", sessionId="halfway"))["entryId"]
    (path := home / "session-bridge/bin" / entry).rename(f"{path}.leaving")
    monkeypatch.setattr(WriterLock, "_lock", busy)
    async with stopped_service(root) as service:
        (warning,) = (await service.call("listBin"))["warnings"]
    assert (warning["code"], entry in warning["message"]) == ("session/unfinished", True)


async def test_only_a_delete_warns_of_uploads_that_are_held(home, service):
    write_session(home, "doomed", prompt("Look", write_image(home, b"picture")[1]))
    write_session(home, "other", prompt("Hello"))
    spoilt = write_session(home, "spoilt", prompt("Hello"))
    spoilt.write_bytes(spoilt.read_bytes() + b"garbage")
    assert (await run_job(service, "delete", ["doomed"]))["warnings"]
    for action in ("moveToBin", "restore"):
        assert (await run_job(service, action, ["other"]))["warnings"] == []


async def test_a_record_that_dsh_left_half_written_goes_with_its_session(home, service):
    write_session(home, "doomed", prompt("Hello"))
    (records := home / "storages/session_projcache/sessions").mkdir(parents=True)
    own, other = (records / f".{uuid.uuid4()}.tmp" for _ in range(2))
    for path, created_at in (own, CREATED_AT), (other, CREATED_AT + 1):
        path.write_text(f'{{"record": {{"identity": {{"createdAt": {created_at}, "cwd": "/pro')
    await service.call("delete", sessionId="doomed", allowUnarchived=True)
    assert list(records.iterdir()) == [other]


async def test_a_session_that_is_binned_before_it_was_indexed_keeps_its_title(home, service):
    await service.indexed()
    write_session(home, "young", title("Just begun"))
    await service.call("moveToBin", sessionId="young")
    assert [each["title"] for each in (await service.call("listBin"))["items"]] == ["Just begun"]
