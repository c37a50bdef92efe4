"""The index holds text, so it goes with the plugin, and only then."""

import asyncio
import os

import pytest

from bridge.dsh.layout import Home
from bridge.install.profile import add_to_profile
from tests.e2e.adapter.steps import is_gone, service_process
from tests.e2e.install.conftest import PNPM
from tests.e2e.install.steps import NAME, add_program, run
from tests.rig.host import find_dsh
from tests.rig.plugin import running_bridge, wait_until_live
from tests.support.disk import eventually, files_holding
from tests.support.logs import prompt, write_session
from tests.support.systems import wine_lacks

needs_pnpm = wine_lacks("junctions, which pnpm needs")


@pytest.fixture
def env(root, home):
    write_session(home, "kept", prompt("zqindexed"))
    (programs := root / "programs").mkdir()
    add_program(programs, "pnpm", *PNPM)
    path = f"{programs}{os.pathsep}{os.environ['PATH']}"
    return {"PATH": path, "npm_config_update_notifier": "false"}


def has_words(home):
    return bool(files_holding("zqindexed", home / "session-bridge"))


async def switch(host, *, on):
    service = None if on else service_process(host.home)
    await host.rpc("pluginManager/setBundleEnabled", name=NAME, enabled=on)
    await (wait_until_live(host) if on else eventually(lambda: is_gone(service)))


async def test_switching_off_and_stopping_dsh_keep_the_index(root, home, env):
    async with running_bridge(root, env=env) as host:
        await host.indexed()
        await switch(host, on=False)
        assert has_words(home)
        await switch(host, on=True)
    assert has_words(home)


@needs_pnpm
@pytest.mark.parametrize("way", ["page", "page-when-off", "terminal"])
async def test_the_index_goes_with_the_plugin(root, home, env, way):
    async with running_bridge(root, env=env) as host:
        await host.indexed()
        assert has_words(home)
        if way == "page-when-off":
            await switch(host, on=False)
        if way == "terminal":
            env = os.environ | env | {"DSH_HOME": str(home), "HOME": str(root)}
            command = find_dsh(), "plugin", "--profile", "web", "remove", NAME
            await asyncio.to_thread(run, *command, env=env)
        else:
            await host.rpc("pluginManager/removeBundle", name=NAME)
        await eventually(lambda: not has_words(home))
    assert not list(home.glob("session-bridge/index.*"))


@needs_pnpm
async def test_the_index_stays_for_another_profile(root, home, env):
    (other := home / "profiles/other").mkdir(parents=True)
    (other / "package.json").write_text("{}")
    add_to_profile(Home.find(str(home)), "other")
    async with running_bridge(root, env=env) as host:
        await host.indexed()
        await host.rpc("pluginManager/removeBundle", name=NAME)
    assert NAME not in (home / "profiles/web/package.json").read_text()
    assert has_words(home)
