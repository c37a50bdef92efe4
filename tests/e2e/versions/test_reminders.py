"""Reminders in a version 2 store, which holds rows of both shapes."""

import hashlib
import json

import pytest

from tests.e2e.page.steps import is_stored, keep_busy
from tests.e2e.versions.steps import (
    THEN,
    activity,
    aimed_at,
    delete,
    hidden,
    id_of,
    new_session,
    new_word,
    plant,
    problems,
    reminder,
    stored,
    until_no_trace,
)
from tests.rig.model import Call
from tests.rig.plugin import running_bridge
from tests.rig.versions import dressed_as, order
from tests.support.disk import files_holding
from tests.support.service import stopped_service

pytestmark = pytest.mark.asyncio(loop_scope="module")

RECEIPT = {"scheduledAt": THEN, "deliveredAt": THEN, "messageId": "delivered"}


def old_rows(session, word):
    return [
        reminder(word, sessionId=session, status="active"),
        reminder(word, sessionId=session),
        reminder(word, sessionId=session, status="inactive", lastDelivery=RECEIPT),
    ]


async def new_rows(host, session, word):
    """As DSH writes them, with every field filled in."""
    target, times = aimed_at(session), {"createdAt": THEN, "updatedAt": THEN}
    rows = [
        reminder(word, target=target, **times),
        reminder(word, target=target, status="paused", **times),
        reminder(word, target=target, status="ended", lastDelivery=RECEIPT, **times),
        reminder(word, target=target, rrule=True),
        reminder(word, target={"kind": "new_once", "sessionId": session}),
    ]
    return [await order(host, "parseReminder", row=row) for row in rows]


def rows_that_only_name(session, owner):
    receipt = {**RECEIPT, "targetSessionId": session}
    names = {"lastDelivery": receipt, "pendingDelivery": {"targetSessionId": session}}
    return [
        reminder(target={"kind": "new", "create": {}}, involvedSessionIds=[session], **names),
        reminder(target=aimed_at(owner), involvedSessionIds=[session, owner], **names),
        reminder(target=aimed_at(owner), sessionId=session),
        reminder(target={"kind": "new"}, sessionId=session),
        reminder(sessionId=owner),
    ]


@pytest.mark.parametrize("working", [False, True])
async def test_a_delete_takes_its_own_rows_and_spares_the_rest(host, working):
    session, other, word = await new_session(host), await new_session(host), new_word()
    own = await plant(host, *old_rows(session, word), *await new_rows(host, session, word))
    spared = await plant(host, *rows_that_only_name(session, other))
    listed = (await host.call("probe", sessionId=session))["reminders"]
    assert (len(listed), sum(each["active"] for each in listed)) == (8, 5)
    if working:
        await keep_busy(host, session)
    await delete(host, session, force=working)
    assert stored(host, own | spared) == spared
    assert await activity(host, session) == []
    await until_no_trace(host, word)


@pytest.mark.parametrize("working", [False, True])
async def test_a_restore_gives_every_row_back_and_dsh_can_use_them(host, working):
    session, other, word = await new_session(host), await new_session(host), new_word()
    old = await plant(host, *old_rows(session, word))
    new = await plant(host, *await new_rows(host, session, word))
    if working:
        await keep_busy(host, session)
    await host.call("moveToBin", sessionId=session, force=working)
    assert stored(host, old | new) == {}

    await host.call("restore", sessionId=session)
    # DSH too writes an old row in the new shape, once it touches it.
    upgraded = {key: await order(host, "parseReminder", row=row) for key, row in old.items()}
    assert stored(host, old | new) == upgraded | new
    assert (await activity(host, session), await activity(host, other)) == (["schedule"], [])
    await order(host, "stop", sessionId=session)
    left = [row["status"] for row in stored(host, old | new).values()]
    assert sorted(left) == ["ended", "ended", "paused"]


async def test_edit_deletes_them_when_the_table_is_out_of_reach(host):
    session, other, word = await new_session(host), await new_session(host), new_word()
    own = await plant(host, *old_rows(session, word), *await new_rows(host, session, word))
    spared = await plant(host, *rows_that_only_name(session, other))
    async with hidden(host, "schedule.serialize"):
        await delete(host, session)
    assert stored(host, own | spared) == spared
    await until_no_trace(host, word)


