"""DSH's writes succeed while we read. Only Windows refuses to replace a file that is open."""

import asyncio

from tests.rig.model import Call
from tests.rig.plugin import running_bridge

ROUNDS = 75


async def test_no_write_of_dsh_fails_because_we_read(root):
    async with running_bridge(root) as host:
        session = await host.create_session(await host.create_workspace())
        reminder = {"title": "Soon", "prompt": "Look", "after_seconds": 86_400}
        host.model.script("#remind", Call("schedule_create", reminder))
        await host.prompt(session, "#remind")
        answered = 0

        async def keep_asking(method, **body):
            nonlocal answered
            while True:
                await host.call(method, **body)
                answered += 1

        async def rewrite_each_store(number):
            for method in ("pinSession", "unpinSession"):
                await host.rpc(f"workspace/{method}", request={"sessionId": session})
            (record,) = await host.rpc("schedule/list", request={"sessionId": session})
            change = {"sessionId": session, "id": record["id"], "expected": record}
            changed = await host.rpc("schedule/update", request=change | {"title": f"No. {number}"})
            assert changed["updated"]
            await host.rpc("session/rename", request={"sessionId": session, "title": str(number)})

        async with asyncio.TaskGroup() as group:
            readers = [
                group.create_task(keep_asking(method, **body))
                for method, body in [
                    *(("list", {}), ("usage", {}), ("scanJunk", {}), ("diagnose", {})),
                    ("probe", {"sessionId": session}),
                ]
            ]
            for number in range(ROUNDS):
                await rewrite_each_store(number)
            await host.prompt(session, "A turn's end writes the cache record")
            for reader in readers:
                reader.cancel()
    assert answered > ROUNDS
    assert "EPERM" not in (root / "host.log").read_text(errors="replace")
