"""A log of 60 MB, one that decodes to 1 GB, and a legacy cache of 500 MB."""

import json

from benchmarks import tools
from benchmarks.checks import check_against_truth
from benchmarks.tools import timed
from tests.rig.homes import make_home
from tests.support.disk import eventually


async def run(report, root, seed, node):
    await _whole_log(report, root / "large", seed, node)
    truth, home = make_home(root, "huge-log", seed), root / "home"
    huge = truth["cases"]["huge"]
    theirs, best = await tools.in_turn(*tools.baselines(node, home, "preview"), times=1)
    (home / "session-bridge").mkdir()
    async with tools.fresh_service(home) as service, tools.peak_memory(service.process) as peak:
        ours, page = await timed(service.call("preview", sessionId=huge))
        assert page["messages"][0]["text"] == truth["sessions"][huge]["first_prompt"]
        report.race(
            "`preview`, first page of 1 GB, no index", ours, "baseline preview", theirs, 50, best
        )
        ours = await tools.median(lambda: service.call("transcript", sessionId=huge), 3)
        report.race("`transcript`, first page of 1 GB", ours, "baseline preview", theirs, 50, best)
        await check_against_truth(service, truth)
        ours = await tools.median(lambda: service.call("preview", sessionId=huge))
        report.race("`preview`, first page of 1 GB", ours, "baseline preview", theirs, 50, best)
        await service.call("export", sessionIds=[huge])
        await service.call("delete", sessionId=huge, allowUnarchived=True)
    report.limit("Largest process on `huge-log`", peak[0], 150 << 20, tools.megabytes)

    doomed = truth["cases"]["tree_root"]
    size = _write_legacy_cache(legacy := home / "storages/session_projcache.json", doomed)
    async with tools.fresh_service(home) as service, tools.peak_memory(service.process) as peak:
        assert (await service.call("scanJunk"))["legacyCache"][0]["bytes"] == size
        await service.call("delete", sessionId=doomed)
        await eventually(lambda: legacy.stat().st_size != size, 300)
    report.limit("Largest process, 500 MB legacy cache", peak[0], 150 << 20, tools.megabytes)


async def _whole_log(report, root, seed, node):
    truth = make_home(root, "large-log", seed)
    session = truth["sessions"][truth["cases"]["huge"]]
    (home := root / "home").joinpath("session-bridge").mkdir()

    async def preview(service):
        seconds, page = await timed(service.call("preview", sessionId=session["id"], limit=10**6))
        assert len(page["messages"]) == session["prompts"] + session["replies"]
        return seconds

    async def with_no_index():
        tools.lose_index(home)
        async with tools.fresh_service(home) as service:
            return await preview(service)

    rivals = tools.baselines(node, home, "preview")
    theirs, best, ours = await tools.in_turn(*rivals, with_no_index, times=5)
    job = f"`preview`, a whole {tools.megabytes(session['bytes'])} log"
    report.race(f"{job}, no index", ours, "baseline preview", theirs, 3, best)
    async with tools.watched_bridge(root) as host:
        await host.indexed()
        ours = await tools.median(lambda: preview(host), 5)
    report.race(job, ours, "baseline preview", theirs, 3, best)


def _write_legacy_cache(path, session_id):
    rows = {f"row{n}": {"ver": 1, "seq": n, "val": "words " * 300} for n in range(27)}
    record = json.dumps({"identity": {"createdAt": 1}, "rows": rows}, indent=2)
    with path.open("w") as file:
        file.write('{"unit":{"name":"session_projcache","version":3},"tables":{"sessions":{')
        for number in range(500_000_000 // len(record)):
            file.write(f'"old-{number}":{record},')
        file.write(f'"{session_id}":{record}}}}}}}')
    return path.stat().st_size
