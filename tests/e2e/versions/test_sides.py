"""Side conversations copy their source's words, and the sidebar never lists them."""

import pytest

from tests.e2e.agent.steps import Turn
from tests.e2e.page.steps import is_stored, keep_busy
from tests.e2e.versions.steps import (
    aimed_at,
    delete,
    new_session,
    new_word,
    plant,
    reminder,
    stored,
    until_no_trace,
)
from tests.rig.model import Call
from tests.rig.plugin import running_bridge
from tests.rig.versions import dressed_as, order
from tests.support.disk import eventually, files_holding, marks
from tests.support.service import refused, run_job

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.fixture(scope="module")
def version():
    return "0.2.3"


async def new_family(host, word):
    """A source, a side conversation of it, and one of that."""
    family = [await new_session(host, word)]
    for _ in range(2):
        family.append(await order(host, "side", sessionId=family[-1]))
        await host.prompt(family[-1], "By the way")
        assert files_holding(word, host.session_dir(family[-1]))
    return family


async def places(host, ids):
    """Everywhere that any of these sessions still is."""
    slots = {each for members in marks(host.home)["workspaces"].values() for each in members}
    found = {
        "disk": {each for each in ids if is_stored(host, each)},
        "list": await host.sessions(),
        "memory": await order(host, "residents"),
        "workspace": slots,
    }
    return {place: there for place, all_ in found.items() if (there := set(ids) & set(all_))}


async def test_the_probe_and_the_plan_show_them(host):
    source, *sides = await new_family(host, new_word())
    probe = await host.call("probe", sessionId=source)
    kinds = {each["sessionId"]: each["kind"] for each in probe["descendants"]}
    assert (kinds, probe["forks"]) == (dict.fromkeys(sides, "side"), [])
    plan = await host.call("planBatch", sessionIds=[source])
    assert (plan["count"], plan["sideConversations"], plan["subagents"]) == (1, 2, 0)


async def test_a_delete_leaves_the_words_nowhere(host):
    family, since = await new_family(host, word := new_word()), len(host.events.items)
    upload = await host.upload(family[2], "aside.txt", word.encode())
    await host.prompt(family[2], "Look", upload)
    await plant(host, reminder(word, target=aimed_at(family[1])))
    assert set((await delete(host, family[0]))["removed"]) == set(family)
    assert await places(host, family) == {}
    for each in family:
        await host.event("api-session/removed", each, since=since)
    await until_no_trace(host, word)


async def test_they_go_to_the_bin_and_come_back_with_their_source(host):
    family = await new_family(host, word := new_word())
    row = await order(host, "parseReminder", row=reminder(target=aimed_at(family[2])))
    rows, before = await plant(host, row), marks(host.home)
    await host.call("moveToBin", sessionId=family[0])
    assert (await places(host, family), stored(host, rows)) == ({}, {})

    since = len(host.events.items)
    await host.call("restore", sessionId=family[0])
    assert (marks(host.home), stored(host, rows)) == (before, rows)
    listed = await host.sessions()
    assert [listed[each].get("origin") for each in family] == [None, "side", "side"]
    for each in family:
        await host.events.wait_for(lambda item, each=each: _adds(item, each), since=since)
    await host.prompt(family[2], "Where were we?")
    assert word in str(host.model.requests[-1])

    await host.call("moveToBin", sessionId=family[0])
    await host.call("purgeBin", sessionIds=[family[0]])
    await until_no_trace(host, word)


def _adds(item, session):
    return item.get("event") == "api-session/added" and item["args"][0]["sessionId"] == session


async def test_one_that_is_working_holds_its_source_up_until_forced(host):
    family = await new_family(host, word := new_word())
    await keep_busy(host, family[2])
    with refused("session/descendants-active"):
        await delete(host, family[0])
    assert (await places(host, family))["disk"] == set(family)
    await delete(host, family[0], force=True)
    assert await places(host, family) == {}
    await until_no_trace(host, word)


async def test_a_subagent_of_one_goes_too(host):
    source, side, _ = await new_family(host, word := new_word())
    host.model.script(f"#{word}", Call("subagent", {"description": word, "prompt": word}))
    await host.prompt(side, f"#{word}")
    await eventually(lambda: files_holding("subagent-settled", host.session_dir(side)))
    plan = await host.call("planBatch", sessionIds=[source])
    assert (plan["sideConversations"], plan["subagents"]) == (2, 1)
    assert len((await delete(host, source, force=True))["removed"]) == 4
    await until_no_trace(host, word)


async def test_the_agent_of_one_cannot_delete_its_source(host):
    family = await new_family(host, new_word())
    turn = await Turn(host, "session_delete", sessionIds=family[:1], force=True).begin(family[2])
    assert "session/self" in await turn.result()
    assert not turn.was_asked
    assert (await places(host, family))["disk"] == set(family)


async def test_keeping_subagents_does_not_keep_them(host):
    family = await new_family(host, new_word())
    await delete(host, family[0], keepSubagents=True)
    assert await places(host, family) == {}


async def test_deleting_one_spares_its_source_and_its_forks(host):
    source, side, nested = await new_family(host, new_word())
    fork = await host.fork(side)
    await delete(host, side)
    assert (await places(host, [source, side, nested, fork]))["disk"] == {source, fork}
    await host.prompt(fork, "Still here?")


async def test_a_batch_that_names_them_too_takes_each_once(host):
    family = await new_family(host, new_word())
    before = marks(host.home)
    assert (await run_job(host, "moveToBin", family[::-1]))["failed"] == []
    assert await places(host, family) == {}
    await host.call("restore", sessionId=family[0])
    assert marks(host.home) == before


async def test_one_that_names_no_source_is_no_junk_and_can_be_deleted(host):
    source = await new_session(host, word := new_word())
    side = await order(host, "side", sessionId=source, namesSource=False)
    await delete(host, source)
    await host.call("cleanupJunk", orphans=True, damaged=True)
    listed = await host.call("list", wait=True)
    assert side in [row["sessionId"] for row in listed["items"]]
    await delete(host, side)
    await until_no_trace(host, word)


async def test_they_are_no_junk_on_a_version_that_cannot_read_them(root):
    async with running_bridge(root, **dressed_as("0.2.3")) as host:
        family = await new_family(host, word := new_word())
    async with running_bridge(root, **dressed_as("0.2.2")) as host:
        assert set(await host.sessions()) == {family[0]}
        await host.call("cleanupJunk", orphans=True, damaged=True)
        assert (await places(host, family))["disk"] == set(family)
        await host.call("moveToBin", sessionId=family[0])
        assert await places(host, family) == {}
        await host.call("restore", sessionId=family[0])
        assert (await places(host, family))["disk"] == set(family)
        await delete(host, family[0])
        await until_no_trace(host, word)
