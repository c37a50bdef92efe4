"""A plan shows all that will happen, and nothing else happens."""

import asyncio
import errno
import json
import threading

import pytest

from tests.support.disk import dsh_files, eventually, files_holding
from tests.support.logs import event, prompt, title, write_session
from tests.support.service import refused, run_job, stopped_service

FOR_GOOD = {"allowUnarchived": True}


@pytest.fixture
async def family(home, service):
    """A parent, whose subagent lies in the bin by itself."""
    write_session(home, "parent", title("Parent"))
    write_session(home, "child", title("Child"), prompt("quince"), owner="parent")
    write_session(home, "grandchild", title("Grandchild"), owner="child")
    await service.indexed()
    return (await service.call("moveToBin", sessionId="child"))["entryId"]


def named(plan):
    return [(each["title"], each["entryId"]) for each in plan["descendants"]]


async def binned(service):
    return sorted(item["sessionId"] for item in (await service.call("listBin"))["items"])


async def test_a_delete_shows_the_binned_subagents_that_it_takes(family, home, service):
    plan = await service.call("planBatch", sessionIds=["parent"])
    to_bin = await service.call("planBatch", sessionIds=["parent"], action="moveToBin")
    assert named(plan["items"][0]) == [("Child", family), ("Grandchild", family)]
    assert (plan["subagents"], to_bin["subagents"]) == (2, 0)
    agreed = {"fingerprint": plan["fingerprint"], **FOR_GOOD}
    deleted = await service.call("delete", sessionId="parent", **agreed)
    assert deleted["removed"] == ["parent", "child", "grandchild"]
    assert await asyncio.to_thread(files_holding, "quince", home) == []


async def test_a_purge_shows_the_entries_that_it_takes(family, service):
    await service.call("moveToBin", sessionId="parent")
    (item,) = (await service.call("planPurge", sessionIds=["parent"]))["items"]
    assert named(item) == [("Child", family), ("Grandchild", family)]
    everything = await service.call("planPurge", all=True)
    assert sorted(map(named, everything["items"])) == [[], [("Grandchild", None)]]
    assert (await service.call("purgeBin", sessionIds=["parent"]))["purged"] == ["parent", "child"]
    assert await binned(service) == []


async def test_a_plan_may_shrink_but_is_never_widened(home, service):
    for name in ("growing", "shrinking"):
        write_session(home, name, prompt("Hello"))
    write_session(home, "early", prompt("Count"), owner="shrinking")
    ids = ["growing", "shrinking", "unplanned"]
    agreed = {"fingerprint": (await service.call("planBatch", sessionIds=ids))["fingerprint"]}
    write_session(home, "late", prompt("Count"), owner="growing")
    write_session(home, "unplanned", prompt("Hello"))
    await service.call("delete", sessionId="early", **FOR_GOOD)
    job = await run_job(service, "delete", ids, **agreed)
    assert job["succeeded"] == ["shrinking"]
    assert [each["code"] for each in job["failed"]] == ["session/plan-changed"] * 2
    assert sorted(n.name for n in home.glob("sessions/*/*")) == ["growing", "late", "unplanned"]


async def test_a_purge_is_not_widened_either(family, service):
    await service.call("restore", sessionId="child")
    await service.call("moveToBin", sessionId="grandchild")
    plan = await service.call("planPurge", all=True)
    await service.call("moveToBin", sessionId="parent")
    with refused("session/plan-changed"):
        await service.call("purgeBin", sessionIds=["parent"], fingerprint=plan["fingerprint"])
    assert await binned(service) == ["grandchild", "parent"]


async def test_an_entry_whose_parent_was_cleaned_away_can_be_restored(home, service):
    write_session(home, "kept", prompt("Hello"))
    write_session(home, "orphan", prompt("Hello"), owner="lost")
    log = write_session(home, "below", prompt("Count"), owner="orphan")
    await service.call("moveToBin", sessionId="below")
    assert (await service.call("cleanupJunk", orphans=True))["cleaned"]["orphans"] == ["orphan"]
    assert (await service.call("restore", sessionId="below"))["restored"] == ["below"]
    assert log.exists()


async def test_cleaning_leaves_an_entry_whole_and_its_restore_names_the_damage(home, service):
    write_session(home, "kept", prompt("Hello"))
    log = write_session(home, "spoilt", prompt("Hello"))
    await service.call("moveToBin", sessionId="spoilt")
    (held,) = home.glob("session-bridge/bin/*/sessions/*/*/*")
    held.write_bytes(spoilt := held.read_bytes() + b"garbage")
    assert (await service.call("cleanupJunk", damaged=True))["cleaned"]["damaged"] == []
    (warning,) = (await service.call("restore", sessionId="spoilt"))["warnings"]
    assert (warning["code"], log.read_bytes()) == ("session/damaged", spoilt)


