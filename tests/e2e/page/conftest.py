"""Each module shares one real DSH; each test opens a browser of its own."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.rig.homes import make_home
from tests.rig.host import WAIT_SECONDS, Host
from tests.rig.model import Json
from tests.rig.plugin import running_bridge

expect.set_options(timeout=WAIT_SECONDS * 1000)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def host(tmp_path_factory: pytest.TempPathFactory) -> AsyncIterator[Host]:
    """DSH on a home that starts empty. A test makes its own sessions, and leaves the settings."""
    async with running_bridge(tmp_path_factory.mktemp("empty")) as running:
        yield running


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def small(tmp_path_factory: pytest.TempPathFactory) -> AsyncIterator[tuple[Host, Json]]:
    """DSH on the `small` home, indexed, and the truth about that home. Only look at it."""
    async with _on_the_small_home(tmp_path_factory.mktemp("small")) as both:
        yield both


@pytest_asyncio.fixture(loop_scope="module")
async def own_small(tmp_path: Path) -> AsyncIterator[tuple[Host, Json]]:
    """The same for one test, which may change the home or its settings."""
    async with _on_the_small_home(tmp_path) as both:
        yield both


@asynccontextmanager
async def _on_the_small_home(root: Path) -> AsyncIterator[tuple[Host, Json]]:
    truth = await asyncio.to_thread(make_home, root)
    async with running_bridge(root) as running:
        await running.indexed()
        yield running, truth
