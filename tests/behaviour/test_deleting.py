"""Each test runs with DSH stopped and inside the real one, so that the two cannot drift apart."""

import json

from bridge.dsh.temp import spill_folder_of
from tests.support.disk import dsh_files, eventually, files_holding, marks, tree
from tests.support.logs import event, prompt, title, write_session
from tests.support.service import refused, run_job


def family(truth):
    return [truth["cases"][name] for name in ("tree_root", "tree_child", "tree_grandchild")]


async def test_a_family_goes_and_nothing_else_changes(truth, home, start):
    ids, fork = family(truth), truth["cases"]["tree_fork"]
    (own,) = [d for d, blob in truth["attachments"].items() if blob["sessions"] == ids[:1]][:1]
    async with start() as host:
        await host.indexed()
        before, marked = dsh_files(home), marks(home)
        probe = await host.call("probe", sessionId=ids[0])
        assert dsh_files(home) == before
        deleted = await host.call("delete", sessionId=ids[0])
        again = await host.call("delete", sessionId=ids[0])
        await eventually(lambda: not any(own in name for name in dsh_files(home)))

    assert [each["sessionId"] for each in probe["descendants"]] == ids[1:]
    assert [each["sessionId"] for each in probe["forks"]] == [fork]
    logs = sum(truth["sessions"][each]["bytes"] for each in ids)
    assert probe["totalBytes"] == logs + truth["attachments"][own]["bytes"]
    assert probe["attachments"] == {"count": 1, "bytes": truth["attachments"][own]["bytes"]}
    assert (deleted["deleted"], deleted["removed"], deleted["resurrected"]) == (True, ids, False)
    assert deleted["freedBytes"] > probe["totalBytes"]
    assert (again["deleted"], again["removed"]) == (False, [])
    going = (*ids, own, "workspace.json", "request-images")
    kept = {name: digest for name, digest in before.items() if not any(n in name for n in going)}
    assert {n: d for n, d in dsh_files(home).items() if "workspace.json" not in n} == kept
    marked["archived"].remove(ids[0])
    marked["workspaces"][probe["cwd"]].remove(ids[0])
    assert marks(home) == marked
    backups = sorted((home / "session-bridge/backups").iterdir())
    assert ids[0] in backups[0].read_text("utf-8")


async def test_scripts_may_only_delete_what_is_archived(truth, home, start):
    pinned = next(key for key, each in truth["sessions"].items() if each["pinned"])
    async with start() as host:
        before = dsh_files(home)
        with refused("session/not-archived"):
            await host.call("delete", sessionId=pinned)
        assert dsh_files(home) == before
        assert (await host.call("delete", sessionId=pinned, allowUnarchived=True))["deleted"]
    assert files_holding(f'"{pinned}"', home / "storages") == []


async def test_subagents_and_attachments_can_be_kept(truth, home, start):
    root, *children = family(truth)
    blobs = tree(home / "attachments")
    async with start() as host:
        options = {"keepSubagents": True, "keepAttachments": True}
        deleted = await host.call("delete", sessionId=root, **options)
        orphans = {each["id"] for each in (await host.call("scanJunk"))["orphans"]}
    assert deleted["removed"] == [root]
    assert orphans >= set(children)
    assert tree(home / "attachments") == blobs


async def test_the_words_leave_every_cache_and_our_own_files(truth, root, home, start):
    word, other = "quokkaberry", truth["cases"]["blank"]
    write_session(home, "doomed", prompt(f"about {word}"), title(word))
    write_session(home, "doomed", prompt(f"older {word}"), version=0)
    records = home / "storages/session_projcache/sessions"
    record = {"identity": {"createdAt": 1}, "rows": {"title": {"ver": 1, "seq": 0, "val": word}}}
    (records / "doomed.json").write_text(json.dumps({"version": 7, "record": record}))
    (records / "doomed.json.bak.202601010000").write_text(word)
    legacy = {"unit": {"name": "session_projcache", "version": 3}, "global": None}
    legacy["tables"] = {
        "sessions": {"doomed": record, other: {"kept": [1.5, 10**20, "\ude00 \ud83d"]}}
    }
    (home / "storages/session_projcache.json").write_text(json.dumps(legacy, indent=2))
    async with start() as host:
        assert (await host.call("search", query=word, wait=True))["total"] == 1
        await host.call("delete", sessionId="doomed", allowUnarchived=True)
        await eventually(lambda: not files_holding(word, root))
    del legacy["tables"]["sessions"]["doomed"]
    assert json.loads((home / "storages/session_projcache.json").read_text()) == legacy


async def test_temp_output_stays_as_long_as_a_fork_quotes_it(root, home, start):
    spill = root / "tmp/dsh-spill-abc123" / spill_folder_of("parent")
    commands = root / "tmp/dsh-subprocess-abc123"
    spill.mkdir(parents=True)
    commands.mkdir()
    quoted, private = spill / f"{'a' * 12}-bash.txt", spill / f"{'b' * 12}-bash.txt"
    noticed, listed = (commands / f"dsh-subprocess-7-{n}-{'c' * 12}-stdout.log" for n in (1, 2))
    for path in (quoted, private, noticed, listed):
        path.write_text("output")
    inherited = event("tool/result", text=f"Full formatted result stored at: {quoted}. Use read")
    own = event("tool/result", text=f"[output truncated; full output: {noticed}]\n{listed}")
    write_session(home, "parent", inherited, own)
    write_session(home, "fork", inherited, parentSession="parent", isSeeded=True)
    async with start() as host:
        await host.call("delete", sessionId="parent", allowUnarchived=True)
        await eventually(lambda: not private.exists() and not noticed.exists())
        assert quoted.exists()
        await host.call("delete", sessionId="fork", allowUnarchived=True)
        await eventually(lambda: not spill.exists())
    assert listed.exists()  # the session only saw its name, as in a listing of the temp folder


async def test_a_batch_goes_on_past_a_failure(truth, home, start):
    write_session(home, "newer", version=5)
    ids = [*truth["sessions"], "newer", "never-was"]
    async with start() as host:
        plan = await host.call("planBatch", sessionIds=ids)
        job = await run_job(host, "delete", ids)
        left = await host.call("list", subagents=True)
    assert plan["count"] + plan["subagents"] == len(truth["sessions"])
    assert plan["bytes"] == sum(each["bytes"] for each in truth["sessions"].values())
    assert plan["confirmTwice"]
    assert (job["done"], job["total"]) == (len(ids), len(ids))
    assert set(job["succeeded"]) == set(truth["sessions"])
    assert [(n["sessionId"], n["code"]) for n in job["failed"]] == [
        ("newer", "home/unsupported-format")
    ]
    assert [(n["sessionId"], n["damage"]) for n in left["items"]] == [("newer", "newer-format")]
    assert marks(home)["archived"] <= set(truth["junk"]["ghost_marks"])


async def test_archiving_in_bulk_drops_pins_as_dsh_does(truth, home, start):
    pinned = [key for key, each in truth["sessions"].items() if each["pinned"]]
    async with start() as host:
        job = await run_job(host, "archive", [*pinned, "never-was"])
        assert marks(home)["archived"] >= set(pinned)
        assert not set(marks(home)["pinned"]) & set(pinned)
        await run_job(host, "unarchive", pinned)
    assert [each["code"] for each in job["failed"]] == ["session/not-found"]
    assert not marks(home)["archived"] & set(pinned)
