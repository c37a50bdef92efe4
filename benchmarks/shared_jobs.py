"""The jobs that are timed on both 1,000 and 10,000 sessions."""

import asyncio
import statistics
import sys

from benchmarks import tools
from benchmarks.tools import median

IDLE_BYTES = 100 << 20


async def run(report, host, truth, size, removal_target):
    """Returns the time of DSH's own list."""
    theirs, rival = await tools.session_list(host), "`session/list`"
    ours = await median(lambda: host.call("list", limit=100), 15)
    report.race(f"`list`, first 100 of {size}", ours, rival, theirs, 20)
    await command_line(report, host.home, f"{size}, DSH running", 1 / 1.5)

    spare = iter(tools.plain_sessions(truth)[20:])
    binned = [next(spare) for _ in range(15)]
    moving, restoring = iter(binned), iter(binned)

    async def delete():
        assert (await host.call("delete", sessionId=next(spare), allowUnarchived=True))["deleted"]

    report.race(f"`delete`, 1 of {size}", await median(delete, 15), rival, theirs, removal_target)
    ours = await median(lambda: host.call("moveToBin", sessionId=next(moving)), 15)
    report.race(f"`moveToBin`, 1 of {size}", ours, rival, theirs, removal_target)
    await tools.longest_stall(host)
    ours = await median(lambda: host.call("restore", sessionId=next(restoring)), 15)
    stall = await tools.longest_stall(host)
    if size == "10,000":
        report.race(f"`restore`, 1 of {size}", ours, rival, theirs, 10)
        report.limit("Longest stall of DSH during a restore", stall, 0.05)
    ours = await _delete_with_upload(host, truth)
    report.race(f"`delete` with its upload, 1 of {size}", ours, rival, theirs, removal_target)
    await asyncio.sleep(2)
    used = tools.service_of(host.home).memory_info().rss
    report.limit(f"Idle again after all these jobs, {size}", used, IDLE_BYTES, tools.megabytes)
    return theirs


async def _delete_with_upload(host, truth):
    """Of the sessions that share an upload, the last one to go frees it."""
    sessions, times, gone = truth["sessions"], [], set()
    parents = {each["parent"] for each in sessions.values()}
    for blob in sorted(truth["attachments"].values(), key=lambda each: len(each["sessions"])):
        users = [each for each in blob["sessions"] if each not in gone]
        if not users or parents.intersection(users) or sessions[users[-1]]["kind"] != "root":
            continue
        for each in users:
            last = await tools.seconds(host.call("delete", sessionId=each, allowUnarchived=True))
        assert not any((host.home / path).exists() for path in blob["paths"])
        gone.update(users)
        times.append(last)
        if len(times) == 9:
            break
    return statistics.median(times)


async def command_line(report, home, situation, target=None):
    await tools.command(home, "list", "--limit", "0", "--ids")
    theirs, ours = await tools.in_turn(
        lambda: tools.seconds(tools.output_of(sys.executable, "-c", "import aiohttp.web")),
        lambda: tools.seconds(tools.command(home, "list", "--limit", "20")),
        times=15,
    )
    report.race(f"`dsh-sessions list`, {situation}", ours, "`import aiohttp.web`", theirs, target)


async def idle(report, host, size):
    """After it has indexed the home from nothing, and shown the first rows."""
    await host.call("search", query="quixotic", wait=True)  # which waits for the sieves too
    await host.call("list", limit=100)
    await asyncio.sleep(4)
    service = tools.service_of(host.home)
    report.limit(f"Idle service, {size}", service.memory_info().rss, IDLE_BYTES, tools.megabytes)
    before = tools.cpu_seconds(service)
    await asyncio.sleep(10)
    # It still answers DSH's heartbeat, so "none" is taken as a thousandth of the time.
    report.limit(f"Its CPU time in 10 s idle, {size}", tools.cpu_seconds(service) - before, 0.01)
