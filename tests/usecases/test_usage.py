"""Usage adds up to the disk."""

import asyncio

from tests.support.logs import prompt, write_image, write_session

KINDS = "logs", "attachments", "caches", "bin", "index", "setAside", "other"


def on_disk(home):
    infos = (path.lstat() for path in home.rglob("*") if path.is_file())
    return sum({info.st_ino: info.st_size for info in infos}.values())


async def adding_up(service):
    await service.indexed()
    await service.app.settle()
    usage = await service.call("usage", wait=True)
    assert usage["total"] == sum(usage[kind] for kind in KINDS)
    assert usage["total"] == await asyncio.to_thread(on_disk, service.home)
    return usage


async def test_every_file_of_the_home_counts_once(truth, home, service):
    write_session(home, "spoilt", prompt("Hello")).write_bytes(b"\0" * 5000)
    (home / "profiles/web").mkdir(parents=True, exist_ok=True)
    (home / "profiles/web/plugin.js").write_bytes(b" " * 70_000)
    await service.call("cleanupJunk", damaged=True)
    before = await adding_up(service)
    assert before["setAside"] >= 5000
    assert before["index"] > 0
    assert {"kind": "other", "path": "profiles", "bytes": 70_000} in before["places"]
    unused = truth["junk"]["orphan_attachments"]
    assert before["unusedAttachments"] == sum(truth["attachments"][n]["bytes"] for n in unused)

    rows = (await service.call("list"))["items"]
    await service.call(
        "moveToBin", sessionId=next(n for n in rows if n["uploadBytes"])["sessionId"]
    )
    after = await adding_up(service)
    assert after["bin"] == (await service.call("listBin"))["totalBytes"]
    assert after["attachments"] < before["attachments"]


async def test_orphans_are_not_among_the_ungrouped(home, service):
    orphan = write_session(home, "orphan", prompt("Hello"), owner="gone").stat().st_size
    loose = write_session(home, "loose", prompt("Hello")).stat().st_size
    shares = (await service.call("usage", wait=True))["workspaces"]
    assert {n["orphaned"]: (n["sessions"], n["logs"]) for n in shares} == {
        True: (0, orphan),
        False: (1, loose),
    }


async def test_a_workspace_says_how_much_of_it_is_in_no_row(home, service):
    (_, both), (_, own) = write_image(home, b"x" * 700), write_image(home, b"y" * 50)
    write_session(home, "one", prompt("Look", both))
    write_session(home, "two", prompt("Look", both))
    write_session(home, "child", prompt("Look", own), owner="two")
    (share,) = (await service.call("usage", wait=True))["workspaces"]
    assert (share["attachments"], share["shared"]) == (750, 700)
