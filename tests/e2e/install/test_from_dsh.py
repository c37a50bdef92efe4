"""DSH's own ways to add a plugin, which then prepares an environment for itself."""

import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.e2e.adapter.steps import (
    delete_a_session,
    is_gone,
    new_session,
    retry,
    service_process,
    settled,
    status,
)
from tests.e2e.install.steps import (
    NAME,
    NEWER_PAGE,
    PREFIX_PYTHON,
    VENV_PYTHON,
    needs_git,
    page_code,
    put_python,
    service_python,
    version_of,
)
from tests.rig.host import find_dsh, running_host
from tests.rig.plugin import PACKAGE, install_plugin, running_bridge, wait_until_live
from tests.support.disk import eventually
from tests.support.systems import WINE, wine_lacks

PREPARING_SECONDS = 300

needs_pnpm = wine_lacks("junctions, which pnpm needs")


async def add_plugin(user, spec):
    if WINE:  # pnpm cannot run, so our own command edits the profile, and we unpack the tarball
        await install_plugin(user.root / "home")
        (user.root / "home/session-bridge/python.json").unlink()
        shutil.rmtree(package := user.root / "home" / PACKAGE)
        shutil.unpack_archive(spec, user.root, filter="data")
        (user.root / "package").rename(package)
    else:
        await user.types(find_dsh(), "plugin", "--profile", "web", "add", spec)


def configure(root, **config):
    row = {"id": "session-bridge", "config": config}
    (root / "home/profiles/web/cordis.patch.yml").write_text(json.dumps([row]))  # JSON is YAML


def only_on_path(user, *programs):
    """The user's environment on a machine that has nothing else."""
    (folder := user.root / "path").mkdir()
    for name in programs:
        shutil.copy(shutil.which(name, path=user.env["PATH"]), folder)
    return user.env | {"PATH": str(folder)}


async def prepares_itself(host):
    """Returns the phases that a page would have shown."""
    phases = set()

    async def is_settled():
        phases.add((await status(host))["phase"])
        return phases & {"ready", "failed"}

    assert await eventually(is_settled, PREPARING_SECONDS) == {"ready"}, await status(host)
    await wait_until_live(host)
    assert service_python(host.home) == host.home / "session-bridge/venv" / VENV_PYTHON
    return phases


@needs_pnpm
@pytest.mark.parametrize("package", ["folder", pytest.param("git", marks=needs_git), "npm"])
async def test_dsh_plugin_add(root, user, source, dist, package):
    specs = {"git": f"git+{source.as_uri()}", "npm": next(dist.glob("*.tgz"))}
    await add_plugin(user, specs.get(package) or shutil.copytree(source, root / "a clone"))
    put_python(sys.base_prefix, root / "python")
    user.env["PATH"] += f"{os.pathsep}{(root / 'python' / PREFIX_PYTHON).parent}"
    async with running_host(root, env=user.env) as host:
        await prepares_itself(host)
        await delete_a_session(host)


async def test_a_configured_python_with_the_libraries_needs_no_environment(root, user, dist):
    await add_plugin(user, next(dist.glob("*.tgz")))
    configure(root, python=sys.executable)
    async with running_bridge(root, install=False, env=only_on_path(user)) as host:
        await delete_a_session(host)
        assert not (host.home / "session-bridge/venv").exists()


@needs_pnpm
async def test_a_pasted_tarball_installs_and_upgrades_live(root, home, user, source, newer):
    """As on Desktop: there is no git, and no Python but DSH's own."""
    shutil.make_archive(root / "newer", "gztar", root, newer.name)
    shutil.make_archive(root / "main", "gztar", source.parent, source.name)
    put_python(sys.base_prefix, home / "dsh-runtimes/dsh-primary-runtime/dependencies/python")
    app = web.Application()
    app.router.add_static("/", root)
    env = only_on_path(user, "pnpm")
    async with TestServer(app) as server, running_host(root, env=env) as host:
        before, url = user.manifest(), str(server.make_url("/main.tar.gz"))
        added = await host.rpc("pluginManager/installBundle", spec=url)
        assert NAME in user.manifest()["dsh"]["profile"]["bundles"], added
        assert "installing" in await prepares_itself(host)
        await host.call("moveToBin", sessionId=(binned := await new_session(host)))

        stamp, service = (home / "session-bridge/venv/stamp").stat(), service_process(home)
        await host.rpc("pluginManager/removeBundle", name=NAME)
        await eventually(lambda: is_gone(service))
        assert user.manifest()["dsh"] == before["dsh"]

        await host.rpc("pluginManager/installBundle", spec=url.replace("main.", "newer."))
        await prepares_itself(host)
        assert (await page_code(host))[1].endswith(NEWER_PAGE)
        assert (await host.call("diagnose"))["versions"]["bridge"] == "9.9.9"
        assert (await host.call("restore", sessionId=binned))["restored"] == [binned]
        await delete_a_session(host)
        assert (home / "session-bridge/venv/stamp").stat().st_mtime == stamp.st_mtime


async def test_the_environment_is_made_once_for_each_version_of_desktops_python(
    root, home, user, dist, newer_python
):
    """An upgrade of Desktop puts another Python at the same path."""
    await add_plugin(user, next(dist.glob("*.tgz")))
    env = only_on_path(user) | {"DSH_PRIMARY_RUNTIME": str(root / "runtime")}
    starts = [(sys.base_prefix, True), (newer_python, True), (newer_python, False)]
    for prefix, is_made in starts:
        put_python(prefix, bundled := root / "runtime/dependencies/python")
        async with running_host(root, env=env) as host:
            assert ("installing" in await prepares_itself(host)) == is_made
            assert version_of(service_python(home)) == version_of(bundled / PREFIX_PYTHON)
            await delete_a_session(host)


async def test_with_no_python_and_then_no_network_the_commands_shown_mend_it(root, user, dist):
    await add_plugin(user, next(dist.glob("*.tgz")))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        env = user.env | {"PIP_NO_INDEX": "0", "PIP_FIND_LINKS": ""}
        env["PATH"] = str((root / "python" / PREFIX_PYTHON).parent)
        configure(root, indexUrl=f"http://127.0.0.1:{deaf.getsockname()[1]}/simple")
        async with running_host(root, env=env) as host:
            assert (await settled(host))["reason"] == "no-python"
            assert await new_session(host) in await host.sessions()

            put_python(sys.base_prefix, root / "python")
            await retry(host)
            failed = await settled(host, PREPARING_SECONDS)
            assert failed["reason"] == "install-failed" and "connection" in failed["detail"]

            del user.env["DSH_HOME"]
            for command in failed["commands"]:
                await asyncio.to_thread(
                    subprocess.run, command, shell=True, check=True, env=user.env
                )
            await retry(host)
            await wait_until_live(host)
            await delete_a_session(host)
