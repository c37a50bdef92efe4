"""The service logs in to a DSH that has no `authenticatedUrl`."""

import asyncio

import aiohttp
import psutil

from tests.e2e.adapter.steps import delete_a_session, is_stored, service_process, settled
from tests.e2e.versions.steps import delete, new_session
from tests.rig.host import running_host
from tests.rig.plugin import install_plugin, running_bridge, wait_until_live
from tests.rig.versions import dressed_as, order
from tests.support.disk import files_holding
from tests.support.service import refused

NO_WAY_IN = dressed_as("0.2.3", providers=False, token=False)


async def cookie_of_the_service(host):
    """The name and the secret that the adapter's provider let in."""
    login = (await order(host, "logins"))[-1]
    assert (login["principal"], login["interactions"]) == ({"kind": "owner"}, "none")
    return login["cookie"].split("=", 1)


async def status_with(host, cookie):
    """DSH's answer to someone who has only this cookie."""
    url = host.login_url.partition("/?")[0] + "/api/session-bridge/status"
    headers = {"Cookie": cookie} if cookie else {}
    async with aiohttp.ClientSession() as http, http.get(url, headers=headers) as answer:
        return answer.status


async def test_a_provider_alone_is_enough_and_its_secret_is_kept(root):
    secrets = []
    for _ in range(2):
        async with running_bridge(root, **dressed_as("0.2.3", token=False)) as host:
            await delete_a_session(host)
            _, secret = await cookie_of_the_service(host)
            processes = service_process(host.home), psutil.Process(host.process.pid)
            assert secret not in repr([(each.cmdline(), each.environ()) for each in processes])
            assert secret not in repr(await host.call("diagnose"))
        assert len(secret) >= 32
        assert files_holding(secret, root) == []
        secrets.append(secret)
    assert secrets[0] != secrets[1]


async def test_the_provider_lets_in_its_secret_and_nothing_else(root):
    async with running_bridge(root, **dressed_as("0.2.3")) as host:
        name, secret = await cookie_of_the_service(host)
        other = secret[:-1] + ("0" if secret[-1] != "0" else "1")
        wrong = [f"{name}={value}" for value in ("", other, secret[:-1], secret + "0")]
        wrong += [None, name, f"another={secret}", f"{name}={'é' * len(secret)}"]
        # A provider that throws makes DSH answer 503.
        assert [await status_with(host, cookie) for cookie in wrong] == [401] * len(wrong)
        assert await status_with(host, f"{name}={secret}") == 200
        assert await order(host, "admitsFetchHeaders", cookie=f"{name}={secret}")
        assert not await order(host, "admitsFetchHeaders", cookie=f"{name}={other}")


async def test_a_restarted_service_gets_a_new_secret_and_the_old_one_ends(root):
    async with running_bridge(root, **dressed_as("0.2.3", token=False)) as host:
        old, service = await cookie_of_the_service(host), service_process(host.home)
        service.kill()
        await asyncio.to_thread(service.wait, 30)
        await wait_until_live(host)
        new = await cookie_of_the_service(host)
        assert [await status_with(host, "=".join(each)) for each in (old, new)] == [401, 200]


async def test_the_token_address_alone_is_enough_among_other_entries(root):
    visits = []

    def note(_, writer):
        visits.append(writer.get_extra_info("peername"))
        writer.close()

    async with await asyncio.start_server(note, "127.0.0.1", 0) as server:
        tunnel = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        options = dressed_as("0.2.3", providers=False, tunnel=tunnel)
        async with running_bridge(root, **options) as host:
            await delete_a_session(host)
            service, token = service_process(host.home), host.login_url.partition("token=")[2]
            assert token not in repr([service.cmdline(), service.environ()])
            assert files_holding(token, host.home, root / "tmp") == []
    assert visits == []


async def test_with_no_way_in_dsh_goes_on_and_nothing_is_changed(root, home):
    await install_plugin(home)
    async with running_host(root, **NO_WAY_IN) as host:
        await settled(host)
        session = await new_session(host)
        diagnosis = await host.call("diagnose")
        assert "login" in diagnosis["missingCapabilities"]
        assert "changing" in diagnosis["featuresOff"]
        with refused("host/unsupported"):
            await delete(host, session)
        assert is_stored(host, session) and session in await host.sessions()
