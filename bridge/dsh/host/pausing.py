"""Have a running DSH put off its writes to one store, while a thread of ours uses the file."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from bridge.contract.errors import Problem
from bridge.dsh.host.channel import Channel

_WAIT_SECONDS = 5.0  # for the writes that are ahead in the queue


@contextmanager
def paused_writes(channel: Channel, loop: asyncio.AbstractEventLoop, store: str) -> Iterator[None]:
    """It blocks, so it is not for the loop's thread. If DSH does not answer, the work goes on."""
    if not channel.connected.is_set():
        yield
        return
    may_go_on = threading.Event()

    async def pause() -> None:
        with suppress(Problem):
            async with channel.open("pauseWrites", store=store) as stream:
                await stream.next()
                may_go_on.set()
                await stream.next()
        may_go_on.set()

    pausing = asyncio.run_coroutine_threadsafe(pause(), loop)
    try:
        may_go_on.wait(_WAIT_SECONDS)
        yield
    finally:
        pausing.cancel()
