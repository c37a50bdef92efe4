"""One size everywhere: what deleting it would free."""

from tests.rig.homes.blobs import store_file
from tests.support.logs import append, prompt, reply, write_session
from tests.support.sizes import family_bytes

BIG = 400_000


def upload(home, name="film.mov", size=BIG):
    return store_file(home, name.encode().ljust(size), [name])


async def upload_bytes(service):
    rows = (await service.call("list", wait=True, subagents=True))["items"]
    return {row["sessionId"]: row["uploadBytes"] for row in rows}


async def test_sizes_agree_with_the_truth(truth, service):
    rows = (await service.call("list", wait=True, subagents=True))["items"]
    assert {row["sessionId"]: row["totalBytes"] for row in rows} == {
        key: family_bytes(truth, each) for key, each in truth["sessions"].items()
    }


async def test_an_upload_counts_everywhere(home, service):
    log = write_session(home, "film", prompt("Watch", upload(home).block))
    write_session(home, "talk", *(prompt(f"Turn {n}") for n in range(30)))
    logs = log.stat().st_size
    size = logs + BIG

    first = (await service.call("list", sort="size", wait=True))["items"][0]
    assert (first["sessionId"], first["bytes"], first["totalBytes"]) == ("film", logs, size)
    (selected,) = (await service.call("selectAll", filter={"largerThan": BIG}))["items"]
    assert selected["totalBytes"] == size
    assert (await service.call("usage"))["largest"][0] == first
    for action in ("delete", "moveToBin"):
        assert (await service.call("probe", sessionId="film", action=action))["totalBytes"] == size
        plan = await service.call("planBatch", sessionIds=["film"], action=action)
        assert (plan["bytes"], plan["totalBytes"]) == (logs, size)
    kept = await service.call("probe", sessionId="film", keepAttachments=True)
    assert kept["totalBytes"] == logs

    await service.call("moveToBin", sessionId="film")
    binned = await service.call("listBin")
    for each in (binned, binned["items"][0], await service.call("planPurge", all=True)):
        assert (each["bytes"], each["totalBytes"]) == (logs, size)
    assert (await service.call("usage"))["bin"] == size
    assert size <= (await service.call("purgeBin", all=True))["freedBytes"] < size + 2000


async def test_a_shared_upload_counts_for_whatever_takes_all_its_users(home, service):
    ours, shared = upload(home, "ours", 1000), upload(home, "shared", 50_000)
    write_session(home, "parent", prompt("Go"))
    write_session(home, "left", prompt("Look", ours.block, shared.block), owner="parent")
    write_session(home, "right", prompt("Look", ours.block), owner="parent")
    write_session(home, "other", prompt("Look", shared.block))
    assert await upload_bytes(service) == {"parent": 1000, "left": 0, "right": 0, "other": 0}
    plan = await service.call("planBatch", sessionIds=["parent", "other"])
    assert plan["totalBytes"] - plan["bytes"] == 51_000

    await service.call("moveToBin", sessionId="other")
    assert await upload_bytes(service) == {"parent": 1000, "left": 0, "right": 0}
    await service.call("purgeBin", all=True)
    assert await upload_bytes(service) == {"parent": 51_000, "left": 50_000, "right": 0}


async def test_an_orphan_counts_the_uploads_of_its_family(home, service):
    write_session(home, "orphan", prompt("Go"), owner="gone")
    write_session(home, "child", prompt("Watch", upload(home).block), owner="orphan")
    found = (await service.call("scanJunk"))["orphans"]
    assert {n["id"]: n.get("uploadBytes", 0) for n in found} == {"orphan": BIG, "child": 0}


async def test_an_upload_that_another_log_comes_to_mention_would_not_be_freed(home, service):
    blob = upload(home)
    write_session(home, "film", prompt("Watch", blob.block))
    log = write_session(home, "talk", prompt("Hello"))
    assert await upload_bytes(service) == {"film": BIG, "talk": 0}
    append(log, reply(f"It is at {blob.paths[1]}"))
    assert await upload_bytes(service) == {"film": 0, "talk": 0}
