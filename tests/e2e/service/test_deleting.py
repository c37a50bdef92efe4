"""Deleting sessions that the real DSH made, and still has in hand."""

import base64
import random
from functools import partial

import aiohttp
import pytest

from bridge.contract.methods import METHODS, PREFIX
from tests.rig.homes.blobs import noise_png
from tests.rig.host import RpcError
from tests.rig.model import Call, Hang, Say
from tests.rig.plugin import running_bridge
from tests.support.disk import dsh_files, eventually, files_holding, marks, tree
from tests.support.service import refused
from tests.support.systems import WINDOWS, WINE, needs_shell


def image(seed):
    data = base64.b64encode(noise_png(random.Random(seed), 64)).decode()
    return {"type": "image", "mediaType": "image/png", "data": data}


def shell(bash, pwsh=None, **more):
    tool, command = ("pwsh", pwsh or bash) if WINDOWS else ("bash", bash)
    return Call(tool, {"command": command, "description": "Run", **more})


def overlong_search(root, word):
    """A call whose result DSH spills into the temp folder. It needs no shell."""
    (root / "project/haystack.txt").write_text(f"{word} {'and so on ' * 30}\n" * 1000)
    return Call("grep", {"pattern": word})


async def delete(host, session_id, **options):
    return await host.call("delete", sessionId=session_id, allowUnarchived=True, **options)


async def until_idle(host, session_id):
    async def is_idle():
        return not (await host.call("probe", sessionId=session_id))["blockers"]

    await eventually(is_idle)


async def test_no_file_holds_a_deleted_conversation(root):
    word = "zanzibarquince"
    async with running_bridge(root) as host:
        workspace = await host.create_workspace()
        kept = await host.create_session(workspace)
        await host.prompt(kept, "An ordinary question")
        session = await host.create_session(workspace)
        host.model.title = Say(f"Title {word}")
        host.model.script(
            "#plant",
            overlong_search(root, word),
            shell(f"yes {word} | head -n 100000", f"@('{word}') * 100000"),
            Call("schedule_create", {"title": word, "prompt": word, "after_seconds": 9000}),
            Call("subagent", {"description": word, "prompt": f"Task about {word}"}),
            Say(f"Answer {word}"),
        )
        sent = await host.upload(session, f"{word}.txt", f"File {word}".encode())
        await host.prompt(session, f"#plant {word}", sent, image(1))
        await host.upload(session, "unsent.txt", f"Never sent {word}".encode())
        await until_idle(host, session)
        (root / "project/haystack.txt").unlink()
        await host.rpc("workspace/pinSession", request={"sessionId": session})
        assert (await host.call("search", query=word, wait=True))["total"] == 2
        places = {path.relative_to(root).parts[1][:9] for path in files_holding(word, root)}
        assert places >= {
            "sessions",
            "storages",
            "attachmen",
            "dsh-spill",
            *([] if WINE else ["dsh-subpr"]),  # there DSH's shell does not run
            "session-b",
        }
        probe = await host.call("probe", sessionId=session)

        deleted = await delete(host, session)

        await host.event("api-session/removed", session)
        assert (await host.sessions()).keys() == {kept}
        with pytest.raises(RpcError):  # it would succeed if DSH still remembered the header
            await host.archive(session)
        await eventually(lambda: not tree(host.home / "attachments"))
    assert files_holding(word, root) == []
    assert files_holding(session, host.home / "storages", host.home / "sessions") == []
    assert {each["kind"] for each in probe["traces"]} == {
        *("log", "cache", "workspace", "pin", "reminder", "memory", "temp")
    }
    assert (len(deleted["removed"]), deleted["needsRestart"]) == (2, [])
    async with running_bridge(root) as host:
        assert (await host.sessions()).keys() == {kept}
        await host.prompt(kept, "Still here?")
    assert files_holding(word, root) == []


async def test_the_bytes_reported_are_the_bytes_freed(root):
    def used():
        folders = (
            "home/sessions",
            "home/attachments",
            "home/cache",
            "home/storages/session_*",
            "tmp/dsh-s*",
        )
        paths = (path for each in folders for path in root.glob(f"{each}/**/*") if path.is_file())
        return sum({path.stat().st_ino: path.stat().st_size for path in paths}.values())

    async with running_bridge(root) as host:
        session = await host.create_session(await host.create_workspace())
        host.model.script("#bulk", overlong_search(root, "a"), shell("seq 1 300000", "1..300000"))
        upload = await host.upload(session, "big.bin", random.Random(1).randbytes(3_000_000))
        await host.prompt(session, "#bulk", upload)
    async with running_bridge(root) as host:
        await host.indexed()
        before = used()
        deleted = await delete(host, session)
        assert (deleted["freedBytes"], used()) == (before, 0)


async def test_a_fork_outlives_its_source(root):
    async with running_bridge(root) as host:
        source = await host.create_session(await host.create_workspace())
        await host.prompt(source, "Remember the heron", image(2))
        fork = await host.fork(source)
        forks = (await host.call("probe", sessionId=source))["forks"]
        await delete(host, source)
        await host.prompt(fork, "Which bird?")
    assert [each["sessionId"] for each in forks] == [fork]
    assert "heron" in str(host.model.requests[-1]) or "heron" in str(host.model.requests[-2])
    assert len(tree(host.home / "attachments")) == 1


