"""What later versions of DSH put on the disk."""

import hashlib
import json
import os

import pytest

from tests.safety.world import HEAD, SINGLE
from tests.support.disk import dsh_files, files_holding
from tests.support.logs import event, prompt, write_image, write_session
from tests.support.service import refused, run_job, stopped_service


@pytest.mark.parametrize("method", ["delete", "moveToBin", "purgeBin", "cleanupJunk"])
async def test_nothing_is_removed_beside_a_sqlite_store(world, method):
    body = {"purgeBin": {"all": True}, "cleanupJunk": {"attachments": True}}
    async with stopped_service(world.root) as service:
        await service.call("moveToBin", sessionId=SINGLE)
        before = world.files()
        (world.home / "sessions/.segments").mkdir()
        with refused("home/unsupported-format"):
            await service.call(method, **body.get(method, {"sessionId": HEAD}))
        problems = (await service.call("diagnose"))["problems"]
    assert (world.files(), world.changed()) == (before, {SINGLE: "binned"})
    assert problems[0]["details"]["path"] == "sessions/.segments"


async def test_a_fork_that_names_no_parent_is_kept_with_its_attachments(home, service):
    blob, block = write_image(home, b"a picture")
    write_session(home, "source", prompt("Look", block))
    log = write_session(home, "fork", prompt("Look", block), isSeeded=True)
    before = log.read_bytes()
    deleted = await service.call("delete", sessionId="source", allowUnarchived=True)
    await service.call("setSettings", attachmentGraceHours=0)
    await service.call("cleanupJunk", orphans=True, attachments=True)
    await service.app.settle()
    assert deleted["removed"] == ["source"]
    assert (log.read_bytes(), blob.read_bytes()) == (before, b"a picture")


RESERVED = "session-schedule-" + hashlib.sha256(b"r").hexdigest()
RECORD = {
    "id": "r",
    "kind": "rrule",
    "title": "Water it",
    "scheduledAt": "2099-01-01T00:00:00.000Z",
}


def write_store(home, name, version, table, rows):
    (home / "storages").mkdir(exist_ok=True)
    marks = {"archivedSessionIds": [], "pinnedSessionIds": []} if name == "workspace" else None
    document = {
        "unit": {"name": name, "version": version},
        "global": marks,
        "tables": {table: rows},
    }
    (home / f"storages/{name}.json").write_text(json.dumps(document))


def rows_of(home, name, table):
    return json.loads((home / f"storages/{name}.json").read_bytes())["tables"][table]


def codes(notices):
    return [each["code"] for each in notices]


@pytest.mark.parametrize(
    ("row", "owner"),
    [
        ({"sessionId": "a"}, "a"),
        ({"target": {"kind": "session", "sessionId": "a"}, "sessionId": "b"}, "a"),
        ({"target": {"kind": "new_once", "sessionId": "a", "create": {}}}, "a"),
        ({"target": {"kind": "new_once", "create": {}}, "sessionId": "b"}, RESERVED),
        ({"status": "paused"}, RESERVED),
        ({"target": {"kind": "new", "create": {}}, "involvedSessionIds": ["a"]}, None),
        ({"sessionId": "a", "record": ["of", "another", "shape"], "status": {}, "more": 1}, "a"),
    ],
)
async def test_a_reminder_goes_and_comes_back_with_its_own_session(home, service, row, owner):
    rows = {"r": {"record": RECORD} | row, "old": {"record": RECORD, "sessionId": "bystander"}}
    write_store(home, "schedule", 2, "tasks", rows)
    for session_id in ("a", "b", RESERVED):
        write_session(home, session_id, prompt("Hello"))
        probed = await service.call("probe", sessionId=session_id)
        await service.call("moveToBin", sessionId=session_id)
        left = rows_of(home, "schedule", "tasks")
        assert (len(probed["reminders"]), "r" in left) == (session_id == owner, session_id != owner)
        assert (await service.call("restore", sessionId=session_id))["warnings"] == []
        assert rows_of(home, "schedule", "tasks") == rows
    assert (await service.call("diagnose"))["problems"] == []


async def test_a_new_row_is_not_put_into_a_file_that_an_older_dsh_uses(home, service):
    write_session(home, "a", prompt("Hello"))
    row = {"record": RECORD, "target": {"kind": "session", "sessionId": "a"}}
    write_store(home, "schedule", 2, "tasks", {"r": row})
    await service.call("moveToBin", sessionId="a")
    write_store(home, "schedule", 1, "tasks", {})
    (warning,) = (await service.call("restore", sessionId="a"))["warnings"]
    assert (warning["code"], warning["details"]["title"]) == ("bin/reminder-refused", "Water it")
    assert rows_of(home, "schedule", "tasks") == {}


