import asyncio
import json
import shutil
import tracemalloc

import pytest
import zstandard

from bridge.dsh import legacy_cache
from tests.support.disk import marks, tree
from tests.support.logs import prompt, write_image, write_session
from tests.support.service import refused


def decoded(log):
    reader = zstandard.ZstdDecompressor().decompressobj(read_across_frames=True)
    return reader.decompress(log.read_bytes())


def without_first_frame(log):
    first = zstandard.ZstdDecompressor().decompressobj()
    first.decompress(log.read_bytes())
    log.write_bytes(first.unused_data)


DAMAGE = {
    "copy beside": (lambda log: shutil.copytree(log.parent, f"{log.parent} copy"), "misplaced"),
    "copy elsewhere": (
        lambda log: shutil.copytree(log.parent, log.parents[2] / "--x--" / log.parent.name),
        "misplaced",
    ),
    "moved to .trash": (
        lambda log: shutil.move(log.parent, log.parents[2] / ".trash" / log.parent.name),
        "misplaced",
    ),
    "plain log beside": (lambda log: log.with_suffix("").write_bytes(decoded(log)), "stray"),
    "log in the project": (lambda log: shutil.copy(log, log.parents[1] / "x.jsonl.zstd"), "stray"),
    "first frame dropped": (without_first_frame, "no-header"),
    "one frame": (lambda log: log.write_bytes(zstandard.compress(decoded(log))), "one-frame"),
    "zeros": (lambda log: log.write_bytes(bytes(log.stat().st_size)), "no-header"),
    "emptied": (lambda log: log.write_bytes(b""), "no-header"),
    "cut short": (lambda log: log.write_bytes(log.read_bytes()[:-20]), None),
}


@pytest.mark.parametrize("case", DAMAGE)
async def test_damage_is_named_and_set_aside_with_nothing_erased(truth, home, service, case):
    damage, reason = DAMAGE[case]
    session = truth["sessions"][truth["cases"]["tree_root"]]
    damage(home / session["directory"] / "session.v4.jsonl.zstd")
    before = sorted(tree(home / "sessions").values())

    junk = await service.call("scanJunk")
    assert [each["reason"] for each in junk["damaged"]] == [reason] * bool(reason)
    assert {each["id"] for each in junk["ghosts"]} == set(truth["junk"]["ghost_marks"])
    assert (await service.call("list", subagents=True))["total"] == len(truth["sessions"])
    assert (await service.call("cleanupJunk", damaged=True))["failed"] == []

    after = await service.call("scanJunk")
    assert after["damaged"] == after["warnings"] == []
    assert {each["id"] for each in after["orphans"]} == set(truth["junk"]["orphan_subagents"])
    set_aside = tree(home / "session-bridge/set-aside")
    assert sorted([*tree(home / "sessions").values(), *set_aside.values()]) == before
    if case.startswith(("copy", "plain", "log")):
        assert (await service.call("preview", sessionId=session["id"]))["title"] == session["title"]


async def test_a_folder_is_removed_only_if_its_header_names_the_session(home, service):
    write_session(home, "s").write_bytes(bytes(100))
    with refused("session/damaged"):
        await service.call("delete", sessionId="s", allowUnarchived=True)
    assert len(tree(home / "sessions")) == 1


async def test_deleting_says_that_a_copy_remains(home, service):
    folder = write_session(home, "s").parent
    shutil.copytree(folder, f"{folder} copy")
    deleted = await service.call("delete", sessionId="s", allowUnarchived=True)
    assert [each["code"] for each in deleted["warnings"]] == ["session/copy-remains"]
    assert [path.name for path in folder.parent.iterdir()] == ["s copy"]


async def test_deleting_names_what_was_set_aside_of_the_session(home, service):
    folder = write_session(home, "s").parent
    shutil.copytree(folder, f"{folder} copy")
    await service.call("cleanupJunk", damaged=True)
    (warning,) = (await service.call("delete", sessionId="s", allowUnarchived=True))["warnings"]
    assert warning["code"] == "session/copy-remains"
    assert (home / warning["details"]["path"]).is_dir()


async def test_an_image_that_is_not_of_its_declared_type_is_named(home, service):
    blocks = [write_image(home, data) for data in (b"\x89PNG fine", b"only text")]
    for _, block in blocks:
        block["attachment"] |= {"bytes": 9, "mediaType": "image/png"}
    write_session(home, "s", prompt("look", *(block for _, block in blocks)))
    named = (await service.call("diagnose"))["missingAttachments"]
    assert named == [{"sessionId": "s", "digest": blocks[1][0].name}]


async def test_a_session_in_two_workspaces_keeps_its_own(truth, home, service):
    session_id, before = truth["cases"]["tree_root"], marks(home)
    path = home / "storages/workspace.json"
    document = json.loads(path.read_bytes())
    for workspace in document["tables"]["workspaces"].values():
        workspace["sessionIds"].append(session_id)
    path.write_text(json.dumps(document))
    cleaned = await service.call("cleanupJunk", damaged=True, ghosts=False)
    assert cleaned["cleaned"]["damaged"] == [session_id]
    assert marks(home) == before


async def test_a_missing_attachment_is_named_by_diagnose(home, service):
    blob, block = write_image(home, b"lost")
    write_session(home, "s", prompt("secretberry", block))
    blob.chmod(0o600)
    blob.unlink()
    diagnosis = await service.call("diagnose")
    assert diagnosis["missingAttachments"] == [{"sessionId": "s", "digest": blob.name}]
    assert "secretberry" not in str(diagnosis)
    assert (await service.call("preview", sessionId="s"))["total"] == 1


async def test_the_legacy_cache_is_never_loaded_whole(truth, home, service):
    path, record = home / "storages/session_projcache.json", {"rows": {"text": "x" * 20_000}}
    sessions = dict.fromkeys(map(str, range(2000)), record)
    path.write_text(json.dumps({"unit": {"version": 3}, "tables": {"sessions": sessions}}))
    tracemalloc.start()
    await asyncio.to_thread(legacy_cache.scrub, path, {"7"})
    (finding,) = (await service.call("scanJunk", wait=False))["legacyCache"]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < path.stat().st_size / 4
    assert json.loads(path.read_bytes())["tables"]["sessions"].keys() == sessions.keys() - {"7"}
    assert finding["bytes"] == path.stat().st_size
    await service.call("cleanupJunk")
    assert path.exists()
    await service.call("cleanupJunk", legacyCache=True)
    assert not path.exists()
