"""`session_delete` on the real DSH."""

import json

import pytest

from bridge.usecases.agent_questions import NO, YES
from tests.e2e.adapter.steps import is_stored
from tests.e2e.agent.steps import FULL_ACCESS, Turn, choosing, keep_busy, sessions, unasked
from tests.support.disk import eventually

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def deleting(host, caller, *ids, **options):
    return await Turn(host, "session_delete", sessionIds=ids, **options).begin(caller)


async def binned(host):
    return {each["sessionId"]: each["deletedBy"] for each in (await host.call("listBin"))["items"]}


@pytest.mark.parametrize("mode", ["read-only", "workspace-write"])
async def test_an_approved_call_moves_sessions_to_the_bin(host, mode):
    caller, *ids = await sessions(host, "Old test", "旧的测试", mode=mode)
    turn = await deleting(host, caller, *ids)
    asked = await turn.question()
    assert asked["event"] == "approval/request" and all(is_stored(host, each) for each in ids)
    await host.answer(asked, "allowed-once")

    assert sorted(json.loads(await turn.result())["movedToBin"]) == sorted(ids)
    assert [(await binned(host))[each] for each in ids] == ["agent", "agent"]
    assert not set(ids) & set(await host.sessions())
    shown = asked["request"]["displayReason"]
    assert all(word in shown["en"] for word in ("“Old test”", "“旧的测试”", "KB", "can be undone"))
    assert all(word in shown["zh"] for word in ("“Old test”", "2 个会话", "可以撤销"))


async def test_an_approved_permanent_call_erases(host):
    caller, doomed = await sessions(host, "Doomed")
    turn = await deleting(host, caller, doomed, permanent=True)
    asked = await turn.question()
    await host.answer(asked, "allowed-once")
    assert json.loads(await turn.result()) == {"deletedPermanently": [doomed]}
    assert "cannot be undone" in asked["request"]["reason"]
    assert not is_stored(host, doomed) and doomed not in await binned(host)


async def test_a_rejected_call_deletes_nothing(host):
    caller, kept = await sessions(host, "Kept")
    turn = await deleting(host, caller, kept)
    await host.answer(await turn.question(), "rejected")
    assert "tool/declined" in await turn.result()
    assert is_stored(host, kept)


@pytest.mark.parametrize("mode", [None, FULL_ACCESS])
async def test_a_call_that_is_cancelled_while_it_asks_deletes_nothing(host, mode):
    caller, kept = await sessions(host, "Kept", mode=mode)
    turn = await deleting(host, caller, kept, permanent=True)
    await turn.question()
    await host.rpc("session/cancel", request={"sessionId": caller})
    await turn.ended()
    assert kept in await unasked(host, caller, "session_find")
    assert is_stored(host, kept)


async def test_a_yes_does_not_cover_a_subagent_that_came_after_the_question(host):
    caller, growing = await sessions(host, "Growing")
    turn = await deleting(host, caller, growing, force=True)
    asked = await turn.question()
    await (await Turn(host, "session_find").begin_in_subagent(growing)).result()
    await host.answer(asked, "allowed-once")
    assert "session/plan-changed" in await turn.result()
    assert is_stored(host, growing)


async def test_under_full_access_a_move_to_the_bin_just_happens(host):
    caller, old = await sessions(host, "Old", mode=FULL_ACCESS)
    assert old in await unasked(host, caller, "session_delete", sessionIds=[old])
    assert old in await binned(host)


@pytest.mark.parametrize(
    ("answer", "goes"),
    [(choosing(YES), True), (choosing(NO), False), (choosing(YES, custom="but wait"), False)],
)
async def test_under_full_access_a_permanent_call_asks(host, answer, goes):
    caller, old = await sessions(host, "Old", mode=FULL_ACCESS)
    turn = await deleting(host, caller, old, permanent=True)
    asked = await turn.question()
    assert asked["event"] == "user-questions/request"
    await host.answer(asked, answer)
    assert ("deletedPermanently" if goes else "tool/declined") in await turn.result()
    assert is_stored(host, old) != goes


@pytest.mark.parametrize(("mode", "yes"), [(None, "allowed-once"), (FULL_ACCESS, choosing(YES))])
async def test_running_work_is_stopped_only_with_force_and_a_yes(host, mode, yes):
    caller, busy = await sessions(host, "Busy", mode=mode)
    await keep_busy(host, busy)
    refusal = await unasked(host, caller, "session_delete", sessionIds=[busy])
    assert "session/running-work" in refusal
    turn = await deleting(host, caller, busy, force=True)
    asked = await turn.question()
    assert "Running work will be stopped" in json.dumps(asked["request"])
    assert (await host.call("probe", sessionId=busy))["state"] == "running"
    await host.answer(asked, yes)
    assert json.loads(await turn.result()) == {"movedToBin": [busy]}


@pytest.mark.parametrize("mode", [None, FULL_ACCESS])
async def test_a_call_that_names_its_own_session_deletes_nothing(host, mode):
    caller, other = await sessions(host, "Other", mode=mode)
    arguments = {"sessionIds": [other, caller], "force": True}
    assert "session/self" in await unasked(host, caller, "session_delete", **arguments)
    assert is_stored(host, caller) and is_stored(host, other)


@pytest.mark.parametrize("mode", [None, FULL_ACCESS])
async def test_a_subagent_may_delete_neither_its_ancestor_nor_another(host, mode):
    parent, other = await sessions(host, "Other", mode=mode)
    for target, code in ((parent, "session/self"), (other, "tool/cannot-ask")):
        turn = await Turn(host, "session_delete", sessionIds=[target]).begin_in_subagent(parent)
        assert code in await turn.result()
        assert is_stored(host, target) and not turn.was_asked


async def test_bad_arguments_are_explained_and_delete_nothing(host):
    caller, kept = await sessions(host, "Kept", mode=FULL_ACCESS)
    posing = {"sessionId": kept, "subagent": False}
    for arguments, explanation in (
        ({}, "sessionIds"),
        ({"sessionIds": kept}, "Expected `array`"),
        ({"sessionIds": []}, "length >= 1"),
        ({"sessionIds": [kept], "permanent": "false"}, "Expected `bool`"),
        ({"sessionIds": [caller], "caller": posing}, "unknown field `caller`"),
        ({"sessionIds": [kept, kept[:16]]}, "session_find gives whole ids"),
        ({"sessionIds": ["../.."]}, "session/not-found"),
    ):
        assert explanation in await unasked(host, caller, "session_delete", **arguments)
    assert is_stored(host, kept)


async def test_a_setting_takes_the_tools_away_and_gives_them_back(host):
    caller, kept = await sessions(host, "Kept")

    async def offered():
        await host.prompt(caller, "Hello")
        latest = next(each for each in reversed(host.model.requests) if each.get("tools"))
        return {each["name"] for each in latest["tools"]} & {"session_find", "session_delete"}

    async def are_gone():
        return not await offered()

    turn = await deleting(host, caller, kept)
    asked = await turn.question()
    await host.call("setSettings", agentTools=False)
    try:
        await host.answer(asked, "allowed-once")
        assert "tool/disabled" in await turn.result()
        await eventually(are_gone)
    finally:
        await host.call("setSettings", agentTools=True)
    assert len(await eventually(offered)) == 2
    assert is_stored(host, kept)
