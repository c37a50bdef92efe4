"""After a rewrite the real DSH lists, forks and continues the session, with no restart."""

import itertools
import json

import aiohttp
import pytest

from bridge.contract.methods import COOKIE, PREFIX
from bridge.dsh.layout import Home
from bridge.dsh.lease import is_leased
from bridge.state.grants import grant
from bridge.state.services import other_services
from tests.e2e.safety.traps import Subject, Trap, outcome, recovered, trapped_bridge
from tests.rig.host import RpcError, running_host
from tests.rig.model import Say
from tests.support.disk import content_of, eventually, files_holding
from tests.support.rewriting import Rewrite, rewrite
from tests.support.service import refused, stopped_service

shared = pytest.mark.asyncio(loop_scope="module")


async def rewrite_in(host, **body):
    """Straight to the service, as the command goes: DSH passes on only the public methods."""
    home = Home.find(str(host.home))
    (service,) = other_services(home)
    async with (
        aiohttp.ClientSession(headers={"Cookie": f"{COOKIE}={grant(home)}"}) as http,
        http.post(f"{service.url}{PREFIX}rewrite", json=body) as reply,
    ):
        answer = await reply.json()
    if not answer["ok"]:
        raise RpcError(answer["error"])
    return answer["value"]


def log_of(host, session_id):
    return host.session_dir(session_id) / "session.v4.jsonl.zstd"


def title_in(row):
    return row["projections"]["values"]["title"]


async def history_of(host, session_id):
    """What the model is sent when the session carries on."""
    await host.prompt(session_id, question := f"And then? ({len(host.model.requests)})")
    sent = (json.dumps(each["messages"]) for each in host.model.requests if each.get("tools"))
    return next(each for each in sent if question in each)


async def assert_carries_on(host, session_id, word, title="Mock title"):
    assert title_in((await host.sessions())[session_id]) == title
    assert word in await history_of(host, await host.fork(session_id))
    history = await history_of(host, session_id)
    assert word in history
    return history


@shared
async def test_a_session_in_memory_and_a_cold_one_carry_on(host, new_subject):
    subject = await new_subject()
    logs = [log_of(host, each) for each in (subject.id, subject.child)]
    for is_cold in (False, True):
        assert is_leased(logs[0].parent) != is_cold
        before = {log: (content_of(log), log.stat()) for log in logs}
        since = len(host.events.items)
        assert await rewrite_in(host, sessionId=subject.id) == []
        for log, (content, info) in before.items():
            assert log.stat().st_ino != info.st_ino
            assert content_of(log).startswith(content)  # a release can add to it
            if is_cold:
                assert (content_of(log), log.stat().st_mtime_ns) == (content, info.st_mtime_ns)
        await assert_row_is_back(host, subject.id, since)
        assert await subject.state(host) == "whole"
    await assert_carries_on(host, subject.id, subject.word)


async def assert_row_is_back(host, session_id, since):
    def is_about_row(item):
        is_kind = item.get("event") in ("api-session/added", "api-session/removed")
        return is_kind and session_id in json.dumps(item["args"])[:100]

    await eventually(
        lambda: (
            [n["event"] for n in host.events.items[since:] if is_about_row(n)][-1:]
            == ["api-session/added"]
        )
    )


@shared
async def test_a_working_session_is_stopped_only_by_force_and_keeps_its_reminder(host, new_subject):
    subject = await new_subject(working=True)
    inode = log_of(host, subject.id).stat().st_ino
    with refused("session/running-work"):
        await rewrite_in(host, sessionId=subject.id)
    assert (await host.sessions())[subject.id]["running"]
    assert log_of(host, subject.id).stat().st_ino == inode
    await rewrite_in(host, sessionId=subject.id, force=True)
    assert log_of(host, subject.id).stat().st_ino != inode
    assert subject.reminders
    assert await subject.state(host) == "whole"
    await assert_carries_on(host, subject.id, f"#more-{subject.word}")


@shared
@pytest.mark.parametrize("is_cold", [False, True])
async def test_dsh_forgets_the_old_words(host, workspace, monkeypatch, is_cold):
    old, new = f"quokka{is_cold}", f"numbat{is_cold}"
    monkeypatch.setattr(host.model, "title", Say(f"On {old}"))
    session = await host.create_session(workspace)
    await host.prompt(session, f"Count each {old}")
    await eventually(lambda: f"On {old}".encode() in content_of(log_of(host, session)))
    if is_cold:
        await rewrite_in(host, sessionId=session)
        await (await host.http.get("/api/session.export", params={"sessionId": session})).read()
    await host.indexed()
    await rewrite_in(host, sessionId=session, old=old, new=new)
    await eventually(lambda: not files_holding(old, host.home))
    assert old not in await assert_carries_on(host, session, new, f"On {new}")


@shared
async def test_a_kill_at_any_step_in_which_dsh_takes_part_leaves_it_whole(host, new_subject):
    results = []
    for number in itertools.count():
        subject = await new_subject(working=True)
        logs = [log_of(host, each) for each in (subject.id, subject.child)]
        trap = Trap(host, "kill", skip=number)
        change = {"old": subject.word, "new": (new := f"bilby{number}x"), "force": True}
        answer = await outcome(rewrite_in(host, sessionId=subject.id, **change))
        step = trap.remove()
        await recovered(host)
        (is_new,) = {new.encode() in content_of(log) for log in logs}
        print(step, answer, is_new)
        gone = subject.word if is_new else new
        assert (
            files_holding(gone, *(log.parent for log in logs), host.home / "session-bridge") == []
        )
        assert await subject.state(host) == "whole"
        results.append(is_new)
        if not step:
            break
    assert answer == "ok"
    assert (results[0], results[-2], results[-1]) == (False, True, True)


async def test_a_session_that_was_rewritten_while_dsh_was_stopped_carries_on(root):
    async with trapped_bridge(root) as host:
        workspace = await host.create_workspace()
        same, altered = [await Subject.make(host, workspace, n) for n in ("wombat", "quokka")]
    content = content_of(log_of(host, same.id))
    async with stopped_service(root) as service:
        await rewrite(service.app, Rewrite(same.id))
        await rewrite(service.app, Rewrite(altered.id, "quokka", "numbat"))
    assert content_of(log_of(host, same.id)) == content
    async with running_host(root) as host:
        await assert_carries_on(host, same.id, "wombat")
        assert "quokka" not in await assert_carries_on(host, altered.id, "numbat")
