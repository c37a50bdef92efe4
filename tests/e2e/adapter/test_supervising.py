"""The service's life inside the real DSH."""

import itertools

from bridge.dsh.layout import Home
from bridge.state.services import other_services
from tests.e2e.adapter.steps import (
    delete_a_session,
    is_gone,
    new_session,
    retry,
    service_process,
    settled,
)
from tests.rig.host import running_host
from tests.rig.plugin import install_with_prelude, running_bridge, wait_until_live
from tests.support.disk import eventually
from tests.support.service import refused
from tests.support.systems import WINDOWS


async def test_a_killed_service_is_started_again_and_ends_with_dsh(root, home):
    async with running_bridge(root) as host:
        first = service_process(home)
        first.kill()
        await eventually(lambda: is_gone(first))
        await wait_until_live(host)
        await delete_a_session(host)
        second = service_process(home)
    assert second.pid != first.pid
    await eventually(lambda: is_gone(second))
    if WINDOWS:  # there both are ended outright, and whoever looks next clears up
        assert other_services(Home.find(str(home))) == []
    assert not list(home.glob("session-bridge/services/*"))


async def test_no_process_outlives_a_killed_dsh(root, home):
    async with running_bridge(root) as host:
        service = service_process(home)
        dsh = service.parent()
        family = [dsh, *dsh.children(recursive=True)]
        dsh.kill()
        await host.process.wait()
        await eventually(lambda: all(map(is_gone, family)))
    assert service in family


async def test_dsh_works_while_the_service_cannot_start_and_retry_brings_it_up(root, home):
    starts, broken = root / "starts", root / "broken"
    broken.touch()
    crash = f"""
        import os, sys, time
        with open({str(starts)!r}, "a") as starts:
            print(time.time(), file=starts)
        if os.path.exists({str(broken)!r}):
            sys.exit("No module msgspec")
    """
    await install_with_prelude(home, crash)
    async with running_host(root) as host:
        status = await settled(host)
        assert await new_session(host) in await host.sessions()
        with refused("service/unavailable") as caught:
            await host.call("list")
        await eventually(lambda: len(starts.read_text().split()) >= 4)
        times = list(map(float, starts.read_text().split()))
        broken.unlink()
        await retry(host)
        await wait_until_live(host)
        await delete_a_session(host)

    assert (status["reason"], status["detail"]) == ("crashed", "No module msgspec")
    assert status["commands"][0] == f'dsh-sessions install --home "{home}"'
    assert caught.value.details == status
    pauses = [later - earlier for earlier, later in itertools.pairwise(times)]
    assert all(pause >= least for pause, least in zip(pauses, (0.09, 0.45, 1.9), strict=False))


async def test_a_frozen_service_is_ended_with_dsh(root, home):
    async with running_bridge(root):
        service = service_process(home)
        service.suspend()
    try:
        await eventually(lambda: is_gone(service), 10)
    finally:
        if not is_gone(service):
            service.kill()
