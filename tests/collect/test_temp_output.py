"""Whose a temp file is, where no log of its owner names it."""

import shutil

import pytest

from bridge.dsh.layout import Home, Roots
from bridge.dsh.temp import spill_folder_of
from tests.rig.homes.files import write
from tests.support.disk import tree
from tests.support.logs import event, prompt, write_session
from tests.support.service import stopped_service


def command_log(root, owner=None):
    write(log := root / f"tmp/dsh-subprocess-abc123/dsh-subprocess-7-1-{'c' * 12}-stdout.log", b"x")
    if owner:
        write(log.with_name(f"{log.name}.{spill_folder_of(owner)}"), b"")
    return log


def spill(root, owner, text="output"):
    path = root / "tmp/dsh-spill-abc123" / spill_folder_of(owner) / f"{'a' * 12}-bash.txt"
    write(path, text.encode())
    return path


def notice(log):
    return f"[output truncated; full output: {log}]"


async def delete(service, session_id):
    answer = await service.call("delete", sessionId=session_id, allowUnarchived=True)
    await service.app.settle()
    return [each["code"] for each in answer["warnings"]]


@pytest.mark.parametrize("owner", [None, "parent"])
async def test_a_log_that_a_spilled_result_names_stays_and_goes_with_it(root, home, service, owner):
    log = command_log(root, owner)
    result = event("tool/result", text=f"Stored at: {spill(root, 'parent', notice(log))}")
    write_session(home, "parent", result)
    write_session(home, "fork", result, parentSession="parent", isSeeded=True)
    assert (await service.call("planBatch", sessionIds=["parent"]))["temp"]["count"] == 2
    await delete(service, "parent")
    assert log.exists()
    await delete(service, "fork")
    assert tree(root / "tmp") == {}


async def test_a_label_outweighs_a_notice_that_another_session_saw(root, home, service):
    log = command_log(root, "owner")
    write_session(home, "owner", prompt("Run"))
    write_session(home, "reader", event("tool/result", text=notice(log)))
    await delete(service, "reader")
    assert log.exists()
    plan = await service.call("planBatch", sessionIds=["owner"])
    await delete(service, "owner")
    assert (plan["temp"], tree(root / "tmp")) == ({"count": 1, "bytes": 1}, {})


@pytest.mark.parametrize("original", ["keeps-it", "binned-it", "deleted-it", "is-gone"])
async def test_a_copied_home_leaves_what_its_original_still_needs(root, original):
    first, output = root / "first", spill(root, "shared")
    write_session(first / "home", "shared", event("tool/result", text=str(output)))
    Home.reported(Roots(str(first / "home")))
    shutil.copytree(first / "home", root / "home")
    write_session(root / "home", "fork", event("tool/result", text=str(output)))
    write_session(root / "home", "new", prompt("Only in the copy"))
    own = spill(root, "new")
    if original == "binned-it":
        async with stopped_service(first) as service:
            await service.call("moveToBin", sessionId="shared")
    elif original != "keeps-it":
        shutil.rmtree(first if original == "is-gone" else first / "home/sessions")
    async with stopped_service(root) as service:
        plan = await service.call("planBatch", sessionIds=["shared"])
        warnings = [n for each in ("shared", "fork", "new") for n in await delete(service, each)]
    is_needed = original in ("keeps-it", "binned-it")
    assert (output.exists(), own.exists()) == (is_needed, False)
    assert plan["temp"]["count"] == (0 if is_needed else 1)
    assert warnings == ["session/copy-remains"] * is_needed
