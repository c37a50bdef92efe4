"""1,000 sessions in 600 MB."""

import asyncio
import statistics

from benchmarks import shared_jobs, tools
from benchmarks.checks import check_against_truth
from benchmarks.tools import median, timed
from tests.rig.homes import make_home
from tests.rig.host import running_host


async def run(report, root, seed, node):
    truth, home = make_home(root, "usual", seed), root / "home"
    scan, best_scan = await tools.baseline(node, home, "scan")
    logs = list(home.glob("sessions/*/*/*.zstd"))
    decoding, _ = await timed(_decode_with_zstd(logs))
    without_plugin = await _boot_time(root)
    (home / "session-bridge").mkdir()
    indexing = statistics.median([await _first_index(home) for _ in range(3)])
    report.race("First full index, `usual`", indexing, "baseline scan", scan, 3.5, best_scan)
    report.race("First full index, `usual`", indexing, "`zstd -dc`", decoding, 1)

    tools.lose_index(home)
    async with tools.watched_bridge(root) as host:
        await tools.longest_stall(host)
        await host.indexed()
        report.limit("Longest stall of DSH while indexing", await tools.longest_stall(host), 0.05)
        await shared_jobs.idle(report, host, "1,000")
        await check_against_truth(host, truth)

        await tools.longest_stall(host)
        ours = await median(lambda: host.call("scanJunk"))
        report.limit("Longest stall of DSH during a scan", await tools.longest_stall(host), 0.05)
        report.race("`scanJunk`, `usual`", ours, "baseline scan", scan, 50, best_scan)
        queries = iter([needle["text"] for needle in truth["needles"]] + ["the", "测试", "e"])
        ours = await median(lambda: host.call("search", query=next(queries), limit=50), 9)
        report.race("`search`, `usual`", ours, "baseline scan", scan, 100, best_scan)

        largest = max(truth["sessions"].values(), key=lambda each: each["bytes"])
        theirs, best = await tools.baseline(node, home, "preview")
        ours = await median(lambda: host.call("preview", sessionId=largest["id"], limit=10**6), 3)
        job = f"`preview`, a whole {tools.megabytes(largest['bytes'])} log"
        report.race(job, ours, "baseline preview", theirs, 3, best)
        await shared_jobs.run(report, host, truth, "1,000", removal_target=6)
    await shared_jobs.command_line(report, home, "1,000, DSH stopped")
    added = await _boot_time(root) / without_plugin - 1
    report.limit("Added to DSH's start", added, 0.05, "{:.1%}".format)


async def _decode_with_zstd(logs):
    quiet = {"stdout": asyncio.subprocess.DEVNULL, "stderr": asyncio.subprocess.DEVNULL}
    await (
        await asyncio.create_subprocess_exec("zstd", "-dcf", "--no-asyncio", *logs, **quiet)
    ).wait()


async def _first_index(home):
    tools.lose_index(home)
    async with tools.fresh_service(home) as service:
        return (await timed(service.call("list", wait=True, limit=0)))[0]


async def _boot_time(root):
    """The best of several, since the rig notices DSH's ready line only ten times a second."""
    times = []
    for _ in range(5):
        booting = running_host(root)
        times.append((await timed(booting.__aenter__()))[0])
        await booting.__aexit__(None, None, None)
    return min(times)
