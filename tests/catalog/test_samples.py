"""The logs that DSH's own authors recorded, in every format from v0 to v4."""

import json
import shutil

import pytest
import zstandard

from tests.support.disk import eventually, tree
from tests.support.service import stopped_service


@pytest.fixture
def expected(samples, root):
    shutil.copytree(samples / "home", root / "home", copy_function=shutil.copyfile)
    for folder in (root / "home", *(root / "home").rglob("*/")):
        folder.chmod(0o700)
    return json.loads((samples / "expected.json").read_bytes())["sessions"]


@pytest.mark.parametrize("encoding", ["zstandard", "plain"])
async def test_every_sample_reads_as_expected(expected, root, encoding):
    for log in list(root.rglob("*.zstd")) if encoding == "plain" else ():
        reader = zstandard.ZstdDecompressor().decompressobj(read_across_frames=True)
        log.with_suffix("").write_bytes(reader.decompress(log.read_bytes()))
        log.unlink()
    goal = "/goal 做两个turn"  # the expected values take no command for a prompt
    expected["chinese-untitled"] |= {"first_prompt": goal, "human_messages": 1}
    async with stopped_service(root) as service:
        listing = await service.call("list", subagents=True, wait=True)
        rows = {row["sessionId"]: row for row in listing["items"]}
        assert len(rows) == len(expected)
        for name, right in expected.items():
            row, page = rows[right["id"]], await service.call("preview", sessionId=right["id"])
            roles = [message["role"] for message in page["messages"]]
            first = goal if (row["firstPrompt"] or "").startswith(goal) else row["firstPrompt"]
            assert (name, row["title"], first, row["kind"], row["parentId"]) == (
                *(name, right["title"], right["first_prompt"], right["kind"], right["parent"]),
            )
            assert (name, roles.count("user"), roles.count("assistant"), row["attachments"]) == (
                *(name, right["human_messages"], right["assistant_messages_with_text"]),
                len(right["attachments"]),
            )
            assert row["damage"] is None
            parts = (await service.call("transcript", sessionId=right["id"], limit=1000))["parts"]
            kinds = [part["kind"] for part in parts]
            assert (name, kinds.count("prompts"), kinds.count("tools"), "gap" in kinds) == (
                *(name, right["human_messages"], right["tool_calls"], False),
            )
            shown = {each["digest"] for part in parts for each in part["attachments"]}
            assert shown == {each.removeprefix("sha256:") for each in right["attachments"]}
        await service.call("setSettings", attachmentGraceHours=0)
        junk = await service.call("scanJunk")
    assert junk["attachments"] == junk["orphans"] == junk["damaged"] == junk["warnings"] == []


async def test_field_cases_on_the_samples(expected, root, home):
    def folder(name):
        return home / expected[name]["dir"]

    async with stopped_service(root) as service:

        async def delete(name):
            return await service.call(
                "delete", sessionId=expected[name]["id"], allowUnarchived=True
            )

        await delete("three-generations")
        assert not folder("three-generations").exists()

        blobs, fork = tree(home / "attachments"), tree(folder("v4-fork"))
        await delete("v2-upload")
        assert (tree(home / "attachments"), tree(folder("v4-fork"))) == (blobs, fork)
        await delete("v4-fork")
        await eventually(lambda: not list(home.rglob("poem.txt")))

        assert len((await delete("seeded-parent"))["removed"]) == 2
        assert (await delete("host-refuses"))["deleted"]

        shutil.rmtree(folder("chain-root"))
        cleaned = (await service.call("cleanupJunk", orphans=True))["cleaned"]
    assert cleaned["orphans"] == [
        expected[name]["id"] for name in ("chain-child", "chain-grandchild")
    ]