async def test_dsh_reads_the_file_that_was_changed_while_it_was_stopped(root, version):
    async with running_bridge(root, **dressed_as(version)) as host:
        doomed, regretted = await new_session(host), await new_session(host)
        gone = await plant(host, *old_rows(doomed, "A"), *await new_rows(host, doomed, "A"))
        kept = await plant(host, *old_rows(regretted, "B"), *await new_rows(host, regretted, "B"))
        kept |= await plant(host, *rows_that_only_name(doomed, regretted))
    async with stopped_service(root) as service:
        await delete(service, doomed)
        await service.call("moveToBin", sessionId=regretted)
        await service.call("restore", sessionId=regretted)
    async with running_bridge(root, **dressed_as(version)) as host:
        assert stored(host, gone | kept) == kept
        assert [await activity(host, each) for each in (doomed, regretted)] == [[], ["schedule"]]


async def test_a_reminder_that_the_agent_set_goes_and_comes_back(host):
    session, word = await new_session(host), new_word()
    asked = {"title": word, "prompt": word, "after_seconds": 86_400}
    host.model.script(f"#{word}", Call("schedule_create", asked))
    await host.prompt(session, f"#{word}")
    (work,) = await order(host, "activity", sessionId=session)
    before = stored(host, [work["items"][0]["id"]])
    assert [row["target"] for row in before.values()] == [aimed_at(session)]
    await host.call("moveToBin", sessionId=session)
    assert stored(host, before) == {}
    await host.call("restore", sessionId=session)
    assert stored(host, before) == before


@pytest.mark.parametrize("fields", [{}, {"target": {"kind": "new_once"}}])
async def test_a_row_with_no_session_id_goes_with_the_session_that_it_made(host, fields):
    row = reminder(**fields)
    session = f"session-schedule-{hashlib.sha256(id_of(row).encode()).hexdigest()}"
    request = {"workspaceId": await host.create_workspace(), "sessionId": session}
    await host.rpc("session/create", request=request)
    await host.prompt(session, "Time to water the plants")
    rows = await plant(host, row)
    await delete(host, session)
    assert stored(host, rows) == {}


async def test_a_row_for_a_session_yet_to_be_made_is_no_junk(host):
    waiting = {"kind": "new_once", "sessionId": "session-not-made-yet"}
    rows = await plant(host, reminder(target=waiting), reminder(target={"kind": "new"}), reminder())
    cleaned = await host.call("cleanupJunk", orphans=True)
    assert (cleaned["failed"], stored(host, rows)) == ([], rows)


@pytest.mark.parametrize("working", [False, True])
async def test_a_deleted_reminder_leaves_its_title_in_no_other_log(host, working):
    session, other, word = await new_session(host), await new_session(host), new_word()
    row = reminder(word, target=aimed_at(session), involvedSessionIds=[other, session])
    rows = await plant(host, row)
    if working:
        await keep_busy(host, session)
    await delete(host, session, force=working)
    await order(host, "noticesSent")
    assert stored(host, rows) == {}
    assert files_holding(word, host.session_dir(other)) == []


@pytest.mark.parametrize(
    "fields",
    [{"target": {"kind": "team", "teamId": "a"}}, {"target": "everyone"}, {"target": {}}],
    ids=["kind", "type", "empty"],
)
async def test_a_row_of_an_unknown_shape_is_named_and_blocks_nobody(host, fields):
    session, word = await new_session(host), new_word()
    strange = reminder(word, status="active", **fields)
    own = await plant(host, reminder(target=aimed_at(session)))
    await order(host, "putUnparsedReminder", row=strange)
    try:
        (problem,) = await problems(host, "host/unknown-data")
        assert id_of(strange) in json.dumps(problem) and word not in json.dumps(problem)
        await host.call("moveToBin", sessionId=session)
        await host.call("restore", sessionId=session)
        await delete(host, session)
        await host.call("cleanupJunk")
        assert not is_stored(host, session)
        assert stored(host, [*own, id_of(strange)]) == {id_of(strange): strange}
    finally:
        await order(host, "dropReminder", id=id_of(strange))
    assert await problems(host, "host/unknown-data") == []
