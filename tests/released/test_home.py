"""A bin and settings that a released version wrote open whole, with its unfinished work."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.support.disk import dsh_files, files_holding, marks, tree
from tests.support.service import stopped_service

WHOLE = ["kept", "moving", "moving-copied", "restoring", "restoring-copied"]
BINNED = ["binned", "leaving", "leaving-copied"]
GONE = ["erased", "purging", "purging-binned"]


@pytest.fixture(autouse=True)
def before(root):
    """Unpacks `home/`, and gives the folder with what it held at first."""
    with tarfile.open(Path(__file__).with_name("a1de84a.tar.gz")) as archive:
        archive.extractall(root, filter="tar")
    return root / "before"


def files_of(home, names):
    """The logs, cache records and uploads of these sessions and their subagents."""
    paths = {path for name in names for path in files_holding(f"Words of {name}.", home)}
    paths |= {path for name in names for path in home.glob(f"storages/*/sessions/{name}.json")}
    paths |= {path for n in names for path in home.glob(f"storages/*/sessions/{n}-child.json")}
    wanted = {path.relative_to(home).as_posix() for path in paths} - {"storages/schedule.json"}
    return {name: digest for name, digest in dsh_files(home).items() if name in wanted}


def stores_of(home, names=(*WHOLE, *BINNED, *GONE)):
    """What the shared stores say of these sessions, in their order."""
    registry = marks(home)
    tasks = json.loads((home / "storages/schedule.json").read_bytes())["tables"]["tasks"]
    return (
        [each for each in registry["workspaces"]["/"] if each in names],
        [each for each in registry["pinned"] if each in names],
        registry["archived"].intersection(names),
        {key: task for key, task in tasks.items() if task["sessionId"] in names},
    )


def test_the_archive_holds_work_in_every_stage(home):
    own = home / "session-bridge"
    stages = {path.suffix for path in own.glob("bin/*")}
    assert stages == {"", ".moving", ".leaving", ".restoring", ".purging"}
    for part in ("bin/*.moving/copied/*", "bin/*.leaving/copied/*", "bin/*/spent/*", "pending/*"):
        assert list(own.glob(part)), part


async def test_each_unfinished_entry_ends_as_it_should(root, home, before):
    async with stopped_service(root) as service:
        listing = await service.call("list", subagents=True, wait=True)
        in_bin = await service.call("listBin")
        erased = await service.call("whichErased", sessionIds=[*WHOLE, *BINNED, *GONE])
    assert {row["sessionId"] for row in listing["items"]} == {
        each for name in WHOLE for each in (name, f"{name}-child")
    }
    assert sorted((n["sessionId"], n["title"], n["subagents"]) for n in in_bin["items"]) == [
        (name, f"Title of {name}.", 1) for name in BINNED
    ]
    assert in_bin["warnings"] == []
    assert sorted(erased["sessionIds"]) == GONE
    assert files_of(home, WHOLE) == files_of(before, WHOLE)
    assert stores_of(home) == stores_of(before, WHOLE)
    assert len(list(home.glob("session-bridge/bin/*"))) == len(BINNED)
    for name in GONE:
        assert files_holding(f" of {name}.", home) == []


async def test_each_entry_restores_byte_for_byte(root, home, before):
    async with stopped_service(root) as service:
        for name in BINNED:
            answer = await service.call("restore", sessionId=name)
            assert (answer["restored"], answer["warnings"]) == ([name, f"{name}-child"], [])
        assert (await service.call("listBin"))["total"] == 0
    kept = [*WHOLE, *BINNED]
    assert files_of(home, kept) == files_of(before, kept)
    assert dsh_files(home).keys() == dsh_files(before).keys() - files_of(before, GONE).keys() - {
        "sessions/--root--/damaged/session.v4.jsonl.zstd"
    }
    assert stores_of(home) == stores_of(before, kept)


async def test_each_entry_can_be_erased(root, home):
    async with stopped_service(root) as service:
        await service.call("purgeBin", all=True)
        await service.app.settle()
    for name in BINNED:
        assert files_holding(f" of {name}.", home) == []


async def test_the_settings_the_trail_and_what_was_set_aside_are_kept(root, home):
    own = home / "session-bridge"
    trail, aside = (own / "audit.jsonl").read_bytes(), tree(own / "set-aside")
    async with stopped_service(root) as service:
        settings = await service.call("getSettings")
        in_bin = await service.call("listBin")
    changed = {"binDays": 45, "tidyUpDays": 120, "attachmentGraceHours": 2, "agentTools": False}
    assert settings.items() >= changed.items()
    assert in_bin["expired"] == 0
    assert all(item["expiresAt"] for item in in_bin["items"])
    assert (own / "audit.jsonl").read_bytes().startswith(trail)
    assert tree(own / "set-aside") == aside != {}
