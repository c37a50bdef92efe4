"""The methods, commands and tools that have no rival, so that none is left slow."""

from functools import partial

from benchmarks import tools
from benchmarks.tools import median, timed
from tests.rig.model import Call
from tests.rig.plugin import running_bridge
from tests.support.service import run_job


async def run(report, root, truth):
    family, (*spare, one, two, three) = (
        truth["cases"]["tree_root"],
        tools.plain_sessions(truth)[:18],
    )
    reading = {
        "probe": {"sessionId": family},
        "planBatch": {"sessionIds": spare},
        "list": {"subagents": True},
        "search": {"query": "the", "limit": 100},
        "selectAll": {},
        "resolveIds": {"prefixes": [family]},
        "preview": {"sessionId": family},
        "transcript": {"sessionId": family},
        "findInSession": {"sessionId": family, "query": "the"},
        "export": {"sessionIds": spare},
        "whichErased": {"sessionIds": spare},
        "previewSettings": {"tidyUp": True},
        "setSettings": {"binDays": 31},
        **{name: {} for name in ("usage", "listBin", "scanJunk", "diagnose", "getSettings")},
    }
    commands = [
        *(("list", "--ids"), ("search", "quixotic"), ("show", family), ("export", family)),
        *(("usage",), ("scan",), ("diagnose",), ("settings",), ("cookie",), ("archive", one)),
        *(("unarchive", one), ("delete", one, "--yes"), ("bin", "list"), ("bin", "restore", one)),
        *(("delete", two, "--permanent", "--yes"), ("bin", "purge", "--all", "--yes")),
        ("clean", "--dry-run"),
    ]
    async with running_bridge(root) as host:
        await host.indexed()
        for name, body in reading.items():
            report.other(f"`{name}`", await median(partial(host.call, name, **body), 3))
        for action in ("archive", "unarchive", "moveToBin", "restore"):
            seconds, _ = await timed(run_job(host, action, spare))
            report.other(f"`startBatch` {action}, 15 sessions", seconds)
        await run_job(host, "moveToBin", spare)
        report.other("`purgeBin`, 15 sessions", (await timed(host.call("purgeBin", all=True)))[0])
        for arguments in commands:
            label = " ".join(each for each in arguments if each not in truth["sessions"])
            report.other(
                f"`dsh-sessions {label}`", (await timed(tools.command(host.home, *arguments)))[0]
            )
        report.other("`cleanupJunk`", (await timed(host.call("cleanupJunk")))[0])

        caller = await host.create_session(await host.create_workspace())
        await host.prompt(caller, "Warm up")
        host.model.script("#find", Call("session_find", {"query": "the"}))
        report.other("A turn with `session_find`", (await timed(host.prompt(caller, "#find")))[0])
        host.model.script("#delete", Call("session_delete", {"sessionIds": [three]}))

        async def approved():
            since = len(host.events.items)
            await host.prompt(caller, "#delete", wait=False)
            await host.answer(await host.event("approval/request", since=since), "allowed-once")
            await host.event("api-session/status", caller, False, since=since)

        report.other("A turn with `session_delete`", (await timed(approved()))[0])
        assert not (await host.call("probe", sessionId=three))["exists"]