@pytest.mark.parametrize(
    "kinds",
    [("#turn", "#approval", "#parent"), pytest.param(("#job",), marks=needs_shell)],
    ids=" ".join,
)
async def test_running_work_is_refused_unless_forced(root, kinds):
    turn, child = Hang(), Hang()
    escalate = {"sandbox_permissions": "danger-full-access", "justification": "Needed"}
    write = Call("write", {"file_path": str(root / "outside.txt"), "content": "", **escalate})
    work = {
        "#turn": ([turn], "session/running-work", "running"),
        "#job": ([shell("sleep 600", run_in_background=True)], "session/running-work", "idle"),
        "#approval": ([write], "session/running-work", "waiting"),
        "#parent": (
            [Call("subagent", {"description": "Wait", "prompt": "#child"})],
            *("session/descendants-active", "idle"),
        ),
    }
    async with running_bridge(root) as host:
        workspace = await host.create_workspace()
        host.model.script("#child", child)
        for trigger in kinds:
            steps, code, state = work[trigger]
            session = await host.create_session(workspace)
            host.model.script(trigger, *steps)
            await host.prompt(session, trigger, wait=state == "idle")
            if state == "waiting":
                await host.event("approval/request")
            if hang := {"#turn": turn, "#parent": child}.get(trigger):
                await hang.reached.wait()
            probe, marked = await host.call("probe", sessionId=session), marks(host.home)
            assert (probe["state"], probe["canStop"]) == (state, True)
            assert [each["code"] for each in probe["blockers"]] == [code]
            with refused(code):
                await delete(host, session)
            assert marks(host.home) == marked and host.session_dir(session)
            assert (await delete(host, session, force=True))["deleted"]
            assert await host.sessions() == {}
    assert set(dsh_files(host.home)) <= {"storages/workspace.json", "storages/schedule.json"}


async def test_a_session_that_is_merely_open_goes_at_once(root):
    async with running_bridge(root) as host:
        session = await host.create_session(await host.create_workspace())
        await host.prompt(session, "Hello")
        async with host.stream(
            "session/follow", request={"address": {"kind": "session", "sessionId": session}}
        ) as open_session:
            assert open_session.items[0]["type"] != "error"
            assert (await delete(host, session))["deleted"]
        assert (await host.call("diagnose"))["inMemoryCount"] == 0


async def test_a_session_whose_files_went_is_dangling_and_a_new_one_is_not(root):
    async with running_bridge(root) as host:
        workspace = await host.create_workspace()
        lost, new = await host.create_session(workspace), await host.create_session(workspace)
        await host.prompt(lost, "Hello")
        await host.indexed()
        for last in ('"turn/end"', "Mock title"):
            await eventually(partial(files_holding, last, host.session_dir(lost)))
        host.session_dir(lost).rename(root / "taken away")
        diagnosis, junk = await host.call("diagnose"), await host.call("scanJunk")
        cleaned = await host.call("cleanupJunk")
        await host.event("api-session/removed", lost)
        assert (await host.sessions()).keys() == {new}
    assert diagnosis["inMemoryNotOnDisk"] == [lost] == [each["id"] for each in junk["dangling"]]
    assert (junk["ghosts"], junk["staleCaches"], cleaned["failed"]) == ([], [], [])
    assert files_holding(lost, host.home / "storages") == []


async def test_after_cleaning_every_session_still_opens_with_its_attachments(truth, root):
    everything = dict.fromkeys(("orphans", "attachments", "imageCache", "damaged"), True)
    kept = truth["sessions"].keys() - set(truth["junk"]["orphan_subagents"])
    async with running_bridge(root) as host:
        await host.call("setSettings", attachmentGraceHours=0)
        await host.call("cleanupJunk", **everything)
        assert (await host.sessions()).keys() == kept
        for session_id in kept:
            session = truth["sessions"][session_id]
            address = {"kind": "session", "sessionId": session_id}
            if session["kind"] == "subagent":
                address = {"kind": "subagent", "parentSessionId": session["parent"]}
                address |= {"childSessionId": session_id, "mode": "continuable"}
            async with host.stream("session/follow", request={"address": address}) as opened:
                assert opened.items[0]["type"] == "snapshot"
            paths = (n for d in session["attachments"] for n in truth["attachments"][d]["paths"])
            assert all((host.home / path).exists() for path in paths)


async def test_dsh_s_own_origin_turns_every_intruder_away(root):
    attempts = {
        "foreign Origin": ("POST", {"Origin": "https://example.com"}, 403),
        "null Origin": ("POST", {"Origin": "null"}, 403),
        "foreign Host": ("POST", {"Host": "example.com"}, 403),
        "cross-site fetch": ("POST", {"Sec-Fetch-Site": "cross-site"}, 403),
        "form post": ("POST", {"Content-Type": "application/x-www-form-urlencoded"}, 415),
        "GET": ("GET", {}, 405),
        "no cookie": ("POST", {"Cookie": ""}, 401),
        "wrong cookie": ("POST", {"Cookie": "session_bridge=guess"}, 401),
    }
    async with running_bridge(root) as host:
        cookie = "; ".join(f"{each.key}={each.value}" for each in host.http.cookie_jar)
        origin = host.login_url.partition("/?")[0]
        async with aiohttp.ClientSession(origin) as http:
            for name in METHODS:
                for label, (method, headers, status) in attempts.items():
                    sent = {"Cookie": cookie, "Content-Type": "application/json", **headers}
                    body = b"{}" if method == "POST" else None
                    async with http.request(
                        method, PREFIX + name, data=body, headers=sent
                    ) as reply:
                        assert (name, label, reply.status) == (name, label, status)
        request = {"key": "guess", "name": "announceRemoved", "arguments": {"ids": ["x"]}}
        async with host.stream("sessionBridge/run", request=request) as stream:
            assert stream.items[0]["type"] == "error"
