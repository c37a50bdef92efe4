"""Other clients, and other things that DSH does, in the middle of a removal."""

import asyncio
import json
import os
import sys
from collections import Counter
from contextlib import asynccontextmanager

import aiohttp
import pytest

from tests.e2e.safety.traps import FOR_GOOD, outcome, paused_at, quirk
from tests.rig.host import running_host
from tests.rig.model import Call
from tests.rig.plugin import REPOSITORY, running_bridge
from tests.support.disk import eventually, files_holding, marks
from tests.support.service import refused

pytestmark = pytest.mark.asyncio(loop_scope="module")

STEPS = ["gate", "flush", "release", "rename folder", "rename entry", "announceRemoved"]


async def command(host, *words):
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "bridge", *words, "--json", "--home", host.home),
        cwd=REPOSITORY,
        stdout=asyncio.subprocess.PIPE,
    )
    return json.loads((await process.communicate())[0])


@asynccontextmanager
async def script(host):
    """A caller on the service's own port, which gives whole envelopes."""
    door = (await command(host, "cookie"))["value"]
    options = {"headers": {"Cookie": door["cookie"]}, "connector": aiohttp.TCPConnector(limit=0)}
    async with aiohttp.ClientSession(door["url"], **options) as http:

        async def call(method, **body):
            return await (await http.post(f"/api/session-maintenance/{method}", json=body)).json()

        yield call


@pytest.mark.parametrize("step", STEPS)
async def test_a_prompt_during_a_removal_is_refused_or_keeps_the_session(host, new_subject, step):
    subject = await new_subject()
    async with paused_at(host, step, host.call("moveToBin", sessionId=subject.id)) as removal:
        since = len(host.events.items)
        sent = await outcome(host.prompt(subject.id, "Wait!", wait=False))
        if sent == "ok" and step in STEPS[:1]:
            await host.event("api-session/status", subject.id, False, since=since)
    removed, state = await removal, await subject.state(host)
    print(step, sent, removed, state)
    if sent == "ok":
        assert removed in ("session/prompt-arrived", "session/running-work")
    assert state == ("binned" if removed == "ok" else "whole")
    assert removed == "ok" or sent == "ok"


@pytest.mark.parametrize("step", STEPS)
async def test_a_fork_during_a_delete_fails_or_keeps_its_attachments(host, new_subject, step):
    subject = await new_subject()
    deleting = host.call("delete", sessionId=subject.id, **FOR_GOOD)
    async with paused_at(host, step, deleting) as removal:
        forked = await outcome(forking := asyncio.create_task(host.fork(subject.id)))
    print(step, forked, await removal)
    assert await removal == "ok"
    if forked == "ok":
        await _require_a_whole_fork(host, subject, forking.result())
    assert await subject.state(host) == "gone"


async def test_a_fork_that_has_read_its_source_keeps_its_attachments(host, new_subject):
    subject = await new_subject()
    await quirk(host, "hold", "create")
    forking = asyncio.create_task(host.fork(subject.id))
    await eventually(lambda: quirk(host, "waiting"))
    await host.call("delete", sessionId=subject.id, **FOR_GOOD)
    await quirk(host, "letGo", "create")
    await _require_a_whole_fork(host, subject, await forking)
    assert await subject.state(host) == "gone"


async def _require_a_whole_fork(host, subject, fork):
    await eventually(lambda: not os.listdir(host.home / "session-bridge/pending"))
    assert files_holding(subject.word, host.home / "attachments/v1")
    await host.prompt(fork, "Carry on")
    await host.call("delete", sessionId=fork, **FOR_GOOD)


@pytest.mark.parametrize("step", STEPS)
async def test_an_upload_during_a_delete_leaves_no_part_of_the_session(host, new_subject, step):
    subject = await new_subject()
    deleting = host.call("delete", sessionId=subject.id, **FOR_GOOD)
    async with paused_at(host, step, deleting) as removal:
        uploaded = await outcome(host.upload(subject.id, "late.txt", f"{subject.word}!".encode()))
    print(step, uploaded, await removal)
    if uploaded != "ok":  # DSH can refuse it after storing it, and then nothing says whose it was
        await host.call("setSettings", attachmentGraceHours=0)
        await host.call("cleanupJunk", attachments=True)
    assert (await removal, await subject.state(host)) == ("ok", "gone")


