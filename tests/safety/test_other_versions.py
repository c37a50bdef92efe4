"""What later versions of DSH put on the disk."""

import pytest

from tests.safety.world import HEAD, SINGLE
from tests.support.logs import prompt, write_image, write_session
from tests.support.service import refused, stopped_service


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
    await service.maintenance.settle()
    assert deleted["removed"] == ["source"]
    assert (log.read_bytes(), blob.read_bytes()) == (before, b"a picture")
