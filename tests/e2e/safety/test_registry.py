"""A batch changes several workspaces in one write of DSH's registry."""

import json

import pytest

from tests.e2e.safety.traps import members, quirk
from tests.support.disk import eventually, marks
from tests.support.service import run_job

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def sessions_in_three_workspaces(host, name):
    """One to remove and one to keep in each."""
    workspaces = [await host.create_workspace(f"{name}{number}") for number in range(3)]
    ids = [await host.create_session(each) for each in workspaces * 2]
    for each in ids:
        await host.prompt(each, "Hello")
    return ids[:3], ids[3:]


@pytest.mark.parametrize("hidden", [[], ["workspaceRegistry.table.emitPut"]])
async def test_the_file_and_every_page_agree(host, hidden):
    going, staying = await sessions_in_three_workspaces(host, f"hiding{len(hidden)}-")
    await quirk(host, "hide", hidden)
    before = marks(host.home)
    async with host.stream("workspace/follow") as open_page:
        assert (await run_job(host, "moveToBin", going))["failed"] == []
        await eventually(lambda: all(each in json.dumps(open_page.items[1:]) for each in staying))
    await host.archive(staying[0])  # DSH writes the file again, from its own memory
    for shown in (json.dumps(open_page.items[1:]), await members(host), str(marks(host.home))):
        assert [each for each in going + staying if each in shown] == staying
    assert (await run_job(host, "restore", going))["failed"] == []
    assert marks(host.home)["workspaces"] == before["workspaces"]


async def test_a_write_that_fails_changes_nothing_in_dsh_until_it_is_tried_again(host):
    going, staying = await sessions_in_three_workspaces(host, "failing")
    await quirk(host, "hide", [])
    await quirk(host, "failWrites", True)
    before = marks(host.home)["workspaces"]
    failed = (await run_job(host, "moveToBin", going))["failed"]
    assert {each["code"] for each in failed} == {"session/unfinished"}
    await host.archive(staying[0])
    assert marks(host.home)["workspaces"] == before
    await quirk(host, "failWrites", False)
    await eventually(lambda: not any(each in str(marks(host.home)) for each in going))
