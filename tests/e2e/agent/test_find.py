"""`session_find` on the real DSH."""

import json

import pytest

from tests.e2e.agent.steps import Turn, sessions, unasked

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_it_finds_the_other_sessions_of_the_workspace(host):
    await sessions(host, "Login test elsewhere")
    caller, login, chinese, notes = await sessions(host, "Login test", "登录测试", "Notes")
    await host.prompt(notes, "The walrus password")
    await host.archive(chinese)

    async def found(**arguments):
        answer = json.loads(await unasked(host, caller, "session_find", **arguments))
        return answer["total"], [each["sessionId"] for each in answer["sessions"]]

    assert await found() == await found(query=None, limit=None) == (3, [notes, chinese, login])
    assert await found(limit=1) == (3, [notes])
    assert await found(query="TEST login") == (1, [login])
    assert await found(query="登录") == await found(archived=True) == (1, [chinese])
    assert await found(archived=False, largerThanBytes=1) == (2, [notes, login])
    assert await found(olderThanDays=1) == await found(largerThanBytes=10**9) == (0, [])
    assert "request/invalid" in await unasked(host, caller, "session_find", limit=51)


async def test_it_searches_the_conversation_but_gives_none_of_it(host):
    caller, notes = await sessions(host, "Notes")
    await host.prompt(notes, "The walrus password")
    text = await unasked(host, caller, "session_find", query="walrus")
    (found,) = json.loads(text)["sessions"]
    assert (found["sessionId"], found["title"]) == (notes, "Notes")
    assert set(found) == {"sessionId", "title", "lastActive", "bytes", "totalBytes"}


async def test_a_subagent_sees_its_parents_workspace(host):
    parent, other = await sessions(host, "Other")
    turn = await Turn(host, "session_find").begin_in_subagent(parent)
    assert [each["sessionId"] for each in json.loads(await turn.result())["sessions"]] == [other]
