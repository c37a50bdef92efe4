"""The use cases in the command's own process, for a home whose DSH is stopped."""

import asyncio
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress

from bridge.contract.base import Answer, Request
from bridge.disk.logging import silence_libraries
from bridge.dsh.host.stopped import StoppedHost
from bridge.dsh.layout import Home
from bridge.usecases.app import App, open_app


class LocalClient:
    def __init__(self, runner: asyncio.Runner, app: App) -> None:
        self._runner, self._app = runner, app

    def call(self, request: Request[Answer]) -> Answer:
        async def shielded() -> Answer:
            # Ctrl-C ends the waiting, but a change that has begun runs to its end.
            work = self._app.background.spawn(self._app.call(request, "cli"))
            return await asyncio.shield(work)

        try:
            return self._runner.run(shielded())
        except asyncio.CancelledError:  # the runner loses count of a Ctrl-C that comes as it starts
            raise KeyboardInterrupt from None

    def pause(self, seconds: float) -> None:
        self._runner.run(asyncio.sleep(seconds))


@contextmanager
def local_client(home: Home) -> Iterator[LocalClient]:
    with suppress(OSError):
        home.prepare()
    silence_libraries()
    with asyncio.Runner() as runner:
        stack = AsyncExitStack()
        app = runner.run(stack.enter_async_context(open_app(home, StoppedHost(home))))
        app.catalog.looks_once = True
        try:
            runner.run(app.resume_if_interrupted())
            yield LocalClient(runner, app)
        except KeyboardInterrupt:
            app.catalog.index.stop()
            raise
        finally:
            runner.run(app.settle())
            runner.run(stack.aclose())
