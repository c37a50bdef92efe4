"""A DSH that does not answer, will not stop a session, writes things back or has no room."""

import asyncio
import json
import os
import shutil

import pytest

from tests.e2e.safety.traps import (
    FOR_GOOD,
    Subject,
    Trap,
    outcome,
    paused_at,
    quirk,
    recovered,
    reminders_of,
    trapped_bridge,
)
from tests.rig.model import Call
from tests.rig.plugin import running_bridge
from tests.safety.disks import fill, room, small_disk
from tests.support.disk import eventually, marks
from tests.support.service import refused

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.fixture(scope="module")
def stop_ms():
    return 4000


@pytest.mark.parametrize(
    ("call", "times", "answer", "state"),
    [
        ("gate", 1, "host/unavailable", "whole"),
        ("stop", 1, "host/unavailable", "whole"),
        ("release", 1, "host/unavailable", "whole"),
        ("editRegistry", 1, "ok", "gone"),
        ("editRegistry", 3, "session/unfinished", "gone"),
    ],
)
async def test_a_call_that_is_never_answered_ends_in_one_state_or_the_other(
    host, new_subject, call, times, answer, state
):
    subject = await new_subject(working=True)
    trap = Trap(host, "swallow", at=call, times=times)
    assert (
        await outcome(host.call("delete", sessionId=subject.id, force=True, **FOR_GOOD)) == answer
    )
    await recovered(host)
    assert trap.remove() == call
    assert await subject.state(host) == state


@pytest.mark.parametrize("method", ["delete", "moveToBin"])
async def test_a_session_that_will_not_stop_is_kept_as_it_was(host, new_subject, method):
    subject = await new_subject()
    body = {"sessionId": subject.id, "force": True} | (FOR_GOOD if method == "delete" else {})
    await quirk(host, "hold", "tool")
    host.model.script(f"#dig-{method}", Call("stubborn"))
    await host.prompt(subject.id, f"#dig-{method}", wait=False)
    await eventually(lambda: quirk(host, "waiting"))
    before = marks(host.home)
    with refused("session/stop-timeout") as refusal:
        await host.call(method, **body)
    assert refusal.value.details["running"] == ["turn"]
    assert (await subject.state(host), marks(host.home)) == ("whole", before)

    since = len(host.events.items)
    await quirk(host, "letGo", "tool")
    await host.event("api-session/status", subject.id, False, since=since)
    await host.prompt(subject.id, "Is the gate open?")
    assert any("Is the gate open?" in json.dumps(each) for each in host.model.requests[-3:])
    await host.call(method, **body)
    assert await subject.state(host) != "whole"


async def test_a_dead_service_leaves_no_gate_behind(host, new_subject):
    subject, trap = await new_subject(), Trap(host, "kill", at="flush")
    with refused("service/unavailable"):
        await host.call("delete", sessionId=subject.id, **FOR_GOOD)
    trap.remove()
    await recovered(host)
    await host.prompt(subject.id, "Anybody there?")
    assert any("Anybody there?" in json.dumps(each) for each in host.model.requests[-3:])


async def test_a_log_and_a_mark_that_are_written_back_are_removed_and_reported(host, new_subject):
    subject = await new_subject()
    folder = host.session_dir(subject.id)
    deleting = asyncio.create_task(host.call("delete", sessionId=subject.id, **FOR_GOOD))
    async with paused_at(host, "rename entry", deleting):
        (moved,) = host.home.glob(f"session-bridge/bin/*/sessions/*/{subject.id}")
        shutil.copytree(moved, folder)
    answers = [await deleting]
    assert await subject.state(host) == "gone"

    subject = await new_subject()
    deleting = asyncio.create_task(host.call("delete", sessionId=subject.id, **FOR_GOOD))
    async with paused_at(host, "editRegistry", deleting):
        await eventually(lambda: subject.id not in marks(host.home)["pinned"])
        await host.archive(subject.id, stop=True)  # as a second window could, with its row still up
    answers.append(await deleting)
    assert await subject.state(host) == "gone"
    assert subject.id not in marks(host.home)["archived"]
    for answer in answers:
        assert answer["resurrected"]
        assert [each["code"] for each in answer["warnings"]] == ["session/written-back"]


async def test_a_cache_record_that_lands_after_the_answer_is_removed(host, new_subject):
    subject = await new_subject()
    path = host.home / f"storages/session_projcache/sessions/{subject.id}.json"
    record = path.read_bytes()
    await host.call("delete", sessionId=subject.id, **FOR_GOOD)
    path.write_bytes(record)
    await eventually(lambda: not path.exists())
    assert await subject.state(host) == "gone"


async def test_a_full_disk_is_freed_while_dsh_runs_on_it(root):
    with small_disk(root / "home", "ext4", 48) as disk:
        async with running_bridge(root) as host:
            workspace = await host.create_workspace()
            kept, first, second = [
                await Subject.make(host, workspace, f"word{number}x") for number in range(3)
            ]
            upload = await host.upload(first.id, "bulk.bin", os.urandom(6 << 20))
            await host.prompt(first.id, "Keep this", upload)
            await host.indexed()
            fill(disk)
            # DSH now has events that it cannot write.
            await outcome(host.prompt(first.id, os.urandom(20_000).hex(), wait=False))
            await asyncio.sleep(1.5)  # an index that cannot be written is dropped, which makes room
            fill(disk)
            assert await outcome(host.call("moveToBin", sessionId=kept.id)) != "ok"
            await host.call("delete", sessionId=first.id, force=True, **FOR_GOOD)
            assert await first.state(host) == "gone"
            assert room(disk) > 5 << 20

            fill(disk)
            await host.call("delete", sessionId=second.id, **FOR_GOOD)
            assert (await second.state(host), await kept.state(host)) == ("gone", "whole")


async def test_reminders_go_and_return_while_dsh_has_them_turned_off(root):
    async with trapped_bridge(root) as host:
        subject = await Subject.make(host, await host.create_workspace(), "wordx")
    async with trapped_bridge(root, patch=[{"id": "schedule", "disabled": True}]) as host:
        await host.call("moveToBin", sessionId=subject.id)
        assert reminders_of(host.home, subject.id) == {}
        await host.call("restore", sessionId=subject.id)
        assert await subject.state(host) == "whole"
        await host.call("delete", sessionId=subject.id, **FOR_GOOD)
        assert await subject.state(host) == "gone"
