"""1,000 sessions in 600 MB."""

import asyncio
import statistics

from benchmarks import shared_jobs, tools
from benchmarks.checks import check_against_truth
from benchmarks.tools import median, timed
from tests.rig.homes import make_home


async def run(report, root, seed, node):
    truth, home = make_home(root, "usual", seed), root / "home"
    (home / "session-bridge").mkdir()
    scan, best_scan, decoding, indexing, sieving = await tools.in_turn(
        *tools.baselines(node, home, "scan"),
        lambda: _decode_with_zstd(list(home.glob("sessions/*/*/*.zstd"))),
        lambda: _first_index(home),
        lambda: _first_search(home),
        times=3,
    )
    report.race("First full index, `usual`", indexing, "baseline scan", scan, 3.5, best_scan)
    report.race("First full index, `usual`", indexing, "`zstd -dc`", decoding, 1)
    report.race("First search of all text, with no index", sieving, "`zstd -dc`", decoding, None)
    logs = sum(each["bytes"] for each in truth["sessions"].values())
    share = (home / "session-bridge/index.sqlite").stat().st_size / logs
    report.limit("The index, as a share of the logs of `usual`", share, 0.2, "{:.0%}".format)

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
        ours = await median(
            lambda: host.call("list", query=next(queries), fullText=True, limit=50), 9
        )
        report.race("`list` with `fullText`, `usual`", ours, "baseline scan", scan, 100, best_scan)
        await _searches(report, host, decoding)
        await shared_jobs.run(report, host, truth, "1,000", removal_target=6)
    await shared_jobs.command_line(report, home, "1,000, DSH stopped")


async def _searches(report, host, decoding):
    """Each query is new to the service, which keeps what its last few searches have learnt."""
    for job, mode, queries in (
        (
            "a rare word",
            "words",
            ["xylophone-output", "quixotic", "zeppelin", "鹦鹉螺号", "jackdaw"],
        ),
        ("common words", "words", ["the", "test file", "测试", "error", "the function return"]),
        ("a rare word of three bytes", "words", ["麒", "麟", "zqx"]),
        (
            "a regex with no literal",
            "regex",
            [r"[A-Z]{3}-\d{7}", r"\d{3}-\d{2}-\d{4}", r"\w+@\w+\.org"],
        ),
    ):
        asked = (host.call("search", query=n, mode=mode, limit=50, wait=True) for n in queries)
        ours = statistics.median([await tools.seconds(each) for each in asked])
        report.race(f"`search` of all text for {job}", ours, "`zstd -dc`", decoding, None)


async def _first_search(home):
    tools.lose_index(home)
    async with tools.fresh_service(home) as service:
        return await tools.seconds(service.call("search", query="xylophone-output", wait=True))


async def _decode_with_zstd(logs):
    quiet = {"stdout": asyncio.subprocess.DEVNULL, "stderr": asyncio.subprocess.DEVNULL}
    zstd = await asyncio.create_subprocess_exec("zstd", "-dcf", "--no-asyncio", *logs, **quiet)
    return await tools.seconds(zstd.wait())


async def _first_index(home):
    tools.lose_index(home)
    async with tools.fresh_service(home) as service:
        return (await timed(service.call("list", wait=True, limit=0)))[0]
