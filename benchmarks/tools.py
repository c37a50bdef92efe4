"""Clocks, gauges and the rivals."""

import asyncio
import json
import statistics
import sys
import time
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import aiohttp
import psutil

from bridge.contract.methods import COOKIE, PREFIX
from bridge.dsh.layout import Home
from bridge.state.grants import grant
from tests.rig.plugin import running_bridge

HERE = Path(__file__).parent


async def timed(work):
    """Seconds, and the result."""
    started = time.perf_counter()
    result = await work
    return time.perf_counter() - started, result


async def median(make, times=7):
    return statistics.median([(await timed(make()))[0] for _ in range(times)])


async def in_turn(*measures, times):
    """The median of each. Taking turns, they meet the same changes in the machine's speed."""
    results = {measure: [] for measure in measures}
    for number in range(times):
        for measure in reversed(measures) if number % 2 else measures:
            results[measure].append(await measure())
    return [statistics.median(each) for each in results.values()]


async def seconds(work):
    return (await timed(work))[0]


async def output_of(*command):
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*command, stdout=pipe, stderr=pipe)
    output, errors = await process.communicate()
    assert process.returncode == 0, errors
    return output


def command(home, *arguments):
    return output_of(Path(sys.executable).with_name("dsh-sessions"), *arguments, "--home", home)


async def baseline(node, home, task, *options):
    """Its own time for the task, without Node's start."""
    printed = await output_of(node, HERE / "baseline.mjs", home, "--only", task, *options)
    return json.loads(printed)["tasks"][task]["ms"] / 1000


def baselines(node, home, task):
    """Two measures: plainly, and at its best."""
    return [partial(baseline, node, home, task, *each) for each in ((), ("--reuse-decoder",))]


async def session_list(host):
    """DSH's own list, to its last byte, without the cost of parsing it here."""
    body = {"type": "client-request", "rpcId": "1", "method": "session/list"}
    body["payload"] = {"args": {"_request": {}}}

    async def fetch():
        await (await host.http.post("/api/session/list", json=body)).read()

    return await median(fetch, 3)


def watched_bridge(root, **options):
    return running_bridge(root, plugins=[HERE / "stall.mjs"], **options)


async def longest_stall(host):
    """Since the last time that this was asked."""
    return await (await host.http.get("/api/longest-stall")).json()


def service_of(home):
    (address,) = (home / "session-bridge/services").glob("*.json")
    return psutil.Process(json.loads(address.read_bytes())["pid"])


def cpu_seconds(process):
    """By Linux's CPU clock of that process, since `cpu_times` counts in steps of 10 ms."""
    return time.clock_gettime(~process.pid << 3 | 2)


def megabytes(size):
    return f"{size / 2**20:.0f} MB"


@asynccontextmanager
async def peak_memory(process):
    """Yields a list that ends up holding the largest size of it or any of its children."""
    peak = [0]

    async def sample():
        while True:
            for each in (process, *process.children(recursive=True)):
                with suppress(psutil.Error):
                    peak[0] = max(peak[0], each.memory_info().rss)
            await asyncio.sleep(0.05)

    sampling = asyncio.create_task(sample())
    try:
        yield peak
    finally:
        sampling.cancel()


def lose_index(home):
    for path in home.glob("session-bridge/index.sqlite*"):
        path.unlink()


@asynccontextmanager
async def fresh_service(home):
    """`dsh-sessions serve`, from the moment it listens. It has a `call` and a `process`."""
    cookie = {"Cookie": f"{COOKIE}={grant(Home.find(str(home)))}"}
    arguments = ("-m", "bridge", "serve", "--home", home)
    process = await asyncio.create_subprocess_exec(
        sys.executable, *arguments, stdout=asyncio.subprocess.PIPE
    )
    try:
        url = json.loads(await process.stdout.readline())["url"]
        async with aiohttp.ClientSession(url, headers=cookie) as http:

            async def call(method, **body):
                answer = await (await http.post(PREFIX + method, json=body)).json()
                assert answer["ok"], answer
                return answer["value"]

            yield SimpleNamespace(call=call, process=psutil.Process(process.pid))
    finally:
        process.terminate()
        await process.wait()


def plain_sessions(truth):
    """Roots with no subagents and no attachments, in the order in which they were made."""
    parents = {each["parent"] for each in truth["sessions"].values()}
    return [
        key
        for key, each in truth["sessions"].items()
        if each["kind"] == "root" and key not in parents and not each["attachments"]
    ]
