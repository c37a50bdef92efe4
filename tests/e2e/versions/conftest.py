"""Each module shares one DSH for each version, so its tests must share its event loop."""

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.rig.host import WAIT_SECONDS
from tests.rig.plugin import running_bridge
from tests.rig.versions import VERSIONS, dressed_as

expect.set_options(timeout=WAIT_SECONDS * 1000)


@pytest.fixture(scope="module", params=VERSIONS)
def version(request):
    return request.param


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def host(tmp_path_factory, version):
    async with running_bridge(tmp_path_factory.mktemp("home"), **dressed_as(version)) as running:
        yield running
