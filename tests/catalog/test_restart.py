"""A new process sees what changed while none ran, whatever the index holds."""

import os
import shutil

import pytest

from bridge.disk import files
from tests.support.logs import append, prompt, title, write_image, write_session
from tests.support.service import stopped_service
from tests.support.systems import needs_links


async def rows(root):
    async with stopped_service(root) as service:
        service.app.catalog.looks_once = True  # as a command does
        return (await service.call("list", wait=True))["items"]


@pytest.fixture
async def log(root, home):
    """Indexed, in a folder that is old enough for its times to be trusted."""
    log = write_session(home, "s", title("First"), version=3)
    os.utime(log.parent, ns=(10**18 + 123_400,) * 2)
    await rows(root)
    return log


async def test_a_log_that_its_folders_time_hides_keeps_its_blob(root, home, log, monkeypatch):
    blob, block = write_image(home, b"wanted")
    write_session(home, "deleted", prompt("look", block))
    stamp_of, before = files.stamp_of, log.parent.stat()
    write_session(home, "s", prompt("me too", block))
    monkeypatch.setattr(  # as on a network mount that keeps no times for folders
        files, "stamp_of", lambda info: stamp_of(before if info.st_ino == before.st_ino else info)
    )
    async with stopped_service(root) as service:
        assert (await service.call("delete", sessionId="deleted", allowUnarchived=True))["deleted"]
    assert blob.exists()


def link_in_its_place(home, path):
    path.rename(home.parent / "moved")
    path.symlink_to(home.parent / "moved")


CHANGES = {
    "grown": lambda home, log: append(log, title("Second")),
    "migrated": lambda home, log: write_session(home, "s", title("Second")),
    "a newer format": lambda home, log: log.with_name("session.v9.jsonl.zstd").write_bytes(b"x"),
    "another file": lambda home, log: log.with_name("notes").write_text("more bytes"),
    "no log": lambda home, log: log.unlink(),
    "a linked log": link_in_its_place,
    "a linked folder": lambda home, log: link_in_its_place(home, log.parent),
    "a linked project": lambda home, log: link_in_its_place(home, log.parent.parent),
}


@pytest.mark.parametrize(
    "change", [pytest.param(n, marks=needs_links) if "linked" in n else n for n in CHANGES]
)
async def test_a_change_while_nothing_ran_shows_as_with_no_index(root, home, log, change):
    before = await rows(root)
    CHANGES[change](home, log)
    with_index = await rows(root)
    shutil.rmtree(home / "session-bridge")
    assert before != with_index == await rows(root)
