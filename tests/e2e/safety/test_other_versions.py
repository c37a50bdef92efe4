"""Take each private member of DSH away from the adapter in turn."""

import re

import pytest

from tests.e2e.safety.traps import FOR_GOOD, outcome, quirk
from tests.rig.plugin import REPOSITORY
from tests.support.disk import eventually, files_holding, marks
from tests.support.service import refused, run_job

pytestmark = pytest.mark.asyncio(loop_scope="module")

# What is hidden, and the capabilities that `diagnose` then names.
HAS_ANOTHER_WAY = {
    "fiber._disposables": ["release"],
    "agents.detachEntered": ["detach"],
    "agents.store": ["detach"],
    "sessions.store": ["detach"],
    "workspaceRegistry.enqueueOperation": ["editRegistry"],
    "workspaceRegistry.setState": ["editRegistry"],
    "workspaceRegistry.requireState": ["editRegistry"],
    "workspaceRegistry.table": ["editRegistry"],
    "workspaceRegistry.headers": ["forget"],
    "workspaceRegistry.indexHeader": ["remember"],
    "sessionController.listState": ["announceAdded"],
    "sessionPersistence.root": [],
    "sessionPersistence.coldLogMemo": [],
    "schedule.delete": ["dropReminders"],
}
STOPS_EVERY_CHANGE = {
    "sessionPersistence.root sessionPersistence.locate": ["sessionsRoot"],
    "storage.backend": ["storagesRoot"],
}
REMOVING = ["removing", "removingOpenSessions", "removingWithReminders", "restoringReminders"]
ONLY_FOR_REMINDERS = ["dropRemindersUntold", "putReminders"]


@pytest.fixture
def hide(host):
    async def hide(members, missing, off=()):
        await quirk(host, "hide", members.split())
        diagnosis = await host.call("diagnose")
        assert (diagnosis["missingCapabilities"], diagnosis["featuresOff"]) == (missing, [*off])

    return hide


async def test_every_capability_is_taken_away_in_this_file(host, hide):
    await hide("", [])
    source = (REPOSITORY / "tests/e2e/safety/test_other_versions.py").read_text()
    capabilities = set((await host.call("diagnose"))["capabilities"]) - {"login"}  # in versions/
    assert capabilities <= set(re.findall(r'"(\w+)"', source))


@pytest.mark.parametrize("member", HAS_ANOTHER_WAY)
async def test_everything_still_works_without(host, workspace, new_subject, hide, member):
    await host.create_session(workspace)
    subject = await new_subject(working=True)
    await host.create_session(workspace)
    await hide(member, HAS_ANOTHER_WAY[member])
    before = marks(host.home)
    await host.call("moveToBin", sessionId=subject.id, force=True)
    assert await subject.state(host) == "binned"
    await host.call("restore", sessionId=subject.id)
    assert (await subject.state(host), marks(host.home)) == ("whole", before)
    await host.prompt(subject.id, "Carry on")
    await host.call("delete", sessionId=subject.id, **FOR_GOOD)
    assert await subject.state(host) == "gone"
    assert member in await quirk(host, "missed")


async def test_every_change_is_refused_without_what_it_needs(host, new_subject, hide):
    await hide("", [])
    subject = await new_subject()
    for members, missing in STOPS_EVERY_CHANGE.items():
        await hide(members, missing, ["changing", *REMOVING, "freeingUploads"])
        with refused("host/unsupported"):
            await host.call("delete", sessionId=subject.id, **FOR_GOOD)
        with refused("host/unsupported"):
            await host.call("cleanupJunk")
        assert (await host.call("probe", sessionId=subject.id))["exists"]
        assert await subject.state(host) == "whole"


async def test_only_removals_need_the_cache_records(host, workspace, new_subject, hide):
    await hide("", [])
    subject, other = await new_subject(), await host.create_session(workspace)
    await hide("storageDomain.get", ["editRecords", *ONLY_FOR_REMINDERS, "pauseWrites"], REMOVING)
    with refused("host/unsupported"):
        await host.call("delete", sessionId=subject.id, **FOR_GOOD)
    assert (await run_job(host, "archive", [other]))["succeeded"] == [other]
    assert await subject.state(host) == "whole"


async def test_only_a_session_with_reminders_needs_a_way_to_drop_them(
    host, workspace, new_subject, hide
):
    await hide("", [])
    subject, other = await new_subject(), await host.create_session(workspace)
    off = ["removingWithReminders", "restoringReminders"]
    await hide("schedule.delete schedule.serialize", ["dropReminders", *ONLY_FOR_REMINDERS], off)
    with refused("host/unsupported"):
        await host.call("delete", sessionId=subject.id, **FOR_GOOD)
    assert (await host.call("delete", sessionId=other, **FOR_GOOD))["deleted"]
    assert await subject.state(host) == "whole"


async def test_an_open_session_is_kept_if_dsh_cannot_be_made_to_let_go(host, new_subject, hide):
    await hide("", [])
    cold, subject = await new_subject(), await new_subject()
    await host.call("moveToBin", sessionId=cold.id)
    await host.call("restore", sessionId=cold.id)
    await hide(
        "fiber._disposables agents.detachEntered", ["release", "detach"], ["removingOpenSessions"]
    )
    with refused("session/attached"):
        await host.call("delete", sessionId=subject.id, **FOR_GOOD)
    await host.call("delete", sessionId=cold.id, **FOR_GOOD)
    assert (await subject.state(host), await cold.state(host)) == ("whole", "gone")


@pytest.mark.parametrize("member", ["schedule.emitChanged", "schedule.runtime"])
async def test_no_reminder_is_taken_that_could_not_be_given_back(
    host, workspace, new_subject, hide, member
):
    await hide(member, ONLY_FOR_REMINDERS, ["restoringReminders"])
    idle, working = await new_subject(), await new_subject(working=True)
    assert [
        await outcome(host.call("moveToBin", sessionId=idle.id)),
        await outcome(host.call("delete", sessionId=working.id, force=True, **FOR_GOOD)),
        await outcome(host.call("moveToBin", sessionId=await host.create_session(workspace))),
        await outcome(host.call("delete", sessionId=idle.id, **FOR_GOOD)),
    ] == ["host/unsupported", "host/unsupported", "ok", "ok"]
    assert (await idle.state(host), await working.state(host)) == ("gone", "whole")


async def test_attachments_wait_while_unsent_uploads_cannot_be_seen(host, new_subject, hide):
    subject = await new_subject()
    await hide("fileUploads.stagedFiles", ["unsentUploads"], ["freeingUploads"])
    blobs = files_holding(subject.word, host.home / "attachments")
    deleted = await host.call("delete", sessionId=subject.id, **FOR_GOOD)
    problems = await eventually(lambda: _problems(host))
    assert (deleted["deleted"], problems) == (True, ["host/unsupported"])
    assert sorted(files_holding(subject.word, host.home)) == sorted(blobs)
    await hide("", [])
    await new_subject()  # whatever DSH does next is the cue for another try
    assert await subject.state(host) == "gone"


async def _problems(host):
    return [each["code"] for each in (await host.call("diagnose"))["problems"]]
