"""Whenever it cannot be told what is in use, nothing is junk."""

import asyncio
import json
import os
import shutil
import sys
import time

import pytest

from bridge.catalog.reading import Facts
from bridge.catalog.store import Store, Update
from bridge.dsh import quarantine
from bridge.dsh.layout import Home, Roots
from bridge.log.mentions import Mentions
from tests.support.disk import dsh_files, eventually, tree
from tests.support.logs import append, event, frame, header, prompt, write_image, write_session
from tests.support.service import refused, stopped_service
from tests.support.systems import needs_links


def empty(sessions):
    shutil.rmtree(sessions)
    sessions.mkdir()


def without_logs(sessions):
    for folder in sessions.glob("*/*"):
        shutil.rmtree(folder)


@pytest.mark.parametrize(
    "spoil", [shutil.rmtree, empty, without_logs, lambda sessions: (sessions / ".segments").mkdir()]
)
async def test_a_store_that_is_missing_empty_or_unknown_is_refused(truth, home, service, spoil):
    spoil(home / "sessions")
    before = dsh_files(home)
    for method in ("scanJunk", "cleanupJunk"):
        with refused("home/unsupported-format"):
            await service.call(method)
    assert dsh_files(home) == before


async def test_a_new_home_has_no_junk(service):
    junk = await service.call("scanJunk")
    assert (junk["ghosts"], junk["warnings"], junk["complete"]) == ([], [], True)


async def test_a_newer_log_is_named_and_nothing_of_it_is_junk(truth, home, service):
    session = truth["sessions"][truth["cases"]["tree_root"]]
    (home / session["directory"] / "session.v5.jsonl.zstd").write_bytes(b"a format to come")
    await service.call("setSettings", attachmentGraceHours=0)
    junk, rows = await service.call("scanJunk"), (await service.call("list"))["items"]
    assert session["id"] not in str({**junk, "warnings": None})
    assert truth["cases"]["tree_child"] not in str(junk)
    assert junk["attachments"] == []
    assert [each["code"] for each in junk["warnings"]] == ["home/unsupported-format"]
    assert [row["damage"] for row in rows if row["sessionId"] == session["id"]] == ["newer-format"]
    with refused("home/unsupported-format"):
        await service.call("delete", sessionId=session["id"])


def log_at(path, block):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(frame(header("other")) + frame(prompt("foreignberry", block)))


def hex_dump(home, block):
    digest = block["attachment"]["attachmentId"][7:]
    write_session(home, "dump", event("tool/result", text="ab" * 5000 + digest + "cd"))


KEEPERS = {
    "another plugin's bin": lambda home, b: log_at(home / "trash/1/x/session.jsonl.zstd", b),
    "a bin under sessions": lambda home, b: log_at(
        home / "sessions/.bin/1/x/session.jsonl.zstd", b
    ),
    "a folder that the user named": lambda home, b: log_at(
        home / "../bins/session.v4.jsonl.zstd", b
    ),
    "a plugin's store": lambda home, b: (home / "storages/notes.json").write_text(json.dumps(b)),
    "a hex dump": hex_dump,
}


@pytest.mark.parametrize("keeper", KEEPERS)
async def test_a_blob_stays_whoever_refers_to_it(truth, root, home, service, keeper):
    blob, block = write_image(home, b"wanted")
    (root / "bins").mkdir()
    KEEPERS[keeper](home, block)
    write_session(home, "deleted", prompt("look", block))
    await service.call("setSettings", attachmentGraceHours=0, extraLogFolders=[str(root / "bins")])
    await service.call("delete", sessionId="deleted", allowUnarchived=True)
    cleaned = (await service.call("cleanupJunk", attachments=True))["cleaned"]
    assert sorted(cleaned["attachments"]) == sorted(truth["junk"]["orphan_attachments"])
    assert blob.exists()
    assert b"foreignberry" not in b"".join(n.read_bytes() for n in home.glob("*/index.sqlite*"))


async def test_an_archive_in_a_bin_is_named(truth, home, service):
    (home / "trash").mkdir()
    (home / "trash/batch.tar.zst").write_bytes(b"packed")
    (warning,) = (await service.call("scanJunk"))["warnings"]
    assert (warning["code"], warning["details"]) == (
        *("attachments/unread-archive", {"path": "trash/batch.tar.zst"}),
    )


async def test_a_subagent_whose_parent_can_come_back_is_no_orphan(truth, home, service):
    parent = home / truth["sessions"][truth["cases"]["tree_root"]]["directory"]
    (home / "session-trash").mkdir()
    parent.rename(home / "session-trash" / f"2026-{parent.name}")
    orphans = (await service.call("scanJunk"))["orphans"]
    assert {each["id"] for each in orphans} == set(truth["junk"]["orphan_subagents"])


async def test_a_folder_that_is_being_made_is_not_junk(home, service):
    project = write_session(home, "s").parent.parent
    for name, file in ("shell", "session.lock"), ("writing", "session.v4.jsonl.zstd.1.tmp"):
        (project / name).mkdir()
        (project / name / file).write_bytes(b"x" * (name == "writing"))
    junk = await service.call("scanJunk")
    assert junk["emptyFolders"] == junk["damaged"] == []
    for name in ("shell", "writing"):
        os.utime(project / name, (time.time() - 3600,) * 2)
    await service.call("cleanupJunk", damaged=True)
    assert [path.name for path in project.iterdir()] == ["s"]
    assert len(tree(home / "session-bridge/set-aside")) == 1


