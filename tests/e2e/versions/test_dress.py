"""The dress takes effect, or the other tests here would only be testing 0.2.1 again."""

import pytest
import pytest_asyncio

from tests.e2e.versions.steps import (
    activity,
    aimed_at,
    id_of,
    new_session,
    new_word,
    plant,
    reminder,
    reminders_file,
    stored,
    write_reminders,
)
from tests.rig.host import running_host
from tests.rig.versions import dressed_as, order
from tests.support.disk import files_holding, marks

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def host(tmp_path_factory):
    """Without the product."""
    async with running_host(tmp_path_factory.mktemp("bare"), **dressed_as("0.2.3")) as running:
        yield running


async def test_the_adapter_finds_the_later_members(host):
    expected = {
        "schedule.delete": "undefined",
        "schedule.edit": "function",
        "schedule.emitChanged": "function",
        "connection.authenticatedUrl": "undefined",
        "connection.createPeer": "function",
        "ctx.root": "undefined",
    }
    assert {path: await order(host, "typeOf", path=path) for path in expected} == expected


async def test_an_old_file_is_read_and_then_holds_both_shapes(root, home):
    old = reminder(sessionId="session-from-before")
    write_reminders(home, 1, old)
    async with running_host(root, **dressed_as("0.2.3")) as host:
        assert await activity(host, "session-from-before") == ["schedule"]
        assert reminders_file(home)["unit"]["version"] == 1
        rows = {id_of(old): old} | await plant(host, reminder(target=aimed_at("any")))
        assert (reminders_file(home)["unit"]["version"], stored(host, rows)) == (2, rows)


async def test_a_stop_deletes_only_active_reminders(host):
    active, *others = [
        reminder(target=aimed_at("stopped"), status=status)
        for status in ("active", "paused", "ended")
    ]
    rows = await plant(host, active, *others)
    await order(host, "stop", sessionId="stopped")
    assert list(stored(host, rows).values()) == others


async def test_a_table_deletes_many_and_counts_those_that_it_had(host):
    rows = await plant(host, reminder(), reminder())
    keys = [*rows, *rows, "unknown"]
    assert await order(host, "deleteMany", domain="schedule", table="tasks", keys=keys) == 2
    assert stored(host, rows) == {}


async def test_an_unparsed_old_row_breaks_every_session(host):
    row = reminder(sessionId="one", status="active")
    await order(host, "putUnparsedReminder", row=row)
    for name in ("activity", "stop"):
        with pytest.raises(RuntimeError, match="TypeError"):
            await order(host, name, sessionId="another")
    await order(host, "dropReminder", id=id_of(row))
    assert await activity(host, "another") == []


async def test_an_edit_tells_the_other_open_sessions_the_title(host):
    owner, other, word = await new_session(host), await new_session(host), new_word()
    (key,) = await plant(
        host, reminder(word, target=aimed_at(owner), involvedSessionIds=[other, owner])
    )
    request = {"id": key, "action": "delete"}
    assert (await order(host, "editReminder", request=request, actor=owner))["deleted"]
    told = files_holding(word, host.home / "sessions")
    assert [path.parent.name for path in told] == [other]


async def test_a_side_names_its_source_and_a_fork_does_not(host):
    source = await new_session(host)
    side, fork = await order(host, "side", sessionId=source), await host.fork(source)
    listed = await host.sessions()
    assert (listed[side]["origin"], listed[side]["parentSessionId"]) == ("side", source)
    assert listed[fork].keys().isdisjoint({"origin", "parentSessionId"})
    assert files_holding('"origin":"side"', host.session_dir(side))
    assert [fork, side, source] in marks(host.home)["workspaces"].values()
