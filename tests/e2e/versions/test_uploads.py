"""Uploads that 0.2.3 has staged, to which only a receipt in its memory refers."""

import pytest

from tests.e2e.page.steps import is_stored
from tests.e2e.safety.traps import image
from tests.e2e.versions.steps import delete, new_session, new_word, problems, until_no_trace
from tests.rig.versions import order
from tests.support.disk import files_holding
from tests.support.service import refused

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.fixture(scope="module")
def version():
    return "0.2.3"


async def collect(host):
    await host.call("setSettings", attachmentGraceHours=0)
    return await host.call("cleanupJunk", attachments=True)


def is_kept(host, text):
    return bool(files_holding(text, host.home / "attachments"))


async def stage_image(host, session, part):
    """Gives its digest, which is its file's name."""
    return (await order(host, "stageImage", sessionId=session, **part)).removeprefix("sha256:")


async def test_staged_files_and_images_are_no_junk_until_they_are_dropped(host):
    session, word = await new_session(host), new_word()
    await host.upload(session, "draft.txt", word.encode())
    digest = await stage_image(host, session, image(1))
    await collect(host)
    assert is_kept(host, word) and is_kept(host, digest)
    assert (await host.call("diagnose"))["problems"] == []
    await order(host, "dropReceipts", sessionId=session)
    await collect(host)
    assert not is_kept(host, word) and not is_kept(host, digest)


async def test_a_delete_spares_what_another_session_has_staged(host):
    doomed, other = await new_session(host), await new_session(host)
    shared, own = new_word(), new_word()
    files = [await host.upload(doomed, "a.txt", word.encode()) for word in (shared, own)]
    await host.prompt(doomed, "Look", *files, image(2))
    draft = await host.upload(other, "a.txt", shared.encode())
    digest = await stage_image(host, other, image(2))
    assert files_holding(digest, host.session_dir(doomed))
    await delete(host, doomed)
    await until_no_trace(host, own)
    assert is_kept(host, shared) and is_kept(host, digest)
    await host.prompt(other, "Here it is", draft)
    assert files_holding("a.txt", host.session_dir(other))


async def test_a_delete_takes_the_sessions_own_staged_uploads(host):
    session, word = await new_session(host), new_word()
    await host.upload(session, "draft.txt", word.encode())
    digest = await stage_image(host, session, image(3))
    await delete(host, session)
    await until_no_trace(host, word)
    assert not is_kept(host, digest)


async def test_a_receipt_of_an_unknown_shape_is_named_and_blocks_nobody(host):
    doomed, other, word = await new_session(host), await new_session(host), new_word()
    await host.prompt(doomed, "Look", await host.upload(doomed, "a.txt", word.encode()))
    draft = await host.upload(other, "a.txt", word.encode())
    strange = {"receiptId": draft["receiptId"], "receipt": {"handle": 7}}
    await order(host, "replaceReceipt", sessionId=other, **strange)
    try:
        assert await problems(host, "host/unknown-data")
        await delete(host, doomed)
        assert not is_stored(host, doomed)
        # Nobody can tell which upload the receipt is for, so none may go.
        with refused("host/unknown-data"):
            await collect(host)
        assert is_kept(host, word)
    finally:
        await order(host, "dropReceipts", sessionId=other)
    await collect(host)
    await until_no_trace(host, word)