async def test_the_page_a_script_the_cli_and_an_agent_remove_each_session_once(host, workspace):
    ids = [await host.create_session(workspace) for _ in range(12)]
    agent = await host.create_session(workspace)
    host.model.script("#tidy", Call("session_delete", {"sessionIds": ids[4:]}))
    since = len(host.events.items)
    await host.prompt(agent, "#tidy", wait=False)
    question = await host.event("approval/request", since=since)

    async def one_by_one(call, order):
        await eventually(lambda: os.listdir(host.home / "session-bridge/grants")[1:] or cli.done())
        return [await call("moveToBin", sessionId=each) for each in order]

    async with script(host) as call:
        cli = asyncio.create_task(command(host, "delete", *ids[:8], "--yes"))
        page = asyncio.create_task(one_by_one(host.call, ids))
        scripted = asyncio.create_task(one_by_one(call, ids[::-1]))
        await eventually(lambda: list(host.home.glob(f"session-bridge/bin/*/sessions/*/{ids[0]}")))
        await host.answer(question, "allowed-once")
        await asyncio.gather(cli, page, scripted)
    await host.event("api-session/status", agent, False, since=since)
    items = [n for n in (await host.call("listBin"))["items"] if n["sessionId"] in ids]
    by = Counter(each["deletedBy"] for each in items)
    print(by, cli.result(), host.model.tool_results())
    assert sorted(each["sessionId"] for each in items) == sorted(ids)
    assert sum(each["moved"] for each in page.result()) == by["page"]
    assert sum(each["value"]["moved"] for each in scripted.result()) == by["script"]
    assert "service/internal" not in json.dumps([cli.result(), host.model.tool_results()])
    assert not (await host.sessions()).keys() & ids


async def test_200_requests_at_once_add_up(host, new_subject):
    subjects = [await new_subject() for _ in range(3)]
    ids, doomed = [each.id for each in subjects[:2]], subjects[2].id
    kinds = [
        *((name, {"sessionId": n}) for name in ("moveToBin", "restore", "probe") for n in ids),
        ("delete", {"sessionId": doomed, **FOR_GOOD}),
        *((name, {}) for name in ("list", "scanJunk", "cleanupJunk")),
    ]
    requests, before = kinds * 20, marks(host.home)
    async with script(host) as call:
        answers = await asyncio.gather(*(call(name, **body) for name, body in requests))
    done = Counter(
        (name, body.get("sessionId"))
        for (name, body), answer in zip(requests, answers, strict=True)
        if any(map(answer.get("value", {}).get, ("moved", "restored", "deleted")))
    )
    print(Counter(each.get("error", {}).get("code") for each in answers), done.values())
    assert {each["error"]["code"] for each in answers if not each["ok"]} <= {"session/not-found"}
    assert (done["delete", doomed], await subjects[2].state(host)) == (1, "gone")
    for subject in subjects[:2]:
        in_bin = done["moveToBin", subject.id] - done["restore", subject.id]
        assert await subject.state(host) == {0: "whole", 1: "binned"}[in_bin]
        if in_bin:
            await host.call("restore", sessionId=subject.id)
    for order in (*before["workspaces"].values(), before["pinned"]):
        order.remove(doomed)
    assert marks(host.home) == before


async def test_a_second_dsh_with_our_plugin_stops_every_change_until_it_leaves(host, new_subject):
    subject, second_root = await new_subject(), host.root / "second"
    env = {"DSH_HOME": str(host.home)}
    async with running_bridge(second_root, install=False, env=env) as second:
        for each in (host, second):
            with refused("home/shared"):
                await each.call("delete", sessionId=subject.id, **FOR_GOOD)
            assert (await each.call("probe", sessionId=subject.id))["exists"]
        assert await subject.state(host) == "whole"
    await host.call("delete", sessionId=subject.id, **FOR_GOOD)
    assert await subject.state(host) == "gone"


async def test_a_second_dsh_without_our_plugin_keeps_its_session_and_its_uploads(host, new_subject):
    held, other = await new_subject(), await new_subject()
    await host.call("moveToBin", sessionId=held.id)
    await host.call("restore", sessionId=held.id)
    options = {
        "env": {"DSH_HOME": str(host.home)},
        "patch": [{"id": "session-bridge", "disabled": True}],
    }
    async with running_host(host.root / "second", **options) as second:
        unsent = await second.upload(held.id, "same.txt", other.word.encode())
        with refused("session/locked"):
            await host.call("delete", sessionId=held.id, force=True, **FOR_GOOD)
        assert await held.state(host) == "whole"
        await host.call("delete", sessionId=other.id, **FOR_GOOD)
        await eventually(lambda: _is_held_up(host))
        await second.prompt(held.id, "Here it is", unsent)
        assert files_holding(other.word, host.home / "attachments/v1")


async def _is_held_up(host):
    return "home/shared" in [each["code"] for each in (await host.call("diagnose"))["problems"]]
