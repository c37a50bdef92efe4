"""DSH's own ways to add a plugin, which then prepares an environment for itself."""

import json
import os
import shutil
import socket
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
from tests.e2e.install.steps import NAME, NEWER_PAGE, page_code, run
from tests.rig.host import find_dsh, running_host
from tests.rig.plugin import running_bridge, wait_until_live
from tests.support.disk import eventually

PREPARING_SECONDS = 300
PYTHON = os.path.realpath(sys.executable)


async def add_plugin(user, spec):
    await user.types(find_dsh(), "plugin", "--profile", "web", "add", spec)


def configure(root, **config):
    row = {"id": "session-bridge", "config": config}
    (root / "home/profiles/web/cordis.patch.yml").write_text(json.dumps([row]))  # JSON is YAML


def only_on_path(user, *programs):
    """The user's environment on a machine that has nothing else."""
    (folder := user.root / "path").mkdir()
    for name in programs:
        (folder / name).symlink_to(os.path.realpath(shutil.which(name, path=user.env["PATH"])))
    return user.env | {"PATH": str(folder)}


async def prepares_itself(host):
    """Returns the phases that a page would have shown."""
    phases = set()

    async def is_settled():
        phases.add((await status(host))["phase"])
        return phases & {"ready", "failed"}

    assert await eventually(is_settled, PREPARING_SECONDS) == {"ready"}, await status(host)
    await wait_until_live(host)
    assert service_process(host.home).cmdline()[0] == f"{host.home}/session-bridge/venv/bin/python"
    return phases


@pytest.mark.parametrize("package", ["folder", "git", "npm"])
async def test_dsh_plugin_add(root, user, source, dist, package):
    specs = {"git": f"git+{source.as_uri()}", "npm": next(dist.glob("*.tgz"))}
    await add_plugin(user, specs.get(package) or shutil.copytree(source, root / "a clone"))
    async with running_host(root, env=user.env) as host:
        await prepares_itself(host)
        await delete_a_session(host)


async def test_a_configured_python_with_the_libraries_needs_no_environment(root, user, dist):
    await add_plugin(user, next(dist.glob("*.tgz")))
    configure(root, python=sys.executable)
    async with running_bridge(root, install=False, env=only_on_path(user)) as host:
        await delete_a_session(host)
        assert not (host.home / "session-bridge/venv").exists()


async def test_a_pasted_tarball_installs_and_upgrades_live(root, home, user, source, newer):
    """As on Desktop: there is no git, and no Python but DSH's own."""
    shutil.make_archive(root / "newer", "gztar", root, newer.name)
    run("git", "archive", "--prefix=main/", "-o", root / "main.tar.gz", "HEAD", cwd=source)
    bundled = home / "dsh-runtimes/dsh-primary-runtime/dependencies/python/bin/python3"
    bundled.parent.mkdir(parents=True)
    bundled.symlink_to(PYTHON)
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


async def test_with_no_python_and_then_no_network_the_commands_shown_mend_it(root, user, dist):
    await add_plugin(user, next(dist.glob("*.tgz")))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        env = only_on_path(user) | {"PIP_NO_INDEX": "0", "PIP_FIND_LINKS": ""}
        configure(root, indexUrl=f"http://127.0.0.1:{deaf.getsockname()[1]}/simple")
        async with running_host(root, env=env) as host:
            assert (await settled(host))["reason"] == "no-python"
            assert await new_session(host) in await host.sessions()

            (root / "path/python3").symlink_to(PYTHON)
            await retry(host)
            failed = await settled(host, PREPARING_SECONDS)
            assert failed["reason"] == "install-failed" and "connection" in failed["detail"]

            del user.env["DSH_HOME"]
            for command in failed["commands"]:
                await user.types("sh", "-c", command)
            await retry(host)
            await wait_until_live(host)
            await delete_a_session(host)
