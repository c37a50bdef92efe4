"""The service in the test's own process, over HTTP, with the same `call` as the rig's host."""

import logging
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from aiohttp.test_utils import TestClient, TestServer
from msgspec.structs import replace

from bridge.contract.methods import COOKIE, PREFIX
from bridge.disk.logging import start_logging
from bridge.dsh.host.stopped import StoppedHost
from bridge.dsh.layout import Home
from bridge.service.routes import make_app
from bridge.state.grants import grant
from bridge.usecases.app import App, open_app
from tests.rig.blocking.loop_rules import allow_blocking, forbid_blocking
from tests.rig.host import RpcError


@dataclass
class Service:
    root: Path
    http: TestClient
    cookie: str
    app: App

    @property
    def home(self):
        return self.root / "home"

    async def call(self, method, /, **body):
        reply = await self.http.post(PREFIX + method, json=body, headers={"Cookie": self.cookie})
        answer = await reply.json()
        if not answer["ok"]:
            raise RpcError(answer["error"])
        return answer["value"]

    async def indexed(self):
        await self.call("list", wait=True, limit=0)


@asynccontextmanager
async def stopped_service(root, make_host=StoppedHost):
    """On `root/home`, with `root/tmp` as the temp folder. Blocking the event loop is an error."""
    home = Home(replace(Home.find(str(root / "home")).roots, temp=str(root / "tmp")))
    home.root.mkdir(exist_ok=True)
    home.prepare()
    start_logging(home.log)
    cookie = f"{COOKIE}={grant(home)}"
    async with AsyncExitStack() as stack:
        for file in logging.getLogger("bridge").handlers:
            stack.callback(file.close)  # or Windows could not erase the home
        app = await stack.enter_async_context(open_app(home, make_host(home)))
        await app.resume_if_interrupted()
        async with TestClient(TestServer(make_app(app))) as http:
            blockbuster = forbid_blocking()
            try:
                yield Service(root, http, cookie, app)
            finally:
                allow_blocking(blockbuster)


@contextmanager
def refused(code):
    with pytest.raises(RpcError) as caught:
        yield caught
    assert caught.value.code == code, caught.value


async def run_job(service, action, ids, **options):
    job = await service.call("startBatch", action=action, sessionIds=list(ids), **options)
    while not (state := await service.call("job", jobId=job["jobId"], wait=True))["finished"]:
        pass
    return state
