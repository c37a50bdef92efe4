"""A read that fails is no damage. It is tried again, and holds collection up meanwhile."""

import errno
import os
from contextlib import contextmanager

import pytest

from bridge.catalog import reading
from bridge.log import file
from tests.support.logs import prompt, write_image, write_session
from tests.support.service import refused

STEPS = {"folder": (os, "listdir"), "header": (file, "open"), "body": (reading, "LogFile")}


@contextmanager
def failing(step, folder):
    function = getattr(*STEPS[step], open)

    def short_of_files(path, *arguments, **options):
        if str(folder) in str(path):
            raise OSError(errno.EMFILE, os.strerror(errno.EMFILE), path)
        return function(path, *arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(*STEPS[step], short_of_files, raising=False)
        yield


@pytest.mark.parametrize("step", STEPS)
async def test_a_healthy_session_and_its_upload_outlast_a_failed_read(home, service, step):
    blob, block = write_image(home, b"wanted")
    log = write_session(home, "healthy", prompt("look", block))
    await service.call("setSettings", attachmentGraceHours=0)
    with failing(step, log.parent):
        await service.indexed()
        listing = await service.call("list")
        junk = await service.call("scanJunk", wait=True)
        await service.call("cleanupJunk", damaged=True)
    assert listing["complete"] and listing["items"][0]["damage"] in ("unread", None)
    assert (junk["damaged"], junk["attachments"]) == ([], [])
    assert "attachments/unreadable-log" in [each["code"] for each in junk["warnings"]]
    assert log.exists() and blob.exists()
    assert (await service.call("scanJunk", wait=True))["warnings"] == []
    (row,) = (await service.call("list"))["items"]
    assert (row["damage"], row["firstPrompt"]) == (None, "look")


async def test_a_log_that_was_set_aside_and_cannot_be_read_holds_collection_up(home, service):
    blob, block = write_image(home, b"wanted")
    (shelf := home / "session-bridge/set-aside").mkdir()
    write_session(home, "aside", prompt("look", block)).parent.rename(shelf / "aside")
    await service.call("setSettings", attachmentGraceHours=0)
    with failing("body", shelf), refused("attachments/unreadable-log"):
        await service.call("cleanupJunk", attachments=True)
    assert blob.exists()
