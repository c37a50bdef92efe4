"""What is healthy, or somebody else's, is no junk."""

import os

import pytest
import zstandard

from bridge.log.frames import MAX_LINE
from tests.support.disk import tree
from tests.support.logs import event, frame, header, line, prompt, write_image, write_session

EVERYTHING = {"damaged": True, "attachments": True, "orphans": True}
TURN = event("turn/start")


async def delete_with_upload(home, service):
    """Returns whether the upload went too."""
    upload, block = write_image(home, b"a private picture")
    write_session(home, "doomed", prompt("Look", block))
    await service.indexed()
    await service.call("delete", sessionId="doomed", allowUnarchived=True)
    await service.app.settle()
    return not upload.exists()


async def test_the_folders_of_git_and_sync_tools_stay(home, service):
    project = write_session(home, "kept", prompt("Hello")).parents[1]
    foreign = [project / ".stfolder", project / "@eaDir"]
    foreign += [home / "sessions" / n for n in (".stfolder", ".git/branches", ".git/refs/tags")]
    own = [project / "crashed", home / "sessions/--empty--"]
    for folder in (*foreign, *own):
        folder.mkdir(parents=True)
        os.utime(folder, (0, 0))
    await service.call("cleanupJunk", **EVERYTHING)
    assert [each for each in (*foreign, *own) if each.exists()] == foreign


@pytest.mark.parametrize(
    ("name", "content", "holds_collection"),
    [
        ("skills/x/session.jsonl", b'{"role":"user","content":"An example"}\n', False),
        ("skills/x/session.jsonl", b"Not even JSON\n", False),
        ("trash/x/session.v4.jsonl.zstd", frame(header("x")) + b"garbage", True),
    ],
    ids=["an example", "notes", "a spoilt log"],
)
async def test_a_file_outside_sessions_stays(home, service, name, content, holds_collection):
    write_session(home, "kept", prompt("Hello"))
    (path := home / name).parent.mkdir(parents=True)
    path.write_bytes(content)
    assert await delete_with_upload(home, service) != holds_collection
    assert (await service.call("cleanupJunk", **EVERYTHING))["cleaned"]["damaged"] == []
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    ("size", "times"), [(MAX_LINE + (4 << 20), 1), (18 << 20, 6)], ids=["long", "repetitive"]
)
async def test_a_session_with_huge_tool_output_is_a_normal_one(home, service, size, times):
    used, block = write_image(home, b"named only at the end of a long line")
    output = event("tool/result", text="x" * size, attached=block)
    write_session(home, "big", TURN, *[output] * times, TURN, prompt("Pelicans"))
    (row,) = (await service.call("search", query="pelicans", wait=True))["items"]
    assert (row["damage"], row["turns"], row["attachments"]) == (None, 2, 1)
    assert await delete_with_upload(home, service)
    await service.call("setSettings", attachmentGraceHours=0)
    await service.call("cleanupJunk", **EVERYTHING)
    assert used.exists()


async def test_nothing_acts_on_a_log_that_is_too_large_for_us(home, service):
    log = write_session(home, "big", TURN)
    with log.open("ab") as file:
        file.write(zstandard.compress(line(prompt("x" * (MAX_LINE + (1 << 20)))) + line(TURN)))
    (row,) = (await service.call("list", wait=True))["items"]
    assert row["damage"] == "over-limit"
    for half_known in ({"maxTurns": 1}, {"activeBefore": row["activeAt"] + 1}):
        assert (await service.call("selectAll", filter=half_known))["items"] == []
    before = tree(home / "sessions")
    await service.call("cleanupJunk", **EVERYTHING)
    assert tree(home / "sessions") == before
