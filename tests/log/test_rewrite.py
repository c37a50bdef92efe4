"""The rewrite on a home whose DSH is stopped, on every system."""

import asyncio
import itertools
import os
import shutil
from contextlib import ExitStack

import pytest

from bridge.dsh.lease import lease
from bridge.engine.plan import Consent
from bridge.log.event import Event
from bridge.operations.rewrite import Rewrite as Operation
from tests.support.disk import content_of, dsh_files, files_holding
from tests.support.logs import append, frame, prompt, title, write_session
from tests.support.rewriting import Rewrite, rewrite
from tests.support.service import stopped_service


@pytest.fixture
def logs(home):
    """Two generations of a session, and its subagent's log."""
    logs = [
        write_session(home, "s", prompt("quokka"), version=0),
        write_session(home, "s", prompt("quokka"), title("On quokka")),
        write_session(home, "child", prompt("quokka"), owner="s"),
    ]
    for log in logs:
        log.with_name("session.lock").touch()
    return logs


async def code_of(service, transform=iter):
    (change,) = await service.app.rewrite(["s"], transform, Consent("script"))
    assert not list(service.home.glob("session-bridge/bin/*"))
    return change.error and change.error.code


async def test_a_log_keeps_its_lines_time_and_mode_and_its_neighbours_stay(logs, home, service):
    def look():
        return [(content_of(log), log.stat().st_mtime_ns, log.stat().st_mode) for log in logs]

    def inodes(paths):
        return {path.stat().st_ino for path in paths}

    neighbours = [logs[0].with_name("notes.txt"), logs[0].with_name("session.lock")]
    neighbours[0].write_text("Somebody's own")
    logs[0].chmod(0o640)
    os.utime(logs[1], (1_000_000_000, 1_000_000_000))
    before, names, old, others = look(), dsh_files(home).keys(), inodes(logs), inodes(neighbours)
    assert await code_of(service) is None
    assert (look(), dsh_files(home).keys(), inodes(neighbours)) == (before, names, others)
    assert inodes(logs).isdisjoint(old)


async def test_the_old_words_leave_the_index_and_the_new_ones_are_found(logs, home, service):
    await service.indexed()
    assert files_holding("quokka", home / "session-bridge")
    await rewrite(service.app, Rewrite("s", "quokka", "numbat"))
    assert files_holding("quokka", home) == []
    await service.indexed()
    found = (await service.call("search", query="numbat"))["items"]
    assert {row["sessionId"]: row["title"] for row in found}["s"] == "On numbat"


async def test_a_plain_log_stays_plain(home, service):
    packed = write_session(home, "s", prompt("quokka"))
    (log := packed.with_suffix("")).write_bytes(content := content_of(packed))
    packed.unlink()
    await rewrite(service.app, Rewrite("s", "quokka", "numbat"))
    assert log.read_bytes() == content.replace(b"quokka", b"numbat")


@pytest.mark.parametrize(
    ("tail", "code"),
    [(frame(prompt("Cut"))[:-5], "log/torn"), (bytes(9), "log/not-rewritable")],
    ids=["torn", "zeros"],
)
async def test_bytes_that_are_no_line_keep_the_family_as_it_was(logs, home, service, tail, code):
    logs[2].write_bytes(logs[2].read_bytes() + tail)
    before = dsh_files(home)
    assert await code_of(service) == code
    assert await code_of(service, lambda events: itertools.islice(events, 1)) == code
    assert dsh_files(home) == before


def moved(events):
    yield Event.of(next(events).parse() | {"cwd": "/elsewhere"})
    yield from events


@pytest.mark.parametrize("transform", [moved, lambda events: itertools.islice(events, 1, None)])
async def test_a_result_that_dsh_could_not_list_is_not_used(logs, home, service, transform):
    before = dsh_files(home)
    assert await code_of(service, transform) == "log/not-rewritable"
    assert dsh_files(home) == before


@pytest.mark.parametrize("meddling", ["append", "lease"])
async def test_a_session_that_is_opened_before_the_swap_is_kept(
    logs, home, service, monkeypatch, meddling
):
    finish, expected = Operation.finish, {}

    async def meddle_and_finish(self, changes):
        with ExitStack() as stack:
            if meddling == "append":
                await asyncio.to_thread(append, logs[2], prompt("One more"))
            else:
                held = lease(self.home.folder_of("s", "/project"))
                await asyncio.to_thread(stack.enter_context, held)
            expected.update(await asyncio.to_thread(dsh_files, home))
            await finish(self, changes)
            await asyncio.to_thread(stack.close)

    monkeypatch.setattr(Operation, "finish", meddle_and_finish)
    assert await code_of(service) == "log/changed"
    assert dsh_files(home) == expected


async def test_an_unknown_session_is_refused(service):
    assert await code_of(service) == "session/not-found"


async def test_the_samples_come_through_in_every_generation(samples, root, home):
    shutil.copytree(samples / "home/sessions", home / "sessions", copy_function=shutil.copyfile)
    for folder in home.rglob("*/"):
        folder.chmod(0o700)
    before = {log: content_of(log) for log in home.glob("sessions/*/*/*")}
    async with stopped_service(root) as service:
        ids = {log.parent.name for log in before}
        changes = await service.app.rewrite(ids, iter, Consent("script"))
    assert [change.error for change in changes if change.error] == []
    assert {log: content_of(log) for log in before} == before
    assert all(n.read_bytes() != (samples / n.relative_to(root)).read_bytes() for n in before)
