"""A tool call whose service hangs or dies."""

import asyncio

from tests.e2e.adapter.steps import is_gone, is_stored, service_process
from tests.e2e.agent.steps import Turn, sessions
from tests.rig.plugin import running_bridge, wait_until_live
from tests.support.disk import eventually


async def test_stop_ends_a_turn_whose_service_is_frozen(root, home):
    async with running_bridge(root) as host:
        (caller,) = await sessions(host)
        (service := service_process(home)).suspend()
        try:
            turn = await Turn(host, "session_find").begin(caller)
            await asyncio.sleep(2)  # for the call to reach the service
            await host.rpc("session/cancel", request={"sessionId": caller})
            await turn.ended()
        finally:
            service.resume()
        assert is_stored(host, caller)


async def test_a_yes_to_a_service_that_has_restarted_says_so(root, home):
    async with running_bridge(root) as host:
        caller, kept = await sessions(host, "Kept")
        turn = await Turn(host, "session_delete", sessionIds=[kept]).begin(caller)
        asked = await turn.question()
        (service := service_process(home)).kill()
        await eventually(lambda: is_gone(service))
        await wait_until_live(host)
        await host.answer(asked, "allowed-once")
        assert "tool/question-lost" in await turn.result()
        assert is_stored(host, kept)
