"""A blocking call fails a test even if it is made in the background, and its error is swallowed."""

import pytest

from tests.rig.plugin import REPOSITORY

# The call is compiled as if it were the product's, since only the product is held to the rules.
BLOCK = """
import asyncio, contextlib, os, time
import bridge

def block_quietly():
    with contextlib.suppress(Exception):
        exec(compile("time.sleep(0.01)", os.path.join(bridge.__path__[0], "careless.py"), "exec"))
"""

STOPPED = f"""{BLOCK}
from tests.support.service import stopped_service

async def test_careless(tmp_path):
    async with stopped_service(tmp_path) as service:
        asyncio.get_running_loop().call_soon(block_quietly)
        await service.indexed()
"""

PRELUDE = f"""{BLOCK}
from aiohttp import web

async def start(site, start=web.TCPSite.start):
    asyncio.get_running_loop().call_soon(block_quietly)
    await start(site)

web.TCPSite.start = start
"""

LIVE = f"""
from tests.rig.plugin import install_with_prelude, running_bridge

async def test_careless(tmp_path):
    await install_with_prelude(tmp_path / "home", {PRELUDE!r})
    async with running_bridge(tmp_path, install=False) as host:
        await host.indexed()
"""


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(STOPPED, id="stopped"),
        pytest.param(LIVE, id="live", marks=pytest.mark.needs_dsh),
    ],
)
def test_a_blocking_call_in_the_background_fails_the_test(pytester, monkeypatch, source):
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY))
    pytester.makepyfile(source)
    result = pytester.runpytest_subprocess("-p", "tests.rig.blocking.plugin", "--asyncio-mode=auto")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["Blocking call to time.sleep", "*careless.py*"])
