import shutil

import pytest

from tests.rig.homes import make_home
from tests.support.disk import dsh_files, eventually, marks, tree
from tests.support.logs import frame, prompt, reply, write_image, write_session
from tests.support.service import refused, stopped_service
from tests.support.systems import needs_creation_times
from tests.support.truth import CLASSES, found, right

EVERYTHING = dict.fromkeys(CLASSES, True)


@pytest.mark.parametrize("seed", [2, 3, 4, 5])
async def test_the_scan_equals_the_truth(root, seed):
    truth = make_home(root, seed=seed)
    async with stopped_service(root) as service:
        await service.call("setSettings", attachmentGraceHours=0)
        assert found(await service.call("scanJunk")) == right(truth)


@needs_creation_times
async def test_an_upload_that_was_just_copied_with_an_old_mtime_has_its_grace(truth, service):
    assert truth["junk"]["orphan_attachments"]
    assert (await service.call("scanJunk"))["attachments"] == []


async def test_cleaning_takes_the_junk_and_only_the_junk(truth, home, start):
    junk = [each for ids in truth["junk"].values() for each in ids]
    async with start() as host:
        await host.call("setSettings", attachmentGraceHours=0)
        before = dsh_files(home)
        scan = await host.call("scanJunk")
        assert dsh_files(home) == before
        by_default = await host.call("cleanupJunk")
        rest = await host.call("cleanupJunk", **EVERYTHING)
        assert found(await host.call("scanJunk")) == {}
    assert found(scan) == right(truth)
    assert all(each["title"] and each["firstPrompt"] for each in scan["orphans"])
    assert {n for n, ids in by_default["cleaned"].items() if ids} == {
        "ghosts",
        "staleCaches",
        "emptyFolders",
    }
    assert by_default["failed"] == rest["failed"] == rest["warnings"] == []
    freed = by_default["freedBytes"] + rest["freedBytes"]
    assert freed >= sum(each["bytes"] for name in CLASSES for each in scan[name])
    kept = {name: d for name, d in before.items() if not any(each in name for each in junk)}
    assert dsh_files(home) | {"storages/workspace.json": ""} == kept | {
        "storages/workspace.json": ""
    }
    assert not any(ghost in str(marks(home)) for ghost in truth["junk"]["ghost_marks"])


async def test_only_what_was_shown_and_still_is_junk_goes(truth, home, start):
    async with start() as host:
        await host.call("setSettings", attachmentGraceHours=0)
        shown = found(await host.call("scanJunk"))
        returned, ghost = shown["ghosts"]
        used, unticked, *blobs = shown["attachments"]
        write_session(home, returned, prompt(f"see {used}"))
        unseen, _ = write_image(home, b"came after the scan")
        only = [returned, ghost, used, *blobs]
        cleaned = (await host.call("cleanupJunk", **EVERYTHING, only=only))["cleaned"]
    assert {name: sorted(ids) for name, ids in cleaned.items() if ids} == {
        "ghosts": [ghost],
        "attachments": blobs,
    }
    assert returned in str(marks(home))
    assert unseen.exists() and all(list(home.rglob(digest)) for digest in (used, unticked))


async def test_an_unreadable_log_holds_collection_until_it_is_set_aside(truth, home, start):
    salvaged, salvaged_block = write_image(home, b"named after the damage")
    held, held_block = write_image(home, b"of the deleted session")
    write_session(home, "deleted", prompt("look", held_block, salvaged_block))
    log = write_session(home, "broken", reply("before"))
    log.write_bytes(log.read_bytes() + b"garbage" + frame(prompt("after", salvaged_block)))
    original, blobs = log.read_bytes(), tree(home / "attachments")
    async with start() as host:
        await host.call("setSettings", attachmentGraceHours=0)
        deleted = await host.call("delete", sessionId="deleted", allowUnarchived=True)
        scan = await host.call("scanJunk")
        with refused("attachments/unreadable-log") as refusal:
            await host.call("cleanupJunk", attachments=True)
        assert tree(home / "attachments") == blobs
        await host.call("cleanupJunk", damaged=True)
        await eventually(lambda: not held.exists())
        cleaned = await host.call("cleanupJunk", attachments=True)
    assert "broken" in refusal.value.details["path"]
    for answer in (deleted, scan):
        assert [each["code"] for each in answer["warnings"]] == ["attachments/unreadable-log"]
    assert [(each["sessionId"], each["reason"]) for each in scan["damaged"]] == [
        ("broken", "corrupt")
    ]
    assert sorted(cleaned["cleaned"]["attachments"]) == right(truth)["attachments"]
    assert salvaged.exists()
    assert [n.read_bytes() for n in (home / "session-bridge/set-aside").rglob("*.zstd")] == [
        original
    ]


async def test_logs_that_something_else_removed_leave_ghosts(truth, home, start):
    listed = [each for each in truth["sessions"].values() if each["kind"] != "subagent"][5:]
    async with start() as host:
        for session in listed:
            shutil.rmtree(home / session["directory"])
        ghosts = (await host.call("cleanupJunk"))["cleaned"]["ghosts"]
    assert set(ghosts) == {each["id"] for each in listed} | set(truth["junk"]["ghost_marks"])
    assert not any(f"'{ghost}'" in str(marks(home)) for ghost in ghosts)
