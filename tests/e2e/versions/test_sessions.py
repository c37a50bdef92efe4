"""The smaller changes, and what the product says of itself on a later version."""

import json
from contextlib import AsyncExitStack

import pytest

from tests.e2e.page.steps import is_stored, keep_busy, new_sessions
from tests.e2e.versions.steps import delete, hidden, new_session, new_word, until_no_trace
from tests.rig.plugin import REPOSITORY
from tests.rig.versions import order
from tests.support.disk import marks, tree
from tests.support.service import refused, run_job

pytestmark = pytest.mark.asyncio(loop_scope="module")

# What the adapter must do without, to be sent down each of its ways.
WAYS = {
    "usual": [],
    "released-by-hand": ["fiber._disposables"],
    "public-registry": ["workspaceRegistry.enqueueOperation"],
}


async def test_nothing_is_missing_or_off(host):
    diagnosis = await host.call("diagnose")
    found = [diagnosis[name] for name in ("missingCapabilities", "featuresOff", "problems")]
    assert found == [[], [], []]


@pytest.mark.parametrize("member", ["schedule.emitChanged", "fileUploads.stagedFiles"])
async def test_a_missing_member_is_named_with_what_it_turns_off(host, member):
    session = await new_session(host)
    async with hidden(host, member):
        diagnosis = await host.call("diagnose")
        assert diagnosis["missingCapabilities"] and diagnosis["featuresOff"]
        await delete(host, session)
    assert not is_stored(host, session)
    assert (await host.call("diagnose"))["featuresOff"] == []


@pytest.mark.parametrize("way", WAYS)
async def test_no_removal_archives_or_writes_to_a_released_session(host, way):
    idle, working, binned = await new_sessions(host, *(words := [new_word() for _ in range(3)]))
    await keep_busy(host, working)
    await keep_busy(host, binned)
    calls = await order(host, "archiveCalls")
    async with AsyncExitStack() as stack:
        for member in WAYS[way]:
            await stack.enter_async_context(hidden(host, member))
        assert bool((await host.call("diagnose"))["missingCapabilities"]) == bool(WAYS[way])
        await delete(host, idle)
        await delete(host, working, force=True)
        await host.call("moveToBin", sessionId=binned, force=True)
        await host.call("restore", sessionId=binned)
        await host.prompt(binned, "Carry on")
        await delete(host, binned)
    assert await order(host, "archiveCalls") == calls
    assert {idle, working, binned}.isdisjoint(await order(host, "refusedAppends"))
    await until_no_trace(host, *words)


async def test_an_archive_that_is_asked_for_is_noticed(host):
    session = await new_session(host)
    await host.archive(session)
    await delete(host, session)
    assert (await order(host, "archiveCalls")).count(session) == 1
    assert session not in marks(host.home)["archived"]


async def test_a_late_append_is_refused_and_brings_nothing_back(host):
    session = await new_session(host)
    await order(host, "hold", sessionId=session)
    await delete(host, session)
    with pytest.raises(RuntimeError, match="has left the store"):
        await order(host, "appendToHeld", sessionId=session)
    assert not is_stored(host, session)


async def test_a_batch_drops_every_cache_record(host):
    sessions = await new_sessions(host, "One", "Two", "Three")
    records = [host.home / f"storages/session_projcache/sessions/{each}.json" for each in sessions]
    assert all(record.exists() for record in records)
    assert (await run_job(host, "delete", sessions))["failed"] == []
    assert not any(record.exists() for record in records)


async def test_a_fork_that_names_no_source_outlives_it(host):
    source = await new_session(host, word := new_word())
    fork = await host.fork(source)
    await delete(host, source)
    await host.call("cleanupJunk", orphans=True)
    await host.prompt(fork, "Still here?")
    assert word in str(host.model.requests[-1])


async def test_a_prompt_from_a_chat_app_counts_as_one(host):
    session, word = await host.create_session(await host.create_workspace()), new_word()
    await order(host, "promptFromChatApp", sessionId=session, text=word)
    (row,) = (await host.call("search", query=word, wait=True))["items"]
    assert (row["sessionId"], row["firstPrompt"], row["turns"]) == (session, word, 1)
    assert word in (await host.call("export", sessionIds=[session]))["markdown"]


async def test_the_newer_folders_and_a_worktree_are_spared(host):
    session = await host.create_session(await host.create_workspace("repository"))
    await host.prompt(session, "Work in a worktree")
    folders = [host.home / "office-kit/outputs", host.home / "liveshare"]
    folders.append(host.root / "repository/.agents/worktrees/feature")
    for folder in folders:
        folder.mkdir(parents=True)
        (folder / "kept.json").write_text(json.dumps({"sessionId": session}))
    await delete(host, session)
    await host.call("cleanupJunk", orphans=True, attachments=True, damaged=True)
    assert [list(tree(folder)) for folder in folders] == [["kept.json"]] * 3


async def test_nothing_is_removed_beside_the_sqlite_store(host):
    session, segments = await new_session(host), host.home / "sessions/.segments"
    segments.mkdir()
    (segments / "sessions.sqlite").touch()
    try:
        for method, body in [
            ("delete", {"sessionId": session, "allowUnarchived": True}),
            ("moveToBin", {"sessionId": session}),
            ("cleanupJunk", {"attachments": True}),
        ]:
            with refused("home/unsupported-format"):
                await host.call(method, **body)
        assert is_stored(host, session)
    finally:
        (segments / "sessions.sqlite").unlink()
        segments.rmdir()


async def test_dsh_admits_the_plugin_on_every_version_known(host):
    manifest = json.loads((REPOSITORY / "package.json").read_bytes())
    known = ["0.2.1-rc.2", "0.2.2-rc.5", "0.2.3-alpha.3", "0.3.0-rc.1", "0.3.0-rc.3"]
    refusing = [
        each
        for each in ["0.1.5-rc.1", *known]
        if await order(host, "unmet", manifest=manifest, version=each)
    ]
    assert refusing == ["0.1.5-rc.1"]