@needs_links
@pytest.mark.parametrize("level", ["project", "folder", "log"])
async def test_nothing_behind_a_link_is_removed_or_taken_for_gone(
    truth, root, home, service, level
):
    session = truth["sessions"][truth["cases"]["tree_root"]]
    folder = home / session["directory"]
    path = {"project": folder.parent, "folder": folder, "log": next(folder.glob("*.zstd"))}[level]
    (root / "outside").mkdir()
    path.rename(root / "outside/moved")
    path.symlink_to(root / "outside/moved")
    outside = tree(root / "outside")
    await service.call("setSettings", attachmentGraceHours=0)
    with refused("session/damaged"):
        await service.call("delete", sessionId=session["id"])
    cleaned = await service.call("cleanupJunk", attachments=True, orphans=True, damaged=True)
    assert sorted(cleaned["cleaned"]["attachments"]) == sorted(truth["junk"]["orphan_attachments"])
    assert session["id"] not in str(cleaned)
    assert tree(root / "outside") == outside


@needs_links
async def test_a_link_inside_a_deleted_folder_is_not_followed(root, home, service):
    (root / "project").mkdir()
    (root / "project/work.txt").write_text("mine")
    (write_session(home, "s").parent / "link").symlink_to(root / "project")
    assert (await service.call("delete", sessionId="s", allowUnarchived=True))["deleted"]
    assert (root / "project/work.txt").read_text() == "mine"


async def test_sessions_under_another_profiles_root_are_not_gone(truth, root, home):
    session = truth["sessions"][truth["cases"]["tree_root"]]
    moved = root / "other" / session["directory"]
    moved.parent.mkdir(parents=True)
    (home / session["directory"]).rename(moved)
    (home / "profiles/other").mkdir(parents=True)
    patch = f"- id: session-persistence-jsonl\n  config:\n    root: {root / 'other/sessions'}\n"
    (home / "profiles/other/cordis.patch.yml").write_text(patch)
    async with stopped_service(root) as service:
        with refused("home/unsupported-format"):
            await service.call("scanJunk")
    for sessions in (root / "other/sessions", home / "sessions"):
        Home.reported(Roots(str(home), sessions=str(sessions), temp=str(root / "tmp")))
    async with stopped_service(root) as service:
        await service.call("setSettings", attachmentGraceHours=0)
        junk = str(await service.call("scanJunk"))
    kept = (session["id"], truth["cases"]["tree_child"], *session["attachments"])
    assert [each for each in kept if each in junk] == []
    assert truth["junk"]["orphan_attachments"][0] in junk


@needs_links
async def test_no_stale_or_doubled_row_keeps_a_deleted_sessions_upload(home, service):
    blob, block = write_image(home, b"shared")
    (home / "data").mkdir()
    (home / "sessions").symlink_to(home / "data")
    gone = write_session(home, "fork", prompt("look", block)).parent
    write_session(home, "s", prompt("look", block))
    await service.call("scanJunk")
    shutil.rmtree(gone)
    await service.call("delete", sessionId="s", allowUnarchived=True)
    await eventually(lambda: not blob.exists())


async def test_the_index_never_authorises_a_removal(home, service):
    blob, block = write_image(home, b"wanted")
    write_session(home, "deleted", prompt("look", block))
    survivor, swapped = write_session(home, "survivor"), write_session(home, "swapped")
    await service.indexed()
    append(survivor, prompt("me too", block))
    swapped.write_bytes(frame(header("somebody else")))
    with refused("session/damaged"):
        await service.call("delete", sessionId="swapped", allowUnarchived=True)
    await service.call("delete", sessionId="deleted", allowUnarchived=True)
    assert blob.exists() and swapped.exists()
    assert blob.stat().st_mode & 0o777 == (0o444 if sys.platform == "win32" else 0o400)


@pytest.mark.parametrize("late", [False, True])
async def test_a_log_that_changes_unseen_keeps_its_blob(home, service, monkeypatch, late):
    """Unless it changes while the collector is at work, the blob is not even moved."""
    blob, block = write_image(home, b"wanted")
    write_session(home, "deleted", prompt("look", block))
    survivor, moved, set_aside = write_session(home, "survivor"), set(), quarantine.take_in

    def watched(home, digests):
        moved.update(digests)
        append(survivor, prompt("me too", block))
        return set_aside(home, digests)

    monkeypatch.setattr(quarantine, "take_in", watched)
    await service.indexed()
    if not late:
        append(survivor, prompt("me too", block))
    await service.call("delete", sessionId="deleted", allowUnarchived=True)
    assert blob.exists() and bool(moved) == late


@pytest.mark.parametrize("half_written", [False, True])
async def test_a_row_that_another_process_spoilt_still_keeps_its_blob(home, service, half_written):
    blob, block = write_image(home, b"wanted")
    write_session(home, "deleted", prompt("look", block))
    log = write_session(home, "survivor", prompt("me too", block))
    survivor = str(service.app.home.root / log.relative_to(home))  # as the index spells it
    await service.indexed()

    def spoil():
        store = Store(service.app.home)
        row = store.all_facts()[survivor].row
        begun = Update(survivor, os.stat(survivor).st_ino, 0, [], Facts(row=row), Mentions())
        store.write([begun]) if half_written else store.erase([], [row])

    await asyncio.to_thread(spoil)
    await service.call("delete", sessionId="deleted", allowUnarchived=True)
    assert blob.exists()
