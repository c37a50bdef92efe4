"""Collection against real uploads of the very bytes that it is collecting."""

import asyncio
import hashlib
import os
from collections import Counter
from random import Random

import pytest

from tests.e2e.safety.traps import FOR_GOOD, Trap, image, outcome
from tests.support.disk import eventually

pytestmark = pytest.mark.asyncio(loop_scope="module")


class File:
    """It stays unsent, so only a receipt in DSH's memory refers to it."""

    def __init__(self, seed):
        self.data = f"file {seed}".encode()

    async def send(self, host, session, name):
        await host.upload(session, name, self.data)

    def is_stored(self, home, name):
        digest = hashlib.sha256(self.data).hexdigest()
        paths = f"file-objects/{digest[:2]}/{digest}", f"files/{digest[:2]}/{digest}/{name}"
        return all((home / "attachments/v1" / path).exists() for path in paths)


class Image:
    """DSH stores it with its prompt, under the digest of its own encoding."""

    def __init__(self, seed):
        self.part, self.path = image(seed), None

    async def send(self, host, session, name):
        before = set(host.home.glob("attachments/v1/objects/*/*"))
        await host.prompt(session, name, self.part, wait=False)
        if not self.path:
            (self.path,) = set(host.home.glob("attachments/v1/objects/*/*")) - before

    def is_stored(self, home, name):
        return self.path.exists()


async def only_in_a_new_session(host, workspace, uploads):
    session = await host.create_session(workspace)
    for upload in uploads:
        await upload.send(host, session, "first")
    await eventually(lambda: _is_idle(host, session))
    return session


async def _is_idle(host, session):
    return not (await host.call("probe", sessionId=session))["blockers"]


async def collected(host):
    await eventually(lambda: not os.listdir(host.home / "session-bridge/pending"), 60)


@pytest.mark.parametrize("kind", [File, Image])
@pytest.mark.parametrize(
    ("step", "skip"), [("flush", 1), ("rename blob", 0), ("rename blob", 1), ("flush", 2)]
)
async def test_an_upload_at_each_step_of_a_collection_is_kept(host, workspace, kind, step, skip):
    uploads = [kind(f"{step} {skip} {n}") for n in range(2)]
    doomed = await only_in_a_new_session(host, workspace, uploads)
    other, trap = await host.create_session(workspace), Trap(host, "pause", at=step, skip=skip)
    deleting = asyncio.create_task(host.call("delete", sessionId=doomed, **FOR_GOOD))
    await eventually(lambda: trap.step)
    await uploads[0].send(host, other, "again")
    trap.remove()
    await deleting
    await collected(host)
    assert uploads[0].is_stored(host.home, "again")
    assert not uploads[1].is_stored(host.home, "first")


@pytest.mark.parametrize(("kind", "count"), [(File, 40), (Image, 12)])
async def test_no_accepted_upload_is_lost_in_a_race_with_collection(host, workspace, kind, count):
    uploads, rng = [kind(seed) for seed in range(count)], Random(1)
    doomed = await only_in_a_new_session(host, workspace, uploads)
    other, trap = await host.create_session(workspace), Trap(host, "pause", at="rename blob")
    deleting = asyncio.create_task(host.call("delete", sessionId=doomed, **FOR_GOOD))
    await eventually(lambda: trap.step)  # from here on only the write bit can save a blob

    async def race(upload):
        await asyncio.sleep(rng.uniform(0, 0.15))
        return await outcome(upload.send(host, other, "again"))

    racing = asyncio.gather(*map(race, uploads))
    await asyncio.sleep(0.05)
    trap.remove()
    results = await racing
    await deleting
    await collected(host)
    print(Counter(results))
    accepted = [upload for upload, result in zip(uploads, results, strict=True) if result == "ok"]
    assert accepted
    assert [each for each in accepted if not each.is_stored(host.home, "again")] == []


async def test_an_unsent_upload_is_no_junk_and_can_still_be_sent(host, workspace):
    session, upload = await host.create_session(workspace), File("unsent")
    part = await host.upload(session, "draft.txt", upload.data)
    await host.call("setSettings", attachmentGraceHours=0)
    await host.call("cleanupJunk", attachments=True)
    assert upload.is_stored(host.home, "draft.txt")
    await host.prompt(session, "Here it is", part)
    await host.call("cleanupJunk", attachments=True)
    assert upload.is_stored(host.home, "draft.txt")