@pytest.mark.parametrize(
    ("name", "table", "row"),
    [
        ("schedule", "tasks", {"record": RECORD, "target": {"kind": "team", "sessionId": "a"}}),
        ("schedule", "tasks", {"record": RECORD, "deliverTo": "a"}),
        ("schedule", "tasks", ["a"]),
        ("workspace", "workspaces", {"path": {"host": "far"}, "title": "", "sessionIds": ["a"]}),
    ],
)
async def test_an_unknown_row_is_named_and_kept_and_stops_nothing(home, service, name, table, row):
    write_store(home, name, 2, table, {"odd": row})
    write_session(home, "a", prompt("Hello"))
    write_session(home, "b", prompt("Hello"))
    diagnosis = await service.call("diagnose")
    assert [each["details"] for each in diagnosis["problems"]] == [{"what": f"{name}.json: odd"}]
    assert (diagnosis["featuresOff"], (await service.call("list"))["total"]) == ([], 2)
    for session_id, warnings in ("b", []), ("a", ["host/unknown-data"]):
        assert codes((await service.call("probe", sessionId=session_id))["warnings"]) == warnings
        deleted = await service.call("delete", sessionId=session_id, allowUnarchived=True)
        assert (deleted["removed"], codes(deleted["warnings"])) == ([session_id], warnings)
    assert rows_of(home, name, table) == {"odd": row}


async def test_a_session_of_an_unknown_origin_is_kept_like_a_fork(home, service):
    write_session(home, "source", prompt("Hello"))
    write_session(home, "odd", prompt("Hello"), origin="team", parentSession="source")
    assert "origin team" in (await service.call("diagnose"))["problems"][0]["message"]
    assert (await service.call("probe", sessionId="source"))["forks"][0]["sessionId"] == "odd"
    await service.call("delete", sessionId="source", allowUnarchived=True)
    assert [row["sessionId"] for row in (await service.call("list"))["items"]] == ["odd"]


@pytest.fixture
def sides(home):
    write_session(home, "source", prompt("quince"))
    write_session(home, "helper", prompt("Count"), owner="source")
    for side, source in ("side", "source"), ("nested", "side"):
        write_session(home, side, prompt("quince"), origin="side", parentSession=source)


async def test_side_conversations_are_shown_and_follow_their_source(sides, home, service):
    before = dsh_files(home)
    probed = await service.call("probe", sessionId="source")
    kinds = {each["sessionId"]: each["kind"] for each in probed["descendants"]}
    assert (kinds, probed["forks"]) == (
        {"helper": "subagent", "side": "side", "nested": "side"},
        [],
    )
    plan = await service.call("planBatch", sessionIds=["source"])
    (row,) = (await service.call("list"))["items"]
    await service.call("moveToBin", sessionId="source")
    (entry,) = (await service.call("listBin"))["items"]
    counts = [(each["subagents"], each["sideConversations"]) for each in (plan, row, entry)]
    assert counts == [(1, 2), (1, 1), (1, 2)]
    await service.call("restore", sessionId="source")
    assert dsh_files(home) == before


async def test_keeping_subagents_keeps_no_copy_of_the_history(sides, home, service):
    await service.call("moveToBin", sessionId="nested")
    job = await run_job(service, "delete", ["source"], keepSubagents=True)
    assert (job["failed"], files_holding("quince", home)) == ([], [])
    assert [path.name for path in home.glob("sessions/*/*")] == ["helper"]


async def test_a_prompt_from_a_chat_app_is_a_prompt_and_an_empty_one_is_none(home, service):
    carry_on = event("user/message", content=[], source={"kind": "user"})
    write_session(home, "a", prompt("From my phone", source="im"), carry_on)
    assert (await service.call("preview", sessionId="a"))["total"] == 1
    assert (await service.call("list", wait=True))["items"][0]["firstPrompt"] == "From my phone"


@pytest.mark.parametrize("name", ["session.db", "db/pages"])
async def test_another_stores_session_is_no_junk_and_keeps_every_upload(home, service, name):
    blob, _ = write_image(home, b"a picture")
    folder = write_session(home, "plain", prompt("Hello")).parent.with_name("other")
    write_session(home, "child", prompt("Count"), owner="other")
    (folder / name).parent.mkdir(parents=True)
    (folder / name).touch()
    os.utime(folder, (0, 0))
    write_store(home, "workspace", 2, "workspaces", {"w": workspace_of("plain", "other")})
    await service.call("setSettings", attachmentGraceHours=0)
    before = dsh_files(home)
    junk = await service.call("scanJunk")
    assert junk["warnings"][0]["details"]["reason"] == "unknown-files"
    assert junk["damaged"] + junk["ghosts"] + junk["orphans"] + junk["attachments"] == []
    await service.call("cleanupJunk", damaged=True, orphans=True, attachments=True)
    with refused("home/unsupported-format"):
        await service.call("cleanupJunk", attachments=True)
    with refused("home/unsupported-format"):
        await service.call("delete", sessionId="other", allowUnarchived=True)
    assert (dsh_files(home), blob.exists()) == (before, True)
    assert (await service.call("diagnose"))["featuresOff"] == ["freeingUploads"]
    assert (await service.call("delete", sessionId="plain", allowUnarchived=True))["deleted"]


@pytest.mark.parametrize("name", [".git/refs/tag", "--project--/@eaDir/a", "--project--/.sync/a"])
async def test_another_tools_folder_holds_nothing_up(home, service, name):
    blob, block = write_image(home, b"a picture")
    write_session(home, "a", prompt("Look", block))
    (path := home / "sessions" / name).parent.mkdir(parents=True)
    path.write_text("theirs")
    deleted = await service.call("delete", sessionId="a", allowUnarchived=True)
    await service.app.settle()
    assert (deleted["warnings"], blob.exists(), path.exists()) == ([], False, True)


def workspace_of(*session_ids):
    return {"path": "/project", "title": "project", "sessionIds": session_ids}
