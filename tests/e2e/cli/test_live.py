"""The command beside the real DSH."""

import asyncio
import json
import shlex
import sys
import tempfile
from pathlib import Path

import pytest

from tests.cli.command import PROGRAM, REPOSITORY, Command
from tests.e2e.adapter.steps import is_stored, new_session
from tests.e2e.agent.steps import keep_busy, unasked
from tests.rig.host import running_host
from tests.rig.plugin import running_bridge
from tests.support.disk import dsh_files, tree

off = asyncio.to_thread


async def test_changes_go_through_the_service_and_reach_open_pages(root, home):
    cli = Command(home)
    async with running_bridge(root) as host:
        idle, busy = await new_session(host), await new_session(host)
        await keep_busy(host, busy)
        await off(cli, "delete", idle, "--yes")
        await host.event("api-session/removed", idle)
        assert (await host.call("listBin"))["items"][0]["deletedBy"] == "cli"

        since = len(host.events.items)
        await off(cli, "bin", "restore", idle)
        added = await host.event("api-session/added", since=since)
        assert idle in json.dumps(added)

        assert await off(cli.refusal, "delete", busy, "--yes") == "session/running-work"
        both = ("delete", idle, busy, "--permanent", "--yes")
        assert "session/running-work" in (await off(cli, *both, status=1)).stderr
        assert (is_stored(host, idle), is_stored(host, busy)) == (False, True)
        await off(cli, "delete", busy, "--permanent", "--force", "--yes")
        assert await host.sessions() == {}

        checks = (await off(cli.value, "diagnose"))["installation"]
        passed = [each["name"] for each in checks if each["ok"]]
        assert passed == ["profile", "interpreter", "service", "channel", "DSH"]


async def test_a_dsh_without_the_plugin_allows_reading_only(truth, root, home):
    cli, session = Command(home), truth["cases"]["tree_root"]
    async with running_host(root):
        before = dsh_files(home)
        assert session in await off(cli.ids)
        for change in (("delete", session, "--yes"), ("clean", "--yes"), ("unarchive", session)):
            assert "home/shared" in (await off(cli, *change, status=1)).stderr
        assert "FAULT service" in (await off(cli, "diagnose")).stdout
        assert dsh_files(home) == before
    assert cli.value("delete", session, "--yes")["moved"]


@pytest.fixture
def visible_root():
    """DSH's sandbox hides /tmp, so a home there would not be found at all."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        yield Path(folder).resolve()


@pytest.mark.skipif(sys.platform != "linux", reason="it is about the sandbox that DSH has on Linux")
@pytest.mark.skipif(REPOSITORY.is_relative_to("/tmp"), reason="the sandbox would hide the command")
async def test_an_agents_sandboxed_shell_can_read_but_not_change(visible_root):
    async with running_bridge(visible_root) as host:
        caller, other, binned = [await new_session(host, each) for each in ("A", "Walrus", "C")]
        await host.call("moveToBin", sessionId=binned)

        async def shell(line):
            program = shlex.join([*PROGRAM, "--home", str(host.home)])
            command = f"{program} {line}; echo status $?"
            return await unasked(host, caller, "bash", command=command, description="Run")

        def guarded():
            return [tree(host.home / each) for each in ("session-bridge/bin", "profiles")]

        before = guarded()
        for reading in ("list", "search walrus", f"show {other}", f"delete {other} --dry-run"):
            said = await shell(reading)
            assert "Walrus" in said and "status 0" in said, said
        for change in (
            *(f"delete {other} --permanent --force --yes", f"delete {other} {caller} --yes"),
            *(f"archive {other}", "bin purge --all --yes", f"bin restore {binned}"),
            *("settings binDays=1", "cookie", "install", "uninstall"),
        ):
            said = await shell(change)
            assert "home/read-only" in said and "status 1" in said, (change, said)
        assert is_stored(host, other) and guarded() == before
