"""Words that lie outside a session's folder, under no name of the session's."""

import asyncio
import re
import shutil

from tests.e2e.service.test_deleting import delete, overlong_search, shell
from tests.rig.model import Call
from tests.rig.plugin import running_bridge
from tests.support.disk import eventually, files_holding, tree
from tests.support.service import stopped_service
from tests.support.systems import needs_shell


def flood(word, then_seconds=0, **more):
    bash = f"yes {word} | head -n 50000; sleep {then_seconds}"
    return shell(bash, f"@('{word}') * 50000; Start-Sleep {then_seconds}", **more)


def temp_files(root):
    return {name for name in tree(root / "tmp") if re.match("dsh-(spill|subprocess)-", name)}


async def run(host, session, word, *calls, wait=True):
    host.model.script(f"#{word}", *calls)
    await host.prompt(session, f"#{word}", wait=wait)
    await eventually(lambda: files_holding(word, *host.root.glob("tmp/dsh-subprocess-*")))


@needs_shell
async def test_the_output_of_every_kind_of_command_goes_and_anothers_stays(root):
    async with running_bridge(root) as host:
        workspace = await host.create_workspace()
        kept, session = await host.create_session(workspace), await host.create_session(workspace)
        await run(host, kept, "zqkept", flood("zqkept", 60, run_in_background=True))
        await eventually(lambda: len(temp_files(root)) == 2)
        before = temp_files(root)

        both = "yes zqboth | head -n 50000; yes noise | head -n 50000 >&2"
        pwsh = "@('zqboth') * 50000; [Console]::Error.Write('noise ' * 50000)"
        await run(host, session, "zqboth", shell(both, pwsh))
        await run(host, session, "zqunread", flood("zqunread", 60, run_in_background=True))
        await run(host, session, "zqread", flood("zqread", 60, run_in_background=True))
        job = re.search(r"(bash|pwsh)-[0-9a-f]+", str(host.model.tool_results()[-1]))[0]
        host.model.script("#look", Call("job_output", {"job_id": job}))
        await host.prompt(session, "#look")
        await run(host, session, "zqrunning", flood("zqrunning", 60), wait=False)

        assert (await delete(host, session, force=True))["warnings"] == []
        await eventually(lambda: temp_files(root) == before)


@needs_shell
async def test_a_stopped_commands_output_waits_in_the_bin_and_goes_with_dsh_stopped(root):
    async with running_bridge(root) as host:
        session = await host.create_session(await host.create_workspace())
        await run(host, session, "zqstopped", flood("zqstopped", 60), wait=False)
        await host.rpc("session/cancel", request={"sessionId": session})
        await host.call("moveToBin", sessionId=session, force=True)
    assert files_holding("zqstopped", root / "tmp")
    async with stopped_service(root) as service:
        await service.call("purgeBin", all=True)
    assert (files_holding("zqstopped", root), temp_files(root)) == ([], set())


async def test_an_uploads_name_goes_though_its_bytes_stay(root):
    async with running_bridge(root) as host:
        workspace = await host.create_workspace()
        kept, gone, late = [await host.create_session(workspace) for _ in range(3)]
        await host.prompt(kept, "See", await host.upload(kept, "文档.txt", b"same"))
        await host.prompt(gone, "See", await host.upload(gone, "zqlawsuit.txt", b"same"))
        await host.upload(gone, "zqlawsuit, never sent.txt", b"same")
        unsent = await host.upload(late, "late.txt", b"same")

        assert (await delete(host, gone))["warnings"] == []

        await eventually(lambda: not files_holding("zqlawsuit", host.home))
        await host.prompt(late, "See", unsent)
    aliases = host.home.glob("attachments/v1/files/*/*/*")
    assert {n.name: n.read_bytes() for n in aliases} == {"文档.txt": b"same", "late.txt": b"same"}


async def test_a_copy_of_the_home_leaves_the_originals_temp_output(root):
    async with running_bridge(root) as host:
        session = await host.create_session(await host.create_workspace())
        host.model.script("#search", overlong_search(root, "zqshared"))
        await host.prompt(session, "#search")
    before, copy = temp_files(root), root / "copy"
    await asyncio.to_thread(shutil.copytree, root / "home", copy / "home", symlinks=True)
    shared_temp = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(root / "tmp"))
    async with running_bridge(copy, env=shared_temp) as host:
        deleted = await delete(host, session)
    assert [each["code"] for each in deleted["warnings"]] == ["session/copy-remains"]
    assert before and temp_files(root) == before
    async with stopped_service(root) as service:
        await delete(service, session)
    assert temp_files(root) == set()
