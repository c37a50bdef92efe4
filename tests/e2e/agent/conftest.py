import pytest_asyncio

from tests.rig.plugin import running_bridge


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def host(tmp_path_factory):
    """One real DSH for a module. Each test works in a workspace of its own."""
    async with running_bridge(tmp_path_factory.mktemp("agent")) as running:
        yield running
