"""Look at the adapter and its service from outside."""

import json

import psutil

from tests.support.disk import eventually


async def status(host):
    return await (await host.http.get("/api/session-bridge/status")).json()


async def settled(host, seconds=60):
    """The status, once the service runs or has failed."""

    async def if_settled():
        return (now := await status(host))["phase"] in ("ready", "failed") and now

    return await eventually(if_settled, seconds)


async def retry(host):
    await host.http.post("/api/session-bridge/retry", json={})


def service_process(home):
    (address,) = (home / "session-bridge/services").glob("*.json")
    return psutil.Process(json.loads(address.read_bytes())["pid"])


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def new_session(host, title="A session", workspace="project"):
    session = await host.create_session(await host.create_workspace(workspace))
    await host.prompt(session, f"About {title}")
    await host.rpc("session/rename", request={"sessionId": session, "title": title})
    return session


def is_stored(host, session):
    return any(host.home.glob(f"sessions/*/{session}"))


async def delete_a_session(host):
    session = await new_session(host)
    assert is_stored(host, session)
    assert (await host.call("delete", sessionId=session, allowUnarchived=True))["deleted"]
    assert not is_stored(host, session) and session not in await host.sessions()
