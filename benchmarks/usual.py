"""1,000 sessions in 600 MB."""

import asyncio

from benchmarks import shared_jobs, tools
from benchmarks.checks import check_against_truth
from benchmarks.tools import median, timed
from tests.rig.homes import make_home


async def run(report, root, seed, node):
    truth, home = make_home(root, "usual", seed), root / "home"
    (home / "session-bridge").mkdir()
    scan, best_scan, decoding, indexing = await tools.in_turn(
        *tools.baselines(node, home, "scan"),
        lambda: _decode_with_zstd(list(home.glob("sessions/*/*/*.zstd"))),
        lambda: _first_index(home),
        times=5,
    )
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
        await shared_jobs.run(report, host, truth, "1,000", removal_target=6)
    await shared_jobs.command_line(report, home, "1,000, DSH stopped")


async def _decode_with_zstd(logs):
    quiet = {"stdout": asyncio.subprocess.DEVNULL, "stderr": asyncio.subprocess.DEVNULL}
    zstd = await asyncio.create_subprocess_exec("zstd", "-dcf", "--no-asyncio", *logs, **quiet)
    return await tools.seconds(zstd.wait())


async def _first_index(home):
    tools.lose_index(home)
    async with tools.fresh_service(home) as service:
        return (await timed(service.call("list", wait=True, limit=0)))[0]
