"""The use cases in the command's own process, for a home whose DSH is stopped."""

import asyncio
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress

from bridge.contract.base import Answer, Request
from bridge.disk.logging import silence_libraries
from bridge.dsh.host.stopped import StoppedHost
from bridge.dsh.layout import Home
from bridge.usecases.app import Maintenance, open_maintenance


class LocalClient:
    def __init__(self, runner: asyncio.Runner, maintenance: Maintenance) -> None:
        self._runner, self._maintenance = runner, maintenance

    def call(self, request: Request[Answer]) -> Answer:
        async def shielded() -> Answer:
            # Ctrl-C ends the waiting, but a change that has begun runs to its end.
            work = self._maintenance.core.spawn(self._maintenance.call(request, "cli"))
            return await asyncio.shield(work)

        return self._runner.run(shielded())

    def pause(self, seconds: float) -> None:
        self._runner.run(asyncio.sleep(seconds))


@contextmanager
def local_client(home: Home) -> Iterator[LocalClient]:
    with suppress(OSError):
        home.prepare()
    silence_libraries()
    with asyncio.Runner() as runner:
        stack = AsyncExitStack()
        maintenance = runner.run(
            stack.enter_async_context(open_maintenance(home, StoppedHost(home)))
        )
        maintenance.core.site.catalog.looks_once = True
        try:
            runner.run(maintenance.resume_if_interrupted())
            yield LocalClient(runner, maintenance)
        except KeyboardInterrupt:
            maintenance.core.site.catalog.index.stop()
            raise
        finally:
            runner.run(maintenance.settle())
            runner.run(stack.aclose())