@pytest.mark.parametrize("lost", ["child", "grandchild"])
async def test_a_restore_reports_only_what_came_back(family, home, service, lost):
    (log,) = home.glob(f"session-bridge/bin/*/sessions/*/{lost}/*")
    log.unlink()
    if lost == "child":
        with refused("bin/incomplete"):
            await service.call("restore", sessionId="child")
        assert await binned(service) == ["child"]
    else:
        answer = await service.call("restore", sessionId="child")
        assert (answer["restored"], answer["warnings"][0]["code"]) == (["child"], "bin/incomplete")


@pytest.mark.parametrize("spoil", [lambda n: n.write_bytes(b'{"vers'), lambda n: n.unlink()])
@pytest.mark.parametrize("method", ["restore", "purgeBin"])
async def test_an_entry_with_a_spoilt_manifest_is_seen(family, home, service, spoil, method):
    await service.call("listBin")
    spoil(home / "session-bridge/bin" / family / "manifest.json")
    (item,) = (await service.call("listBin"))["items"]
    assert (item["sessionId"], item["subagents"], item["expiresAt"]) == ("child", 1, None)
    assert (item["damage"], item["title"]) == ("no-manifest", "Child")
    await service.call(method, **({"sessionId": "child"} if method == "restore" else {"all": True}))
    logs = await asyncio.to_thread(files_holding, "quince", home / "sessions")
    assert (len(logs), await binned(service)) == (method == "restore", [])
    assert list(home.glob("session-bridge/bin/*")) == []


async def test_an_entry_of_a_later_version_is_named_and_left_alone(family, home, service):
    manifest = home / "session-bridge/bin" / family / "manifest.json"
    manifest.write_text(json.dumps({"version": 2}))
    purged = await service.call("purgeBin", all=True)
    assert (purged["purged"], purged["warnings"][0]["code"]) == ([], "bin/unreadable-entry")
    assert manifest.exists()


async def test_a_read_waits_for_recovery(root, home):
    write_session(home, "kept", prompt("Hello"))
    write_session(home, "halfway", prompt("Hello"))
    before = dsh_files(home)
    async with stopped_service(root) as service:
        entry = (await service.call("moveToBin", sessionId="halfway"))["entryId"]
    async with stopped_service(root) as service:  # as a service starts: it answers at once
        (path := home / "session-bridge/bin" / entry).rename(f"{path}.leaving")
        assert await binned(service) == ["halfway"]
        await service.call("restore", sessionId="halfway")
    assert dsh_files(home) == before


async def test_a_change_goes_before_searches_that_wait(home, service, monkeypatch):
    write_session(home, "doomed", prompt("Hello"))
    await service.indexed()
    may_end, begun = threading.Event(), []
    index = service.app.catalog.index
    monkeypatch.setattr(index, "passages", lambda _: (begun.append(1), may_end.wait(), ())[-1])
    searches = [asyncio.create_task(service.call("search", query="x")) for _ in range(50)]
    try:
        await eventually(lambda: begun)
        async with asyncio.timeout(30):
            assert (await service.call("probe", sessionId="doomed"))["exists"]
            assert (await service.call("delete", sessionId="doomed", **FOR_GOOD))["deleted"]
    finally:
        may_end.set()
        await asyncio.gather(*searches)


async def test_a_log_that_cannot_be_read_beside_a_deleted_one_is_named(home, service, monkeypatch):
    def denied(path, *arguments):
        if "locked" in path:
            raise OSError(errno.EIO, "Input/output error", path)
        return open(path, *arguments)

    write_session(home, "parent", prompt("Hello"))
    log = write_session(home, "locked", prompt("Count"), owner="parent")
    monkeypatch.setattr("bridge.log.file.open", denied, raising=False)
    (warning,) = (await service.call("delete", sessionId="parent", **FOR_GOOD))["warnings"]
    assert (warning["code"], "locked" in warning["message"]) == ("home/disk-error", True)
    assert log.exists()


async def test_a_plan_counts_the_command_logs_that_go(root, home, service):
    log = root / "tmp/dsh-subprocess-abc123/dsh-subprocess-123-1-0123456789ab-stdout.log"
    log.parent.mkdir(parents=True)
    log.write_text("x" * 1000)
    write_session(home, "kept", prompt("Hello"))
    text = {"type": "text", "text": f"[output truncated; full output: {log}]"}
    write_session(home, "doomed", prompt("Run"), event("tool/result", message={"content": [text]}))
    await service.indexed()
    plan = await service.call("planBatch", sessionIds=["doomed"])
    await service.call("delete", sessionId="doomed", **FOR_GOOD)
    assert (plan["temp"], log.exists()) == ({"count": 1, "bytes": 1000}, False)


async def test_an_approval_holds_no_message_text(home, service):
    write_session(home, "parent", title("Parent"))
    write_session(home, "child", prompt("quince"), owner="parent")
    await service.indexed()
    await service.call("moveToBin", sessionId="child")
    step = await service.call(
        "runTool",
        tool="session_delete",
        arguments={"sessionIds": ["parent"], "permanent": True},
        caller={"sessionId": "caller", "subagent": False, "approvalPolicy": "ask"},
    )
    asked = json.dumps(step["ask"])
    assert ("erased from the bin too: 1" in asked, "quince" in asked) == (True, False)
