import itertools

import pytest
import pytest_asyncio

from tests.e2e.safety.traps import QUIRKS, Subject, trapped_bridge

_numbers = itertools.count()


@pytest.fixture(scope="module")
def stop_ms():
    """Long enough for a test to hold the service up."""
    return 60_000


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def host(tmp_path_factory, stop_ms):
    """One DSH for a whole file, whose tests must be marked to share its event loop."""
    root, env = tmp_path_factory.mktemp("shared"), {"DSH_SM_RELEASE_TIMEOUT_MS": str(stop_ms)}
    async with trapped_bridge(root.resolve(), plugins=[QUIRKS], env=env) as running:
        yield running


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def workspace(host):
    return await host.create_workspace()


@pytest.fixture
def new_subject(host, workspace):
    return lambda **options: Subject.make(host, workspace, f"word{next(_numbers)}x", **options)
