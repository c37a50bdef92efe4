import json
import shutil

from tests.support.disk import dsh_files, eventually, files_holding, marks, tree
from tests.support.logs import prompt, write_session
from tests.support.service import refused, run_job


def exact_state(home):
    files = dsh_files(home)
    del files["storages/workspace.json"]  # it has the time of its last change
    return files, marks(home)


def reminder(session_id, name, at):
    record = {"id": name, "kind": "at", "title": name, "prompt": "remind", "scheduledAt": at}
    return {"sessionId": session_id, "record": record, "status": "active"}


async def test_a_round_trip_is_exact(truth, home, start):
    session = truth["sessions"][truth["cases"]["tree_root"]]
    async with start() as host:
        await host.indexed()
        before = exact_state(home)
        moved = await host.call("moveToBin", sessionId=session["id"])
        assert files_holding(session["id"], home / "storages") == []
        (item,) = (await host.call("listBin"))["items"]
        page = await host.call("preview", sessionId=session["id"], entryId=item["entryId"])
        found = await host.call("listBin", query=page["messages"][-1]["text"][:40])
        with refused("bin/parent-missing"):
            await host.call("restore", sessionId=truth["cases"]["tree_child"])
        restored = await host.call("restore", sessionId=session["id"])
        assert exact_state(home) == before
        assert (await host.call("listBin"))["items"] == []
    assert restored["restored"] == moved["removed"] and len(moved["removed"]) == 3
    assert (item["title"], item["subagents"], item["workspace"]) == (session["title"], 2, "app-0")
    assert item["expiresAt"] - item["deletedAt"] == 30 * 86_400_000  # however old the session is
    assert (page["title"], found["total"]) == (session["title"], 1)
    assert tree(home / "session-bridge/bin") == {}


async def test_one_undo_brings_a_whole_batch_back_in_order(truth, home, start):
    ids = [key for key in truth["sessions"] if key not in truth["junk"]["orphan_subagents"][:1]]
    async with start() as host:
        before = exact_state(home)
        moved = await run_job(host, "moveToBin", ids)
        assert (await host.call("list"))["total"] == 0
        restored = await run_job(host, "restore", moved["succeeded"])
        assert exact_state(home) == before
    assert moved["failed"] == restored["failed"] == []
    assert sorted(restored["succeeded"]) == sorted(ids)


async def test_reminders_return_unless_their_time_has_passed(truth, home, start, monkeypatch):
    session_id, path = truth["cases"]["tree_fork"], home / "storages/schedule.json"
    tasks = {"soon": reminder(session_id, "soon", "2090-01-01T00:00:00.000Z")}
    tasks["late"] = reminder(session_id, "late", "2091-01-01T00:00:00.000Z")
    tasks["other"] = reminder(truth["cases"]["blank"], "other", "2092-01-01T00:00:00.000Z")
    unit = {"name": "schedule", "version": 1}
    path.write_text(json.dumps({"unit": unit, "global": None, "tables": {"tasks": tasks}}))
    async with start() as host:
        probe = await host.call("probe", sessionId=session_id)
        await host.call("moveToBin", sessionId=session_id)
    assert list(json.loads(path.read_bytes())["tables"]["tasks"]) == ["other"]
    (manifest,) = home.glob("session-bridge/bin/*/manifest.json")
    manifest.write_bytes(manifest.read_bytes().replace(b"2090-01-01T", b"2020-01-01T"))
    async with start() as host:
        restored = await host.call("restore", sessionId=session_id)
    assert ([each["title"] for each in probe["reminders"]], probe["blockers"]) == (
        ["soon", "late"],
        [],
    )
    assert [each["code"] for each in restored["warnings"]] == ["bin/reminder-passed"]
    del tasks["soon"]
    assert json.loads(path.read_bytes())["tables"]["tasks"] == tasks


async def test_a_restore_overwrites_nothing(home, start):
    write_session(home, "s", prompt("firstberry"))
    async with start() as host:
        first = await host.call("moveToBin", sessionId="s")
        second = write_session(home, "s", prompt("secondberry"), cwd="/other").read_bytes()
        with refused("bin/conflict"):
            await host.call("restore", sessionId="s")
        assert [path.read_bytes() for path in home.glob("sessions/*/s/*.zstd")] == [second]
        await host.call("moveToBin", sessionId="s")
        await run_job(host, "restore", ["s"], entryIds=[first["entryId"]])
        await host.call("purgeBin", sessionIds=["s"])
        assert (await host.call("preview", sessionId="s"))["firstPrompt"] == "firstberry"
        assert (await host.call("whichErased", sessionIds=["s"]))["sessionIds"] == []
    assert files_holding("secondberry", home) == []


async def test_attachments_outlive_another_plugins_collector_and_go_with_a_purge(
    truth, home, start
):
    session = truth["sessions"][truth["cases"]["tree_root"]]
    shared, own = session["attachments"]
    blobs = tree(home / "attachments")
    async with start() as host:
        await host.call("setSettings", attachmentGraceHours=0)
        await host.call("moveToBin", sessionId=session["id"])
        assert own not in str(await host.call("scanJunk"))
        for path in truth["attachments"][own]["paths"]:
            (home / path).chmod(0o600)
            (home / path).unlink()
        await host.call("restore", sessionId=session["id"])
        assert tree(home / "attachments") == blobs
        await host.call("moveToBin", sessionId=session["id"])
        assert (await host.call("whichErased", sessionIds=[session["id"]]))["sessionIds"] == []
        purged = await host.call("purgeBin", all=True)
        await eventually(lambda: not list(home.rglob(own)))
        erased = await host.call("whichErased", sessionIds=[session["id"], "unknown"])
    assert purged["purged"] == erased["sessionIds"] == [session["id"]]
    assert list(home.rglob(shared))


async def test_an_entry_can_be_restored_by_hand_as_the_manual_says(truth, home, start):
    session_id, logs = truth["cases"]["tree_root"], tree(home / "sessions")
    async with start() as host:
        entry = (await host.call("moveToBin", sessionId=session_id))["entryId"]
    shutil.copytree(
        home / "session-bridge/bin" / entry / "sessions", home / "sessions", dirs_exist_ok=True
    )
    async with start() as host:
        await host.call("purgeBin", all=True)
        assert len((await host.call("probe", sessionId=session_id))["descendants"]) == 2
    assert tree(home / "sessions") == logs


async def test_a_subagent_in_the_bin_follows_its_parent(home, start):
    for parent in ("deleted", "purged"):
        write_session(home, parent)
        write_session(home, f"{parent}-child", prompt("childberry"), owner=parent)
    async with start() as host:
        for each in ("deleted-child", "purged-child", "purged"):
            await host.call("moveToBin", sessionId=each)
        probe = await host.call("probe", sessionId="deleted")
        deleted = await host.call("delete", sessionId="deleted", allowUnarchived=True)
        purged = await host.call("purgeBin", sessionIds=["purged"])
    assert [each["sessionId"] for each in probe["descendants"]] == ["deleted-child"]
    assert deleted["removed"] == ["deleted", "deleted-child"]
    assert purged["purged"] == ["purged", "purged-child"]
    assert files_holding("childberry", home) == []
