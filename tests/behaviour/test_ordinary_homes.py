"""Homes as people really keep them."""

import json

import pytest

from tests.rig.homes import make_home
from tests.rig.plugin import running_bridge
from tests.support.disk import marks, tree
from tests.support.service import refused, stopped_service
from tests.support.systems import needs_links


@pytest.fixture
def root(tmp_path):
    (tmp_path / "我的 home").mkdir()
    return tmp_path.resolve() / "我的 home"


def behind_a_link(path):
    path.rename(target := path.parents[1] / f"real {path.name}")
    path.symlink_to(target)


def stray_files(home):
    for folder in [home, *(path for path in home.rglob("*") if path.is_dir())]:
        if folder.parent.parent.name != "files":
            (folder / ".DS_Store").write_bytes(b"\0\0\0\1Bud1")


ARRANGEMENTS = {
    "home behind a link": behind_a_link,
    "sessions behind a link": lambda home: behind_a_link(home / "sessions"),
    "stray files": stray_files,
}


@pytest.mark.parametrize(
    "arrangement", [pytest.param(n, marks=[needs_links] * ("link" in n)) for n in ARRANGEMENTS]
)
async def test_everything_works_as_in_a_plain_home(truth, home, start, arrangement):
    ARRANGEMENTS[arrangement](home)
    session, logs = truth["sessions"][truth["cases"]["tree_root"]], tree(home / "sessions")
    async with start() as host:
        await host.call("setSettings", attachmentGraceHours=0)
        junk = await host.call("scanJunk")
        await host.call("moveToBin", sessionId=session["id"])
        await host.call("restore", sessionId=session["id"])
        assert tree(home / "sessions") == logs
        deleted = await host.call("delete", sessionId=session["id"])
    assert junk["damaged"] == junk["warnings"] == deleted["warnings"] == []
    assert {each["id"] for each in junk["attachments"]} == set(truth["junk"]["orphan_attachments"])
    assert {each["id"] for each in junk["staleCaches"]} == set(truth["junk"]["ownerless_cache"])
    assert {each["id"] for each in junk["emptyFolders"]} == set(truth["junk"]["empty_project_dirs"])
    assert not (home / session["directory"]).exists()


@pytest.mark.needs_dsh
async def test_a_profile_can_move_the_sessions_and_storages(root, home):
    truth, patch = make_home(root / "made"), []
    for row, name in ("session-persistence-jsonl", "sessions"), ("storage-json", "storages"):
        patch.append({"id": row, "config": {"root": str(root / "made/home" / name)}})
    session = truth["sessions"][truth["cases"]["tree_root"]]
    async with running_bridge(root, patch=patch) as host:
        assert (await host.call("delete", sessionId=session["id"]))["deleted"]
    assert not (root / "made/home" / session["directory"]).exists()
    assert session["id"] not in str(marks(root / "made/home"))


async def test_a_hand_edited_registry_keeps_what_we_do_not_know(truth, root, home):
    path, session_id = home / "storages/workspace.json", truth["cases"]["tree_root"]
    document = json.loads(path.read_bytes())
    document["global"]["note"] = "half an emoji \ud83d"
    path.write_text(json.dumps(document, indent="\t"), "utf-8-sig", newline="\r\n")
    async with stopped_service(root) as service:
        await service.call("delete", sessionId=session_id)
        assert json.loads(path.read_bytes())["global"]["note"] == "half an emoji \ud83d"
        assert session_id not in str(marks(home))
        path.write_text(path.read_text("utf-8")[:-20], "utf-8")
        logs = tree(home / "sessions")
        with refused("home/unreadable-store") as refusal:
            await service.call("moveToBin", sessionId=truth["cases"]["blank"])
    assert "workspace.json" in str(refusal.value)
    assert tree(home / "sessions") == logs
