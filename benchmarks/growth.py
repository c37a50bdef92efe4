"""Ten times the input may cost at most twelve times the time."""

import os
import shutil

from benchmarks import tools
from benchmarks.tools import timed
from tests.support.logs import frame, reply, write_image, write_session
from tests.support.service import run_job


def _sessions(home, count):
    for number in range(count):
        write_session(home, f"s{number}", reply("hello"), cwd=f"/p{number % 20}")


def _frames(home, count, size):
    with write_session(home, "s0").open("ab") as log:
        for _ in range(count):
            log.write(frame({"type": "tool/result", "data": os.urandom(size).hex(" ", 8)}))


def _descendants(home, count):
    write_session(home, "s0")
    for number in range(1, count + 1):
        write_session(home, f"s{number}", owner=f"s{number // 2}")


def _blobs(home, count):
    write_session(home, "s0")
    for number in range(count):
        write_image(home, b"%d" % number)


async def _index(home, _):
    async with tools.fresh_service(home) as service:
        return (await timed(service.call("list", wait=True, limit=0)))[0]


def _after_indexing(job):
    async def measure(home, count):
        async with tools.fresh_service(home) as service:
            await service.call("setSettings", attachmentGraceHours=0)
            await service.call("list", wait=True, limit=0)
            return (await timed(job(service, count)))[0]

    return measure


async def _through_the_bin(service, count):
    ids = [f"s{number}" for number in range(count)]
    assert len((await run_job(service, "moveToBin", ids))["succeeded"]) == count
    assert (await service.call("listBin"))["total"] == count
    assert len((await service.call("purgeBin", all=True))["purged"]) == count


async def _delete(service, count):
    assert (
        len((await service.call("delete", sessionId="s0", allowUnarchived=True))["removed"]) > count
    )


async def _collect(service, count):
    assert (
        len((await service.call("cleanupJunk", attachments=True))["cleaned"]["attachments"])
        == count
    )


CASES = (
    ("sessions (1,000)", "first index", _sessions, 1000, _index),
    ("bytes (50 MB)", "first index", lambda home, n: _frames(home, n, 100_000), 250, _index),
    ("frames (20,000)", "first index", lambda home, n: _frames(home, n, 40), 20_000, _index),
    ("descendants (300)", "`delete`", _descendants, 300, _after_indexing(_delete)),
    ("bin entries (300)", "bin, list, purge", _sessions, 300, _after_indexing(_through_the_bin)),
    ("blobs (500)", "`cleanupJunk`", _blobs, 500, _after_indexing(_collect)),
)


async def run(report, root, seed, node):
    for what, job, fill, count, measure in CASES:
        times = []
        for size in (count, 10 * count):
            (home := root / "home").joinpath("session-bridge").mkdir(parents=True)
            fill(home, size)
            os.sync()
            times.append(await measure(home, size))
            shutil.rmtree(home)
        report.growth(what, job, *times)
