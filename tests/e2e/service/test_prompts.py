"""What a person types beside the chat, and a failed turn, as the real DSH logs them."""

from aiohttp import web

from tests.e2e.agent.steps import Turn, sessions
from tests.rig.model import Hang
from tests.rig.plugin import running_bridge
from tests.support.disk import eventually


def refuse(_):
    raise web.HTTPUnauthorized(text='{"error":{"message":"The key has expired"}}')


async def test_goals_and_answers_are_prompts_once(root, monkeypatch):
    async with running_bridge(root) as host:
        (session,) = await sessions(host)

        async def run(line):
            await host.rpc("commands/execute", agentId=session, line=line, submittedAttachments=[])

        asking = Turn(host, "ask_user_question", questions=[{"id": "q", "question": "Which?"}])
        await asking.begin(session)
        answers = [{"id": "q", "selected": [], "custom": "The walnut"}]
        await host.answer(await asking.question(), {"answers": answers})
        await asking.ended()

        host.model.script("Port it", hang := Hang())
        await run("/goal edit Too soon")
        await run("/goal Port it")
        await eventually(hang.reached.is_set)
        await run("/goal edit Port it all")
        since = len(host.events.items)
        await run("/goal pause")
        await host.event("api-session/status", session, False, since=since)
        await run("/feedback Too slow")
        goal = await host.rpc("goals/get", agentId=session)
        ref = {"id": goal["id"], "revision": goal["revision"]}
        await host.rpc("goals/edit", agentId=session, ref=ref, request={"objective": "In the bar"})
        monkeypatch.setattr(host.model, "_next_step", refuse)
        await host.prompt(session, "Go on")

        await host.call("export", sessionIds=[session])  # DSH writes all that it holds
        parts = (await host.call("transcript", sessionId=session))["parts"]
        messages = (await host.call("preview", sessionId=session, wait=True))["messages"]
    prompts = [each["text"] for each in parts if each["kind"] == "prompts"]
    assert prompts == [each["text"] for each in messages if each["role"] == "user"]
    assert prompts[2:] == [
        *("The walnut", "/goal edit Too soon", "/goal Port it", "/goal edit Port it all"),
        *("Too slow", "/goal edit In the bar", "Go on"),
    ]
    assert parts[-1]["failed"] and "The key has expired" in parts[-1]["text"]
