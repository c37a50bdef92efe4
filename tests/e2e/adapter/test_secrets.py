"""What the service is given, what is written down, and where its traffic goes."""

import asyncio

import aiohttp
import msgspec

from bridge.contract.methods import PREFIX
from tests.cli.command import Command
from tests.e2e.adapter.steps import delete_a_session, service_process
from tests.rig.plugin import install_with_prelude, running_bridge
from tests.support.disk import files_holding

KEYS = {"DEEPSEEK_API_KEY": "sk-planted-1", "OPENAI_API_KEY": "sk-planted-2", "PIP_X": "sk-planted"}


async def test_no_secret_is_in_the_environment_the_arguments_or_a_file(root, home):
    heard = root / "handshake"  # the only way to learn the adapter's key
    overhear = f"""
        import pathlib, sys
        pathlib.Path({str(heard)!r}).write_bytes(sys.stdin.buffer.peek())
    """
    await install_with_prelude(home, overhear)
    async with running_bridge(root, install=False, env=KEYS) as host:
        await delete_a_session(host)
        script = await asyncio.to_thread(Command(home).value, "cookie")
        service = service_process(home)
        given = repr([service.environ(), service.cmdline()])
        secrets = [
            "sk-planted",
            msgspec.json.decode(heard.read_bytes())["key"],
            host.login_url.partition("token=")[2],
            script["cookie"].partition("=")[2],
            *(cookie.value for cookie in host.http.cookie_jar),
        ]
        assert len(secrets) > 4 and "PYTHONUTF8" in given
        for secret in secrets:
            assert secret not in given
            assert files_holding(secret, home, root / "tmp", root / "user") == []


async def test_a_cookie_lets_a_script_in(root, home):
    async with running_bridge(root), aiohttp.ClientSession() as http:
        script = await asyncio.to_thread(Command(home).value, "cookie")
        url = f"{script['url']}{PREFIX}diagnose"
        admitted = await http.post(url, json={}, headers={"Cookie": script["cookie"]})
        assert (await admitted.json())["value"]["host"] == "live"
        assert (await http.post(url, json={})).status == 401
        assert script["pid"] == service_process(home).pid


async def test_proxy_variables_do_not_divert_loopback_traffic(root, home):
    diverted = []

    async def note(reader, writer):
        diverted.append(await reader.readline())
        writer.close()

    async with await asyncio.start_server(note, "127.0.0.1", 0) as proxy:
        url = f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        names = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "WS_PROXY")
        env = {spelt: url for name in names for spelt in (name, name.lower())}
        env |= {"NODE_USE_ENV_PROXY": "1", "NO_PROXY": "", "no_proxy": ""}
        # Even a service that had them would not use them.
        await install_with_prelude(home, f"import os; os.environ.update({env!r})")
        async with running_bridge(root, install=False, env=env):
            cli = Command(home)
            cli.env |= env
            assert (await asyncio.to_thread(cli.value, "diagnose"))["host"] == "live"
    assert [line for line in diverted if b"127.0.0.1" in line] == []
