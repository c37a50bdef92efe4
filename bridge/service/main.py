"""The service's life: it starts with DSH's adapter, and ends when that closes its input."""

import asyncio
import gc
import os
import signal
import sys
import threading
from contextlib import AsyncExitStack, suppress
from functools import partial

import msgspec
from aiohttp import web

from bridge.contract.base import Model
from bridge.disk.logging import log, start_logging
from bridge.dsh.host.base import Host
from bridge.dsh.host.channel import Channel
from bridge.dsh.host.live import LiveHost
from bridge.dsh.host.pausing import paused_writes
from bridge.dsh.host.stopped import StoppedHost
from bridge.dsh.layout import Home, Roots
from bridge.dsh.originals import note_originals
from bridge.package import version
from bridge.service.routes import make_app
from bridge.state.reserve import with_reserve
from bridge.state.services import advertised
from bridge.usecases.app import App, open_app

GRACE_SECONDS = 2.0  # DSH waits five for its plugins. Recovery finishes what is cut off.


class Handshake(Model):
    """The adapter's first line. It comes on standard input, which no other process can read."""

    key: str
    roots: Roots
    login_url: str | None = None
    login_cookie: str | None = None


def serve_adapter() -> None:
    greeting = msgspec.json.decode(sys.stdin.buffer.readline())
    if greeting["version"] != version():
        _say({"version": version()})  # with no address: the adapter explains it
        return
    handshake = msgspec.convert(greeting, Handshake)
    note_originals(Home(handshake.roots))
    serve(Home.reported(handshake.roots), handshake)


def serve(home: Home, handshake: Handshake | None = None) -> None:
    """With no handshake it serves a home whose DSH is stopped."""
    home.prepare()
    start_logging(home.log)
    gc.freeze()  # what is imported stays, so no collection need look at it
    asyncio.run(_serve(home, handshake))


async def _serve(home: Home, handshake: Handshake | None) -> None:
    stopping = _when_told_to_stop(watch_input=handshake is not None)
    channel = (
        Channel(handshake.login_url, handshake.login_cookie, handshake.key) if handshake else None
    )
    host: Host = LiveHost(home, channel) if channel else StoppedHost(home)
    if channel and sys.platform == "win32":
        home.pause_writes = partial(paused_writes, channel, asyncio.get_running_loop())
    async with AsyncExitStack() as stack:
        app = await stack.enter_async_context(open_app(home, host))
        routes = make_app(app, handshake.key if handshake else None)
        runner = web.AppRunner(routes, access_log=None, handle_signals=False)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=512).start()
        url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        with_reserve(home, lambda: stack.enter_context(advertised(home, url)))
        attendant = app.attendant
        duties = [attendant.run()]
        if channel and isinstance(host, LiveHost):
            duties += [
                channel.run(),
                host.follow(attendant.host_connected, attendant.session_changed),
            ]
        else:
            attendant.host_connected()
        _say({"version": version(), "url": url})
        log.info("started", pid=os.getpid(), version=version(), host=host.kind)
        tasks = [asyncio.create_task(each) for each in (*duties, stopping.wait())]
        (first, *_), _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        status = int(first.exception() is not None)
        log.info("stopping", error=first.exception())
        await _let_work_end(app)
    # Not by returning: a thread that is stuck on a dead disk must not keep this process alive.
    os._exit(status)


async def _let_work_end(app: App) -> None:
    threading.Timer(2 * GRACE_SECONDS, os._exit, [1]).start()
    with suppress(TimeoutError):
        async with asyncio.timeout(GRACE_SECONDS):
            for lock in (app.leftovers.scrubbing, app.lock.turn):
                await lock.acquire()


def _when_told_to_stop(*, watch_input: bool) -> asyncio.Event:
    stopping = asyncio.Event()
    stop = partial(asyncio.get_running_loop().call_soon_threadsafe, stopping.set)

    def until_input_ends() -> None:
        with suppress(OSError):
            while os.read(0, 4096):
                pass
        stop()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop())
    if watch_input:  # the pipe closes however DSH ends, SIGKILL included
        threading.Thread(target=until_input_ends, daemon=True).start()
    return stopping


def _say(message: dict[str, str]) -> None:
    print(msgspec.json.encode(message).decode(), flush=True)
