"""pip, pipx or uv, and then `dsh-sessions install`."""

import subprocess

import pytest
from uv import find_uv_bin

from bridge.package import version
from tests.e2e.adapter.steps import (
    delete_a_session,
    is_gone,
    new_session,
    service_process,
    status,
)
from tests.e2e.install.steps import (
    NAME,
    NEWER_PAGE,
    PREFIX_PYTHON,
    build,
    needs_git,
    page_code,
    service_python,
    version_of,
)
from tests.rig.host import running_host
from tests.rig.plugin import running_bridge, wait_until_live
from tests.support.disk import eventually
from tests.support.service import refused
from tests.support.systems import WINE, wine_lacks

PIPX = pytest.param("pipx", marks=wine_lacks("symlinks, though it tells pipx that it made one"))


@pytest.mark.parametrize("package", ["wheel", pytest.param("git", marks=needs_git)])
@pytest.mark.parametrize("tool", ["pip", PIPX, "uv"])
async def test_a_fresh_installation_deletes_a_session(root, user, wheel, source, tool, package):
    await user.installs(tool, wheel if package == "wheel" else f"git+{source.as_uri()}")
    await user.types("dsh-sessions", "install")
    async with running_bridge(root, install=False) as host:
        await delete_a_session(host)
        assert service_python(host.home).is_relative_to(root / "user")
        assert "FAULT" not in await user.types("dsh-sessions", "diagnose")


@pytest.mark.parametrize("tool", ["pip", "uv"])
async def test_the_newer_python_needs_no_compiler(root, user, wheel, newer_python, tool):
    user.env["UV_PYTHON"] = str(newer_python / PREFIX_PYTHON)
    await user.installs(tool, wheel)
    await user.types("dsh-sessions", "install")
    async with running_bridge(root, install=False) as host:
        await delete_a_session(host)
        assert version_of(service_python(host.home)) == version_of(user.env["UV_PYTHON"])


def test_a_throwaway_environment_is_refused(user, wheel):
    command = [find_uv_bin(), "tool", "run", "--from", wheel, "dsh-sessions", "install"]
    ran = subprocess.run(command, env=user.env, capture_output=True, text=True)
    assert (ran.returncode, "temporary" in ran.stderr) == (1, True), ran.stderr


async def test_an_upgrade_keeps_the_bin_and_the_settings(root, home, user, wheel, newer):
    build(newer, newer / "dist")
    await user.installs("pip", wheel)
    await user.types("dsh-sessions", "install")
    async with running_bridge(root, install=False) as host:
        await host.call("moveToBin", sessionId=(binned := await new_session(host)))
        await host.call("setSettings", binDays=77)
        old_address, _ = await page_code(host)

        await user.installs("pip", next(newer.glob("dist/*.whl")))
        assert "FAULT service" in await user.types("dsh-sessions", "diagnose")
        service_process(home).kill()  # the old adapter now starts the new service

        async def has_failed():
            return (await status(host))["phase"] == "failed"

        await eventually(has_failed)
        with refused("service/unavailable") as caught:
            await host.call("list")
        assert caught.value.details["reason"] == "version-mismatch"
        assert caught.value.details["detail"] == f"adapter {version()}, service 9.9.9"

    if WINE:  # with no junctions, the profile has a copy of the old plugin
        await user.types("dsh-sessions", "install")
    async with running_bridge(root, install=False) as host:
        address, code = await page_code(host)
        assert address != old_address and code.endswith(NEWER_PAGE)
        assert (await host.call("diagnose"))["versions"]["bridge"] == "9.9.9"
        assert (await host.call("getSettings"))["binDays"] == 77
        assert (await host.call("restore", sessionId=binned))["restored"] == [binned]
        await delete_a_session(host)


async def test_it_comes_and_goes_while_dsh_runs(root, home, user, wheel):
    await user.installs("uv", wheel)
    async with running_host(root) as host:
        before = user.manifest()
        await user.types("dsh-sessions", "install")
        await wait_until_live(host)
        await host.call("moveToBin", sessionId=await new_session(host))
        service = service_process(home)

        said = await user.types("dsh-sessions", "uninstall")
        await eventually(lambda: is_gone(service))
        assert f"The bin (1 entry) stays in {home / 'session-bridge/bin'}" in said
        assert user.manifest() == before
        assert not (home / "session-bridge/index.sqlite").exists()
        assert await new_session(host) in await host.sessions()


async def test_dsh_starts_when_the_package_was_removed_first(root, user, wheel):
    await user.installs("uv", wheel)
    await user.types("dsh-sessions", "install")
    await user.types("uv", "tool", "uninstall", NAME)
    async with running_host(root) as host:
        assert await new_session(host) in await host.sessions()
