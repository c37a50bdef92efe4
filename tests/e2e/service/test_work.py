"""Terminals with a running command, and queued prompts, are work: nobody loses them unasked."""

import asyncio
import json

import psutil
import pytest

from tests.rig.model import Hang
from tests.rig.plugin import running_bridge
from tests.support.disk import eventually, files_holding
from tests.support.service import refused, run_job
from tests.support.systems import WINDOWS


async def type_in_terminal(host, session, text):
    opening = {"type": "open", "streamId": "a", "endpoint": "terminal/attach"}
    async with host.http.ws_connect("/api/remote.mux") as socket:
        await socket.send_json(opening | {"payload": {"args": {"agentId": session, "id": "t"}}})
        await socket.receive()
        keys = {"type": "write", "sequence": 1, "data": text}
        await socket.send_json({"type": "item", "streamId": "a", "value": keys})
        while (await socket.receive_json())["value"]["type"] != "ack":
            pass


@pytest.mark.skipif(WINDOWS, reason="the command is a POSIX shell's")
async def test_a_terminal_is_work_while_it_runs_a_command(root):
    def sleepers():
        return [n for n in psutil.Process(host.process.pid).children(True) if n.name() == "sleep"]

    async def is_idle():
        return not (await host.call("probe", sessionId=session))["terminals"]

    async with running_bridge(root) as host:
        session = await host.create_session(await host.create_workspace())
        await host.prompt(session, "Hello")
        size = {"id": "t", "cols": 80, "rows": 24}
        await host.rpc("terminal/create", agentId=session, request=size)
        await eventually(is_idle)
        unseen = (await host.call("probe", sessionId=session))["fingerprint"]
        await type_in_terminal(host, session, "sleep 300\r")
        (sleeper,) = await eventually(sleepers)
        probed = await host.call("probe", sessionId=session)
        assert (len(probed["terminals"]), probed["confirmBin"]) == (1, True)
        with refused("session/running-work") as refusal:
            await host.call("moveToBin", sessionId=session)
        with refused("session/plan-changed"):
            await host.call("moveToBin", sessionId=session, force=True, fingerprint=unseen)
        assert (refusal.value.details["work"], sleeper.is_running()) == (["terminal"], True)
        agreed = {"force": True, "fingerprint": probed["fingerprint"]}
        assert (await host.call("moveToBin", sessionId=session, **agreed))["moved"]
        await eventually(lambda: not sleepers())


@pytest.mark.parametrize("is_answering", [True, False])
async def test_a_queued_prompt_is_named_and_comes_back(root, is_answering):
    async def queue():
        async with host.stream("session/follow", request={"address": address}):
            await host.rpc("session/rename", request={"sessionId": session, "title": "Awake"})
            return (await host.call("probe", sessionId=session))["queuedPrompts"]

    async with running_bridge(root) as host:
        session = await host.create_session(await host.create_workspace())
        address = {"kind": "session", "sessionId": session}
        host.model.script("#slow", hang := Hang())
        await host.prompt(session, "#slow", wait=False)
        await asyncio.wait_for(hang.reached.wait(), 30)
        await host.prompt(session, "And then quince", wait=False)
        if not is_answering:
            since = len(host.events.items)
            await host.rpc("session/cancel", request={"sessionId": session})
            await host.event("api-session/status", session, False, since=since)
        assert await queue() == ["And then quince"]
        with refused("session/running-work"):
            await host.call("moveToBin", sessionId=session)
        await host.call("moveToBin", sessionId=session, force=True)
        await host.call("restore", sessionId=session)
        assert await queue() == ["And then quince"]
        assert not any("quince" in json.dumps(each) for each in host.model.requests)
        assert (await run_job(host, "delete", [session], force=True))["succeeded"] == [session]
        await eventually(lambda: not files_holding("quince", host.home))
