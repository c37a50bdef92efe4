"""10,000 sessions."""

import statistics

from benchmarks import every_call, page, shared_jobs, tools
from benchmarks.checks import check_against_truth
from benchmarks.tools import timed
from tests.rig.homes import make_home
from tests.support.service import run_job


async def run(report, root, seed, node):
    await every_call.run(report, root / "small", make_home(root / "small", "small", seed))
    truth, home = make_home(root, "many", seed), root / "home"
    (home / "session-bridge").mkdir()
    first_rows = statistics.median([await _first_rows(home) for _ in range(3)])
    await shared_jobs.command_line(report, home, "10,000, DSH stopped")
    tools.lose_index(home)
    async with tools.watched_bridge(root) as host:
        await shared_jobs.idle(report, host, "10,000")
        await check_against_truth(host, truth)
        theirs = await shared_jobs.run(report, host, truth, "10,000", removal_target=25)
        report.race("First rows with no index, 10,000", first_rows, "`session/list`", theirs, 5)

        spare = tools.plain_sessions(truth)[100:]
        active = [each for each in spare if not truth["sessions"][each]["archived"]]
        archived, rest = active[:1000], [each for each in spare if each not in active[:1000]]

        async def archive_one_by_one():
            for each in archived:
                await host.archive(each)

        archiving, _ = await timed(archive_one_by_one())
        await tools.longest_stall(host)
        ours, job = await timed(run_job(host, "delete", rest[:1000]))
        assert len(job["succeeded"]) == 1000
        report.limit("Longest stall of DSH during a batch", await tools.longest_stall(host), 0.05)
        report.race("Batch delete, 1,000 of 10,000", ours, "1,000 archive calls", archiving, 5)
        await page.run(report, host, rest[1000:2000], theirs)
    await every_call.run(report, root / "whole", make_home(root / "whole", "many", seed))


async def _first_rows(home):
    tools.lose_index(home)
    async with tools.fresh_service(home) as service:
        seconds, listing = await timed(service.call("list", limit=100, subagents=True))
    assert (len(listing["items"]), listing["total"]) == (100, 10_000)
    return seconds
