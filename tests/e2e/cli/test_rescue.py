"""Homes that the real DSH cannot use: `scan` names the cause, and one command mends it."""

import json
import os
import shutil

import pytest
import zstandard

from tests.cli.command import Command
from tests.rig.host import RpcError, running_host
from tests.support.disk import tree
from tests.support.logs import event, line, write_session


def in_two_workspaces(home, folder):
    document = json.loads((path := home / "storages/workspace.json").read_bytes())
    workspaces = document["tables"]["workspaces"].values()
    other = next(each for each in workspaces if folder.name not in each["sessionIds"])
    other["sessionIds"].append(folder.name)
    path.write_text(json.dumps(document))


def copied_beside_itself(home, folder):
    shutil.copytree(folder, folder.with_name(f"{folder.name} copy"))


def copied_to_another_project(home, folder):
    other = next(each for each in sorted(home.glob("sessions/*")) if each != folder.parent)
    shutil.copytree(folder, other / folder.name)


def with_a_plain_log(home, folder):
    packed = (folder / "session.v4.jsonl.zstd").read_bytes()
    reader = zstandard.ZstdDecompressor().decompressobj(read_across_frames=True)
    (folder / "session.v4.jsonl").write_bytes(reader.decompress(packed))


def moved_to_a_trash_folder(home, folder):
    (home / "sessions/.trash").mkdir()
    folder.rename(home / "sessions/.trash" / folder.name)


async def listed_by_dsh(root):
    try:
        async with running_host(root) as host:
            return set(await host.sessions())
    except (RuntimeError, RpcError):
        return set()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (in_two_workspaces, "two workspaces"),
        (copied_beside_itself, "contradicts its header"),
        (copied_to_another_project, "contradicts its header"),
        (with_a_plain_log, "does not belong there"),
        (moved_to_a_trash_folder, "contradicts its header"),
    ],
)
async def test_clean_mends_a_home_that_dsh_cannot_list(truth, root, home, damage, cause):
    cli, session = Command(home), truth["cases"]["tree_fork"]
    damage(home, next(home.glob(f"sessions/*/{session}")))
    logs = set(tree(home / "sessions").values())
    assert await listed_by_dsh(root) == set()

    (named,) = (each for each in cli("scan").stdout.splitlines() if cause in each)
    assert session in named
    cli("clean", "--damaged", "--yes")

    lost = {session} if damage is moved_to_a_trash_folder else set()
    assert await listed_by_dsh(root) == set(truth["sessions"]) - lost
    assert logs <= set(tree(home).values())


async def test_a_log_too_large_for_dsh_is_found_by_size_and_deleted(truth, root, home):
    cli, log = Command(home), write_session(home, "session-999")
    megabyte = line(event("tool/result", text="a" * (1 << 20), noise=os.urandom(400).hex()))
    with log.open("ab") as file:
        file.write(zstandard.compress(megabyte) * 1024)
    assert cli.ids("--sort", "size", "--limit", "1") == ["session-999"]
    cli("delete", "session-999", "--permanent", "--yes")
    assert await listed_by_dsh(root) == set(truth["sessions"])
